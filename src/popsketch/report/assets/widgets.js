// Page elements. Users' text enters the page only as text nodes, never as markup.

const PAGE_ROWS = 20;
const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function swatch(colour) {
  const node = element("span", { className: "swatch" });
  node.style.background = colour;
  return node;
}

// Fill a <select>, and return a function that gives the place of the chosen title.
function chooser(id, titles, onchange, chosen = 0) {
  const select = Object.assign(byId(id), { onchange, disabled: titles.length < 2 });
  select.append(...titles.map((title) => new Option(title)));
  select.selectedIndex = chosen;
  return () => select.selectedIndex;
}

const titlesOf = (list) => list.map((labelling) => labelling.title);

// A sortable table, a page at a time; returns the function that sets its rows.
// A column is {title, value(row)}, and may have `number: true` and cell(row).
function pagedTable(id, columns, noun) {
  const collator = new Intl.Collator("en", { numeric: true });
  const state = { given: [], rows: [], start: 0, column: null, sign: 1 };
  const classOf = (column) => (column.number ? "number" : "");
  const body = element("tbody");
  const position = element("span");
  const back = element("button", { onclick: () => show(state.start - PAGE_ROWS) }, "Previous");
  const next = element("button", { onclick: () => show(state.start + PAGE_ROWS) }, "Next");
  const headers = columns.map((column) => {
    const button = element("button", { onclick: () => sortBy(column) }, column.title);
    return element("th", { className: classOf(column) }, button);
  });
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...headers)), body);
  byId(id).append(
    element("div", { className: "scroll" }, table),
    element("div", { className: "pager" }, back, next, position),
  );

  function sortBy(column) {
    state.sign = state.column === column ? -state.sign : 1;
    state.column = column;
    const direction = state.sign > 0 ? "ascending" : "descending";
    headers.forEach((header, at) => (header.ariaSort = columns[at] === column ? direction : null));
    setRows(state.given);
  }

  function sorted(rows) {
    const compare = state.column.number ? (a, b) => a - b : collator.compare;
    const keyed = rows.map((row) => [state.column.value(row), row]);
    // Empty cells go last in both directions.
    keyed.sort(([a], [b]) => (a === "") - (b === "") || state.sign * compare(a, b));
    return keyed.map(([, row]) => row);
  }

  function setRows(rows) {
    state.given = rows;
    state.rows = state.column ? sorted(rows) : rows;
    show(0);
  }

  function tableRow(row) {
    const cell = (column) => (column.cell ?? column.value)(row);
    const cells = columns.map((column) => element("td", { className: classOf(column) }, cell(column)));
    return element("tr", {}, ...cells);
  }

  function show(start) {
    const total = state.rows.length;
    const stop = Math.min(start + PAGE_ROWS, total);
    state.start = start;
    body.replaceChildren(...state.rows.slice(start, stop).map(tableRow));
    back.disabled = start === 0;
    next.disabled = stop === total;
    back.hidden = next.hidden = total <= PAGE_ROWS;
    const part = next.hidden ? "" : `${thousands(start + 1)} to ${thousands(stop)} of `;
    position.textContent = part + counted(total, noun);
  }

  return setRows;
}
