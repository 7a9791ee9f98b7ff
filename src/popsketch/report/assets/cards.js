// The card of a sample or of a cluster, which opens beside the page.

function showCard(title, ...content) {
  const close = element("div", { className: "tools close" }, button("Close", closeCard));
  const card = Object.assign(byId("card"), { hidden: false });
  card.replaceChildren(close, element("h2", {}, title), ...content.filter(Boolean));
  card.scrollTop = 0;
  card.focus({ preventScroll: true });
}

// An address that names nothing leaves the page where it is.
function closeCard() {
  if (!byId("card").hidden) location.hash = "#-";
}

function factTable(columns, row) {
  const known = columns.filter(({ value }) => value(row) !== "");
  const line = (column) => element("tr", {}, element("th", { scope: "row" }, column.title), element("td", {}, (column.cell ?? column.value)(row)));
  return element("table", { className: "facts" }, element("tbody", {}, ...known.map(line)));
}

function sampleCard(name) {
  const sample = data.names.indexOf(name);
  if (sample < 0 || sample >= data.own) return showCard(name, element("p", {}, "This sample is not on this page."));
  const flat = data.neighbours[sample];
  const neighbours = Array.from({ length: flat.length / 3 }, (_, at) => flat.slice(3 * at, 3 * at + 3));
  const finest = labellingOf("batch_strain") ?? labellingOf("strain");
  const columns = [
    { title: "Neighbour", value: ([other]) => sampleLink(other) },
    { title: "SNPs", value: ([, snps]) => thousands(snps), className: "number" },
    { title: "Sites compared", value: ([, , sites]) => thousands(sites), className: "number" },
    { title: "Strain", value: ([other]) => (other in data.fitted ? `${data.fitted[other]} (fitted)` : finest ? clusterLink(labelOf(finest, other)) : "") },
  ];
  showCard(
    name,
    failures.has(sample) && element("p", { className: "carried" }, failures.get(sample)),
    factTable(sampleColumns.slice(1), sample),
    neighbours.length && element("h3", {}, "Nearest genomes"),
    neighbours.length && Object.assign(plainTable(columns, neighbours), { id: "neighbours" }),
  );
}

function definingSnps({ count, alone, rows }) {
  const columns = ["Site", "Base", "Sens.", "Spec."].map((title, at) => ({ title, value: (row) => row[at], className: at ? "number" : "" }));
  const about = alone
    ? `Each marks it alone.${count > rows.length ? ` defining_snps.tsv lists ${thousands(count)}.` : ""}`
    : "No one SNP is its own. Its members have all of these bases, and other genomes lack at least one.";
  return [element("h3", {}, "Defining SNPs"), plainTable(columns, rows), element("p", { className: "caption" }, about)];
}

function clusterCard(name) {
  if (!clusters.has(name)) return showCard(name, element("p", {}, "This cluster is not on this page."));
  const { grouping, code, row } = clusters.get(name);
  const members = membersOf(grouping, code);
  const names = members.map((sample) => data.names[sample]);
  const size = row?.size ?? grouping.sizes[code];
  const tools = element(
    "div",
    { className: "tools" },
    copyButton(() => names),
    button("Save CSV", () => saveTable(name, sampleColumns, members)),
    button("List them", () => visit(address("find", `${grouping.column}=${name}`))),
    networks.has(name) ? button("Spanning tree", () => visit(address("network", name))) : "",
  );
  showCard(
    name,
    element("p", {}, [grouping.title, ...(row?.doubts ?? [])].join(", ")),
    row && factTable(clusterColumns([row]).slice(1), row),
    element("h3", {}, members.length < size ? `Members: ${thousands(members.length)} of ${thousands(size)} are on this page` : "Members"),
    element("textarea", { readOnly: true, value: names.join("\n"), ariaLabel: "Members" }),
    tools,
    ...(row?.defining ? definingSnps(row.defining) : []),
  );
}
