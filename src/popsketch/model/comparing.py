"""Comparing each query with every fitted genome, and with the other queries."""

from dataclasses import dataclass

import numpy as np

from popsketch.methods.neighbours.pairs import UNRELIABLE, row_runs
from popsketch.model.batch import Batch, BatchLinks
from popsketch.model.contents import Model
from popsketch.store.calls import compare_calls
from popsketch.store.queries import Queries

NO_TWIN = -1


@dataclass(frozen=True)
class Comparison:
    nearest: np.ndarray  # fitted genome
    distance: np.ndarray
    whole_distance: np.ndarray  # allowing for missing calls
    twin: np.ndarray  # a fitted genome with the very same calls at the model's loci
    batch: Batch | None


def compare_queries(model: Model, queries: Queries, rows: np.ndarray, threads: int) -> Comparison:
    fitted, (distance, whole_distance) = model.calls.bits, np.empty((2, len(rows)))
    nearest, twin = np.full((2, len(rows)), NO_TWIN)
    joint = queries.with_fitted
    links = BatchLinks(model, joint, list(queries.status), rows) if joint else None
    checksums = fitted.reshape(len(fitted), -1).sum(axis=1)
    for run in row_runs(len(rows), len(fitted)):
        if links:
            snps, whole = links.add_to_fitted(run)
            seen = snps & ~UNRELIABLE
        if queries.distances:
            counts = compare_calls(queries.bits[rows[run]], fitted, threads)
            seen, whole = queries.distances(rows[run], *counts)
        for at, query in enumerate(range(run.start, run.stop)):
            bits = queries.bits[rows[query]]
            alike = np.flatnonzero(checksums == bits.sum())
            alike = alike[np.argsort(whole[at, alike], kind="stable")].tolist()
            twin[query] = same = next((g for g in alike if (fitted[g] == bits).all()), NO_TWIN)
            best = whole[at].argmin() if whole[at].min() < np.inf else seen[at].argmin()
            nearest[query] = best = (
                same if same >= 0 and whole[at, same] == whole[at, best] else best
            )
            distance[query], whole_distance[query] = seen[at, best], whole[at, best]
    batch = links.finished() if links and model.groups else None
    return Comparison(nearest, distance, whole_distance, twin, batch)
