"""Projecting a run of every batch's k-mer ranges, and sampling their markers on the way."""

from collections.abc import Iterator

import numpy as np

from popsketch.methods.projection.gram import add_gram
from popsketch.settings.projection import Spec
from popsketch.store.frequencies import join_batches
from popsketch.store.indicators import Block
from popsketch.store.kmer_sums import projected
from popsketch.store.kmers import RANGES, Kmers, kmers_of
from popsketch.store.packs import KmerShards
from popsketch.store.sample_bits import distinct_rows, sample_bits_of, selected_samples
from popsketch.store.sampling import is_sampled
from popsketch.store.survey import Survey

_JOINED_WORDS = 1 << 25  # of all batches, in the ranges that are joined at once


class KmerShard:
    """The packs hold the fitted genomes alone."""

    def __init__(self, packs: KmerShards, survey: Survey, ranges: range) -> None:
        self._batches, self._ranges = packs.batches, ranges
        self._threshold = survey.marker_threshold
        # Each batch starts a new word.
        held = [
            name
            for batch in self._batches
            for name in batch.samples + [None] * (-len(batch.samples) % 64)
        ]
        self._sample_bits, self._words = sample_bits_of(held, survey.fitted), len(held) // 64
        words = -(-len(survey.fitted) // 64)
        self._markers = [Block(np.empty(0, np.uint64), np.empty((0, words), np.uint64))]

    def project(self, spec: Spec) -> np.ndarray:
        sums = [projected(*batch, spec) for batch in self._read(self._ranges)]
        return np.concatenate(sums)[self._sample_bits]

    def gram(self) -> np.ndarray:
        gram = np.zeros((len(self._sample_bits),) * 2, np.int32)
        a_range = self._words * max(batch.kmers for batch in self._batches) // RANGES
        step = max(1, _JOINED_WORDS // max(1, a_range))
        for first in range(0, len(self._ranges), step):
            batches = self._read(self._ranges[first : first + step])
            blocks = [block for kmers, patterns in batches for block in kmers.by_word(patterns)]
            for joined in self._joined(blocks, fewest=1):
                # Most k-mers have the same carriers as many others.
                rows, places = distinct_rows(joined.bits)
                counts = np.bincount(places)
                for weight in (1 << bit for bit in range(int(counts.max()).bit_length())):
                    add_gram(rows[counts & weight > 0], self._sample_bits, gram, weight)
        return gram

    def markers(self) -> Block:
        """After either of those: the sampled k-mers that two samples have and two lack."""
        return Block(*map(np.concatenate, zip(*self._markers, strict=True)))

    def _read(self, ranges: range) -> Iterator[tuple[Kmers, np.ndarray]]:
        sampled: list[Block] = []
        for batch in self._batches:
            kmers, patterns = kmers_of(batch, ranges), batch.patterns()
            sampled += kmers.where(is_sampled(kmers.features, self._threshold)).by_word(patterns)
            yield kmers, patterns
        for features, bits in self._joined(sampled, fewest=2):
            self._markers.append(Block(features, selected_samples(bits, self._sample_bits)))

    def _joined(self, blocks: list[Block], fewest: int) -> Iterator[Block]:
        return join_batches(blocks, fewest, len(self._sample_bits) - fewest)
