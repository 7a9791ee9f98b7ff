"""The number of sites that two genomes share, among the sites that have one base in all genomes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from popsketch.kernels.bits import transpose_bits
from popsketch.sources.assemblies.carriers import CarrierTree
from popsketch.store.genotypes import shared_flags
from popsketch.store.packs import Batch
from popsketch.store.sample_bits import selected_samples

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
        needed = np.zeros(self._genomes, bool)
        needed[ones] = needed[others] = True
        nodes = sum(np.count_nonzero(some.counts) for some in self._ranges)
        if nodes * self._genomes // 8 <= _KEPT_BYTES:
            needed[:] = True
            self._kept = self._kept or list(self._chunks(needed))
        row, shared = needed.cumsum() - 1, np.zeros(len(ones), np.int64)
        ones, others = row[ones], row[others]
        for sites, flags in self._kept or self._chunks(needed):
            shared += sites * shared_flags(flags, ones, others)
        return shared

    def _chunks(self, needed: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        """Each needed genome's bits for some nodes, and the sites that each bit stands for."""
        patterns, genomes, first = [], [], 0
        for batch in self._batches:
            own, bits = batch.patterns(), np.flatnonzero(needed[first:][: len(batch.samples)])
            patterns.append(own if len(bits) == len(batch.samples) else selected_samples(own, bits))
            genomes.append(len(bits))
            first += len(batch.samples)
        step = max(4096, _CHUNK_BITS // max(64, sum(genomes)))
        for constant in self._ranges:
            tree = replace(constant.tree, genomes=genomes)
            for sites, nodes in _by_digit(constant.counts):
                for first in range(0, len(nodes), step):
                    some = nodes[first : first + step]
                    yield sites, transpose_bits(tree.constant_carriers(some, patterns.__getitem__))


def _by_digit(counts: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Few weights that add up to each count, and the places of the counts that need each."""
    places = np.flatnonzero(counts)
    for shift in range(0, int(counts.max()).bit_length(), _DIGIT_BITS):
        places = places[counts[places] >> shift > 0]
        digits = ((counts[places] >> shift) % (1 << _DIGIT_BITS)).astype(np.uint8)
        for digit in range(1, 1 << _DIGIT_BITS):
            yield digit << shift, places[digits == digit]
