"""From genomes' bases at a site to their calls. Two bases in one genome are no call."""

from dataclasses import dataclass

import numpy as np

from popsketch.kernels.jit import kernel, read_only
from popsketch.store.alleles import SiteCounts, count_sites
from popsketch.store.indicators import Block
from popsketch.store.sample_bits import row_counts

_CORE_AMBIGUOUS = 0.02  # of the genomes
# Looser, so that a few mixtures do not hide each other's ambiguous sites.
_SINGLE_COPY_AMBIGUOUS = 0.1


@dataclass(frozen=True)
class SiteCalls:
    """Some sites, counted among some of the genomes."""

    block: Block  # with a bit for each call
    ambiguous: np.ndarray  # for each site, a bit for each genome with several bases
    sites: SiteCounts
    mask: np.ndarray

    @property
    def genomes(self) -> int:
        return int(np.bitwise_count(self.mask).sum())

    @property
    def core(self) -> np.ndarray:
        return self._usual(_CORE_AMBIGUOUS * self.genomes)

    @property
    def core_snps(self) -> np.ndarray:
        return self.core & self.sites.variable

    @property
    def single_copy(self) -> np.ndarray:
        """The sites at which two bases in one genome are a sign of two strains."""
        return self._usual(max(2, _SINGLE_COPY_AMBIGUOUS * self.genomes))

    def _usual(self, ambiguous_under: float) -> np.ndarray:
        """Called in at least half of the genomes, and seldom ambiguous."""
        called = 2 * self.sites.called >= max(1, self.genomes)
        return called & (row_counts(self.ambiguous, self.mask) < ambiguous_under)


def site_calls(block: Block, mask: np.ndarray) -> SiteCalls:
    calls, ambiguous = np.empty((2, *block.bits.shape), np.uint64)
    sites = _separate(read_only(block.features), read_only(block.bits), calls, ambiguous)
    called = Block(block.features, calls)
    return SiteCalls(called, ambiguous[:sites], count_sites(called, mask), mask)


@kernel
def _separate(
    features: np.ndarray, bits: np.ndarray, calls: np.ndarray, ambiguous: np.ndarray
) -> int:
    """Return the number of sites."""
    site = first = 0
    while first < len(features):
        stop = first + 1
        while stop < len(features) and features[stop] ^ features[first] < np.uint64(4):
            stop += 1
        for word in range(bits.shape[1]):
            once = twice = np.uint64(0)
            for row in range(first, stop):
                twice |= once & bits[row, word]
                once |= bits[row, word]
            ambiguous[site, word] = twice
            for row in range(first, stop):
                calls[row, word] = bits[row, word] & ~twice
        site, first = site + 1, stop
    return site
