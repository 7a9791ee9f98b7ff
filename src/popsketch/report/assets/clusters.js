// The table of clusters, with each one's metadata in brief.

const distanceText = (value) => (value >= 100 ? thousands(Math.round(value)) : threeDigits(value));

// A brief is [known, commonest as [label, count], median, lowest, highest].
function briefColumn(labelling, at) {
  const codeOf = new Map(labelling.labels.map((text, code) => [text, code]));
  const colourOf = (text) => labelling.colours[codeOf.get(text)] ?? NO_LABEL;

  function words({ briefs }) {
    const [known, commonest, median, lowest, highest] = briefs[at];
    if (median) return lowest === highest ? median : `${median} (${lowest} to ${highest})`;
    return commonest.map(([text, count]) => `${text} (${count}/${known})`).join("; ");
  }

  function cell(row) {
    const [known, commonest, median, lowest, highest] = row.briefs[at];
    if (median) {
      const range = element("small", {}, lowest === highest ? "" : `\n${lowest} to ${highest}`);
      return element("span", {}, swatch(labelling.colours[nearestCode(median)]), median, range);
    }
    const bar = element("div", { className: "shares" });
    for (const [text, count] of commonest) {
      bar.append(element("span"));
      Object.assign(bar.lastChild.style, { width: `${(100 * count) / known}%`, background: colourOf(text) });
    }
    const share = (count) => (count === known ? 100 : Math.min(99, Math.round((100 * count) / known)) || "<1");
    const named = commonest.slice(0, labelling.kind === "grades" ? 3 : 2);
    const parts = named.flatMap(([text, count]) => [shortened(text, 130), element("small", {}, ` ${share(count)}%  `)]);
    return known ? element("span", { title: words(row) }, ...parts, bar) : "";
  }

  // A median may lie between two values.
  function nearestCode(median) {
    return codeOf.get(median) ?? Math.max(0, labelling.values.findLastIndex((value) => value <= Number(median)));
  }

  function sortKey({ briefs }) {
    const [known, commonest, median] = briefs[at];
    if (median) return labelling.values[codeOf.get(median)] ?? Number(median);
    if (labelling.kind !== "grades") return codeOf.get(commonest[0][0]) ?? -1;
    return commonest.reduce((sum, [text, count]) => sum + count * (labelling.values[codeOf.get(text)] ?? 0), 0) / known;
  }

  return { title: labelling.title, value: words, cell, sortKey };
}

const briefColumns = data.metadata.map(briefColumn);

// Those that any of these rows has a value for.
function clusterColumns(rows) {
  const unit = rows.find((row) => row.unit)?.unit;
  const field = (key, title) => ({ title, value: (row) => row[key] ?? "" });
  const number = (key, title, format) => ({ ...field(key, title), className: "number", cell: (row) => (key in row ? format(Number(row[key])) : "") });
  const badges = (row) => row.doubts.map((doubt) => element("span", { className: "doubt" }, doubt));
  const columns = [
    { ...field("name", "Cluster"), cell: (row) => element("span", {}, clusterLink(row.name), ...badges(row)) },
    number("size", headingOf(`${data.noun}s`), thousands),
    ...briefColumns,
    number("stability", "Stability", (value) => value.toFixed(2)),
    number("within_distance", `Within (${unit})`, distanceText),
    number("within_identity", "Identity within", (value) => `${(100 * value).toFixed(3)}%`),
    { ...field("nearest_cluster", "Nearest"), cell: (row) => clusterLink(row.nearest_cluster) },
    number("nearest_distance", `Apart (${unit})`, distanceText),
    { ...field("representative", "Representative"), cell: ({ representative: name }) => (name ? link(address("sample", name), name) : "") },
    field("monophyletic", "Monophyletic"),
  ];
  return columns.filter(({ value }) => rows.some((row) => value(row) !== ""));
}

// Returns the function that shows a grouping, by its column.
function clusterTable() {
  const fill = pagedTable("clusters", "cluster");
  const grouping = chooser("clusters-grouping", data.groupings, show, labellingOf(data.leading));

  function show() {
    const { clusters: rows, count } = grouping.chosen;
    fill(clusterColumns(rows), rows);
    byId("clusters-shown").textContent = grouping.chosen.title;
    byId("clusters-note").textContent = rows.length < count ? `Only the ${thousands(rows.length)} largest of ${thousands(count)} are listed.` : "";
  }

  show();
  return (column) => {
    grouping.chosen = labellingOf(column);
    show();
  };
}
