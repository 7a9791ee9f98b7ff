// The table of clusters, and the table of samples with its search.

const SEARCH_DELAY_MS = 150;

function searchFor(text) {
  byId("search").value = text;
  byId("search").onchange();
  byId("samples-section").scrollIntoView();
}

function clusterButton(cluster) {
  if (!cluster) return "";
  return element("button", { onclick: () => searchFor(cluster) }, swatch(clusterColours.get(cluster)), cluster);
}

function clusterTable() {
  const unit = data.clusters.find((row) => row.unit)?.unit;
  const field = (key, title) => ({ title, value: (row) => row[key] });
  const cluster = (key, title) => ({ ...field(key, title), cell: (row) => clusterButton(row[key]) });
  const number = (key, title, format) => ({
    ...field(key, title),
    number: true,
    cell: (row) => row[key] && format(Number(row[key])),
  });
  const distance = (value) => (value >= 100 ? thousands(Math.round(value)) : threeDigits(value));
  const identity = (value) => `${(100 * value).toFixed(3)}%`;
  const columns = [
    cluster("cluster", "Cluster"),
    number("size", "Samples", thousands),
    number("within_distance", `Within (${unit})`, distance),
    number("within_identity", "Identity within", identity),
    cluster("nearest_cluster", "Nearest"),
    number("nearest_distance", `Apart (${unit})`, distance),
    number("nearest_identity", "Identity to nearest", identity),
    field("representative", "Representative"),
    field("diffuse", "Diffuse"),
    field("monophyletic", "Monophyletic"),
  ];
  const setRows = pagedTable("clusters", columns.filter(({ value }) => data.clusters.some(value)), "cluster");
  const show = () => setRows(data.levels[level()].labels.map((label) => clusterRows.get(label)));
  const level = chooser("clusters-level", titlesOf(data.levels), show);
  show();
}

function sampleTable(ringOnMap) {
  const labelColumn = (labelling) => ({ title: labelling.title, value: (sample) => labelOf(labelling, sample) });
  const detailColumn = ([key, cells]) => ({
    title: key[0].toUpperCase() + key.slice(1).replace("_", " "),
    value: (sample) => cells[sample],
    number: key.startsWith("support"),
  });
  const columns = [
    { title: "Sample", value: (sample) => data.names[sample] },
    ...data.levels.map((level) => ({ ...labelColumn(level), cell: (sample) => clusterButton(labelOf(level, sample)) })),
    ...Object.entries(data.details).map(detailColumn),
    ...data.references.map(labelColumn),
  ];
  const setRows = pagedTable("samples", columns, "sample");
  const search = byId("search");
  let shownQuery = "";
  let timer;
  search.onchange = () => {
    const query = folded(search.value.trim());
    if (query === shownQuery) return;
    shownQuery = query;
    const found = query ? matchingSamples(query) : everyone;
    setRows(found);
    ringOnMap(query ? found : []);
    byId("search-on-map").hidden = !query || !found.length;
  };
  search.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(search.onchange, SEARCH_DELAY_MS);
  };
  setRows(everyone);
}

const folded = (text) => text.normalize().toLowerCase();

// A cluster's name finds its members and a sample of that very name, but not names that merely
// hold it. Other text also finds parts of names. Exact names come first.
function matchingSamples(query) {
  const codeSets = labellings.map(({ labels }) => new Set(labels.flatMap((label, code) => (folded(label) === query ? [code] : []))));
  const isCluster = data.levels.some((_, level) => codeSets[level].size);
  const names = data.names.map(folded);
  const matches = (sample) =>
    labellings.some(({ codes }, at) => codeSets[at].has(codes[sample])) ||
    (!isCluster && (names[sample].includes(query) || data.details.status[sample].toLowerCase() === query));
  return [
    ...everyone.filter((sample) => names[sample] === query),
    ...everyone.filter((sample) => names[sample] !== query && matches(sample)),
  ];
}
