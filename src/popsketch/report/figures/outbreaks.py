"""The largest outbreak clusters side by side, each as a minimum spanning tree."""

from typing import NamedTuple, Self

import numpy as np

from popsketch.report.colours import INK, NO_LABEL, SOFT
from popsketch.report.figures.figure import MARGIN, TOP, WIDTH, Figure, draw_key
from popsketch.report.figures.shapes import (
    Box,
    Dot,
    Group,
    Lines,
    Shape,
    Text,
    shortened,
    text_width,
)
from popsketch.report.findings import counted
from popsketch.report.labelling import Labelling
from popsketch.report.networks import Network
from popsketch.report.results import Results
from popsketch.report.scales import CLASSES, GRADES

_MOST_SHOWN, _MOST_HEIGHT, _LEGIBLE = 30, 1000, 300
_UNIT, _RADIUS, _BORDER, _HEADING = 36, 7, 14, 18
_ROOM, _GAP, _WASH = WIDTH - 2 * MARGIN, 8, "#f6f8fa"


class _Panel(NamedTuple):
    network: Network
    heading: str
    unit: float  # the length of the shortest link
    width: float
    height: float

    @classmethod
    def of(cls, network: Network) -> Self:
        across, down = max(network.x) - min(network.x), max(network.y) - min(network.y)
        unit = min(_UNIT, (_ROOM - 2 * _BORDER) / across, 560 / (down or 1))
        heading = f"{shortened(network.cluster, 200, 11)} ({len(network.genomes):,})"
        width = max(unit * across, text_width(heading, 11, True)) + 2 * _BORDER
        return cls(network, heading, unit, width, unit * down + 2 * _BORDER + _HEADING)


def outbreak_colouring(results: Results) -> Labelling | None:
    """The first column of metadata whose colours can be told apart, else the first of all."""
    plain = (c for c in results.metadata if c.kind in (CLASSES, GRADES) and 1 < len(c.labels) <= 24)
    return next(plain, next(iter(results.metadata), results.leading))


def outbreaks_figure(results: Results, snps: int, networks: list[Network]) -> Figure:
    colouring = outbreak_colouring(results)
    shapes: list[Shape] = []
    bottom, rows = float(TOP - _GAP), []
    legible = [network for network in networks if len(network.genomes) <= _LEGIBLE] or networks
    for line in _lines([*map(_Panel.of, legible[:_MOST_SHOWN])]):
        x, top, height = float(MARGIN), bottom + _GAP, max(panel.height for panel in line)
        if shapes and top + height > _MOST_HEIGHT:
            break
        for network, heading, unit, width, own_height in line:
            corner = x + _BORDER, top + _HEADING + _BORDER + (height - own_height) / 2
            parts: list[Shape] = [
                Box(x, top, width, height, _WASH),
                Text(x + 6, top + 12, heading, 11, bold=True),
                *_network(results, colouring, network, *corner, unit),
            ]
            shapes.append(Group("outbreak", parts, network.cluster))
            rows += [results.row_of[name] for name in network.genomes if name in results.row_of]
            x += width + _GAP
        bottom = top + height
    clusters = len(results.thresholds[snps].labels)
    which = counted(clusters, "cluster")
    if len(shapes) < clusters:
        limit = f" of up to {_LEGIBLE} genomes" * (len(legible) < len(networks))
        which = f"Of {which}, the {len(shapes)} largest{limit}"
    subtitle = f"{which}, as minimum spanning trees. Numbers are SNPs; lengths are not to scale."
    if results.about["is_batch"]:
        shapes.append(Text(MARGIN, bottom + 14, "Hollow circles are fitted genomes.", 11))
        bottom += 18
    if colouring:
        key, bottom = draw_key(colouring, np.array(rows), bottom + 8)
        shapes.append(key)
    title = f"Outbreak clusters within {counted(snps, 'SNP')}"
    return Figure(f"outbreaks_{snps}", title, subtitle, bottom + 6, shapes)


def _lines(panels: list[_Panel]) -> list[list[_Panel]]:
    lines, free = list[list[_Panel]](), 0.0
    for panel in panels:
        if panel.width > free:
            lines.append([])
            free = _ROOM
        lines[-1].append(panel)
        free -= panel.width + _GAP
    return lines


def _network(
    results: Results,
    colouring: Labelling | None,
    network: Network,
    left: float,
    top: float,
    unit: float,
) -> list[Shape]:
    x = ((np.array(network.x) - min(network.x)) * unit + left).tolist()
    y = ((np.array(network.y) - min(network.y)) * unit + top).tolist()
    links = [(x[at], y[at], x[to], y[to]) for at, to in enumerate(network.linked)][1:]
    shapes: list[Shape] = [Lines(links, "#9aa3ae")]
    if unit > _UNIT / 2:
        for (x1, y1, x2, y2), snps in zip(links, network.snps[1:], strict=True):
            middle = (x1 + x2) / 2, (y1 + y2) / 2
            shapes.append(Dot(*middle, 6, _WASH, _WASH))
            shapes.append(Text(*middle, str(snps), 9, "middle", INK))
    radius = max(2.0, _RADIUS * unit / _UNIT)
    rows = np.array([results.row_of.get(name, -1) for name in network.genomes])
    colours = colouring.colours_of(rows) if colouring else [NO_LABEL] * len(rows)
    for at, (row, colour) in enumerate(zip(rows.tolist(), colours, strict=True)):
        shapes.append(Dot(x[at], y[at], radius, colour if row >= 0 else "#ffffff", SOFT))
    return shapes
