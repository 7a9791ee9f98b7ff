// The results. A sample is known by its place in data.names. Past data.own, a name is all there is.

const data = JSON.parse(document.getElementById("data").textContent);
const everyone = Array.from({ length: data.own }, (_, sample) => sample);
const labellings = [...data.groupings, ...data.metadata];
const labellingOf = (column) => labellings.find((labelling) => labelling.column === column);
const failures = new Map(data.failed.map((sample, at) => [sample, data.failures[at]]));
const networks = new Map(data.networks.map((network) => [network.cluster, network]));
// A cluster's name -> its grouping, its code there, and its row if it is large enough to have one.
const clusters = new Map();
for (const grouping of data.groupings) {
  grouping.labels.forEach((name, code) => clusters.set(name, { grouping, code }));
  for (const row of grouping.clusters) clusters.set(row.name, { grouping, ...clusters.get(row.name), row });
}

const labelOf = (labelling, sample) => labelling.labels[labelling.codes[sample]] ?? "";
const membersOf = (labelling, code) => everyone.filter((sample) => labelling.codes[sample] === code);
const isOrdered = (labelling) => labelling.kind !== "classes";
const thousands = new Intl.NumberFormat("en").format;
const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 }).format;
const counted = (number, noun) => `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;
const headingOf = (column) => column[0].toUpperCase() + column.slice(1).replaceAll("_", " ");

// A Map from each key to the items that have it.
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

// A Map from each code to those of the samples that have it.
function byLabel(labelling, samples) {
  const labelled = samples.filter((sample) => labelling.codes[sample] >= 0);
  return grouped(labelled, (sample) => labelling.codes[sample]);
}

// The `most` largest groups, as [key, items] in the order of their numeric keys.
function largestGroups(groups, most) {
  const bySize = [...groups].sort((a, b) => b[1].length - a[1].length || a[0] - b[0]);
  return bySize.slice(0, most).sort((a, b) => a[0] - b[0]);
}

function extent(values) {
  return [values.reduce((a, b) => Math.min(a, b), Infinity), values.reduce((a, b) => Math.max(a, b), -Infinity)];
}

// The lines of a sample's tooltip, with the labelling that gives the colours first.
function describeSample(sample, first) {
  const known = [...new Set([first, ...labellings])].filter((labelling) => labelling?.codes[sample] >= 0);
  const lines = known.slice(0, 12).map((labelling) => `${labelling.title}: ${labelOf(labelling, sample)}`);
  return [data.names[sample], ...(sample in data.fitted ? [`Fitted: ${data.fitted[sample]}`] : lines)];
}
