"""The tree, with a strip for each grouping and each column of metadata."""

import math

from popsketch.report.colours import INK
from popsketch.report.figures.figure import MARGIN, TOP, Figure
from popsketch.report.figures.rows import (
    NAMES_LEFT,
    RowPanel,
    Rows,
    heading_room,
    telling,
)
from popsketch.report.figures.shapes import Lines, Shape, Text
from popsketch.report.trees import ShownTree

_MOST_METADATA_STRIPS = 12
_STRIP_WIDTH = 18


def tree_figure(rows: Rows, shown: ShownTree) -> Figure:
    results = rows.results
    strips = telling([*results.groupings, *results.metadata[:_MOST_METADATA_STRIPS]], rows)
    top, height = TOP - 10 + heading_room(strips), min(760, 18 * len(rows.samples))
    left = NAMES_LEFT - len(strips) * _STRIP_WIDTH
    panel = RowPanel(rows, strips, top, height, left, _STRIP_WIDTH)
    shapes = panel.shapes()
    if shown.unit is not None and (deepest := rows.branches.deepest):
        shapes += _scale_bar(deepest, left - 4 - MARGIN, shown.unit, top + height + 14)
    keys, bottom = panel.keys(top + height + 30)
    subtitle = f"{rows.described}."
    if results.metadata[_MOST_METADATA_STRIPS:]:
        subtitle += f" Only the first {_MOST_METADATA_STRIPS} columns of metadata have strips."
    return Figure("tree", shown.title, subtitle, bottom, shapes + keys, panel.layout)


def _scale_bar(deepest: float, reach: float, unit: str, y: float) -> list[Shape]:
    power = 10 ** math.floor(math.log10(deepest / 4))
    length = max(step * power for step in (1, 2, 5) if step * power <= deepest / 3.99)
    end = MARGIN + reach * length / deepest
    bar = [(MARGIN, y - 3, MARGIN, y, end, y, end, y - 3)]
    return [Lines(bar, INK), Text(end + 6, y - 1, f"{length:,g} {unit}", 11)]
