"""Each cluster's metadata in brief: its commonest values, or its median and range."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from heapq import nlargest
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from popsketch.report.labelling import NONE, Labelling
from popsketch.report.scales import DATES, NUMBERS

_COMMONEST = 3


class Brief(NamedTuple):
    known: int  # members that have a value
    commonest: list[tuple[str, int]]
    median: str = ""
    lowest: str = ""
    highest: str = ""


def briefs(clusters: Labelling, column: Labelling, wanted: Iterable[int]) -> Iterator[Brief]:
    """For the clusters with the wanted codes."""
    width, both = len(column.labels), (clusters.codes != NONE) & (column.codes != NONE)
    pairs, tally = np.unique((clusters.codes * width + column.codes)[both], return_counts=True)
    bounds = pairs.searchsorted(np.arange(len(clusters.labels) + 1) * width).tolist()
    codes, counts = (pairs % width).tolist(), tally.tolist()
    for cluster in wanted:
        own = slice(bounds[cluster], bounds[cluster + 1])
        yield _brief(column, codes[own], counts[own])


def _brief(column: Labelling, codes: list[int], counts: list[int]) -> Brief:
    """`codes` are in the column's order."""
    labels, valued = column.labels, bisect_left(codes, len(column.values))
    places = nlargest(_COMMONEST, range(len(codes)), counts.__getitem__)
    commonest = [(labels[codes[place]], counts[place]) for place in places]
    if column.kind not in (NUMBERS, DATES) or not valued:
        return Brief(sum(counts), commonest)
    running = list(accumulate(counts[:valued]))
    middles = ((running[-1] + 1) // 2, running[-1] // 2 + 1)
    lower, upper = (codes[bisect_left(running, middle)] for middle in middles)
    median = labels[lower]
    # Nothing lies halfway between two dates, or two steps of a series with a bound such as >32.
    is_bounded = any(
        labels[code][0] in "<>≤≥" for code in (0, lower, upper, len(column.values) - 1)
    )
    if column.kind == NUMBERS and lower != upper and not is_bounded:
        median = f"{(column.values[lower] + column.values[upper]) / 2:.10g}"
    return Brief(sum(counts), commonest, median, labels[codes[0]], labels[codes[valued - 1]])


def summary_columns(
    groupings: list[Labelling], metadata: list[Labelling], clusters: list[str]
) -> dict[str, list[str]]:
    """The columns that summary.tsv gains, for its rows of these clusters."""
    columns = {}
    for column in metadata:
        brief_of: dict[str, Brief] = {}
        for grouping in groupings:
            found = briefs(grouping, column, range(len(grouping.labels)))
            brief_of |= dict(zip(grouping.labels, found, strict=True))
        own = [brief_of[cluster] for cluster in clusters]
        # Whole numbers may be codes, and MICs take few values: both have a telling commonest one.
        if column.kind != DATES:
            columns[f"{column.title}_commonest"] = [
                "; ".join(f"{label} ({count}/{brief.known})" for label, count in brief.commonest)
                for brief in own
            ]
        if column.kind in (NUMBERS, DATES):
            columns[f"{column.title}_median"] = [brief.median for brief in own]
            columns[f"{column.title}_min"] = [brief.lowest for brief in own]
            columns[f"{column.title}_max"] = [brief.highest for brief in own]
    return columns
