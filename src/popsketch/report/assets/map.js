// The map of the samples. Returns the function that rings a list of them.

const MAP_HEIGHT = 560;
const MOST_POINTS = 3000;
const MOST_RINGS = 300;
const MOST_LEGEND_ENTRIES = 100;
const MOST_MAP_LABELS = 40;

function sampleMap() {
  const scores = data.map.scores.map((text) => unpack(text, Float32Array));
  const axisNames = scores.map((_, axis) => `PC${axis + 1}`);
  const state = { view: null, picked: null, ringed: [] };
  const colourBy = chooser("map-colour", titlesOf(labellings), recolour);
  const across = chooser("map-x", axisNames, () => zoomTo(null));
  const up = chooser("map-y", axisNames, () => zoomTo(null), 1);

  function recolour() {
    state.picked = null;
    drawLegend();
    draw();
  }

  function zoomTo(view) {
    state.view = view;
    draw();
  }

  function drawLegend() {
    const { labels, colours, codes } = labellings[colourBy()];
    const groups = grouped(fitted, (sample) => codes[sample]);
    const entries = largestGroups(groups, MOST_LEGEND_ENTRIES).map(([code, members]) => {
      const label = labels[code] ?? "no label";
      const onclick = () => {
        state.picked = state.picked === code ? null : code;
        entries.forEach((other) => (other.ariaPressed = other === entry && state.picked !== null));
        draw();
      };
      const entry = element("button", { onclick, title: label }, swatch(colours[code] ?? NO_LABEL));
      entry.append(element("span", { className: "label" }, label));
      entry.append(element("small", {}, thousands(members.length)));
      return entry;
    });
    const more = groups.size - entries.length;
    const rest = element("small", {}, more ? `and ${thousands(more)} smaller` : "");
    byId("map-legend").replaceChildren(...entries, rest);
  }

  function draw() {
    const { labels, colours, codes } = labellings[colourBy()];
    const [x, y] = [scores[across()], scores[up()]];
    const view = state.view ?? { x: paddedRange(x), y: paddedRange(y) };
    const within = (value, [low, high]) => value >= low && value <= high;
    const inView = (sample) => within(x[sample], view.x) && within(y[sample], view.y);
    // From 0 to 1 across the view, both ways.
    const place = (sample) => [share(x[sample], view.x), share(y[sample], view.y)];
    const isLit = (sample) => (state.picked === null ? codes[sample] >= 0 : codes[sample] === state.picked);
    const visible = fitted.filter(inView);
    const lit = visible.filter(isLit);
    const front = thinned(lit, place, codes, MOST_POINTS);
    const behind = thinned(visible.filter((sample) => !isLit(sample)), place, codes, MOST_POINTS / 2);
    const rings = thinned(state.ringed.filter(inView), place, codes, MOST_RINGS);
    const points = (samples, marker) => ({
      x: samples.map((sample) => x[sample]),
      y: samples.map((sample) => y[sample]),
      customdata: samples,
      mode: "markers",
      marker: { size: fitted.length > MOST_POINTS ? 6 : 9, opacity: 0.85, ...marker },
    });
    const color = front.map((sample) => colours[codes[sample]] ?? INK);
    const traces = [
      points(behind, { color: NO_LABEL }),
      points(front, { color, line: { color: "#fff", width: 0.5 } }),
      points(rings, { symbol: "circle-open", size: 15, color: INK, line: { width: 1.5 } }),
    ];
    const axis = (number, range) => ({
      title: { text: `${axisNames[number]} (${(100 * data.map.explained[number]).toFixed(1)}% of variance)` },
      range: [...range],
      zeroline: false,
      gridcolor: "#eef1f5",
      automargin: true,
    });
    const groups = grouped(lit.filter((sample) => codes[sample] >= 0), (sample) => codes[sample]);
    const annotations = groupLabels(groups, x, y, view).map(({ code, ...position }) => ({
      ...position,
      text: plotText(labels[code], 14),
      showarrow: false,
      yshift: 15,
      bgcolor: "rgba(255,255,255,.7)",
      borderpad: 0,
    }));
    const layout = { height: MAP_HEIGHT, xaxis: axis(across(), view.x), yaxis: axis(up(), view.y), annotations };
    const drawn = front.length + behind.length;
    byId("map-note").textContent =
      drawn < visible.length
        ? `Points that overlap are drawn once: ${thousands(drawn)} stand for ${thousands(visible.length)} samples. Zoom in to see more.`
        : "";
    return drawPlot("map", traces, layout, ({ customdata }) => describeSample(customdata));
  }

  drawLegend();
  const plot = draw();
  plot.on("plotly_click", ({ points }) => searchFor(data.names[points[0].customdata]));
  plot.on("plotly_relayout", (change) => {
    if (!Object.keys(change).some((key) => key.includes("range"))) return;
    // A drag gives the ends of a range one by one; a reset gives whole ranges, or autorange.
    const isDrag = "xaxis.range[0]" in change || "yaxis.range[0]" in change;
    zoomTo(isDrag ? { x: plot.layout.xaxis.range, y: plot.layout.yaxis.range } : null);
  });
  return (samples) => {
    state.ringed = samples.filter((sample) => data.levels[0].codes[sample] >= 0);
    draw();
  };
}

const share = (value, [low, high]) => (value - low) / (high - low);

function paddedRange(values) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const padding = 0.07 * (high - low) || 1;
  return [low - padding, high + padding];
}

// One sample for each cell of the finest grid that leaves at most `most`. While there is room,
// each label in a cell keeps a point, so that a small group is not lost under a large one.
function thinned(samples, place, codes, most) {
  let kept = samples;
  for (let cells = 400; kept.length > most; cells = Math.floor(cells * 0.8)) {
    const firsts = new Map();
    for (const sample of kept) {
      const [column, row] = place(sample).map((part) => Math.floor(part * cells));
      const key = ((cells > 150 ? codes[sample] : 0) * 512 + column) * 512 + row;
      if (!firsts.has(key)) firsts.set(key, sample);
    }
    kept = [...firsts.values()];
  }
  return kept;
}

// Where to write the labels of the largest groups: by a central member, and never on each other.
function groupLabels(groups, x, y, view) {
  const placed = [];
  const bySize = largestGroups(groups, MOST_MAP_LABELS).sort((a, b) => b[1].length - a[1].length);
  for (const [code, members] of bySize) {
    const median = (values) => Float32Array.from(members, (sample) => values[sample]).sort()[members.length >> 1];
    const [middleX, middleY] = [median(x), median(y)];
    const offCentre = (sample) => Math.hypot(x[sample] - middleX, y[sample] - middleY);
    const central = members.reduce((a, b) => (offCentre(b) < offCentre(a) ? b : a));
    const here = { code, x: x[central], y: y[central] };
    const gap = (other, axis) => Math.abs(share(other[axis], view[axis]) - share(here[axis], view[axis]));
    if (placed.every((other) => gap(other, "x") > 0.045 || gap(other, "y") > 0.035)) placed.push(here);
  }
  return placed;
}

function describeSample(sample) {
  const known = labellings.filter((labelling) => labelling.codes[sample] >= 0).slice(0, 12);
  return [data.names[sample], ...known.map((labelling) => `${labelling.title}: ${labelOf(labelling, sample)}`)];
}
