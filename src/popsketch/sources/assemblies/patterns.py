"""From each genome's intervals of rows to runs of rows that have the same carriers."""

import numpy as np

from popsketch.kernels.bases import low_bits, overlay, window
from popsketch.kernels.bits import popcount, prefetch, trailing_zeros, transpose_bits
from popsketch.kernels.jit import inline, kernel
from popsketch.store.sample_bits import distinct_rows

_AHEAD = 16


@kernel
def mark_cuts(intervals: np.ndarray, cuts: np.ndarray) -> int:
    """Set the bit of each row at which an interval starts or stops. Return how many are new."""
    new = 0
    for at in range(len(intervals)):
        for side in range(2):
            row = np.uint64(intervals[at, side])
            word, bit = row >> np.uint64(6), np.uint64(1) << (row & np.uint64(63))
            new += popcount(bit & ~cuts[word])
            cuts[word] |= bit
    return new


def runs_and_patterns(
    intervals: np.ndarray, bounds: list[int], cuts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The runs' lengths and carriers, the patterns, and each genome's number of repeated k-mers.

    Genome i has `intervals[bounds[i] : bounds[i + 1]]`. Row 0 must be a cut, and in no interval.
    """
    counts = np.bitwise_count(cuts).astype(np.uint64)
    ranked = np.stack([cuts, counts.cumsum() - counts], axis=1)
    rows = np.empty(int(counts.sum()), np.int32)
    by_genome = np.zeros((len(bounds) - 1, len(rows) // 64 + 2), np.uint64)
    twice, repeated = np.zeros(by_genome.shape[1], np.uint64), np.zeros(len(by_genome), np.int64)
    _mark_runs(intervals, np.array(bounds), ranked, rows, by_genome, twice, repeated)
    patterns = transpose_bits(by_genome)[: len(rows)]
    del by_genome
    patterns, carriers = distinct_rows(patterns)
    changes = np.flatnonzero(np.diff(carriers, prepend=-1))
    lengths = np.diff(rows[changes], append=rows[-1] + 1).astype(np.int32)
    return lengths, carriers[changes], patterns, repeated


@inline
def _cuts_before(ranked: np.ndarray, row: int) -> int:
    word = np.uint64(row >> 6)
    return np.int64(ranked[word, 1]) + popcount(ranked[word, 0] & low_bits(row & 63))


@kernel
def _mark_runs(
    intervals: np.ndarray,
    bounds: np.ndarray,
    ranked: np.ndarray,
    rows: np.ndarray,
    by_genome: np.ndarray,
    twice: np.ndarray,
    repeated: np.ndarray,
) -> None:
    """Write the row of each cut, and for each genome a bit for each run that it has."""
    for word in range(len(ranked)):
        cuts, run = ranked[word, 0], ranked[word, 1]
        while cuts:
            rows[run] = 64 * word + trailing_zeros(cuts)
            cuts, run = cuts & (cuts - np.uint64(1)), run + np.uint64(1)
    for genome in range(len(by_genome)):
        has = by_genome[genome]
        for at in range(bounds[genome], bounds[genome + 1]):
            prefetch(ranked, 2 * (intervals[min(at + _AHEAD, len(intervals) - 1), 0] >> 6))
            first = _cuts_before(ranked, intervals[at, 0])
            stop = _cuts_before(ranked, intervals[at, 1])
            while first < stop:
                runs = low_bits(min(63, stop - first))
                again = window(has, first) & runs
                if again:
                    overlay(twice, first, again)
                overlay(has, first, runs)
                first += 63
        for word in range(len(twice)):
            while twice[word]:
                at = 64 * word + trailing_zeros(twice[word])
                repeated[genome] += rows[at + 1] - rows[at]
                twice[word] &= twice[word] - np.uint64(1)
