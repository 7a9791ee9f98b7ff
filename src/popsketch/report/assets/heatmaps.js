// The heatmaps of distances and of a matrix's values. Both have the same samples as rows.

const NEAR_TO_FAR = [[0, "#0b1f4d"], [0.3, "#22599f"], [0.55, "#4fa3c7"], [0.8, "#cfe8dc"], [1, "#fffdf0"]];
const LOW_TO_HIGH = [[0, "#1c4f9c"], [0.25, "#7fb0d9"], [0.5, "#ffffff"], [0.75, "#ee9a7c"], [1, "#a81529"]];
const ABSENT_TO_PRESENT = [[0, "#ffffff"], [1, "#22599f"]];
const MOST_NAMED_ROWS = 50;
const MOST_NAMED_COLUMNS = 80;
const heatmapRows = data.distances.samples;

// Each stretch of rows that has one cluster, as {code, start, size}.
function stretches(level) {
  const found = [];
  heatmapRows.forEach((sample, start) => {
    const code = level.codes[sample];
    if (found.at(-1)?.code === code) found.at(-1).size++;
    else found.push({ code, start, size: 1 });
  });
  return found;
}

const middleOf = ({ start, size }) => start + (size - 1) / 2;

// Rows are named by sample if there are few, else by those level-1 clusters that have room.
function rowTicks() {
  if (heatmapRows.length <= MOST_NAMED_ROWS) return labelledTicks(heatmapRows.map((sample) => data.names[sample]));
  const roomy = stretches(data.levels[0]).filter(({ size }) => size >= heatmapRows.length / 65);
  return labelledTicks(roomy.map(({ code }) => data.levels[0].labels[code]), roomy.map(middleOf));
}

function clusterStrip(level, column) {
  const parts = stretches(level);
  return {
    type: "bar",
    xaxis: "x3",
    x: parts.map(() => column),
    base: parts.map(({ start }) => start - 0.5),
    y: parts.map(({ size }) => size),
    width: 0.85,
    customdata: parts.map(({ code }) => level.labels[code]),
    marker: { color: parts.map(({ code }) => level.colours[code]), line: { width: 0 } },
  };
}

// A heatmap with the dendrogram and the cluster strips on its left.
function drawClusteredHeatmap(id, { heatmap, scaleTitle, describeCell, traces = [], layout }) {
  const { tree } = data.distances;
  const left = 0.14 + 0.016 * data.levels.length;
  const colorbar = {
    title: { text: scaleTitle, side: "top" },
    orientation: "h",
    thickness: 10,
    len: 0.25,
    outlinewidth: 0,
    y: 1,
    yanchor: "bottom",
    x: left,
    xanchor: "left",
  };
  const all = [
    { type: "heatmap", colorbar, ...heatmap },
    treeLines(tree.depth, tree.place, { xaxis: "x2" }),
    ...data.levels.map(clusterStrip),
    ...traces,
  ];
  const whole = {
    ...layout,
    barmode: "overlay",
    xaxis: { ...layout.xaxis, domain: [left + 0.003, 1] },
    xaxis2: { ...HIDDEN_AXIS, domain: [0, 0.138], range: [-0.02, 1] },
    xaxis3: { ...HIDDEN_AXIS, domain: [0.14, left], range: [-0.5, data.levels.length - 0.5] },
    yaxis: { ...layout.yaxis, ...rowTicks(), side: "right", range: [heatmapRows.length - 0.5, -0.5] },
  };
  drawPlot(id, all, whole, (point) => (point.curveNumber ? [point.customdata] : describeCell(point)));
}

function distanceHeatmap() {
  const steps = unpack(data.distances.steps, Uint16Array);
  const between = (row, column) => steps[(row * (row - 1)) / 2 + column] * data.distances.step;
  const z = heatmapRows.map((_, row) =>
    heatmapRows.map((_, column) => (row === column ? 0 : between(Math.max(row, column), Math.min(row, column)))),
  );
  const farthest = steps.reduce((a, b) => Math.max(a, b), 1) * data.distances.step;
  drawClusteredHeatmap("distances", {
    heatmap: { z, colorscale: NEAR_TO_FAR, zmin: 0, zmax: farthest },
    scaleTitle: "Distance",
    describeCell: ({ x, y }) => [
      `Distance ${threeDigits(z[y][x])}`,
      nameAndCluster(heatmapRows[y]),
      nameAndCluster(heatmapRows[x]),
    ],
    layout: { height: Math.min(880, 240 + 16 * z.length), xaxis: { ...rowTicks(), tickangle: -90 } },
  });
}

function matrixHeatmap() {
  const { columns, means, range, tree } = data.matrix;
  const values = unpack(data.matrix.values, Float32Array);
  const valueAt = (row, column) => values[row * columns.length + column];
  const isPresence = data.kind === "presence";
  const z = heatmapRows.map((_, row) => means.map((mean, column) => valueAt(row, column) - (isPresence ? 0 : mean)));
  const scale = isPresence
    ? { colorscale: ABSENT_TO_PRESENT, zmin: 0, zmax: 1, showscale: false }
    : { colorscale: LOW_TO_HIGH, zmin: -range, zmax: range };
  const named = columns.length <= MOST_NAMED_COLUMNS ? columns : [];
  const behind = { type: "rect", xref: "x domain", yref: "y domain", x0: 0, x1: 1, y0: 0, y1: 1, layer: "below" };
  drawClusteredHeatmap("matrix", {
    heatmap: { z, ...scale },
    scaleTitle: "Difference from the column's mean",
    describeCell: ({ x, y }) => [
      nameAndCluster(heatmapRows[y]),
      `${columns[x]}: ${Number.isNaN(valueAt(y, x)) ? "missing" : Number(valueAt(y, x).toPrecision(6))}`,
    ],
    traces: [treeLines(tree.place, tree.depth, { yaxis: "y2" })],
    layout: {
      height: Math.min(880, 280 + 16 * z.length),
      xaxis: { ...labelledTicks(named), tickangle: -90, tickfont: { size: 10 }, range: [-0.5, columns.length - 0.5] },
      yaxis: { domain: [0, 0.88] },
      yaxis2: { ...HIDDEN_AXIS, domain: [0.885, 1], range: [1, -0.02] },
      shapes: [{ ...behind, fillcolor: "#9aa1ab", line: { width: 0 } }],
    },
  });
}
