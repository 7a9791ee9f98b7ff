// The matrix of a grouping's clusters against one of the user's columns.

const MOST_AGREEMENT_ROWS = 40;
const MOST_AGREEMENT_COLUMNS = 36;

// The largest groups of a labelling among the samples; the rest are pooled in a last place.
function pooledAxis(labelling, samples, most) {
  const groups = byLabel(labelling, samples);
  const places = largestGroups(groups, most).map(([code]) => ({ codes: [code], title: labelling.labels[code] }));
  const kept = new Set(places.map(({ codes }) => codes[0]));
  const rest = [...groups.keys()].filter((code) => !kept.has(code));
  return rest.length ? [...places, { codes: rest, title: counted(rest.length, "other"), isPool: true }] : places;
}

function agreementMatrix() {
  const grouping = chooser("agreement-grouping", data.groupings, draw, labellingOf(data.leading));
  const column = chooser("agreement-column", data.metadata, draw, data.metadata.find((labelling) => !isOrdered(labelling)));
  const cells = new Map();

  function draw() {
    const [rowsBy, columnsBy] = [grouping.chosen, column.chosen];
    const samples = everyone.filter((sample) => rowsBy.codes[sample] >= 0 && columnsBy.codes[sample] >= 0);
    const rows = pooledAxis(rowsBy, samples, MOST_AGREEMENT_ROWS);
    const columns = pooledAxis(columnsBy, samples, MOST_AGREEMENT_COLUMNS);
    const placeOf = (places) => new Map(places.flatMap(({ codes }, place) => codes.map((code) => [code, place])));
    const [rowOf, columnOf] = [placeOf(rows), placeOf(columns)];
    columns.forEach((place) => (place.members = rows.map(() => [])));
    for (const sample of samples) columns[columnOf.get(columnsBy.codes[sample])].members[rowOf.get(rowsBy.codes[sample])].push(sample);
    // Each class goes under the cluster that has most of it, so that agreement is a diagonal.
    const home = ({ members, isPool }) => (isPool ? rows.length : members.reduce((best, own, row) => (own.length > members[best].length ? row : best), 0));
    if (!isOrdered(columnsBy)) columns.sort((a, b) => home(a) - home(b));

    const titles = columns.map(({ title }) => shortened(title, 120));
    const [left, top] = [100, TOP + 6 + Math.max(0, ...titles.map((title) => textWidth(title)))];
    const [width, height] = [Math.min(70, (WIDTH - MARGIN - left) / columns.length), 20];
    const shapes = titles.map((title, at) => {
      const x = left + (at + 0.5) * width;
      return label(x, top - 5, title, { transform: `rotate(-90 ${x} ${top - 5})` });
    });
    cells.clear();
    rows.forEach((row, place) => {
      const [y, total] = [top + place * height, columns.reduce((sum, { members }) => sum + members[place].length, 0)];
      shapes.push(label(left - 6, y + height / 2, shortened(row.title, left - 10), { "text-anchor": "end" }));
      shapes.push(box(left, y, width * columns.length - 1, height - 1, "#f6f8fa"));
      columns.forEach((own, at) => {
        const members = own.members[place];
        if (!members.length) return;
        const [x, share] = [left + at * width, members.length / total];
        const size = Math.min(11, (1.7 * width) / String(members.length).length);
        const cell = shape(
          "g",
          { class: "cell" },
          box(x, y, width - 1, height - 1, "#174a8b", { "fill-opacity": 0.1 + 0.9 * share }),
          label(x + width / 2, y + height / 2, String(members.length), { ...CENTRED, size, fill: share > 0.5 ? "#fff" : INK }),
        );
        const terms = [`${rowsBy.column}=${row.title}`, `${columnsBy.column}=${own.title}`];
        const query = row.isPool || own.isPool ? members.map((sample) => data.names[sample]).join("\t") : terms.join(" & ");
        const lines = [counted(members.length, data.noun), `${rowsBy.title}: ${row.title}`, `${columnsBy.title}: ${own.title}`];
        cells.set(cell, { lines, href: address("find", query) });
        shapes.push(cell);
      });
    });
    const subtitle = `A cell counts those with that cluster and that label, of the ${counted(samples.length, data.noun)} with both. Its shade is their share of the cluster.`;
    drawFigure("agreement", `${rowsBy.title} against ${columnsBy.title}`, subtitle, top + rows.length * height + 12, shapes);
  }

  draw();
  follow("agreement", (x, y, target) => cells.get(target.parentNode));
}
