// The matrix of clusters against one reference column.

const MOST_AGREEMENT_ROWS = 60;
const MOST_AGREEMENT_COLUMNS = 40;

// The largest groups of a labelling among the samples; the rest are pooled in a last place.
function pooledAxis(labelling, samples, most) {
  const groups = grouped(samples, (sample) => labelling.codes[sample]);
  const codes = largestGroups(groups, most).map(([code]) => code);
  const labels = codes.map((code) => labelling.labels[code]);
  const placeOf = new Map(codes.map((code, place) => [code, place]));
  const pooled = groups.size - codes.length;
  if (pooled) labels.push(counted(pooled, "other"));
  return { labels, kept: codes.length, place: (sample) => placeOf.get(labelling.codes[sample]) ?? codes.length };
}

function agreementMatrix() {
  const level = chooser("agreement-level", titlesOf(data.levels), draw);
  const reference = chooser("agreement-reference", titlesOf(data.references), draw);

  function draw() {
    const classes = data.references[reference()];
    const samples = fitted.filter((sample) => classes.codes[sample] >= 0);
    const rows = pooledAxis(data.levels[level()], samples, MOST_AGREEMENT_ROWS);
    const columns = pooledAxis(classes, samples, MOST_AGREEMENT_COLUMNS);
    const byColumn = columns.labels.map((label) => ({ label, counts: rows.labels.map(() => 0) }));
    for (const sample of samples) byColumn[columns.place(sample)].counts[rows.place(sample)]++;
    // Each class goes under the cluster that has most of it, so that agreement is a diagonal.
    const home = ({ counts }) => counts.indexOf(Math.max(...counts));
    const ordered = byColumn.slice(0, columns.kept).sort((a, b) => home(a) - home(b));
    ordered.push(...byColumn.slice(columns.kept));
    const counts = rows.labels.map((_, row) => ordered.map((column) => column.counts[row]));
    const shares = counts.map((row) => {
      const total = row.reduce((a, b) => a + b);
      return row.map((count) => count / total);
    });
    const heatmap = {
      type: "heatmap",
      z: shares,
      zmin: 0,
      zmax: 1,
      colorscale: [[0, "#f7f8fa"], [1e-6, "#dfeaf6"], [1, "#174a8b"]],
      showscale: false,
      xgap: 1,
      ygap: 1,
    };
    const cells = counts.flatMap((row, y) => row.flatMap((count, x) => (count ? [{ x, y, count }] : [])));
    const numbers = {
      mode: "text",
      x: cells.map(({ x }) => x),
      y: cells.map(({ y }) => y),
      text: cells.map(({ count }) => String(count)),
      textfont: { size: 11, color: cells.map(({ x, y }) => (shares[y][x] > 0.55 ? "#fff" : INK)) },
      hoverinfo: "skip",
    };
    const layout = {
      height: 130 + 21 * rows.labels.length,
      xaxis: {
        ...labelledTicks(ordered.map(({ label }) => label)),
        title: { text: plotText(classes.title, 60) },
        side: "top",
        range: [-0.5, ordered.length - 0.5],
      },
      yaxis: { ...labelledTicks(rows.labels), range: [rows.labels.length - 0.5, -0.5], ticklabelstandoff: 4 },
    };
    drawPlot("agreement", [heatmap, numbers], layout, ({ x, y }) => [
      counted(counts[y][x], "sample"),
      `Cluster: ${rows.labels[y]}`,
      `${classes.title}: ${ordered[x].label}`,
    ]);
    const unlabelled = fitted.length - samples.length;
    byId("agreement-note").textContent = unlabelled ? `Left out: ${counted(unlabelled, "sample")} with no label.` : "";
  }

  draw();
}
