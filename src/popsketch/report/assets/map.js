// The map of the samples. Its frame comes drawn; the points and the key follow the controls.

const MOST_POINTS = 3000;
const MOST_RINGS = 500;
const MOST_MAP_LABELS = 40;
const RING = 9;
const CLOUD_CELL = 16;

// Returns what the search needs of the map.
function sampleMap() {
  const { rows, box: bounds, axes, places, steps, radius } = data.figures.map;
  const part = (role) => byId("map").querySelector(`.${role}`);
  const view = new View(bounds);
  const state = { picked: null, ringed: new Set(), points: [], rings: [] };
  const components = axes.map((name, at) => ({ title: `PC${at + 1}`, name, places: places[at] }));
  const colour = chooser("map-colour", labellings, () => pick(null), labellingOf(data.leading));
  const across = chooser("map-x", components, () => zoom(null));
  const up = chooser("map-y", components, () => zoom(null), components[1]);

  function pick(code) {
    state.picked = code;
    draw();
  }

  function zoom(span) {
    view.zoom(span);
    draw();
  }

  function draw() {
    const labelling = colour.chosen;
    const [xs, ys] = [across.chosen.places, up.chosen.places];
    const all = rows.map((sample, at) => ({
      sample,
      code: labelling.codes[sample],
      x: view.place(0, xs[at] / steps),
      y: view.place(1, 1 - ys[at] / steps),
    }));
    const visible = all.filter(({ x, y }) => view.holds(x, y));
    const isLit = ({ code }) => (state.picked === null ? code >= 0 : code === state.picked);
    const behind = thinned(visible.filter((point) => !isLit(point)), MOST_POINTS / 2);
    const front = thinned(visible.filter(isLit), MOST_POINTS);
    state.points = [...behind, ...front];
    state.rings = thinned(visible.filter(({ sample }) => state.ringed.has(sample)), MOST_RINGS);
    const circle = ({ x, y }, attributes) => shape("circle", { cx: x, cy: y, r: radius, ...attributes });
    const dot = (point) => circle(point, { fill: isLit(point) ? (labelling.colours[point.code] ?? INK) : NO_LABEL });
    const labels = cloudLabels(visible).filter(isLit);
    const write = ({ x, y, code }) => label(x, y - 13, shortened(labelling.labels[code], 90), { ...CENTRED, ...HALOED, size: 12 });
    part("points").replaceChildren(
      shape("g", { class: "dots", stroke: "#fff", "stroke-width": 0.6 }, [...state.points, ...state.rings].map(dot)),
      shape("g", { class: "labels" }, labels.map(write)),
      shape("g", { class: "rings", fill: "none", stroke: INK, "stroke-width": 1.5 }, state.rings.map((point) => circle(point, { r: RING }))),
    );
    part("across").firstChild.textContent = across.chosen.name;
    part("up").firstChild.textContent = up.chosen.name;
    const [key, bottom] = drawKey(labelling, rows, bounds[1] + bounds[3] + 30, state.picked);
    key.onclick = ({ target }) => {
      const code = Number(target.closest("[data-code]")?.dataset.code ?? NaN);
      if (!Number.isNaN(code)) pick(code === state.picked ? null : code);
    };
    part("key").replaceWith(key);
    setHeight(key.ownerSVGElement, bottom);
    byId("map-note").textContent =
      state.points.length < visible.length
        ? `Points that overlap are drawn once: ${thousands(state.points.length)} stand for ${counted(visible.length, data.noun)}. Zoom in to see more.`
        : "";
  }

  // Inside a ring, the ringed sample wins, however many others lie as near.
  function at(x, y) {
    const ringed = nearestPoint(state.rings, x, y, RING + 3);
    const point = ringed ?? nearestPoint(state.points, x, y, radius + 4);
    return point && pointAtSample(point.sample, colour.chosen);
  }

  draw();
  follow("map", at, zoom);
  return {
    ring(samples) {
      state.ringed = new Set(samples);
      draw();
    },
    colouredBy: () => colour.chosen.column,
    showAll() {
      zoom(null);
      // On a narrow screen the map scrolls sideways.
      const frame = part("frame");
      frame.scrollLeft = ((state.rings[0]?.x ?? 0) / WIDTH) * frame.scrollWidth - frame.clientWidth / 2;
    },
  };
}

function nearestPoint(points, x, y, reach) {
  let nearest = null;
  for (const point of points) {
    const distance = Math.hypot(point.x - x, point.y - y);
    if (distance <= reach) [nearest, reach] = [point, distance];
  }
  return nearest;
}

const cellOf = ({ x, y }, side) => Math.floor(x / side) * 2048 + Math.floor(y / side);

// One point for each cell of the finest grid that leaves at most `most`. While there is room,
// each label in a cell keeps a point, so that a small group is not lost under a large one.
function thinned(points, most) {
  for (let side = 1; points.length > most; side *= 1.4) {
    const cells = grouped(points, (point) => (side < 8 ? point.code * 2 ** 22 : 0) + cellOf(point, side));
    points = [...cells.values()].map(([first]) => first);
  }
  return points;
}

// A label is written where it is densest, and only if most of the points round there have it.
function cloudLabels(points) {
  const cells = grouped(points, (point) => cellOf(point, CLOUD_CELL));
  const around = (cell) => [-2049, -2048, -2047, -1, 0, 1, 2047, 2048, 2049].flatMap((step) => cells.get(cell + step) ?? []);
  const groups = grouped(points.filter(({ code }) => code >= 0), ({ code }) => code);
  const placed = [];
  for (const [code, members] of largestGroups(groups, MOST_MAP_LABELS).sort((a, b) => b[1].length - a[1].length)) {
    const [[cell, own]] = largestGroups(grouped(members, (point) => cellOf(point, CLOUD_CELL)), 1);
    const near = around(cell);
    if (near.filter((point) => point.code === code).length < 0.6 * near.length) continue;
    const here = { code, x: own.reduce((sum, { x }) => sum + x, 0) / own.length, y: extent(near.filter((point) => point.code === code).map(({ y }) => y))[0] };
    if (placed.every(({ x, y }) => Math.abs(x - here.x) > 50 || Math.abs(y - here.y) > 15)) placed.push(here);
  }
  return placed;
}
