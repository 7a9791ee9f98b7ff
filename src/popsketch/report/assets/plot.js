// What the plots share. All are SVG in the units of figures/figure.py, which draws the fixed ones.

const INK = "#1d2733";
const SOFT = "#5a6675";
const NO_LABEL = "#d5d9df";
const [WIDTH, MARGIN, TOP] = [1000, 12, 58];
const [MOST_KEY_CLASSES, MOST_KEY_STEPS, KEY_INDENT] = [40, 9, 147];
const DOUBLE_CLICK_MS = 350;
const ruler = element("canvas").getContext("2d");

function shape(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    node.setAttribute(name, typeof value === "number" ? Number(value.toFixed(3)) : value);
  }
  for (const child of children.flat()) node.append(child);
  return node;
}

// `y` is the middle of the letters. XML cannot hold control characters.
function label(x, y, text, { size = 11, ...attributes } = {}) {
  return shape("text", { x, y: y + 0.35 * size, "font-size": size, fill: INK, ...attributes }, text.replace(/[\0-\x1f]/g, " "));
}

const box = (x, y, width, height, fill, attributes) => shape("rect", { x, y, width, height, fill, ...attributes });
const CENTRED = { "text-anchor": "middle" };
const HALOED = { stroke: "#fff", "stroke-width": 3, "stroke-linejoin": "round", "paint-order": "stroke" };

function textWidth(text, size = 11) {
  ruler.font = `${size}px Helvetica, Arial, sans-serif`;
  return ruler.measureText(text).width;
}

function shortened(text, room, size = 11) {
  if (textWidth(text, size) <= room) return text;
  const letters = [...text].slice(0, room / 2);
  while (letters.length && textWidth(letters.join("") + "…", size) > room) letters.pop();
  return letters.join("") + "…";
}

function setHeight(svg, height) {
  svg.setAttribute("height", Math.ceil(height));
  svg.setAttribute("viewBox", `0 0 ${WIDTH} ${Math.ceil(height)}`);
  svg.firstElementChild.setAttribute("height", Math.ceil(height));
}

function drawFigure(id, title, subtitle, height, shapes) {
  const svg = shape(
    "svg",
    { width: WIDTH, "font-family": "Helvetica, Arial, sans-serif", role: "img", "aria-label": id },
    box(0, 0, WIDTH, 0, "#fff"),
    label(MARGIN, 18, shortened(title, 720, 16), { size: 16, "font-weight": "bold" }),
    label(MARGIN, 39, subtitle, { size: 12, fill: SOFT }),
    shapes,
  );
  setHeight(svg, height);
  byId(id).querySelector(".frame").replaceChildren(svg);
}

// The labels that these samples have, with their counts. Returns the key and the y below it.
function drawKey(labelling, samples, top, picked = null) {
  const groups = byLabel(labelling, samples);
  const all = largestGroups(groups, Infinity);
  const steps = Array.from({ length: MOST_KEY_STEPS }, (_, at) => all[Math.round((at * (all.length - 1)) / (MOST_KEY_STEPS - 1))]);
  const isScale = isOrdered(labelling) && all.length > 2 * MOST_KEY_STEPS;
  const listed = isScale ? steps : largestGroups(groups, MOST_KEY_CLASSES);
  const entries = listed.map(([code, members]) => ({
    code,
    colour: labelling.colours[code],
    text: shortened(labelling.labels[code], 200) + (isScale ? "" : ` (${thousands(members.length)})`),
  }));
  if (listed.length < all.length) entries.push({ text: isScale ? "and values between" : `and ${thousands(all.length - listed.length)} more` });
  const unlabelled = samples.filter((sample) => labelling.codes[sample] < 0).length;
  if (unlabelled) entries.push({ code: -1, colour: NO_LABEL, text: `none (${thousands(unlabelled)})` });
  let [x, y] = [KEY_INDENT, top + 10];
  const key = shape("g", { class: "key" }, label(MARGIN, y, shortened(labelling.title, 115), { "font-weight": "bold" }));
  for (const { code, colour, text } of entries) {
    const indent = colour ? 14 : 0;
    const width = indent + textWidth(text);
    if (x + width > WIDTH - MARGIN) [x, y] = [KEY_INDENT, y + 17];
    const attributes = colour ? { "data-code": code, opacity: picked === null || picked === code ? 1 : 0.45 } : {};
    key.append(shape("g", attributes, colour ? box(x, y - 5, 10, 10, colour) : [], label(x + indent, y, text)));
    x += width + 14;
  }
  return [key, y + 18];
}

// Answer the pointer on a figure. `at(x, y, target)` gives {lines, href} for what is there, if
// anything. With `zoom`, a mouse drags out [x0, y0, x1, y1], and a double-click gives null.
// A finger is left to scroll the page.
function follow(id, at, zoom) {
  const frame = byId(id).querySelector(".frame");
  const band = box(0, 0, 0, 0, "#1f5fa8", { opacity: 0.15 });
  let [start, dragged, pending] = [null, false, 0];

  function place({ clientX, clientY }) {
    const { left, top, width } = frame.firstElementChild.getBoundingClientRect();
    return [((clientX - left) * WIDTH) / width, ((clientY - top) * WIDTH) / width];
  }

  function span(event) {
    const [[x0, y0], [x1, y1]] = [start, place(event)];
    return [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
  }

  frame.onpointerdown = (event) => {
    dragged = false;
    start = zoom && event.pointerType === "mouse" && event.button === 0 ? place(event) : null;
  };
  frame.onpointermove = (event) => {
    if (event.pointerType === "touch") return;
    if (start && event.buttons) {
      const [x0, y0, x1, y1] = span(event);
      if (!(dragged ||= x1 - x0 + y1 - y0 > 8)) return;
      Object.entries({ x: x0, y: y0, width: x1 - x0, height: y1 - y0 }).forEach((pair) => band.setAttribute(...pair));
      frame.firstElementChild.append(band);
      frame.setPointerCapture(event.pointerId);
      return hideTooltip();
    }
    const found = at(...place(event), event.target);
    byId(id).classList.toggle("pointing", Boolean(found?.href));
    if (found) showTooltip(found.lines, event);
    else hideTooltip();
  };
  frame.onpointerup = (event) => {
    band.remove();
    if (dragged) zoom(span(event));
    start = null;
  };
  frame.onpointerleave = hideTooltip;
  frame.onclick = (event) => {
    clearTimeout(pending);
    if (dragged || event.detail > 1) return;
    const href = at(...place(event), event.target)?.href;
    // The first click of a double-click must not open anything.
    if (href) pending = setTimeout(() => visit(href), zoom ? DOUBLE_CLICK_MS : 0);
  };
  frame.ondblclick = () => zoom?.(null);
}

function pointAtSample(sample, first) {
  return { lines: describeSample(sample, first), href: sample < data.own && address("sample", data.names[sample]) };
}

// For figures whose parts each stand for a cluster.
function followClusters(id, kind) {
  follow(id, (x, y, target) => {
    const name = target.closest("[data-cluster]")?.dataset.cluster;
    const row = clusters.get(name)?.row;
    return row && { lines: [name, counted(row.size, data.noun), ...row.doubts], href: address(kind, name) };
  });
}

// What is in view of a box [x, y, width, height], as shares of the whole from its top left.
class View {
  constructor(bounds) {
    this.bounds = bounds;
    this.zoom(null);
  }

  // From the figure's units to a share, along axis 0 (across) or 1 (down); and back.
  share(axis, at) {
    const [low, high] = this.ranges[axis];
    return low + ((at - this.bounds[axis]) / this.bounds[axis + 2]) * (high - low);
  }

  place(axis, share) {
    const [low, high] = this.ranges[axis];
    return this.bounds[axis] + ((share - low) / (high - low)) * this.bounds[axis + 2];
  }

  holds(x, y) {
    const [left, top, width, height] = this.bounds;
    return x >= left && x < left + width && y >= top && y < top + height;
  }

  // An axis along which the drag was short, or outside the box, stays as it is.
  zoom(span) {
    this.ranges = [0, 1].map((axis) => {
      if (!span) return [0, 1];
      const low = Math.max(span[axis], this.bounds[axis]);
      const high = Math.min(span[axis + 2], this.bounds[axis] + this.bounds[axis + 2]);
      return high - low < 5 ? this.ranges[axis] : [this.share(axis, low), this.share(axis, high)];
    });
  }

  isZoomed(axis) {
    return this.ranges[axis][1] - this.ranges[axis][0] < 1;
  }
}
