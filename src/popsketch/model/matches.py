"""What is kept of the distances from queries to fitted genomes, as blocks of them go by.

A match is one integer: the bits of its length as a float32, and then the fitted genome's row. So
the least is the nearest, and of equals the first, in whatever order the blocks come.
"""

import numpy as np

from popsketch.methods.neighbours.pairs import UNRELIABLE, Pairs

_ROW = (1 << 32) - 1
_INFINITE = int(np.float32(np.inf).view(np.int32)) << 32


def whole_lengths(pairs: Pairs, stretch: np.ndarray) -> np.ndarray:
    """SNPs, allowing for missing calls. A pair that barely overlaps is infinitely far."""
    whole = pairs.snps.astype(np.float32) * np.outer(stretch[pairs.ones], stretch[pairs.others])
    whole[pairs.snps >= UNRELIABLE] = np.inf
    return whole


def _matches(lengths: np.ndarray, others: np.ndarray) -> np.ndarray:
    return lengths.astype(np.float32, copy=False).view(np.int32).astype(np.int64) << 32 | others


class NearestMatch:
    def __init__(self, genomes: int) -> None:
        self._best = np.full(genomes, _INFINITE)

    def add(self, ones: np.ndarray, others: np.ndarray, lengths: np.ndarray) -> None:
        """`others` ascend."""
        found = _matches(lengths.min(axis=1), others[lengths.argmin(axis=1)])
        self._best[ones] = np.minimum(self._best[ones], found)

    def genome(self, rows: np.ndarray) -> np.ndarray:
        return self._best[rows] & _ROW

    def length(self, rows: np.ndarray) -> np.ndarray:
        return (self._best[rows] >> 32).astype(np.int32).view(np.float32)


class LinkedClusters:
    """The fitted clusters that have a member within the cut of each query."""

    def __init__(self, cluster_of: list[str], cut: int) -> None:
        self.names, self.labels = np.unique(np.array(cluster_of), return_inverse=True)
        self.cut, self._is_named = cut, (self.names != "")[self.labels]
        self._found = [np.empty((2, 0), np.int64)]

    def add(self, ones: np.ndarray, others: np.ndarray, lengths: np.ndarray) -> None:
        columns = np.flatnonzero((lengths.min(axis=0) < self.cut + 1) & self._is_named[others])
        columns = columns[np.argsort(self.labels[others[columns]], kind="stable")]
        firsts = np.flatnonzero(np.diff(self.labels[others[columns]], prepend=-1))
        matches = _matches(lengths.take(columns, axis=1), others[columns])
        best = np.minimum.reduceat(matches, firsts, axis=1)
        row, cluster = np.nonzero(best < _matches(np.array([self.cut + 1]), np.array([0])))
        self._found.append(np.stack([ones[row], best[row, cluster]]))

    def of(self, rows: np.ndarray) -> list[list[str]]:
        """The nearest genome's cluster comes first."""
        ones, matches = np.hstack(self._found)
        order = np.lexsort((matches, ones))
        names = self.names[self.labels[matches[order] & _ROW]].tolist()
        starts, stops = (ones[order].searchsorted(rows, side) for side in ("left", "right"))
        return [list(dict.fromkeys(names[a:b])) for a, b in zip(starts, stops, strict=True)]
