"""Finding each query's nearest fitted genome, and its twin."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from popsketch.methods.flat.points import first_equal, members_of
from popsketch.methods.neighbours.pairs import row_runs
from popsketch.model.batch import Batch, BatchLinks
from popsketch.model.contents import Model
from popsketch.store.calls import compare_calls
from popsketch.store.queries import Queries, QueryDistances

NO_TWIN = -1

# Ascending fitted genomes, a query's distances to them, and those allowing for missing calls.
_Candidates = tuple[np.ndarray, np.ndarray, np.ndarray]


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
    twins = _twins(fitted, queries.bits, rows)
    if queries.distances:
        candidates = _all_fitted(fitted, queries.bits, rows, queries.distances, threads)
    else:
        assert links
        candidates = _likeliest(links, twins)
    for query, (genomes, seen, whole) in enumerate(candidates):
        best = whole.argmin() if whole.min() < np.inf else seen.argmin()
        if len(twins[query]):
            alike = genomes.searchsorted(twins[query])
            same = alike[whole[alike].argmin()]
            twin[query], best = genomes[same], same if whole[same] == whole[best] else best
        nearest[query], distance[query] = genomes[best], seen[best]
        whole_distance[query] = whole[best]
    batch = links.finished() if links and model.groups else None
    return Comparison(nearest, distance, whole_distance, twin, batch)


def _twins(fitted: np.ndarray, bits: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    """For each of the rows, the fitted genomes with the same calls. A sum rules most out."""
    sums = fitted.sum(axis=(1, 2))
    maybe = np.flatnonzero(np.isin(sums, bits.sum(axis=(1, 2))))
    first = first_equal(chain((fitted[row] for row in maybe), (bits[row] for row in rows)))
    copies = members_of(first[: len(maybe)])
    return [maybe[copies[at]] if at < len(maybe) else maybe[:0] for at in first[len(maybe) :]]


def _all_fitted(
    fitted: np.ndarray, bits: np.ndarray, rows: np.ndarray, distances: QueryDistances, threads: int
) -> Iterator[_Candidates]:
    everyone = np.arange(len(fitted))
    for run in row_runs(len(rows), len(fitted)):
        found = distances(rows[run], *compare_calls(bits[rows[run]], fitted, threads))
        yield from ((everyone, seen, whole) for seen, whole in zip(*found, strict=True))


def _likeliest(links: BatchLinks, twins: list[np.ndarray]) -> Iterator[_Candidates]:
    for query, nearest in enumerate(links.nearest_fitted()):
        genomes = np.union1d(twins[query], nearest)
        yield genomes, *links.distances(query, genomes)
