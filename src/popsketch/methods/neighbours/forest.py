"""The minimum spanning forest of the pairs within a distance, kept as blocks go by.

It is the single-linkage tree of those pairs, so it gives the clusters at any lower distance too.
An edge is one integer, `length << 42 | lower row << 21 | higher row`. No two are equal, so the
forest is the same in whatever order they come.

Each genome holds at most one edge, and a pointer to another genome. Following the pointers for as
long as their edges are under some length takes a whole cluster at that length to the same genome.
"""

from collections.abc import Sequence

import numpy as np

from popsketch.kernels.bits import mix64, trailing_zeros, under_limits
from popsketch.kernels.jit import inline, kernel
from popsketch.methods.flat.points import numbered_in_order
from popsketch.methods.neighbours.pairs import Pairs

_ROW_BITS = 21
_ROW_MASK = LONGEST = (1 << _ROW_BITS) - 1
_NO_EDGE = np.iinfo(np.int64).max


class Forest:
    def __init__(
        self,
        genomes: int,
        limit: int,
        stretch: np.ndarray | None = None,
        counted: Sequence[int] = (),
        least_cut: int = -1,
    ) -> None:
        """A pair's length is its SNPs times the `stretch` of both genomes, rounded down.

        `pair_counts` has the number of pairs within each of the `counted` lengths. Among genomes
        that are joined within `least_cut`, shorter edges are not looked for.
        """
        self.limit, self._least_cut = min(limit, LONGEST - 1), min(least_cut, limit)
        self.counted = np.array(counted, np.int32)
        self.pair_counts = np.zeros(len(counted), np.int64)
        self._stretch = np.ones(genomes, np.float32) if stretch is None else stretch
        self._next, self._edge = np.arange(genomes), np.full(genomes, _NO_EDGE)

    def add(self, pairs: Pairs) -> None:
        """Most pairs are passed over, because shorter edges join both genomes to one hub."""
        if not pairs.snps.size:
            return
        hub = pairs.others[pairs.snps[-1].argmin()]
        stretch = self._stretch[pairs.ones], self._stretch[pairs.others]
        fixed = hub, self.limit + 1, self._least_cut, min(pairs.ones.min(), pairs.others.min())
        scratch = np.empty(len(pairs.others), np.int64), *np.empty((2, len(pairs.others)), np.int32)
        forest = self._next, self._edge, self.counted, self.pair_counts
        _add_pairs(*pairs, *stretch, fixed, *scratch, *forest)

    def add_edges(self, ones: np.ndarray, others: np.ndarray, lengths: np.ndarray) -> None:
        lower, higher = np.minimum(ones, others), np.maximum(ones, others)
        edges = lengths.astype(np.int64) << 2 * _ROW_BITS | lower << _ROW_BITS | higher
        _add_edges(edges, self._next, self._edge)

    def edges(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The lower row, the higher row and the length of each, shortest first."""
        edges = np.sort(self._edge[self._edge != _NO_EDGE])
        return (edges >> _ROW_BITS) & _ROW_MASK, edges & _ROW_MASK, edges >> 2 * _ROW_BITS

    def clusters(self, distance: int) -> np.ndarray:
        """Labels from 0, in order of first appearance, for single linkage at this distance."""
        short = self._edge >> 2 * _ROW_BITS <= min(distance, self.limit)
        top = np.where(short, self._next, np.arange(len(short)))
        while not np.array_equal(top, higher := top[top]):
            top = higher
        return numbered_in_order(top)


def connected(genomes: int, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Labels for the groups that these pairs join."""
    forest = Forest(genomes, 0)
    forest.add_edges(ones, others, np.zeros_like(ones))
    return forest.clusters(0)


@inline
def _longest_between(a: int, b: int, following: np.ndarray, edge: np.ndarray) -> int:
    """The longest edge on the forest's path from one genome to another."""
    longest = 0
    while a != b and longest != _NO_EDGE:
        if edge[a] > edge[b]:
            a, b = b, a
        longest, a = max(longest, edge[a]), following[a]
    return longest


@inline
def _link(a: int, b: int, new: int, following: np.ndarray, edge: np.ndarray) -> None:
    """An edge takes a genome's pointer, and the edge that it displaces moves on up."""
    while a != b and new != _NO_EDGE:
        if edge[a] < new:
            a = following[a]
        elif edge[b] < new:
            b = following[b]
        else:
            if mix64(a) > mix64(b):  # an arbitrary rank keeps the paths short
                a, b = b, a
            above, displaced = following[a], edge[a]
            following[a], edge[a] = b, new
            a, new = above, displaced


@kernel
def _add_edges(edges: np.ndarray, following: np.ndarray, edge: np.ndarray) -> None:
    for new in edges:
        _link(new >> _ROW_BITS & _ROW_MASK, new & _ROW_MASK, new, following, edge)


@inline
def _limit(bound: int, least_cut: int, first_row: int) -> int:
    """No length from this on is needed, or makes an edge under the bound."""
    if bound >> 2 * _ROW_BITS <= least_cut:
        return 0
    return (bound - (first_row << _ROW_BITS) - 1 >> 2 * _ROW_BITS) + 1


@kernel
def _add_pairs(
    ones: np.ndarray,
    others: np.ndarray,
    snps: np.ndarray,
    ones_stretch: np.ndarray,
    others_stretch: np.ndarray,
    fixed: tuple[int, int, int, int],
    bounds: np.ndarray,
    limits: np.ndarray,
    lengths: np.ndarray,
    following: np.ndarray,
    edge: np.ndarray,
    counted: np.ndarray,
    counts: np.ndarray,
) -> None:
    """A genome's bound is an edge no shorter than any on its path to the hub."""
    hub, too_long, least_cut, first_row = fixed
    loosest = too_long << 2 * _ROW_BITS
    for column in range(len(others)):
        bounds[column] = min(_longest_between(others[column], hub, following, edge), loosest)
        limits[column] = _limit(bounds[column], least_cut, first_row)
    for row in range(len(ones)):
        a, distances, stretch = ones[row], snps[row], ones_stretch[row]
        shortest, longest = np.int32(too_long), np.int32(0)
        for column in range(len(others)):
            length = np.float32(distances[column]) * (stretch * others_stretch[column])
            lengths[column] = whole = np.int32(min(length, np.float32(too_long)))
            shortest, longest = min(shortest, whole), max(longest, whole)
        for at in range(len(counted)):
            most, within = counted[at], np.int32(len(others) * (longest <= counted[at]))
            for column in range(len(others) if shortest <= most < longest else 0):
                within = np.int32(within + np.int32(lengths[column] <= most))
            counts[at] += within
        own_bound = min(_longest_between(a, hub, following, edge), loosest)
        for first in range(0, len(others) if shortest < too_long else 0, 64):
            own_limit = np.int32(_limit(own_bound, least_cut, first_row))
            left = under_limits(lengths, limits, first, own_limit)
            while left:
                column = first + trailing_zeros(left)
                left &= left - np.uint64(1)
                b = others[column]
                new = np.int64(lengths[column]) << 2 * _ROW_BITS
                new |= min(a, b) << _ROW_BITS | max(a, b)
                if new < max(own_bound, bounds[column]):
                    _link(a, b, new, following, edge)
                    own_bound = min(own_bound, max(new, bounds[column]))
                    bounds[column] = min(bounds[column], max(new, own_bound))
                    limits[column] = _limit(bounds[column], least_cut, first_row)
