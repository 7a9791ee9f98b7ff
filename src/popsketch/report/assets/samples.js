// The table of samples with its search, and the tables of those that failed or are new.

const SEARCH_DELAY_MS = 150;

function labelColumn(labelling) {
  const value = (sample) => labelOf(labelling, sample);
  const column = { title: labelling.title, value, sortKey: (sample) => labelling.codes[sample] };
  return data.groupings.includes(labelling) ? { ...column, cell: (sample) => clusterLink(value(sample)) } : column;
}

function detailColumn([key, cells]) {
  const className = /^(support|distance)/.test(key) ? "number" : key === "reason" ? "words" : "";
  return { title: headingOf(key), value: (sample) => cells[sample], className };
}

const sampleColumns = [
  { title: "Sample", value: (sample) => data.names[sample], cell: sampleLink },
  ...labellings.map(labelColumn),
  ...Object.entries(data.details).map(detailColumn),
];

function failedTable() {
  const why = { title: "Why", value: (sample) => failures.get(sample), className: "words" };
  pagedTable("failed", data.noun)([sampleColumns[0], detailColumn(["verdict", data.details.status]), why], data.failed);
}

// What is worth knowing of a sample of a batch, the most notable first.
function newsOf(sample) {
  const detail = (column) => data.details[column]?.[sample];
  const strain = labellingOf("batch_strain") && labelOf(labellingOf("batch_strain"), sample);
  const closest = data.groupings.findLast(({ snps, codes }) => snps !== null && codes[sample] >= 0);
  return [
    detail("novel_at") && `New at ${detail("novel_at").replace("_", " ")}.`,
    strain?.startsWith("new-") && `Of the new strain ${strain}.`,
    detail("batch_clone") && `Of the new clone ${detail("batch_clone")}.`,
    detail("bridges") && `Bridges ${detail("bridges").replaceAll("+", " + ")}.`,
    closest && `In an outbreak cluster within ${counted(closest.snps, "SNP")}: ${labelOf(closest, sample).replaceAll("+", " + ")}.`,
  ];
}

function newsTable() {
  const rank = (sample) => newsOf(sample).findIndex(Boolean);
  const news = { title: "What is new", value: (sample) => newsOf(sample).filter(Boolean).join(" "), className: "words" };
  const nearest = Object.entries(data.details).filter(([key]) => ["nearest_genome", "distance", "unit"].includes(key));
  const samples = everyone.filter((sample) => rank(sample) >= 0).sort((a, b) => rank(a) - rank(b));
  pagedTable("news", data.noun)([sampleColumns[0], news, ...nearest.map(detailColumn), ...data.metadata.slice(0, 3).map(labelColumn)], samples);
}

// Returns the function that searches for a text. `map` is absent from the page of a batch.
function sampleTable(map) {
  const fill = pagedTable("samples", data.noun);
  const search = byId("search");
  let [shownQuery, timer] = ["", 0];

  function show() {
    const query = search.value.trim();
    if (query === shownQuery) return;
    shownQuery = query;
    const [best, ...others] = query ? meaningsOf(query, map && map.colouredBy()) : [];
    const found = best?.samples ?? [];
    const named = ({ title, samples }) => `${title} (${thousands(samples.length)})`;
    const offers = others.filter((other) => other.query !== query).map((other) => link(address("find", other.query), named(other)));
    const nothing = query && `Nothing found${data.own < data.total ? ` among the ${counted(data.own, data.noun)} on this page` : ""}.`;
    const said = best ? [element("b", {}, named(best)), best.note ?? "", offers.length ? " Or: " : "", ...offers] : [nothing];
    byId("search-meanings").replaceChildren(...said);
    fill(sampleColumns, query ? found : everyone);
    if (!map) return;
    map.ring(found);
    byId("search-on-map").hidden = found.every((sample) => failures.has(sample));
  }

  search.onchange = show;
  search.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(show, SEARCH_DELAY_MS);
  };
  // An input would turn the line breaks of a pasted list into spaces, which names may hold.
  search.onpaste = (event) => {
    const lines = event.clipboardData.getData("text").trim().split(/[\r\n]+/);
    if (lines.length < 2) return;
    event.preventDefault();
    search.setRangeText(lines.join("\t"), search.selectionStart, search.selectionEnd, "end");
    show();
  };
  if (map) byId("search-on-map").onclick = map.showAll;
  fill(sampleColumns, everyone);
  return (text) => {
    search.value = text;
    show();
  };
}
