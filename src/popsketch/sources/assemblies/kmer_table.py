"""The k-mers of a batch of genomes, in bounded memory."""

import numpy as np

from popsketch.core.limits import MAX_GENOME_BASES, MAX_K
from popsketch.formats.assembly_fasta import Assembly
from popsketch.kernels.spelling import FIRST_ROW
from popsketch.sources.assemblies.kmer_kernels import (
    PIECE_KMERS,
    add_genome,
    idle_pieces,
    index_rows,
)
from popsketch.sources.assemblies.patterns import mark_cuts, runs_and_patterns
from popsketch.store.packs import Batch, GenomeStats, Spelling
from popsketch.store.sample_bits import sample_counts

_MAX_LOAD = 0.75
# A batch is full at any of these. Rows must stay under 2^26, for one to fit a slot.
_MOST_ROWS = MAX_GENOME_BASES
_MOST_INTERVALS = 3 << 23
_MOST_PATTERN_WORDS = 1 << 24


class KmerTable:
    """Arrays are sized for the worst case: pages that are never touched cost nothing."""

    def __init__(self, k: int) -> None:
        self._k = k
        words = (FIRST_ROW + MAX_GENOME_BASES + MAX_GENOME_BASES // PIECE_KMERS * MAX_K) // 64 + 8
        self._spelling = np.zeros(2 * words, np.uint64)
        self._starts, self._cuts = np.zeros((2, words), np.uint64)
        self._cuts[0] = 1
        self._slots = np.zeros(1, np.uint32)
        self._last_row, self._kmers, self._runs = FIRST_ROW, 0, 1
        self._intervals = np.empty((_MOST_INTERVALS + MAX_GENOME_BASES, 2), np.int32)
        self._bounds = [0]  # of each genome's intervals
        self._stats: dict[str, GenomeStats] = {}

    def has_room(self, assembly: Assembly) -> bool:
        """Whether the table can take this genome. An empty one always can."""
        return not self._stats or (
            self._last_row + assembly.length <= _MOST_ROWS
            and self._bounds[-1] <= _MOST_INTERVALS
            and self._runs * (len(self._stats) // 64 + 1) <= _MOST_PATTERN_WORDS
        )

    def add(self, name: str, assembly: Assembly, stats: GenomeStats) -> None:
        """The numbers of k-mers in `stats` are filled in when the batch is made."""
        self._reserve_slots(assembly.length)
        intervals = self._intervals[self._bounds[-1] :]
        table = self._spelling, self._starts, self._slots, self._last_row
        self._last_row, count, added = add_genome(
            assembly.bases, assembly.runs, self._k, *table, idle_pieces(), intervals
        )
        self._runs += mark_cuts(intervals[:count], self._cuts)
        self._kmers += added
        self._bounds.append(self._bounds[-1] + count)
        self._stats[name] = stats

    def batch(self) -> Batch:
        """After this the table takes no more genomes."""
        del self._slots
        lengths, carriers, patterns, repeated = runs_and_patterns(
            self._intervals[: self._bounds[-1]],
            self._bounds,
            self._cuts[: self._last_row // 64 + 2],
        )
        del self._intervals
        kmers = sample_counts(patterns, np.bincount(carriers, lengths)).tolist()
        stats = {
            name: stats._replace(kmers=kmers[at], repeated=int(repeated[at]))
            for at, (name, stats) in enumerate(self._stats.items())
        }
        bases = self._spelling[: self._last_row // 32 + 4]
        return Batch(self._k, stats, Spelling(bases, lengths, carriers), patterns)

    def _reserve_slots(self, bases: int) -> None:
        needed = self._kmers + bases
        if needed >= _MAX_LOAD * len(self._slots):
            # Indexing again is costly, so leave room for several more such genomes.
            wanted = min(needed + 3 * bases, MAX_GENOME_BASES)
            self._slots = np.zeros(1 << int(wanted / _MAX_LOAD + 1).bit_length(), np.uint32)
            index_rows(self._spelling, self._starts, self._last_row, self._k, self._slots)
