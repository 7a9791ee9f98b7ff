"""The number of sites that two genomes share, among the sites that have one base in all genomes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from popsketch.kernels.bits import transpose_bits
from popsketch.sources.assemblies.carriers import CarrierTree
from popsketch.store.genotypes import shared_flags
from popsketch.store.packs import Batch

_CHUNK_BITS = 1 << 24
_KEPT_BYTES = 1 << 27
_DIGIT_BITS = 4


@dataclass(frozen=True)
class ConstantSites:
    """Those of one range of sites."""

    tree: CarrierTree
    counts: np.ndarray  # of the sites that point to each node


class Overlap:
    def __init__(self, batches: Sequence[Batch], ranges: Sequence[ConstantSites]) -> None:
        self._batches, self._ranges = batches, ranges
        self._genomes = sum(len(batch.samples) for batch in batches)
        self._kept: list[tuple[int, np.ndarray]] | None = None

    def shared(self, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        """For each pair (ones[i], others[i]) of genomes, numbered in the order of the batches."""
        shared = np.zeros(len(ones), np.int64)
        for sites, flags in self._all_chunks():
            shared += sites * shared_flags(flags, ones, others)
        return shared

    def _all_chunks(self) -> Iterable[tuple[int, np.ndarray]]:
        if self._kept is None:
            nodes = sum(np.count_nonzero(some.counts) for some in self._ranges)
            if nodes * self._genomes // 8 > _KEPT_BYTES:
                return self._chunks()
            self._kept = list(self._chunks())
        return self._kept

    def _chunks(self) -> Iterator[tuple[int, np.ndarray]]:
        """A number of sites, and for each genome a bit for each of some nodes worth so many."""
        patterns = [batch.patterns() for batch in self._batches]
        step = max(4096, _CHUNK_BITS // self._genomes)
        for constant in self._ranges:
            for sites, nodes in _by_digit(constant.counts):
                for first in range(0, len(nodes), step):
                    some = nodes[first : first + step]
                    rows = np.arange(len(some))[:, None]  # the only code is 0
                    bits = constant.tree.carriers(some, rows, patterns.__getitem__)
                    yield sites, transpose_bits(bits)


def _by_digit(counts: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Few weights that add up to each count, and the places of the counts that need each."""
    places = np.flatnonzero(counts)
    for shift in range(0, int(counts.max()).bit_length(), _DIGIT_BITS):
        places = places[counts[places] >> shift > 0]
        digits = ((counts[places] >> shift) % (1 << _DIGIT_BITS)).astype(np.uint8)
        for digit in range(1, 1 << _DIGIT_BITS):
            yield digit << shift, places[digits == digit]
