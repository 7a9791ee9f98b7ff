"""Every sample's base at every locus, in three bits.

`bits[sample, plane, tile]` covers 64 loci. The planes are MISSING, and the LOW and HIGH bits of
the base XOR the locus's commonest base. A missing call has neither of those two.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from popsketch.core.threads import parallel_ranges
from popsketch.kernels.bits import popcount, transpose_into
from popsketch.kernels.jit import kernel, read_only
from popsketch.store.alleles import SiteCounts, count_sites
from popsketch.store.indicators import Block, IndicatorFile
from popsketch.store.sample_bits import pack_flags, sample_bits_of, sample_mask
from popsketch.store.sampling import EVERYTHING, is_sampled

MISSING, LOW, HIGH = range(3)
NO_CALL = 4

_TRANSPOSED_TILES = 8

_Runs = Callable[[int], np.ndarray]  # the `locus_planes` of each run of loci


@dataclass(frozen=True)
class Calls:
    site: np.ndarray  # uint64, ascending: a site's id, or a k-mer
    commonest: np.ndarray  # uint8
    bits: np.ndarray


def bits_of_codes(codes: np.ndarray) -> np.ndarray:
    """From (samples, loci) of a base XOR the commonest one, or NO_CALL."""
    codes = codes if codes.shape[1] else np.zeros((len(codes), 1), np.uint8)
    return np.stack([pack_flags(codes & flag) for flag in (NO_CALL, 1, 2)], axis=1)


def load_calls(
    file: IndicatorFile, samples: Sequence[str], threshold: int = EVERYTHING, threads: int = 1
) -> Calls:
    """The sampled sites that vary among these samples."""
    held = file.metadata["samples"]
    mask, sample_bits = sample_mask(held, set(samples)), sample_bits_of(held, samples)

    def kept_sites(start: int, stop: int) -> list[SiteCounts]:
        counted = (
            count_sites(block, mask) for block in map(file.reopened().read, range(start, stop))
        )
        return [its.where(its.variable & is_sampled(its.site, threshold)) for its in counted]

    groups = [its for part in parallel_ranges(kept_sites, file.groups, threads) for its in part]
    site = [np.empty(0, np.uint64), *(sites.site for sites in groups)]
    commonest = [sites.commonest.astype(np.uint8) for sites in groups]

    # Reading twice costs no more time than holding every group, and far less memory.
    def open_runs() -> _Runs:
        read = file.reopened().read
        return lru_cache(1)(lambda at: locus_planes(read(at), groups[at], commonest[at]))

    bits = _transposed([*map(len, commonest)], open_runs, sample_bits, threads)
    return Calls(np.concatenate(site), np.concatenate([np.empty(0, np.uint8), *commonest]), bits)


def locus_planes(block: Block, sites: SiteCounts, commonest: np.ndarray) -> np.ndarray:
    """The three planes of these sites, as (sites, 3, words of samples)."""
    planes = np.zeros((len(sites.site), 3, block.bits.shape[1]), np.uint64)
    _fill_planes(read_only(block.bits), sites.rows, read_only(commonest), planes)
    return planes


@kernel
def _fill_planes(
    bits: np.ndarray, rows: np.ndarray, commonest: np.ndarray, planes: np.ndarray
) -> None:
    words = bits.shape[1]
    for site in range(len(rows)):
        for word in range(words):
            planes[site, MISSING, word] = ~np.uint64(0)
        for base in range(4):
            row, code = rows[site, base], base ^ commonest[site]
            if row >= 0:
                low, high = np.uint64(-(code & 1)), np.uint64(-(code >> 1))
                for word in range(words):
                    planes[site, MISSING, word] &= ~bits[row, word]
                    planes[site, LOW, word] |= bits[row, word] & low
                    planes[site, HIGH, word] |= bits[row, word] & high


def by_sample(runs: Sequence[np.ndarray], sample_bits: np.ndarray) -> np.ndarray:
    """The `bits` of the samples that have these bits, from consecutive runs of `locus_planes`."""
    return _transposed([*map(len, runs)], lambda: runs.__getitem__, sample_bits, 1)


def _transposed(
    sizes: list[int], open_runs: Callable[[], _Runs], sample_bits: np.ndarray, threads: int
) -> np.ndarray:
    """Each thread opens the runs for itself, and asks for them in order."""
    bounds, tiles = np.cumsum([0, *sizes]), -(-sum(sizes) // 64)
    bits = np.zeros((len(sample_bits), 3, max(1, tiles)), np.uint64)

    def transpose(start: int, stop: int) -> None:
        run, starts = open_runs(), None
        for tile in range(start, stop, _TRANSPOSED_TILES):
            first, end = 64 * tile, 64 * min(tile + _TRANSPOSED_TILES, stop)
            some = range(bounds.searchsorted(first, "right") - 1, bounds[:-1].searchsorted(end))
            planes = np.concatenate(
                [run(at)[max(0, first - bounds[at]) : end - bounds[at]] for at in some]
            )
            if starts is None:
                starts = np.full((3, 64 * planes.shape[2]), -1)
                starts[:, sample_bits] = tiles * np.arange(3 * len(bits)).reshape(-1, 3).T
            transpose_into(planes.reshape(len(planes), -1), starts.ravel(), tile, bits)

    parallel_ranges(transpose, tiles, threads)
    return bits


def compare_calls(
    ones: np.ndarray, others: np.ndarray, threads: int = 1, rows: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair, the loci where both are called and differ, and those where one is missing.

    `rows` chooses among the others.
    """
    rows = np.arange(len(others)) if rows is None else rows
    differing, missing = np.empty((2, len(ones), len(rows)), np.int32)
    given = read_only(ones), read_only(others), read_only(rows)
    parallel_ranges(lambda a, b: _compare(*given, a, b, differing, missing), len(rows), threads)
    return differing, missing


@kernel
def _compare(
    ones: np.ndarray,
    others: np.ndarray,
    rows: np.ndarray,
    start: int,
    stop: int,
    differing: np.ndarray,
    missing: np.ndarray,
) -> None:
    for other in range(start, stop):
        for one in range(len(ones)):
            a, b, differences, gaps = ones[one], others[rows[other]], 0, 0
            for tile in range(ones.shape[2]):
                gap = a[MISSING, tile] | b[MISSING, tile]
                unlike = (a[LOW, tile] ^ b[LOW, tile]) | (a[HIGH, tile] ^ b[HIGH, tile])
                differences += popcount(unlike & ~gap)
                gaps += popcount(gap)
            differing[one, other], missing[one, other] = differences, gaps
