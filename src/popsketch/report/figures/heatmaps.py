"""The heatmaps of distances between samples, and of a matrix's values."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from popsketch.core.trees import Tree
from popsketch.methods.flat.points import all_squares
from popsketch.report.colours import SOFT, shades
from popsketch.report.figures.figure import MARGIN, TOP, Figure
from popsketch.report.figures.rows import (
    NAMES_LEFT,
    RowPanel,
    Rows,
    branches,
    heading_room,
    telling,
)
from popsketch.report.figures.shapes import Group, Lines, Picture, Shape, Text, shortened
from popsketch.store.vector_file import VectorFile

MOST_ROWS, _MOST_COLUMNS, _MOST_NAMED_COLUMNS = 700, 200, 64
_NEAR_TO_FAR = ("#0b1f4d", "#1e4f91", "#4696bf", "#b5dad7", "#fffdf0")
_BELOW_TO_ABOVE = ("#1c4f9c", "#7fb0d9", "#ffffff", "#ee9a7c", "#a81529")
_ABSENT_TO_PRESENT = ("#ffffff", "#22599f")
_MISSING, _MISSING_COLOUR = 255, "#9aa1ab"  # the shades before it are the scale's
_TREE_RIGHT, _STRIP_WIDTH, _COLUMN_TREE = 140, 15, 70


def distances_figure(rows: Rows, squares: np.ndarray) -> Figure:
    distances = np.sqrt(squares)
    farthest = float(distances.max()) or 1.0
    steps = _steps(distances / farthest)
    panel = _panel(rows, 0)
    figure = _heatmap(panel, steps, _NEAR_TO_FAR, ("Distance", "0", f"{farthest:.3g}"), 0)
    triangle = steps[np.tri(len(steps), k=-1, dtype=bool)]
    hover = {"step": farthest / (_MISSING - 1), "steps": base64.b64encode(triangle.data).decode()}
    subtitle = f"Euclidean distances in the projection, for {rows.described}."
    named: dict[str, Any] = {"name": "distances", "title": "Distances", "subtitle": subtitle}
    return replace(figure, **named, layout=figure.layout | hover)


def values_figure(rows: Rows, file: VectorFile, is_presence: bool) -> Figure:
    """The columns that vary most, in clustered order."""
    names = file.metadata["columns"]
    values = file.read([rows.results.names[row] for row in rows.samples])
    known = ~np.isnan(values)
    means = values.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
    centred = np.subtract(values, means, out=np.zeros_like(values), where=known)
    spread = np.einsum("ij,ij->j", centred, centred)
    chosen = np.sort(np.argsort(-spread, kind="stable")[:_MOST_COLUMNS])
    tree = average_linkage(centred[:, chosen].T, [names[column] for column in chosen])
    order = chosen[tree.tip_order()]
    values, centred, titles = values[:, order], centred[:, order], [names[at] for at in order]
    reach = float(np.percentile(np.abs(centred), 98)) or 1.0
    shares = np.nan_to_num(values) if is_presence else 0.5 + centred / (2 * reach)
    steps = np.where(known[:, order], _steps(shares), _MISSING).astype(np.uint8)
    stops = _ABSENT_TO_PRESENT if is_presence else _BELOW_TO_ABOVE
    ends = ("absent", "present") if is_presence else (f"{-reach:.3g}", f"{reach:+.3g}")
    panel, is_named = _panel(rows, _COLUMN_TREE), len(titles) <= _MOST_NAMED_COLUMNS
    scale = "Value" if is_presence else "From column mean", *ends
    figure = _heatmap(panel, steps, stops, scale, 100 * is_named)
    some = f"the {len(titles)} of {len(names):,} columns that vary most"
    subtitle = f"{rows.described}; {some if len(titles) < len(names) else 'all columns'}."
    cells = [float(f"{value:.6g}") if value == value else None for value in values.ravel().tolist()]
    return replace(
        figure,
        name="values",
        title="Values",
        subtitle=f"{subtitle} Grey is missing.",
        shapes=[*figure.shapes, _column_marks(panel, tree, titles if is_named else [])],
        layout=figure.layout | {"columns": titles, "values": cells},
    )


def _panel(rows: Rows, room_above: float) -> RowPanel:
    results = rows.results
    strips = telling([*results.levels, *filter(None, [results.strains])], rows)
    top = TOP + max(heading_room(strips), room_above)
    return RowPanel(rows, strips, top, min(690, 30 * len(rows.samples)), _TREE_RIGHT, _STRIP_WIDTH)


def _steps(shares: np.ndarray) -> np.ndarray:
    return np.rint(shares.clip(0, 1) * (_MISSING - 1)).astype(np.uint8)


def _heatmap(
    panel: RowPanel,
    steps: np.ndarray,
    stops: Sequence[str],
    scale: tuple[str, str, str],
    room_below: float,
) -> Figure:
    """`scale` is the title and the two ends of the colour bar."""
    colours = [*shades(stops, np.linspace(0, 1, _MISSING)), _MISSING_COLOUR]

    def picture(box: Sequence[float], cells: np.ndarray) -> Picture:
        image = Image.frombytes("P", cells.shape[::-1], cells.tobytes())
        image.putpalette(bytes.fromhex("".join(colours).replace("#", "")))
        x, y, width, height = box
        return Picture(x, y, width, height, image)

    box = [panel.strips_right, panel.top, NAMES_LEFT - panel.strips_right, panel.height]
    y = panel.top + panel.height + room_below + 20
    keys, bottom = panel.keys(y + 14)
    shapes: list[Shape] = [
        Group("cells", [picture(box, steps)]),
        *panel.shapes(),
        Text(MARGIN, y, scale[0], 11, bold=True),
        Text(190, y, scale[1], 11, "end"),
        picture((196, y - 5, 160, 10), np.arange(_MISSING, dtype=np.uint8)[None]),
        Text(362, y, scale[2], 11),
        *keys,
    ]
    return Figure("", "", "", bottom, shapes, panel.layout | {"cells": box})


def _column_marks(panel: RowPanel, tree: Tree, titles: list[str]) -> Group:
    step = (NAMES_LEFT - panel.strips_right) / len(tree.tips)

    def point(depth: float, place: float) -> tuple[float, float]:
        x = panel.strips_right + (place + 0.5) * step
        return x, panel.top - 3 - (1 - depth) * (_COLUMN_TREE - 6)

    paths = [[at for corner in path for at in point(*corner)] for path in branches(tree).paths]
    y = panel.top + panel.height + 4
    names = (
        Text(point(0, place)[0], y, shortened(title, 100, 10), 10, "end", upwards=True)
        for place, title in enumerate(titles)
    )
    return Group("column-marks", [Lines(paths, SOFT), *names])


def average_linkage(points: np.ndarray, names: list[str]) -> Tree:
    """For a few hundred points, which this joins in less time than SciPy takes to import."""
    count = len(points)
    distances = np.sqrt(all_squares(points))
    np.fill_diagonal(distances, np.inf)
    node, size = list(range(count)), [1] * count  # of the group that each row stands for
    parent, height = [-1] * (2 * count - 1), [0.0] * count
    for joined in range(count, len(parent)):
        kept, gone = divmod(int(distances.argmin()), count)
        height.append(float(distances[kept, gone]))
        parent[node[kept]] = parent[node[gone]] = joined
        mean = np.average(distances[[kept, gone]], axis=0, weights=[size[kept], size[gone]])
        distances[kept] = distances[:, kept] = mean
        distances[gone] = distances[:, gone] = np.inf
        node[kept], size[kept] = joined, size[kept] + size[gone]
    return Tree(names, parent, [height[above] - height[at] for at, above in enumerate(parent)])
