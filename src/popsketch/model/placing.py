"""Placing queries in a model's clusters. No query changes where another is placed."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from popsketch.model.batch import Batch
from popsketch.model.comparing import Comparison, compare_queries
from popsketch.model.contents import Model
from popsketch.model.descending import best_clusters, numbered
from popsketch.model.fit.names import STRAIN, level_column
from popsketch.model.fit.result import name_mosaics
from popsketch.model.fit.tables import Columns, certainty_columns
from popsketch.store.queries import Queries
from popsketch.store.survey import OK

NOVEL = "novel"


@dataclass(frozen=True)
class Assignment:
    status: dict[str, str]
    placed: list[str]  # the queries that passed quality control
    levels: list[list[str]]  # for those; "" from the level at which one is new
    more: Columns
    batch: Batch | None


def place_queries(model: Model, queries: Queries, threads: int = 1) -> Assignment:
    passed = np.flatnonzero([status == OK for status in queries.status.values()])
    placed = [name for name, status in queries.status.items() if status == OK]
    bits, near = queries.bits[passed], compare_queries(model, queries, passed, threads)
    names, labels = zip(*map(numbered, model.levels), strict=True)
    levels = best_clusters(model, list(labels), bits, near, threads)
    verdicts = [_novelty(model, near, query) for query in range(len(placed))]
    known = [depth for depth, _ in verdicts]

    def unless_new(depth: int, cells: Iterable) -> list:
        return [cell if depth < its else "" for cell, its in zip(cells, known, strict=True)]

    named = [
        unless_new(depth, (names[depth][label] for label in level.labels.tolist()))
        for depth, level in enumerate(levels)
    ]
    more: Columns = {
        title: unless_new(int(title.rpartition("_")[2]) - 1, cells)
        for title, cells in certainty_columns(levels, list(names)).items()
    }
    diffuse = [name in model.diffuse for name in names[0]]
    more |= {
        "mosaic": name_mosaics(model.calls, labels[0], names[0], diffuse, bits, threads),
        "nearest_genome": [model.samples[genome] for genome in near.nearest.tolist()],
        "nearest_cluster": [model.levels[0][genome] for genome in near.nearest.tolist()],
        "distance": near.distance.tolist(),
        "unit": [model.unit] * len(placed),
        "reason": [reason for _, reason in verdicts],
    }
    batch = near.batch
    more |= {column: batch.names(column) for column in batch.own} if batch else {}
    more["novel_at"] = [level_column(depth + 1) if why else "" for depth, why in verdicts]
    if batch:
        more["bridges"] = batch.bridges()
        more["batch_clone"] = batch.clones(near.whole_distance, np.array(known) < len(levels))
        more |= {f"batch_{c}": its[len(model.samples) :] for c, its in batch.together.items()}
    novel = {name: NOVEL for name, (_, why) in zip(placed, verdicts, strict=True) if why}
    return Assignment(queries.status | novel, placed, named, more, batch)


def _novelty(model: Model, near: Comparison, query: int) -> tuple[int, str]:
    """The number of levels at which the query is of a fitted cluster, and why not at more."""
    distance, depths = float(near.whole_distance[query]), len(model.levels)
    if distance == math.inf:
        return 0, "it shares too few called sites with any fitted genome"
    reason = f"its nearest genome is {distance:.6g} away, and the limit for"
    has_no_strain = near.batch and not near.batch.own[STRAIN][query]
    for depth, clusters in enumerate(model.levels):
        cluster = clusters[near.nearest[query]]
        if distance > (limit := model.novel_beyond.get(cluster, math.inf)):
            return depth, f"{reason} {cluster} is {limit:.6g}"
        if has_no_strain and depth == min(1, depths - 1):
            return depth, f"{reason} a strain is {model.strain_cut}"
    return depths, ""
