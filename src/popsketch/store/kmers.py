"""A batch's k-mers one by one, as the features of indicators."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from popsketch.kernels.bases import low_bits, reverse_complement, window
from popsketch.kernels.bits import mix64
from popsketch.kernels.jit import kernel
from popsketch.store.indicators import Block
from popsketch.store.packs import Batch
from popsketch.store.survey import Survey

RANGES = 64  # of a hash of the k-mer, by which k-mers are shared out and sampled
ALL_RANGES = range(RANGES)

_POSITIONS_AT_ONCE = 1 << 17


class Kmers(NamedTuple):
    features: np.ndarray  # the lesser strand in base 4, first base highest; each k-mer once
    carriers: np.ndarray  # rows of the batch's patterns

    def where(self, chosen: np.ndarray) -> "Kmers":
        return Kmers(self.features[chosen], self.carriers[chosen])

    def by_word(self, patterns: np.ndarray) -> Iterator[Block]:
        """For each 64 genomes in turn, the k-mers that any of them has."""
        for column in patterns.T:
            words = np.ascontiguousarray(column)[self.carriers]
            present = np.flatnonzero(words)
            yield Block(self.features[present], words[present, None])


def kmers_of(batch: Batch, ranges: range = ALL_RANGES) -> Kmers:
    """It may list k-mers that only genomes left out of the batch have: their pattern is empty."""
    spelling, parts = batch.spelling(), []
    for first, stop, start, end in spelling.pieces(_POSITIONS_AT_ONCE):
        found = Kmers(np.empty(end - start + 1, np.uint64), np.empty(end - start + 1, np.int32))
        count = _list(*spelling, first, stop, start, batch.k, ranges.start, ranges.stop, *found)
        parts.append([array[:count].copy() for array in found])
    return Kmers(*map(np.concatenate, zip(*parts, strict=True)))


def indicators_of(batch: Batch, ranges: range = ALL_RANGES) -> Block:
    """The k-mers, each with a bit for each of `batch.samples` that has it."""
    kmers, patterns = kmers_of(batch, ranges), batch.patterns()
    bits = patterns[kmers.carriers]
    present = reduce(np.bitwise_or, bits.T) != 0
    return Block(kmers.features[present], bits[present])


def has_kmer_loci(survey: Survey) -> bool:
    """Whether a run projects and scores the presence of k-mers, and not SNPs."""
    return survey.standard.get("loci") == "kmers"


def spelt(features: np.ndarray, k: int) -> list[str]:
    bases = (features[:, None] >> np.arange(0, 2 * k, 2, dtype=np.uint64)[::-1]) & np.uint64(3)
    return np.frombuffer(b"ACGT", np.uint8)[bases].view(f"S{k}")[:, 0].astype(str).tolist()


@kernel
def _list(
    bases: np.ndarray,
    lengths: np.ndarray,
    carriers: np.ndarray,
    first_run: int,
    stop_run: int,
    start: int,
    k: int,
    first_range: int,
    stop_range: int,
    features: np.ndarray,
    patterns: np.ndarray,
) -> int:
    count, mask = np.uint64(0), low_bits(2 * k)
    for run in range(first_run, stop_run):
        pattern = carriers[run]
        for position in range(start, start + lengths[run] if pattern else start):
            kmer = window(bases, 2 * position) & mask
            # Read with its first base highest, a k-mer is its other strand's complement.
            feature = max(kmer, reverse_complement(kmer) >> np.uint64(64 - 2 * k)) ^ mask
            # Inverted, so that the range says nothing of other hashes of the same k-mer.
            part = np.int64(mix64(~feature) >> np.uint64(58))
            features[count], patterns[count] = feature, pattern
            count += np.uint64((first_range <= part) & (part < stop_range))
        start += lengths[run]
    return int(np.int64(count))
