// Page elements. Users' text enters the page only as text nodes, never as markup.

const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const button = (text, onclick) => element("button", { onclick, type: "button" }, text);

function swatch(colour) {
  const node = element("span", { className: "swatch" });
  node.style.background = colour;
  return node;
}

// Each card and search has an address, so that Back returns to it and it can be sent on.
const address = (kind, text) => `#${kind}=${encodeURIComponent(text)}`;
const link = (href, ...children) => element("a", { href }, ...children);

function sampleLink(sample) {
  return sample < data.own ? link(address("sample", data.names[sample]), data.names[sample]) : data.names[sample];
}

function clusterLink(name) {
  if (!clusters.has(name)) return name ?? "";
  const { grouping, code } = clusters.get(name);
  return Object.assign(link(address("cluster", name), swatch(grouping.colours[code] ?? NO_LABEL), shortened(name, 130)), { title: name });
}

// A <select> among items that have a title. `chosen` reads and sets the item.
function chooser(id, items, onchange, first) {
  const select = Object.assign(byId(id), { onchange });
  const choice = {
    get chosen() {
      return items[select.selectedIndex];
    },
    set chosen(item) {
      select.selectedIndex = Math.max(0, items.indexOf(item));
    },
    offer(newItems) {
      items = newItems;
      select.replaceChildren(...items.map(({ title }) => new Option(title)));
      select.disabled = items.length < 2;
    },
  };
  choice.offer(items);
  choice.chosen = first;
  return choice;
}

function showTooltip([first, ...rest], { clientX, clientY }) {
  const tooltip = Object.assign(byId("tooltip"), { hidden: false });
  tooltip.replaceChildren(element("b", {}, first), ...rest.map((line) => `\n${line}`));
  tooltip.style.left = "0";
  const beside = (at, size, room) => `${at + 14 + size > room ? Math.max(0, at - 14 - size) : at + 14}px`;
  tooltip.style.top = beside(clientY, tooltip.offsetHeight, innerHeight);
  tooltip.style.left = beside(clientX, tooltip.offsetWidth, innerWidth - 20);
}

function hideTooltip() {
  byId("tooltip").hidden = true;
}
