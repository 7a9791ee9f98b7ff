"""Genomes at every site where they differ: all that an exact SNP distance needs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from popsketch.core.threads import parallel_ranges
from popsketch.kernels.bits import popcount
from popsketch.kernels.jit import inline, kernel, read_only
from popsketch.store.calls import HIGH, LOW, MISSING, Calls
from popsketch.store.sample_bits import pack_flags

# For each pair (ones[i], others[i]) of rows, the number of sites at which both are called.
SitesCompared = Callable[[np.ndarray, np.ndarray], np.ndarray]

_CHEAP_WORDS = 1_000_000_000  # compared in about a second
_SQUARE_ROWS = 64
_COVERED_WORDS = 1024
_ALL = ~np.uint64(0)
_CACHED_WORDS = 1 << 15  # of the genomes that one pass keeps in the processor's cache


@dataclass(frozen=True)
class Genotypes:
    # Laid out as `Calls.bits`, but never a sample of the sites. The sites may be in any order,
    # and may include ones that are constant, such as padding.
    bits: np.ndarray
    # (genomes, words): a bit for each site that is called, among some sites spread evenly over the
    # genome. It only serves to tell which pairs overlap too little to be called close.
    covered: np.ndarray
    sites_compared: SitesCompared
    threads: int = 1

    def __len__(self) -> int:
        return len(self.bits)

    def between(self, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The SNP distance of each of these rows to each of those, as int32."""
        if "square" in vars(self):
            return self.square[np.ix_(ones, others)]
        return snps_between(self.bits, ones, others, self.threads)

    def among(self, rows: np.ndarray) -> np.ndarray:
        """As `between(rows, rows)`, in half the time."""
        if "square" in vars(self):
            return self.between(rows, rows)
        return snps_among(self.bits, rows, self.threads)

    @property
    def square_is_cheap(self) -> bool:
        return len(self) ** 2 // 2 * max(self.bits.shape[2], 32) <= _CHEAP_WORDS

    @cached_property
    def square(self) -> np.ndarray:
        """The distances of all pairs. Once they are made, `between` looks them up."""
        return snps_among(self.bits, np.arange(len(self)), self.threads)


def covered_flags(bits: np.ndarray, sites: int) -> np.ndarray:
    """For each genome, a bit for some of the first `sites` sites, set where it is called."""
    tiles = max(1, -(-sites // 64))
    some = slice(0, tiles, -(-tiles // _COVERED_WORDS))
    return ~bits[:, MISSING, some] & pack_flags(np.arange(64 * tiles) < sites)[some]


def called_in_both(bits: np.ndarray, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each pair (ones[i], others[i]) of rows. Padding counts, unless it is missing."""
    counts = np.empty(len(ones), np.int64)
    planes = read_only(bits).reshape(-1, bits.shape[2])
    _count_shared(planes, *(as_rows(3 * rows + MISSING) for rows in (ones, others)), _ALL, counts)
    return counts


def genotypes_of(calls: Calls, threads: int = 1) -> Genotypes:
    """Where the sites of `calls` are all the sites that there are."""
    bits, sites = calls.bits, len(calls.site)
    padding = 64 * bits.shape[2] - sites
    return Genotypes(
        bits, covered_flags(bits, sites), lambda a, b: called_in_both(bits, a, b) - padding, threads
    )


def shared_flags(flags: np.ndarray, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each pair (ones[i], others[i]) of rows, the number of bits set in both."""
    counts = np.empty(len(ones), np.int64)
    _count_shared(read_only(flags), as_rows(ones), as_rows(others), np.uint64(0), counts)
    return counts


@kernel
def _count_shared(
    flags: np.ndarray, ones: np.ndarray, others: np.ndarray, flip: np.uint64, counts: np.ndarray
) -> None:
    for pair in range(len(ones)):
        a, b, count = flags[ones[pair]], flags[others[pair]], 0
        for word in range(len(a)):
            count += popcount((a[word] ^ flip) & (b[word] ^ flip))
        counts[pair] = count


def as_rows(rows: np.ndarray) -> np.ndarray:
    """Row numbers in the one type that kernels take."""
    return read_only(np.asarray(rows, np.int64))


def snps_between(
    bits: np.ndarray, ones: np.ndarray, others: np.ndarray, threads: int = 1
) -> np.ndarray:
    snps = np.empty((len(ones), len(others)), np.int32)
    given = read_only(bits), as_rows(ones), as_rows(others)
    if snps.size * bits.shape[2] < 1 << 19:
        threads = 1
    parallel_ranges(lambda a, b: _count_snps(*given, a, b, snps), len(others), threads)
    return snps


def snps_among(bits: np.ndarray, rows: np.ndarray, threads: int = 1) -> np.ndarray:
    """The square of these rows, with each pair counted once."""
    square = np.zeros((len(rows), len(rows)), np.int32)
    # Small steps waste least on the diagonal, and large ones least on calls.
    step = min(_SQUARE_ROWS, 4 * (max(len(rows) // 48, _CACHED_WORDS // 16 // bits.shape[2]) + 1))
    for first in range(0, len(rows), step):
        some, later = slice(first, first + step), slice(first + 1, None)
        square[some, later] = snps_between(bits, rows[some], rows[later], threads)
        square[later, some] = square[some, later].T
    return square


@inline
def _snps_in(a: np.ndarray, b: np.ndarray, tile: int) -> int:
    unlike = (a[LOW, tile] ^ b[LOW, tile]) | (a[HIGH, tile] ^ b[HIGH, tile])
    return popcount(unlike & ~(a[MISSING, tile] | b[MISSING, tile]))


@kernel
def _count_snps(
    bits: np.ndarray, ones: np.ndarray, others: np.ndarray, start: int, stop: int, snps: np.ndarray
) -> None:
    """Two genomes against two, which halves the words to load. An odd one out goes twice."""
    step = 2 * max(8, _CACHED_WORDS // (6 * bits.shape[2]))
    for first in range(0, len(ones), step):
        for left in range(start, stop, 2):
            right = min(left + 1, stop - 1)
            c, d = bits[others[left]], bits[others[right]]
            for top in range(first, min(first + step, len(ones)), 2):
                bottom = min(top + 1, len(ones) - 1)
                a, b = bits[ones[top]], bits[ones[bottom]]
                ac = ad = bc = bd = 0
                for tile in range(bits.shape[2]):
                    ac, ad = ac + _snps_in(a, c, tile), ad + _snps_in(a, d, tile)
                    bc, bd = bc + _snps_in(b, c, tile), bd + _snps_in(b, d, tile)
                snps[top, left], snps[top, right] = ac, ad
                snps[bottom, left], snps[bottom, right] = bc, bd


def majority_flags(flags: np.ndarray, voters: int = 15) -> np.ndarray:
    """The bits that are set in most rows, going by a few evenly spaced ones."""
    some = flags[:: -(-len(flags) // voters)]
    at_least = np.zeros((len(some) // 2 + 2, *flags.shape[1:]), np.uint64)  # so many votes
    at_least[0] = _ALL
    for row in some:
        at_least[1:] |= at_least[:-1] & row
    return at_least[-1].copy()
