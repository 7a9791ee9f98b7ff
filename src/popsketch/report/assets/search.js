// What a search can mean. Meanings are never mixed: the likeliest is shown, and the others offered.

const folded = (text) => text.normalize().toLowerCase().trim();
const foldedNames = data.names.slice(0, data.own).map(folded);
const samplesNamed = grouped(everyone, (sample) => foldedNames[sample]);

const hasDetail = (column) => (sample) => Boolean(data.details[column]?.[sample]);
const WORDS = new Map([
  ["failed", (sample) => failures.has(sample)],
  ["unsure", (sample) => Number(data.details.support_1?.[sample] || 1) < data.unsureBelow],
  ["mosaic", hasDetail("mosaic")],
  ["moved", hasDetail("formerly")],
  ["new", hasDetail("novel_at")],
  ["bridge", hasDetail("bridges")],
  ...["unstable", "diffuse"].map((doubt) => [
    doubt,
    (sample) => data.groupings.some((grouping) => clusters.get(labelOf(grouping, sample))?.row?.doubts.includes(doubt)),
  ]),
]);

// Each has a column's name and title, and a test of samples for a whole value in it.
const searchable = [
  ...[...labellings].sort((a, b) => isOrdered(a) - isOrdered(b)).map(({ column, title, labels, codes }) => ({
    column,
    title,
    testFor(text) {
      const exact = labels.indexOf(text);
      const wanted = labels.map((own, code) => (exact >= 0 ? code === exact : folded(own) === folded(text)));
      return (sample) => wanted[codes[sample]];
    },
  })),
  ...["status", "mosaic", "novel_at", "batch_clone", "nearest_genome"].filter((column) => column in data.details).map((column) => ({
    column,
    title: headingOf(column),
    testFor(text) {
      const wanted = folded(text);
      return (sample) => data.details[column][sample].toLowerCase() === wanted;
    },
  })),
];

// `column=value`, or several joined by ` & `. Null if the query is not of that form.
function columnTests(query) {
  const tests = [];
  for (const part of query.split(" & ")) {
    const starts = (name) => folded(part).startsWith(`${folded(name)}=`);
    const named = searchable.find(({ column }) => part.startsWith(`${column}=`)) ?? searchable.find(({ column, title }) => starts(column) || starts(title));
    if (named) tests.push({ named, text: part.slice((starts(named.column) ? named.column : named.title).length + 1) });
    else if (tests.length) tests.at(-1).text += ` & ${part}`;
    else return null;
  }
  return tests.map(({ named, text }) => named.testFor(text));
}

// Names may hold spaces or commas, so the query is cut in the way that finds most.
function listOfNames(query) {
  const cuts = [/\t/, /[\t,;]/, /\s/, /[\s,;]/].map((mark) => [...new Set(query.split(mark).map((name) => name.trim()))].filter(Boolean));
  const known = (names) => names.filter((name) => samplesNamed.has(folded(name)));
  const names = cuts.reduce((best, cut) => (known(cut).length > known(best).length ? cut : best));
  const absent = names.filter((name) => !samplesNamed.has(folded(name)));
  const note = absent.length ? `Not found: ${absent.slice(0, 10).join(", ")}${absent.length > 10 ? ` and ${thousands(absent.length - 10)} more` : ""}.` : "";
  const samples = names.length > 1 ? known(names).flatMap((name) => samplesNamed.get(folded(name))) : [];
  return { title: "These names", query, samples: [...new Set(samples)], note };
}

// Of the columns that have a value, the one named `preferred` comes first.
function meaningsOf(query, preferred) {
  const text = folded(query);
  const inNames = (part) => ({ title: "Part of a name", query: `name~${part}`, samples: everyone.filter((sample) => foldedNames[sample].includes(part)) });
  const tests = columnTests(query);
  const word = WORDS.get(text) ?? WORDS.get(text.replace(/s$/, ""));
  const exact = samplesNamed.get(text) ?? [];
  const partial = inNames(text.replace(/^name~/, ""));
  const columns = [...searchable].sort((a, b) => (b.column === preferred) - (a.column === preferred));
  const meanings = [
    { title: "This name", query, samples: exact },
    tests && { title: query, query, samples: everyone.filter((sample) => tests.every((test) => test(sample))) },
    ...columns.map(({ column, title, testFor }) => ({ title: `${title} ${query}`, query: `${column}=${query}`, samples: everyone.filter(testFor(query)) })),
    word && { title: headingOf(text), query, samples: everyone.filter(word) },
    !exact.length && listOfNames(query),
    partial.samples.length > exact.length && partial,
  ];
  return meanings.filter((meaning) => meaning?.samples?.length);
}
