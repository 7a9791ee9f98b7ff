// The run's results. A sample is known by its place in data.names.

const data = JSON.parse(document.getElementById("data").textContent);
const everyone = data.names.map((_, sample) => sample);
const fitted = everyone.filter((sample) => data.levels[0].codes[sample] >= 0);
const labellings = [...data.levels, ...data.references];
const clusterRows = new Map(data.clusters.map((row) => [row.cluster, row]));
const clusterColours = new Map(
  data.levels.flatMap((level) => level.labels.map((label, code) => [label, level.colours[code]])),
);

const labelOf = (labelling, sample) => labelling.labels[labelling.codes[sample]] ?? "";
const thousands = (number) => number.toLocaleString("en");
const threeDigits = (number) => number.toLocaleString("en", { maximumSignificantDigits: 3 });
const counted = (number, noun) => `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;

function unpack(text, ArrayType) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return new ArrayType(bytes.buffer);
}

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

// The `most` largest groups, as [key, items] in the order of their numeric keys.
function largestGroups(groups, most) {
  const bySize = [...groups].sort((a, b) => b[1].length - a[1].length || a[0] - b[0]);
  return bySize.slice(0, most).sort((a, b) => a[0] - b[0]);
}

function nameAndCluster(sample) {
  return `${data.names[sample]} (${labelOf(data.levels.at(-1), sample)})`;
}
