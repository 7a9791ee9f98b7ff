"""The minimum spanning forest of the pairs within a distance, kept as blocks go by.

It is the single-linkage tree of those pairs, so it gives the clusters at any lower distance too.
An edge is one integer, `length << 42 | lower row << 21 | higher row`. No two are equal, so the
forest is the same in whatever order they come.

Each genome holds at most one edge, and a pointer to another genome. Following the pointers for as
long as their edges are under some length takes a whole cluster at that length to the same genome.
"""

import numpy as np

from popsketch.kernels.bits import mix64
from popsketch.kernels.jit import inline, kernel
from popsketch.methods.flat.points import numbered_in_order
from popsketch.methods.neighbours.pairs import Pairs

_ROW_BITS = 21
_ROW_MASK = LONGEST = (1 << _ROW_BITS) - 1
_NO_EDGE = np.iinfo(np.int64).max


class Forest:
    def __init__(self, genomes: int, limit: int, stretch: np.ndarray | None = None) -> None:
        """A pair's length is its SNPs times the `stretch` of both genomes, rounded down."""
        self.limit = min(limit, LONGEST - 1)
        self.pair_counts = np.zeros(self.limit + 1, np.int64)  # of each length
        self._stretch = np.ones(genomes, np.float32) if stretch is None else stretch
        self._next, self._edge = np.arange(genomes), np.full(genomes, _NO_EDGE)

    def add(self, pairs: Pairs) -> None:
        stretch = self._stretch[pairs.ones], self._stretch[pairs.others]
        bounds = np.empty(len(pairs.others), np.int64)
        _add_pairs(*pairs, *stretch, bounds, self._next, self._edge, self.pair_counts)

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


@kernel
def _add_pairs(
    ones: np.ndarray,
    others: np.ndarray,
    snps: np.ndarray,
    ones_stretch: np.ndarray,
    others_stretch: np.ndarray,
    bounds: np.ndarray,
    following: np.ndarray,
    edge: np.ndarray,
    pair_counts: np.ndarray,
) -> None:
    """Most pairs are passed over, because shorter edges join both genomes to one hub."""
    hub, least = -1, len(pair_counts)
    for row in range(len(ones)):
        for column in range(len(others) if hub < 0 else 0):
            if snps[row, column] < least:
                hub, least = others[column], snps[row, column]
    if hub < 0:
        return
    for column in range(len(others)):
        bounds[column] = _longest_between(others[column], hub, following, edge)
    for row in range(len(ones)):
        a = ones[row]
        own_bound = _longest_between(a, hub, following, edge)
        for column in range(len(others)):
            length = np.int64(
                np.float32(snps[row, column]) * (ones_stretch[row] * others_stretch[column])
            )
            if length >= len(pair_counts):
                continue
            pair_counts[np.uint64(length)] += 1
            b = others[column]
            new = length << 2 * _ROW_BITS | min(a, b) << _ROW_BITS | max(a, b)
            if new < max(own_bound, bounds[column]):
                _link(a, b, new, following, edge)
                own_bound = min(own_bound, max(new, bounds[column]))
                bounds[column] = min(bounds[column], max(new, own_bound))
