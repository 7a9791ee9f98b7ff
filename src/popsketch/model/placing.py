"""Placing queries in a model's clusters. Each is judged alone."""

from dataclasses import dataclass

import numpy as np

from popsketch.methods.baps.levels import Level
from popsketch.methods.baps.loci import loci_of, shared_codes
from popsketch.methods.baps.predictive import OUTSIDER
from popsketch.methods.baps.support import NO_SECOND, place
from popsketch.methods.flat.points import members_of
from popsketch.model.contents import Model
from popsketch.model.fit.result import name_mosaics
from popsketch.model.fit.tables import Columns, certainty_columns
from popsketch.store.calls import compare_calls
from popsketch.store.queries import Queries
from popsketch.store.survey import OK

NOVEL = "novel"

_COMPARED_AT_ONCE = 32
_NO_TWIN = -1


@dataclass(frozen=True)
class Assignment:
    status: dict[str, str]
    placed: list[str]  # the queries that passed quality control
    levels: list[list[str]]  # for those; "" for a novel one
    more: Columns


@dataclass(frozen=True)
class _Neighbours:
    nearest: np.ndarray
    distance: np.ndarray
    whole_distance: np.ndarray  # as if no call were missing
    twin: np.ndarray  # a fitted genome with the very same calls


def place_queries(model: Model, queries: Queries, threads: int = 1) -> Assignment:
    passed = np.flatnonzero([status == OK for status in queries.status.values()])
    placed, bits = (
        [name for name in queries.status if queries.status[name] == OK],
        queries.bits[passed],
    )
    names, labels = zip(*map(_numbered, model.levels), strict=True)
    near = _neighbours(model, queries, passed, threads)
    levels = _descend(model, list(labels), bits, near.twin, threads)
    nearest_cluster = [model.levels[0][genome] for genome in near.nearest.tolist()]
    reasons = [
        f"its nearest genome is {distance:.6g} away, and the limit for {cluster} is {limit:.6g}"
        if distance > (limit := model.novel_beyond[cluster])
        else ""
        for distance, cluster in zip(near.whole_distance.tolist(), nearest_cluster, strict=True)
    ]

    def unless_novel(cells: list) -> list:
        return ["" if reason else cell for cell, reason in zip(cells, reasons, strict=True)]

    certainty = certainty_columns(levels, list(names))
    diffuse = [name in model.diffuse for name in names[0]]
    more: Columns = {title: unless_novel(list(cells)) for title, cells in certainty.items()}
    more |= {
        "mosaic": name_mosaics(model.calls, labels[0], names[0], diffuse, bits, threads),
        "nearest_genome": [model.samples[genome] for genome in near.nearest.tolist()],
        "nearest_cluster": nearest_cluster,
        "distance": near.distance.tolist(),
        "unit": [model.kind.unit] * len(placed),
        "reason": reasons,
    }
    novel = {name: NOVEL for name, reason in zip(placed, reasons, strict=True) if reason}
    named = [
        unless_novel([its[label] for label in level.labels.tolist()])
        for its, level in zip(names, levels, strict=True)
    ]
    return Assignment(queries.status | novel, placed, named, more)


def _numbered(cluster_of: list[str]) -> tuple[list[str], np.ndarray]:
    label_of = {name: label for label, name in enumerate(dict.fromkeys(cluster_of))}
    return list(label_of), np.array([label_of[name] for name in cluster_of])


def _neighbours(model: Model, queries: Queries, rows: np.ndarray, threads: int) -> _Neighbours:
    nearest, twin = np.full((2, len(rows)), _NO_TWIN)
    distance, whole_distance = np.empty((2, len(rows)))
    fitted = model.calls.bits
    for first in range(0, len(rows), _COMPARED_AT_ONCE):
        some, here = (
            rows[first : first + _COMPARED_AT_ONCE],
            slice(first, first + _COMPARED_AT_ONCE),
        )
        differing, missing = compare_calls(queries.bits[some], fitted, threads)
        assert queries.distances
        seen, whole = queries.distances(some, differing, missing)
        nearest[here] = whole.argmin(axis=1)
        for at, query in enumerate(some):
            alike = np.flatnonzero(differing[at] == 0)
            alike = alike[np.argsort(whole[at, alike], kind="stable")]
            same = (
                genome for genome in alike if np.array_equal(fitted[genome], queries.bits[query])
            )
            twin[first + at] = found = next(same, _NO_TWIN)
            if found != _NO_TWIN and whole[at, found] <= whole[at].min():
                nearest[first + at] = found
        chosen = np.arange(len(some)), nearest[here]
        distance[here], whole_distance[here] = seen[chosen], whole[chosen]
    return _Neighbours(nearest, distance, whole_distance, twin)


def _descend(
    model: Model, levels: list[np.ndarray], bits: np.ndarray, twin: np.ndarray, threads: int
) -> list[Level]:
    """A query that is a fitted genome's twin is judged as that genome was."""
    groups, group = [np.arange(len(model.samples))], np.zeros(len(bits), np.int64)
    support, found = np.ones(len(bits)), []
    shared = shared_codes(model.calls.bits, threads)
    for labels in levels:
        cluster, second = np.empty((2, len(bits)), np.int64)
        support = support.copy()
        for number in np.unique(group):
            asked, members = np.flatnonzero(group == number), groups[number]
            children, local = np.unique(labels[members], return_inverse=True)
            loci = loci_of(model.calls.bits, members, shared, threads)
            own = np.where(
                twin[asked] == _NO_TWIN, OUTSIDER, children.searchsorted(labels[twin[asked]])
            )
            placed = place(loci, local, loci.coding.planes(bits, asked, threads), own, threads)
            cluster[asked] = children[placed.cluster]
            second[asked] = np.where(placed.second == NO_SECOND, NO_SECOND, children[placed.second])
            support[asked] *= placed.support
        found.append(Level(cluster, None, support, second))
        groups, group = members_of(labels), cluster
    return found
