"""Projecting a run of every batch's k-mer ranges, and sampling their markers on the way.

Constant k-mers stay in, so that a later genome's projection can be compared with these.
"""

from collections.abc import Iterator

import numpy as np

from popsketch.kernels.bits import transpose_bits
from popsketch.kernels.signs import add_projection, add_signs_by_pattern
from popsketch.methods.projection.gram import add_gram
from popsketch.samples.packs import BATCH_SAMPLES
from popsketch.settings.projection import Spec
from popsketch.store.frequencies import join_batches
from popsketch.store.indicators import Block
from popsketch.store.packs import KmerShards
from popsketch.store.sample_bits import sample_bits_of, sample_mask
from popsketch.store.sampling import is_sampled
from popsketch.store.survey import Survey


class KmerShard:
    def __init__(self, shards: KmerShards, survey: Survey, ranges: range) -> None:
        self._batches, self._ranges = shards.batches, ranges
        self._threshold, fitted = survey.marker_threshold, set(survey.fitted)
        self._masks = [sample_mask(batch.samples, fitted) for batch in self._batches]
        names = [
            name
            for batch in self._batches
            for name in (batch.samples + [None] * BATCH_SAMPLES)[:BATCH_SAMPLES]
        ]
        self._lanes = sample_bits_of(names, survey.fitted)
        words = -(-len(self._lanes) // 64)
        self._markers = [Block(np.empty(0, np.uint64), np.empty((0, words), np.uint64))]

    def project(self, spec: Spec) -> np.ndarray:
        sums = np.zeros((len(self._batches), spec.dimensions, BATCH_SAMPLES), np.int32)
        for part in self._ranges:
            for block, own in zip(self._blocks(part), sums, strict=True):
                if spec.matrix == "sparse":
                    add_projection(block, spec, own)
        if spec.matrix == "sign" and self._ranges:
            # All of a batch's ranges at once, since more rows share each pattern.
            for batch, own in zip(self._batches, sums, strict=True):
                block = batch.read(self._ranges.start, self._ranges.stop)
                add_signs_by_pattern(block.features, block.bits, spec.seed, own)
        return sums[self._lanes // BATCH_SAMPLES, :, self._lanes % BATCH_SAMPLES]

    def gram(self) -> np.ndarray:
        gram = np.zeros((len(self._lanes), len(self._lanes)), np.int32)
        for part in self._ranges:
            for joined in self._joined(list(self._blocks(part)), fewest=1):
                add_gram(joined.bits, self._lanes, gram)
        return gram

    def markers(self) -> Block:
        """After either of those: the sampled k-mers that two samples have and two lack."""
        return Block(*map(np.concatenate, zip(*self._markers, strict=True)))

    def _blocks(self, part: int) -> Iterator[Block]:
        sampled = []
        for batch in self._batches:
            block = batch.read(part, part + 1)
            rows = np.flatnonzero(is_sampled(block.features, self._threshold))
            sampled.append(Block(block.features[rows], block.bits[rows]))
            yield block
        for kmers, bits in self._joined(sampled, fewest=2):
            in_order = transpose_bits(transpose_bits(bits)[self._lanes])[: len(kmers)]
            self._markers.append(Block(kmers, in_order))

    def _joined(self, blocks: list[Block], fewest: int) -> Iterator[Block]:
        return join_batches(blocks, self._masks, fewest, len(self._lanes) - fewest)
