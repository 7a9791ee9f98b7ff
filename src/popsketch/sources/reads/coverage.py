"""What a histogram of k-mer counts says: the depth, the cut-off and the genome's size.

Errors and sparse foreign reads fall steeply from a count of 1. The genome is a peak beyond them.
"""

import math
from typing import NamedTuple

import numpy as np

_HIGHEST_COUNT = 1 << 16
_PIECE = 1 << 18
_SMALLEST_GENOME = 100_000  # k-mers; a peak of fewer may be a plasmid or the PhiX control


class Coverage(NamedTuple):
    has_peak: bool
    depth: float  # the mean count of a k-mer that the genome has once
    cutoff: int  # the lowest count of a solid k-mer
    genome_size: int  # distinct k-mers, with those too rarely read to be solid


def histogram_of(counts: np.ndarray) -> np.ndarray:
    """How many k-mers have each count. It ends in zeros."""
    highest = min(int(counts.max()), _HIGHEST_COUNT)
    histogram = np.zeros(highest + 5, np.int64)
    for start in range(0, len(counts), _PIECE):  # bincount makes a 64-bit copy
        some = np.bincount(np.minimum(counts[start : start + _PIECE], highest))
        histogram[: len(some)] += some
    histogram[0] = 0
    return histogram


def coverage_of(histogram: np.ndarray) -> Coverage:
    seen = histogram * np.arange(len(histogram))
    trough = 1 + int(np.argmax(histogram[1:-1] <= histogram[2:]))
    # At a low depth, only repeats and noise lie beyond the first rise.
    before, beyond = (
        _weight(seen[part].sum(), histogram[part].sum())
        for part in (slice(2, trough + 1), slice(trough + 1, None))
    )
    has_peak = bool(beyond > before)
    if has_peak:
        peak = _main_peak(histogram, seen, trough)
        depth = _poisson_mean(histogram, max(trough + 1, peak // 2), peak + peak // 2)
        # In a deep sample the trough is wide, and foreign reads may make a hump of their own.
        lowest, highest = max(trough, int(depth / 10)), max(trough, int(depth / 4))
        cutoff = lowest + int(np.argmin(histogram[lowest : highest + 1])) + 1
    else:
        depth, cutoff = _poisson_mean(histogram, 2, 3), 2
    solid = int(histogram[cutoff:].sum())
    size = round(solid / chance_of_at_least(cutoff, depth)) if depth else solid
    return Coverage(has_peak, depth, cutoff, size)


def chance_of_at_least(count: int, mean: float) -> float:
    """The upper tail of a Poisson distribution."""
    if not mean:
        return float(count <= 0)
    fewer = (math.exp(n * math.log(mean) - mean - math.lgamma(n + 1)) for n in range(count))
    return max(1 - math.fsum(fewer), 1e-15)


def _weight(seen: np.ndarray, kmers: np.ndarray) -> np.ndarray:
    """The claim of some k-mers, seen so many times in all, to be the genome."""
    return seen * np.sqrt(np.minimum(kmers, _SMALLEST_GENOME))


def _main_peak(histogram: np.ndarray, seen: np.ndarray, trough: int) -> int:
    """The median count in the band, from some count to twice it, that holds the most reads."""
    lowest = np.arange(trough + 1, len(histogram))
    highest = np.minimum(2 * lowest, len(histogram) - 1)
    kmers, reads = histogram.cumsum(), seen.cumsum()
    in_band = kmers[highest] - kmers[lowest - 1]
    best = int(np.argmax(_weight(reads[highest] - reads[lowest - 1], in_band)))
    return int(np.searchsorted(kmers, kmers[lowest[best] - 1] + in_band[best] / 2))


def _poisson_mean(histogram: np.ndarray, lowest: int, highest: int) -> float:
    """From part of a distribution: (n + 1) P(n + 1) is the mean times P(n), for any n."""
    counts = np.arange(lowest, min(max(lowest, highest) + 1, len(histogram) - 1))
    return float(((counts + 1) * histogram[counts + 1]).sum() / max(histogram[counts].sum(), 1))
