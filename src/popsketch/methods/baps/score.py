"""The BAPS score. Terms are added as integers, so no order or thread count changes a sum."""

import math

import numpy as np

from popsketch.core.threads import parallel_ranges
from popsketch.kernels.jit import kernel
from popsketch.kernels.sums import COUNTED_AT_ONCE, count_columns
from popsketch.methods.baps.loci import BASES, FIRST_PLANE, WIDTH, Loci
from popsketch.methods.baps.stirling import log_stirling
from popsketch.methods.flat.points import grouped

_UNIT = 2.0**28
# Work is counted in the time that one locus of one set takes, or one word of one member.
_WORK_FOR_THREADS = 2_000_000


def baps_score(loci: Loci, labels: np.ndarray, threads: int = 1) -> float:
    """Of the partition into clusters 0 .. K - 1."""
    clusters = int(labels.max()) + 1
    likelihood = Scorer(loci, threads).of_clusters(labels).sum()
    return float(likelihood - log_stirling(len(labels), clusters)[clusters])


class Scorer:
    """The log marginal likelihood of sets of members. Each set is computed once."""

    def __init__(self, loci: Loci, threads: int = 1) -> None:
        self.loci, self.threads, self.work = loci, threads, 0
        self.keys = np.random.default_rng(0).integers(2**64, size=loci.members, dtype=np.uint64)
        self._count, self._planes = loci.count, int(loci.tiles[:, BASES].sum())
        self._known: dict[int, float] = {0: 0.0}
        self._terms = np.empty((5, loci.members + 1), np.int64)
        _fill_terms(self._terms)

    def of_clusters(self, labels: np.ndarray) -> np.ndarray:
        order, bounds = grouped(labels)
        return self.of_sets(order, np.column_stack([bounds[:-1], *[bounds[1:]] * 3]))

    def of_sets(self, order: np.ndarray, sets: np.ndarray) -> np.ndarray:
        """A row (a, b, c, d) is `order[a:b]` with `order[c:d]`, or without `order[d:c]`."""
        before = np.append(np.uint64(0), np.cumsum(self.keys[order]))[sets]
        keys = (before[:, 1] - before[:, 0] + before[:, 3] - before[:, 2]).tolist()
        new = {key: row for row, key in enumerate(keys) if key not in self._known}
        if new:
            scores = self._compute(order, sets[list(new.values())])
            self._known.update(zip(new, scores.tolist(), strict=True))
        return np.array([self._known[key] for key in keys])

    def by_block(self, labels: np.ndarray) -> np.ndarray:
        """The likelihood of a partition in each block of loci."""
        order, bounds = grouped(labels)
        ends = np.arange(len(bounds) - 1)[:, None] + [0, 1, 1, 1]
        given = self.loci.planes, order, bounds, np.ones(len(ends), bool), ends, self._terms
        return np.array([_score(tiles, *given).sum() for tiles in self.loci.blocks()]) / _UNIT

    def alone(self) -> float:
        """The likelihood with every member in a cluster of its own."""
        planes, tiles = self.loci.planes, self.loci.tiles
        missing = np.bitwise_count(planes[tiles[:, FIRST_PLANE], : self.loci.members]).sum(axis=1)
        called = tiles[:, WIDTH] * self.loci.members - missing.astype(np.int64)
        return -float((called * np.log(tiles[:, BASES])).sum())

    def _compute(self, order: np.ndarray, sets: np.ndarray) -> np.ndarray:
        bounds, ends = np.unique(sets, return_inverse=True)
        ends = ends.reshape(sets.shape)
        opened = np.bincount(ends[:, 0::2].ravel(), minlength=len(bounds))
        closed = np.bincount(ends[:, 1::2].ravel(), minlength=len(bounds))
        needed = np.cumsum(opened - closed)[:-1] > 0
        # A run taken out of a set lies inside one that is put in, but cancels it in that sum.
        for first, last in ends[ends[:, 3] < ends[:, 2], :2].tolist():
            needed[first:last] = True
        words = int(np.diff(bounds)[needed].sum()) + 8 * len(bounds)
        work = len(sets) * self._count + words * self._planes
        self.work += work
        given = self.loci.planes, order, bounds, needed, ends, self._terms
        tiles, threads = self.loci.tiles, self.threads if work > _WORK_FOR_THREADS else 1
        parts = parallel_ranges(lambda a, b: _score(tiles[a:b], *given), len(tiles), threads)
        return np.sum(parts, axis=0) / _UNIT


@kernel
def _fill_terms(terms: np.ndarray) -> None:
    """Row q is lnGamma(1/q + count) - lnGamma(1/q); row 1 is thus ln count!."""
    for q in range(1, 5):
        for count in range(terms.shape[1]):
            term = math.lgamma(1 / q + count) - math.lgamma(1 / q)
            terms[q, count] = math.floor(term * _UNIT + 0.5)


@kernel
def _score(
    tiles: np.ndarray,
    planes: np.ndarray,
    order: np.ndarray,
    bounds: np.ndarray,
    needed: np.ndarray,
    ends: np.ndarray,
    terms: np.ndarray,
) -> np.ndarray:
    scores = np.zeros(len(ends), np.int64)
    before = np.zeros((4, len(bounds), 64), np.int32)  # each plane's counts up to each bound
    counts = np.empty((5, 64), np.uint32)
    for tile in range(len(tiles)):
        q, width = tiles[tile, BASES], tiles[tile, WIDTH]
        for plane in range(q):
            origin = (tiles[tile, FIRST_PLANE] + plane) * planes.shape[1]
            for run in range(len(needed)):
                for lane in range(64):
                    before[plane, run + 1, lane] = before[plane, run, lane]
                if needed[run]:
                    cell, end = 64 * (plane * len(bounds) + run + 1), bounds[run + 1]
                    for start in range(bounds[run], end, COUNTED_AT_ONCE):
                        stop = min(start + COUNTED_AT_ONCE, end)
                        count_columns(planes, origin, order, start, stop, before, cell)
        for row in range(len(ends)):
            a, b, c, d = ends[row, 0], ends[row, 1], ends[row, 2], ends[row, 3]
            size, total = bounds[b] - bounds[a] + bounds[d] - bounds[c], 0
            for lane in range(64):
                gaps = before[0, b, lane] - before[0, a, lane]
                counts[0, lane] = size - gaps - before[0, d, lane] + before[0, c, lane]
                counts[q, lane] = counts[0, lane]
            for plane in range(1, q):
                for lane in range(64):
                    count = before[plane, b, lane] - before[plane, a, lane]
                    counts[plane, lane] = count + before[plane, d, lane] - before[plane, c, lane]
                    counts[q, lane] -= counts[plane, lane]
            for lane in range(width):
                total += terms[q, counts[1, lane]] + terms[q, counts[2, lane]]
                total -= terms[1, counts[0, lane]]
            for plane in range(3, q + 1):
                for lane in range(width):
                    total += terms[q, counts[plane, lane]]
            scores[row] += total
    return scores
