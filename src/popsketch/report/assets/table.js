// Tables that can be sorted, paged, saved and printed.
// A column is {title, value(row)}. It may have cell(row), sortKey(row), and a className.

const PAGE_SIZES = [25, 100, 1000];
const MOST_PRINTED_ROWS = 200;
const MOST_PRINTED_COLUMNS = 7; // beside the first, in one table across a sheet of paper
const collator = new Intl.Collator("en", { numeric: true });

function plainTable(columns, rows, heading = (column) => column.title) {
  const cell = (tag, column, content) => element(tag, { className: column.className ?? "" }, content);
  const line = (row) => element("tr", {}, ...columns.map((column) => cell("td", column, (column.cell ?? column.value)(row))));
  const head = element("tr", {}, ...columns.map((column) => cell("th", column, heading(column))));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, ...rows.map(line)));
}

function sortedRows(rows, column, sign) {
  const isNumeric = column.sortKey || column.className === "number";
  const compare = isNumeric ? (a, b) => a - b : collator.compare;
  const keyed = rows.map((row) => [column.value(row) === "" ? "" : (column.sortKey ?? column.value)(row), row]);
  // Empty cells go last in both directions.
  keyed.sort(([a], [b]) => (a === "") - (b === "") || sign * compare(a, b));
  return keyed.map(([, row]) => row);
}

// Returns the function that sets the table's columns and rows.
function pagedTable(id, noun) {
  const state = { columns: [], given: [], rows: [], start: 0, sortedBy: null, sign: 1 };
  const [holder, printed] = [element("div", { className: "scroll" }), element("div", { className: "printed" })];
  const position = element("span", { className: "position" });
  const size = element("select", { onchange: () => show(0), ariaLabel: "Rows on a page" });
  size.append(...PAGE_SIZES.map((rows) => new Option(`${thousands(rows)} rows`, rows)));
  const back = button("Previous", () => show(state.start - Number(size.value)));
  const next = button("Next", () => show(state.start + Number(size.value)));
  const copy = copyButton(() => state.rows.map(state.columns[0].value));
  const save = button("Save CSV", () => saveTable(id, state.columns, state.rows));
  const tools = element("div", { className: "tools" }, back, next, size, position, copy, save);
  byId(id).append(element("div", { className: "paged" }, holder, tools), printed);

  function sortBy(column) {
    state.sign = state.sortedBy === column ? -state.sign : 1;
    state.sortedBy = column;
    fill(state.columns, state.given);
    holder.querySelector("[aria-sort] button").focus({ preventScroll: true });
  }

  function fill(columns, rows) {
    const isSorted = columns.includes(state.sortedBy);
    Object.assign(state, { columns, given: rows, rows: isSorted ? sortedRows(rows, state.sortedBy, state.sign) : rows });
    show(0);
  }

  function show(start) {
    const total = state.rows.length;
    const stop = Math.min(start + Number(size.value), total);
    const table = plainTable(state.columns, state.rows.slice(start, stop), (column) => button(column.title, () => sortBy(column)));
    const sorted = table.tHead.rows[0].cells[state.columns.indexOf(state.sortedBy)];
    sorted?.setAttribute("aria-sort", state.sign > 0 ? "ascending" : "descending");
    holder.replaceChildren(table);
    state.start = start;
    back.disabled = start === 0;
    next.disabled = stop === total;
    back.hidden = next.hidden = size.hidden = total <= PAGE_SIZES[0];
    position.textContent = (back.hidden ? "" : `${thousands(start + 1)} to ${thousands(stop)} of `) + counted(total, noun);
  }

  // Paper cannot scroll, so a wide table is printed in parts, each with the first column.
  addEventListener("beforeprint", () => {
    const [first, ...others] = state.columns;
    const rows = state.rows.slice(0, MOST_PRINTED_ROWS);
    const parts = Math.ceil(others.length / MOST_PRINTED_COLUMNS);
    const width = Math.ceil(others.length / parts);
    const cut = `Only the first ${rows.length} of ${counted(state.rows.length, noun)} are printed; the page can save all as CSV.`;
    printed.replaceChildren();
    for (let part = 0; part < parts; part++) {
      const notes = [parts > 1 && `Columns, part ${part + 1} of ${parts}.`, rows.length < state.rows.length && cut];
      printed.append(element("p", { className: "caption" }, notes.filter(Boolean).join(" ")));
      printed.append(plainTable([first, ...others.slice(part * width, (part + 1) * width)], rows));
    }
  });
  addEventListener("afterprint", () => printed.replaceChildren());

  return fill;
}
