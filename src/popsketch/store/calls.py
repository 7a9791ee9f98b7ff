"""Every sample's base at every locus, in three bits.

`bits[sample, plane, tile]` covers 64 loci. The planes are MISSING, and the LOW and HIGH bits of
the base XOR the locus's commonest base. A missing call has neither of those two.
"""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from popsketch.core.threads import parallel_ranges, prefetched
from popsketch.kernels.bits import popcount, transpose_bits
from popsketch.kernels.jit import kernel, read_only
from popsketch.store.alleles import SiteCounts, count_sites
from popsketch.store.indicators import Block, IndicatorFile
from popsketch.store.sample_bits import pack_flags, sample_bits_of, sample_mask
from popsketch.store.sampling import EVERYTHING, is_sampled

MISSING, LOW, HIGH = range(3)
NO_CALL = 4

_TRANSPOSED_LOCI = 512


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
    site, commonest = [np.empty(0, np.uint64)], [np.empty(0, np.uint8)]

    def by_locus() -> Generator[np.ndarray, None, None]:
        for block in map(file.read, range(file.groups)):
            sites = count_sites(block, mask)
            sites = sites.where(sites.variable & is_sampled(sites.site, threshold))
            site.append(sites.site)
            commonest.append(sites.commonest.astype(np.uint8))
            yield locus_planes(block, sites, commonest[-1])

    bits = by_sample(prefetched(by_locus(), threads), sample_bits)
    return Calls(np.concatenate(site), np.concatenate(commonest), bits)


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


def by_sample(runs: Iterable[np.ndarray], sample_bits: np.ndarray) -> np.ndarray:
    """The `bits` of the samples that have these bits, from consecutive runs of `locus_planes`."""
    done, pending = [], []

    def transposed(planes: np.ndarray) -> np.ndarray:
        rows = transpose_bits(planes.reshape(len(planes), -1))
        return rows[sample_bits[:, None] + 64 * planes.shape[2] * np.arange(3)]

    for run in runs:
        pending.append(run)
        if sum(map(len, pending)) >= _TRANSPOSED_LOCI:
            planes = np.concatenate(pending)
            whole = len(planes) // 64 * 64
            done.append(transposed(planes[:whole]))
            pending = [planes[whole:]]
    if sum(map(len, pending)):
        done.append(transposed(np.concatenate(pending)))
    return np.concatenate(done, axis=2) if done else np.zeros((len(sample_bits), 3, 1), np.uint64)


def compare_calls(
    ones: np.ndarray, others: np.ndarray, threads: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair, the loci where both are called and differ, and those where one is missing."""
    differing, missing = np.empty((2, len(ones), len(others)), np.int32)
    ones, others = read_only(ones), read_only(others)
    parallel_ranges(
        lambda a, b: _compare(ones, others, a, b, differing, missing), len(others), threads
    )
    return differing, missing


@kernel
def _compare(
    ones: np.ndarray,
    others: np.ndarray,
    start: int,
    stop: int,
    differing: np.ndarray,
    missing: np.ndarray,
) -> None:
    for other in range(start, stop):
        for one in range(len(ones)):
            a, b, differences, gaps = ones[one], others[other], 0, 0
            for tile in range(ones.shape[2]):
                gap = a[MISSING, tile] | b[MISSING, tile]
                unlike = (a[LOW, tile] ^ b[LOW, tile]) | (a[HIGH, tile] ^ b[HIGH, tile])
                differences += popcount(unlike & ~gap)
                gaps += popcount(gap)
            differing[one, other], missing[one, other] = differences, gaps
