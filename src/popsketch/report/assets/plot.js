// What all plots share. They are drawn as SVG, so none needs WebGL.

const INK = "#1d2733";
const NO_LABEL = "#c5cad1";
const HIDDEN_AXIS = { visible: false, fixedrange: true };
const PLOT_CONFIG = {
  responsive: true,
  displaylogo: false,
  showTips: false,
  // Listed in full, because plotly's own choice may include a button that uploads the data.
  modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
  toImageButtonOptions: { format: "svg", filename: "popsketch" },
};

// Plotly reads tags and entities in its labels.
function plotText(text, most = 24) {
  const characters = [...text];
  const short = characters.length > most ? characters.slice(0, most - 1).join("") + "…" : text;
  return short.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function labelledTicks(labels, places = labels.map((_, place) => place)) {
  const ticktext = labels.map((label) => plotText(label));
  return { tickvals: places, ticktext, ticks: "", showgrid: false, zeroline: false, automargin: true };
}

// Draw or redraw a plot. `describe` gives the lines of the tooltip for a point.
function drawPlot(id, traces, layout, describe) {
  const plot = byId(id);
  const isNew = !plot.describe;
  plot.describe = describe;
  plot.style.height = `${layout.height}px`;
  const shared = {
    font: { family: "system-ui, sans-serif", size: 12, color: INK },
    margin: { l: 10, r: 10, t: 28, b: 10 },
    hovermode: "closest",
    showlegend: false,
  };
  const quiet = traces.map((trace) => ({ hoverinfo: "none", ...trace }));
  Plotly.react(plot, quiet, { ...shared, ...layout }, PLOT_CONFIG);
  if (isNew) {
    plot.on("plotly_hover", ({ points, event }) => showTooltip(plot.describe(points[0]), event));
    plot.on("plotly_unhover", () => (byId("tooltip").hidden = true));
  }
  return plot;
}

function showTooltip(lines, { clientX, clientY }) {
  const tooltip = Object.assign(byId("tooltip"), { textContent: lines.join("\n"), hidden: false });
  tooltip.style.left = "0";
  const beside = (at, size, room) => `${at + 14 + size > room ? Math.max(0, at - 14 - size) : at + 14}px`;
  tooltip.style.top = beside(clientY, tooltip.offsetHeight, innerHeight);
  tooltip.style.left = beside(clientX, tooltip.offsetWidth, innerWidth - 20);
}

function treeLines(x, y, axes = {}) {
  return { x, y, mode: "lines", line: { color: "#5a6675", width: 1 }, hoverinfo: "skip", ...axes };
}
