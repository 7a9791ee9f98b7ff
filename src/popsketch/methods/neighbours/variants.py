"""Distances to the members of a tight group, from the few sites where each leaves its consensus.

Two genomes are as far apart as the sum of their variants, less those that fall where the other is
missing, and less those at sites that both have changed. An index from each site to the members
with a variant there finds these corrections without looking at any other site.
"""

import numpy as np

from popsketch.core.threads import parallel_ranges
from popsketch.kernels.bits import popcount, trailing_zeros, transpose_bits
from popsketch.kernels.jit import inline, kernel, read_only
from popsketch.store.calls import HIGH, LOW, MISSING
from popsketch.store.genotypes import Genotypes, as_rows
from popsketch.store.sample_bits import pack_flags

_ONE = np.uint64(1)


class VariantIndex:
    def __init__(self, genotypes: Genotypes, members: np.ndarray, consensus: np.ndarray) -> None:
        self._bits, self._threads = read_only(genotypes.bits), genotypes.threads
        self._consensus, members = read_only(consensus), as_rows(members)
        sites, gaps = 64 * consensus.shape[1], genotypes.bits[members, MISSING]
        self._missing = transpose_bits(gaps)  # site -> a bit for each member
        self._called = ~np.bitwise_and.reduce(gaps)
        self._variants = np.zeros(len(members), np.int32)  # of each member
        carriers, none = np.zeros(sites + 1, np.int64), np.empty(0, np.uint32)
        _list_variants(self._bits, members, self._consensus, carriers[1:], none, self._variants)
        self._starts = np.cumsum(carriers)
        self._entries = np.empty(self._starts[-1], np.uint32)  # member << 2 | base, site by site
        free = self._starts[:-1].copy()
        _list_variants(self._bits, members, self._consensus, free, self._entries, self._variants)
        self._varied = pack_flags(carriers[1:] > 0)
        self._missing_share = np.bitwise_count(gaps & self._called).mean() / 64
        shares = carriers / len(members)
        self._shared = float(np.square(shares).sum() + shares.sum() * self._missing_share)

    def is_quicker(self, variants: float) -> bool:
        """Than comparing every site, for genomes with about so many variants."""
        for_each_variant = self._missing_share + 1 / 64 + 4 / len(self._variants)
        return 2 * (self._shared + variants * for_each_variant) < len(self._called)

    def distances(self, ones: np.ndarray, members: int) -> np.ndarray:
        """From these genomes to so many of the first members."""
        snps, ones = np.empty((len(ones), members), np.int32), as_rows(ones)
        sites = self._consensus, self._called, self._varied
        index = self._starts, self._entries, self._missing, self._variants
        parallel_ranges(
            lambda a, b: _distances(self._bits, ones[a:b], *sites, *index, snps[a:b]),
            len(ones),
            self._threads if snps.size > 1 << 18 else 1,
        )
        return snps


@inline
def _variants_in(genome: np.ndarray, consensus: np.ndarray, tile: int) -> np.uint64:
    low, high = genome[LOW, tile] ^ consensus[LOW, tile], genome[HIGH, tile] ^ consensus[HIGH, tile]
    return (low | high) & ~genome[MISSING, tile]


@inline
def _base(genome: np.ndarray, tile: int, bit: int) -> np.int64:
    shift = np.uint64(bit)
    return np.int64(
        (genome[LOW, tile] >> shift & _ONE) | (genome[HIGH, tile] >> shift & _ONE) << _ONE
    )


@kernel
def _list_variants(
    bits: np.ndarray,
    members: np.ndarray,
    consensus: np.ndarray,
    free: np.ndarray,
    entries: np.ndarray,
    variants: np.ndarray,
) -> None:
    """With no room in `entries`, this only counts each site's carriers into `free`."""
    for member in range(len(members)):
        genome, count = bits[members[member]], 0
        for tile in range(bits.shape[2]):
            word = _variants_in(genome, consensus, tile)
            while word:
                bit = trailing_zeros(word)
                word &= word - _ONE
                if len(entries):
                    entries[free[64 * tile + bit]] = member << 2 | _base(genome, tile, bit)
                free[64 * tile + bit] += 1
                count += 1
        variants[member] = count


@kernel
def _distances(
    bits: np.ndarray,
    ones: np.ndarray,
    consensus: np.ndarray,
    called: np.ndarray,
    varied: np.ndarray,
    starts: np.ndarray,
    entries: np.ndarray,
    missing: np.ndarray,
    variants: np.ndarray,
    snps: np.ndarray,
) -> None:
    members = snps.shape[1]
    for row in range(len(ones)):
        genome, found, own = bits[ones[row]], snps[row], 0
        for tile in range(bits.shape[2]):
            own += popcount(_variants_in(genome, consensus, tile) & called[tile])
        for member in range(members):
            found[member] = own + variants[member]
        for tile in range(bits.shape[2]):
            changed = _variants_in(genome, consensus, tile) & called[tile]
            left = changed | genome[MISSING, tile] & varied[tile]
            while left:
                bit = trailing_zeros(left)
                left &= left - _ONE
                site, is_variant = 64 * tile + bit, changed >> np.uint64(bit) & _ONE
                base = _base(genome, tile, bit) if is_variant else -1
                for at in range(starts[site], starts[site + 1]):
                    entry = np.int64(entries[at])
                    if entry >> 2 >= members:
                        break
                    found[entry >> 2] -= 1 + (entry & 3 == base)
                for word in range(-(-members // 64) if is_variant else 0):
                    gaps = missing[site, word]
                    while gaps and 64 * word + trailing_zeros(gaps) < members:
                        found[64 * word + trailing_zeros(gaps)] -= 1
                        gaps &= gaps - _ONE
