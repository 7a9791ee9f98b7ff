// The dendrogram, with a cluster at each tip.

function clusterTree() {
  const level = chooser("tree-level", titlesOf(data.levels), draw);

  function draw() {
    const tree = data.trees[level()];
    const rows = tree.clusters.map((cluster) => clusterRows.get(cluster));
    const places = rows.map((_, place) => place);
    const color = tree.clusters.map((cluster) => clusterColours.get(cluster));
    const labels = rows.map((row) => row.cluster + (row.diffuse === "yes" ? " (diffuse)" : ""));
    const sizes = rows.map((row) => Number(row.size));
    const traces = [
      treeLines(tree.depth, tree.place),
      { x: tree.tipDepth, y: places, mode: "markers", marker: { color, size: 11 } },
      {
        type: "bar",
        orientation: "h",
        x: sizes,
        y: places,
        xaxis: "x2",
        yaxis: "y2",
        width: 0.65,
        marker: { color },
        text: sizes.map(thousands),
        textposition: "outside",
        constraintext: "none",
        cliponaxis: false,
      },
    ];
    const range = [rows.length - 0.4, -0.6];
    const layout = {
      height: 50 + 20 * rows.length,
      xaxis: { ...HIDDEN_AXIS, domain: [0, 0.55], range: [-0.01, 1.02] },
      xaxis2: { ...HIDDEN_AXIS, domain: [0.7, 1], range: [0, 1.2 * Math.max(...sizes)] },
      yaxis: { ...HIDDEN_AXIS, range },
      yaxis2: { ...labelledTicks(labels), anchor: "x2", fixedrange: true, range, ticklabelstandoff: 6 },
    };
    drawPlot("tree", traces, layout, ({ y }) => [
      rows[y].cluster,
      counted(sizes[y], "sample"),
      `Representative: ${rows[y].representative}`,
    ]);
    const total = data.levels[level()].labels.length;
    const part = rows.length < total ? ` Only the ${rows.length} largest of ${thousands(total)} clusters are shown.` : "";
    byId("tree-note").textContent = `Bars count samples.${part}`;
  }

  draw();
}
