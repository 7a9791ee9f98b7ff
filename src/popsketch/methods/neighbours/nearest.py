"""Each genome's nearest neighbours, kept as blocks of distances go by."""

import numpy as np

from popsketch.kernels.bits import trailing_zeros, under_limits
from popsketch.kernels.jit import inline, kernel
from popsketch.methods.neighbours.pairs import NO_PAIR, UNRELIABLE, Pairs

NEIGHBOURS = 10

_EMPTY = NO_PAIR << 32


class Nearest:
    """A tie goes to the earlier row, so the order of the blocks does not matter."""

    def __init__(self, genomes: int, count: int = NEIGHBOURS) -> None:
        self._keys = np.full((genomes, count), _EMPTY)  # distance << 32 | row, ascending

    def add(self, pairs: Pairs) -> None:
        if pairs.snps.size:
            worst, limits = self._keys[pairs.others, -1], np.empty(len(pairs.others), np.int32)
            firsts = pairs.ones.min(), pairs.others.min()
            _keep_nearest(*pairs, *firsts, self._keys, worst, limits)

    def reach(self, rows: np.ndarray) -> np.ndarray:
        """No genome further than this from a row can still be its neighbour."""
        return self._keys[rows, -1] >> 32

    def pairs(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Genome, neighbour and SNPs. Pairs that barely overlap come last for each genome."""
        keys = self._keys[rows]
        at, rank = np.nonzero(keys < _EMPTY)
        return rows[at], keys[at, rank] & 0xFFFFFFFF, (keys[at, rank] >> 32) & ~UNRELIABLE


@inline
def _insert(keys: np.ndarray, row: int, key: int) -> int:
    at = keys.shape[1] - 1
    while at and keys[row, at - 1] > key:
        keys[row, at] = keys[row, at - 1]
        at -= 1
    keys[row, at] = key
    return keys[row, keys.shape[1] - 1]


@inline
def _limit(worst: int, first_row: int) -> int:
    """No distance from this on beats the key, with a row from `first_row` on."""
    return (worst - first_row - 1 >> 32) + 1 if worst < _EMPTY else NO_PAIR


@kernel
def _keep_nearest(
    ones: np.ndarray,
    others: np.ndarray,
    snps: np.ndarray,
    first_one: int,
    first_other: int,
    keys: np.ndarray,
    worst: np.ndarray,
    limits: np.ndarray,
) -> None:
    """`worst` copies the last keys of `others`, to be read in order. It may lag behind."""
    last = keys.shape[1] - 1
    for column in range(len(others)):
        limits[column] = _limit(worst[column], first_one)
    for row in range(len(ones)):
        a, distances = ones[row], snps[row]
        own_worst = keys[a, last]
        for first in range(0, len(others), 64):
            left = under_limits(distances, limits, first, np.int32(_limit(own_worst, first_other)))
            while left:
                column = first + trailing_zeros(left)
                left &= left - np.uint64(1)
                distance, b = np.int64(distances[column]) << 32, others[column]
                if distance < _EMPTY:
                    if distance | b < own_worst:
                        own_worst = _insert(keys, a, distance | b)
                    if distance | a < worst[column] and distance | a < keys[b, last]:
                        worst[column] = _insert(keys, b, distance | a)
                        limits[column] = _limit(worst[column], first_one)
