// The outbreak clusters: the drawn overview of each threshold, and any one cluster with its names.

const LONGEST_LINK = 120;
const MOST_NETWORK_HEIGHT = 620;

// Returns the function that shows a cluster, by its name.
function outbreakNetworks() {
  const overviewOf = (grouping) => byId(`outbreaks_${grouping.snps}`);
  const thresholds = data.groupings.filter(overviewOf).reverse();
  const offered = data.networks.map((network) => ({ network, title: `${network.cluster} (${thousands(network.genomes.length)})` }));
  const threshold = chooser("outbreaks-threshold", thresholds, () => showThreshold());
  const cluster = chooser("network-cluster", [], start);
  const colour = chooser("network-colour", labellings, draw, labellingOf(data.outbreakColouring));
  let [view, unit, points] = [null, 1, []];

  function showThreshold(name) {
    const own = offered.filter(({ network }) => clusters.get(network.cluster)?.grouping === threshold.chosen);
    thresholds.forEach((grouping) => (overviewOf(grouping).hidden = grouping !== threshold.chosen));
    cluster.offer(own);
    cluster.chosen = own.find(({ network }) => network.cluster === name);
    const absent = threshold.chosen.count - own.length;
    byId("network-note").textContent = absent ? `Not drawn, being too large or among too many: ${counted(absent, "cluster")}. links.tsv has their links.` : "";
    start();
  }

  function start() {
    const [[left, right], [top, bottom]] = [extent(cluster.chosen.network.x), extent(cluster.chosen.network.y)];
    unit = Math.min(LONGEST_LINK, (WIDTH - 200) / (right - left), MOST_NETWORK_HEIGHT / (bottom - top));
    view = new View([0, TOP, WIDTH, unit * (bottom - top) + 80]);
    draw();
  }

  function draw() {
    const { network } = cluster.chosen;
    const { genomes, linked, snps } = network;
    const height = view.bounds[3];
    const [middleX, middleY] = [network.x, network.y].map((values) => extent(values).reduce((a, b) => a + b) / 2);
    const all = genomes.map((sample, at) => ({
      sample,
      x: view.place(0, 0.5 + ((network.x[at] - middleX) * unit) / WIDTH),
      y: view.place(1, 0.5 + ((network.y[at] - middleY) * unit) / height),
    }));
    points = all.filter(({ x, y }) => view.holds(x, y));
    const spacing = unit / Math.max(...view.ranges.map(([low, high]) => high - low));
    const radius = Math.max(2.5, Math.min(11, spacing / 4.5));
    const links = all.slice(1).map((end, at) => ({ end, start: all[linked[at + 1]], snps: snps[at + 1] }));
    const path = links.map(({ start, end }) => `M${start.x.toFixed(1)} ${start.y.toFixed(1)} ${end.x.toFixed(1)} ${end.y.toFixed(1)}`);
    const count = ({ start, end, snps }) =>
      label((start.x + end.x) / 2, (start.y + end.y) / 2, String(snps), { ...CENTRED, ...HALOED, size: spacing > 40 ? 12 : 9 });
    const fill = (sample) => (sample >= data.own ? "#fff" : (colour.chosen.colours[colour.chosen.codes[sample]] ?? NO_LABEL));
    const dot = ({ sample, x, y }) => shape("circle", { cx: x, cy: y, r: radius, fill: fill(sample), stroke: SOFT });
    const names = roomyNames(points, radius);
    const body = shape(
      "g",
      { "clip-path": "url(#network-clip)" },
      shape("path", { d: path.join(""), fill: "none", stroke: "#9aa3ae", "stroke-width": 1.3 }),
      shape("g", { class: "snps" }, spacing > 14 ? links.map(count) : []),
      shape("g", { class: "dots" }, points.map(dot)),
      shape("g", { class: "names" }, names),
    );
    const [key, bottom] = drawKey(colour.chosen, genomes, TOP + height);
    const notes = [
      spacing > 14 ? "Numbers on links are SNPs; lengths are not to scale." : "Drag to zoom in and see the SNPs.",
      genomes.some((sample) => sample >= data.own) && `Hollow: ${data.isBatch ? "a fitted genome" : "not on this page"}.`,
      names.length < points.length && "Names are written where there is room.",
    ];
    const title = `${network.cluster}: ${counted(genomes.length, "genome")} linked within ${counted(threshold.chosen.snps, "SNP")}`;
    const clip = shape("clipPath", { id: "network-clip" }, box(...view.bounds, "#000"));
    drawFigure("network", title, notes.filter(Boolean).join(" "), bottom, [clip, body, key]);
  }

  function at(x, y) {
    const point = nearestPoint(points, x, y, 12);
    return point && pointAtSample(point.sample, colour.chosen);
  }

  thresholds.forEach((grouping) => followClusters(overviewOf(grouping).id, "network"));
  follow("network", at, (span) => {
    view.zoom(span);
    draw();
  });
  showThreshold();
  return (name) => {
    threshold.chosen = clusters.get(name).grouping;
    showThreshold(name);
  };
}

// Each name goes on the first side of its point where it covers no point and no other name.
function roomyNames(points, radius) {
  if (points.length > 400) return [];
  const taken = points.map(({ x, y }) => ({ x, y, reachX: radius, reachY: radius }));
  return points.flatMap(({ sample, x, y }) => {
    const text = shortened(data.names[sample], 170, 10);
    const [reachX, reachY] = [textWidth(text, 10) / 2, 6];
    const sides = [[0, 1], [0, -1], [1, 0], [-1, 0]].map(([across, down]) => ({
      x: x + across * (radius + reachX + 3),
      y: y + down * (radius + reachY + 2),
      reachX,
      reachY,
    }));
    const covers = (a, b) => Math.abs(a.x - b.x) < a.reachX + b.reachX && Math.abs(a.y - b.y) < a.reachY + b.reachY;
    const free = sides.find((side) => !taken.some((other) => covers(side, other)));
    if (!free) return [];
    taken.push(free);
    return label(free.x, free.y, text, { ...CENTRED, ...HALOED, size: 10, fill: SOFT });
  });
}
