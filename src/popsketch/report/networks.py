"""Each outbreak cluster's minimum spanning tree, laid out in the plane."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from popsketch.report.columns import read_records
from popsketch.report.labelling import NONE
from popsketch.report.results import Results

MOST_GENOMES = 5000  # in one network
_MOST_IN_ALL = 30_000  # at one threshold; the smallest clusters are left out first
_CLEARANCE = 0.75  # between two branches' genomes, where the shortest link is 1 long
_WIDEST_FAN = 2.4  # radians

Links = dict[str, list[tuple[str, int]]]


class Network(NamedTuple):
    """The genomes from the centre outwards. Each but the first has a link to an earlier one."""

    cluster: str
    genomes: list[str]
    linked: list[int]
    snps: list[int]
    x: list[float]
    y: list[float]


def outbreak_networks(results: Results) -> dict[int, list[Network]]:
    """For each threshold, largest cluster first."""
    links: Links = defaultdict(list)
    for link in read_records(results.folder / "links.tsv"):
        links[link["sample"]].append((link["neighbour"], int(link["snps"])))
        links[link["neighbour"]].append((link["sample"], int(link["snps"])))
    return {snps: [*_networks(results, snps, links)] for snps in results.thresholds}


def _networks(results: Results, threshold: int, links: Links) -> Iterator[Network]:
    clusters, drawn = results.thresholds[threshold], 0
    pairs = zip(clusters.codes.tolist(), results.names, strict=True)
    member_of = {code: name for code, name in pairs if code != NONE}
    for code in clusters.largest(len(clusters.labels)):
        if drawn > _MOST_IN_ALL:
            return
        genomes, linked, _ = _walk(member_of[code], threshold, links)
        if 1 < len(genomes) <= MOST_GENOMES:
            drawn += len(genomes)
            genomes, linked, snps = _walk(genomes[_centre(linked)], threshold, links)
            yield Network(clusters.labels[code], genomes, linked, snps, *_places(linked, snps))


def _walk(start: str, threshold: int, links: Links) -> tuple[list[str], list[int], list[int]]:
    genomes, linked, snps, seen = [start], [-1], [0], {start}
    for at, genome in enumerate(genomes):
        for other, apart in links[genome]:
            if apart <= threshold and other not in seen:
                seen.add(other)
                genomes.append(other)
                linked.append(at)
                snps.append(apart)
    return genomes, linked, snps


def _centre(linked: list[int]) -> int:
    """The genome with no more than half of the others down any one branch."""
    below = [1] * len(linked)
    for node in reversed(range(1, len(linked))):
        if 2 * below[node] > len(linked):
            return node
        below[linked[node]] += below[node]
    return 0


def _places(linked: list[int], snps: list[int]) -> tuple[list[float], list[float]]:
    """Felsenstein's equal-angle layout.

    A link is longer for more SNPs, and where its wedge is too narrow to keep genomes apart.
    """
    count = len(linked)
    leaves, branches, has_grandchild = [0] * count, [0] * count, [False] * count
    for node in reversed(range(1, count)):
        leaves[node] = leaves[node] or 1
        leaves[linked[node]] += leaves[node]
        branches[linked[node]] += 1
        has_grandchild[linked[node]] |= branches[node] > 0
    x, y, free = [0.0] * count, [0.0] * count, [0.0] * count  # `free`: where a wedge is unused
    wedges = [math.tau] * count
    for node in range(1, count):
        above, length = linked[node], 1 + 0.15 * math.sqrt(snps[node])
        wedge = wedges[above] * leaves[node] / leaves[above]
        free[node], wedges[node] = free[above], wedge
        free[above] += wedge
        if branches[above] > 1:
            length = max(length, _CLEARANCE / wedge)
        angle, narrowest = free[node] + wedge / 2, wedge / leaves[node]
        fan = min(_WIDEST_FAN, 0.75 * leaves[node])
        if not has_grandchild[node] and branches[node] > 1 and fan > wedge:
            # Better one long link to a wide fan of leaves than a long link to each.
            length = max(length, _CLEARANCE / narrowest)
            free[node], wedges[node] = angle - fan / 2, fan
        x[node] = x[above] + length * math.cos(angle)
        y[node] = y[above] + length * math.sin(angle)
    # Turned so that the longest way across is level, as the page is wider than it is high.
    points = [complex(*point) for point in zip(x, y, strict=True)]
    middle = sum(points) / count
    axis = sum((point - middle) ** 2 for point in points) ** 0.5 or 1
    points = [(point - middle) * abs(axis) / axis for point in points]
    return [round(point.real, 2) for point in points], [round(point.imag, 2) for point in points]
