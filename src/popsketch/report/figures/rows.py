"""What the tree and the heatmaps share: a sample a row, beside a tree and strips of colour."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, Self

import numpy as np

from popsketch.core.trees import Tree, prune
from popsketch.report.colours import INK, LINE, NO_LABEL, SOFT
from popsketch.report.figures.figure import MARGIN, WIDTH, draw_key, evenly_spaced
from popsketch.report.figures.shapes import Box, Group, Lines, Shape, Text, shortened, text_width
from popsketch.report.findings import counted, sample_noun
from popsketch.report.labelling import Labelling
from popsketch.report.results import Results

NAMES_LEFT = WIDTH - 130
_NAMED_ROW = 11  # the least height of a row whose name is written
_LONGEST_HEADING = 110


class Branches(NamedTuple):
    paths: list[list[tuple[float, float]]]  # of (depth from 0 to 1, place among the tips)
    tips: list[float]  # their depths, in order
    deepest: float  # the length that depth 1 stands for


@dataclass(frozen=True)
class Rows:
    results: Results
    tree: Tree
    samples: np.ndarray  # from the top down
    all_tips: int

    @classmethod
    def along(cls, results: Results, tree: Tree, most: int) -> Self:
        """Even steps along the tree give each cluster its share of the rows."""
        order, all_tips = tree.tip_order(), len(tree.tips)
        if all_tips > most:
            picked = (tree.tips[order[at]] for at in evenly_spaced(all_tips, most))
            tree = prune(tree, {tip: tip for tip in picked})
            order = tree.tip_order()
        return cls(results, tree, results.rows_of([tree.tips[tip] for tip in order]), all_tips)

    def fewer(self, most: int) -> Self:
        return replace(self.along(self.results, self.tree, most), all_tips=self.all_tips)

    @cached_property
    def branches(self) -> Branches:
        return branches(self.tree)

    @property
    def described(self) -> str:
        whole = counted(self.all_tips, sample_noun(self.results.about))
        if len(self.samples) == self.all_tips:
            return whole
        return f"{len(self.samples):,} of {whole}, at even steps along the tree"


@dataclass(frozen=True)
class RowPanel:
    rows: Rows
    strips: list[Labelling]
    top: float
    height: float
    strips_left: float
    strip_width: float

    @property
    def step(self) -> float:
        return self.height / len(self.rows.samples)

    @property
    def strips_right(self) -> float:
        return self.strips_left + len(self.strips) * self.strip_width

    @property
    def layout(self) -> dict[str, Any]:
        return {
            "rows": self.rows.samples,
            "strips": [strip.column for strip in self.strips],
            "box": [0, self.top, NAMES_LEFT, self.height],
            "stripsLeft": self.strips_left,
            "stripWidth": self.strip_width,
        }

    def shapes(self) -> list[Shape]:
        reach, lines = self.strips_left - 4 - MARGIN, self.rows.branches
        paths = [
            [at for depth, place in path for at in (MARGIN + depth * reach, self._y(place))]
            for path in lines.paths
        ]
        body: list[Shape] = [Lines(paths, INK, 1 if self.step > 3 else 0.6)]
        if self.step >= _NAMED_ROW:  # leads the eye from each tip to its name
            ends = ((MARGIN + depth * reach, self._y(at)) for at, depth in enumerate(lines.tips))
            body.append(Lines([(x + 2, y, self.strips_left - 2, y) for x, y in ends], LINE, 0.6))
        headings: list[Shape] = []
        for number, strip in enumerate(self.strips):
            x, title = self.strips_left + number * self.strip_width, _heading(strip)
            headings.append(
                Text(x + self.strip_width / 2 - 1, self.top - 5, title, 11, upwards=True)
            )
            body += [
                Box(x, self.top + start * self.step, self.strip_width - 2, size * self.step, colour)
                for colour, start, size in _stretches(strip.colours_of(self.rows.samples))
                if colour != NO_LABEL
            ]
        return [*headings, Group("rows", body), Group("row-names", self._names())]

    def keys(self, top: float) -> tuple[list[Shape], float]:
        keys: list[Shape] = []
        for strip in self.strips:
            results = self.rows.results
            is_minor = strip is not results.leading and any(strip is g for g in results.groupings)
            key, top = draw_key(strip, self.rows.samples, top, 10 if is_minor else 24)
            keys.append(key)
        return keys, top + 6

    def _y(self, place: float) -> float:
        return self.top + (place + 0.5) * self.step

    def _names(self) -> list[Shape]:
        """The samples' names if there is room, else those of the clusters that have room."""
        results, samples, left = self.rows.results, self.rows.samples, NAMES_LEFT + 6
        if self.step >= _NAMED_ROW:
            names = (shortened(results.names[row], WIDTH - left, 10) for row in samples)
            return [Text(left, self._y(place), name, 10) for place, name in enumerate(names)]
        shapes: list[Shape] = []
        clusters = results.leading.labels_of(samples) if results.leading else []
        for name, start, size in _stretches(clusters):
            if name and size * self.step >= _NAMED_ROW:
                ends = self._y(start - 0.5) + 1, self._y(start + size - 0.5) - 1
                shapes.append(Lines([(left, ends[0], left, ends[1])], SOFT))
                shapes.append(Text(left + 6, sum(ends) / 2, name, 11))
        return shapes


def telling(strips: list[Labelling], rows: Rows) -> list[Labelling]:
    """Less those that say nothing, being one colour or none from top to bottom."""
    return [strip for strip in strips if np.ptp(strip.codes[rows.samples])]


def heading_room(strips: list[Labelling]) -> float:
    return 8 + max((text_width(_heading(strip), 11) for strip in strips), default=0)


def branches(tree: Tree) -> Branches:
    depth = [0.0] * len(tree.parent)
    for node in reversed(range(len(depth) - 1)):
        depth[node] = depth[tree.parent[node]] + max(0.0, tree.length[node])
    deepest = max(depth)
    depth = [value / (deepest or 1) for value in depth]
    order = tree.tip_order()
    place = {tip: float(rank) for rank, tip in enumerate(order)}
    paths = []
    for node, children in enumerate(tree.children()):
        if children:
            arms = [
                [(depth[child], place[child]), (depth[node], place[child])] for child in children
            ]
            paths += [arms[0] + arms[-1][::-1], *arms[1:-1]]
            place[node] = (place[children[0]] + place[children[-1]]) / 2
    return Branches(paths, [depth[tip] for tip in order], deepest)


def _heading(strip: Labelling) -> str:
    return shortened(strip.title, _LONGEST_HEADING, 11)


def _stretches(values: list[str]) -> list[tuple[str, int, int]]:
    """Each run of one value, with its start and size."""
    found, start = [], 0
    for value, run in groupby(values):
        found.append((value, start, size := len([*run])))
        start += size
    return found
