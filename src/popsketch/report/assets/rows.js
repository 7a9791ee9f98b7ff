// The tree and the heatmaps come drawn. This adds their tooltips and their zoom.

const NAMED_ROW = 9; // the least height of a row whose name is written

// `describeCell(row, share)` gives a heatmap's tooltip; `share` runs across it from 0 to 1.
function rowFigure(id, describeCell) {
  const { rows, strips, box: bounds, cells, stripsLeft, stripWidth } = data.figures[id];
  const part = (role) => byId(id).querySelector(`.${role}`);
  const view = new View(cells ?? bounds);
  const names = shape("g", { class: "zoomed-names" });
  part("row-names").after(names);
  for (const [role, limits] of [["rows", bounds], ["cells", cells]]) {
    if (!limits) continue;
    const [node, holder] = [part(role), shape("g", { "clip-path": `url(#${id}-${role})` })];
    node.replaceWith(shape("clipPath", { id: `${id}-${role}` }, box(...limits, "#000")), holder);
    holder.append(node);
  }

  function zoom(span) {
    view.zoom(span);
    const [[scaleX, shiftX], [scaleY, shiftY]] = [0, 1].map((axis) => {
      const scale = (view.place(axis, 1) - view.place(axis, 0)) / view.bounds[axis + 2];
      return [scale, view.place(axis, 0) - scale * view.bounds[axis]];
    });
    part("rows").setAttribute("transform", `matrix(1 0 0 ${scaleY} 0 ${shiftY})`);
    for (const path of part("rows").querySelectorAll("path")) path.setAttribute("vector-effect", span ? "non-scaling-stroke" : "none");
    part("cells")?.setAttribute("transform", `matrix(${scaleX} 0 0 ${scaleY} ${shiftX} ${shiftY})`);
    part("row-names").style.display = view.isZoomed(1) ? "none" : "";
    if (part("column-marks")) part("column-marks").style.display = view.isZoomed(0) ? "none" : "";
    names.replaceChildren();
    if (!view.isZoomed(1) || (scaleY * bounds[3]) / rows.length < NAMED_ROW) return;
    rows.forEach((sample, row) => {
      const [x, y] = [bounds[2] + 6, view.place(1, (row + 0.5) / rows.length)];
      if (view.holds(view.bounds[0], y)) names.append(label(x, y, shortened(data.names[sample], WIDTH - x, 10), { size: 10 }));
    });
  }

  function at(x, y) {
    if (!view.holds(view.bounds[0], y)) return null;
    const row = Math.floor(view.share(1, y) * rows.length);
    const found = pointAtSample(rows[row], labellingOf(strips[Math.floor((x - stripsLeft) / stripWidth)]));
    return cells && view.holds(x, y) ? { ...found, lines: describeCell(row, view.share(0, x)) } : found;
  }

  follow(id, at, zoom);
}

const nameAndCluster = (sample) => `${data.names[sample]} (${labelOf(labellingOf(data.leading), sample)})`;

function distanceHeatmap() {
  const { rows, step } = data.figures.distances;
  const steps = atob(data.figures.distances.steps); // the lower triangle, row by row
  rowFigure("distances", (row, share) => {
    const column = Math.floor(share * rows.length);
    const [high, low] = [Math.max(row, column), Math.min(row, column)];
    const distance = high === low ? 0 : step * steps.charCodeAt((high * (high - 1)) / 2 + low);
    return [`Distance about ${threeDigits(distance)}`, nameAndCluster(rows[row]), nameAndCluster(rows[column])];
  });
}

function valueHeatmap() {
  const { rows, columns, values } = data.figures.values;
  rowFigure("values", (row, share) => {
    const column = Math.floor(share * columns.length);
    return [nameAndCluster(rows[row]), `${columns[column]}: ${values[row * columns.length + column] ?? "missing"}`];
  });
}
