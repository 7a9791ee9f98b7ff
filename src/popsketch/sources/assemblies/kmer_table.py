"""The k-mers of a batch of genomes, in bounded memory."""

from collections.abc import Iterator

import numpy as np

from popsketch.core.limits import MAX_GENOME_BASES
from popsketch.formats.assembly_fasta import Assembly
from popsketch.samples.packs import BATCH_SAMPLES
from popsketch.sources.assemblies.kmer_kernels import FIRST_ROW, add_genome, gather_rows, index_rows
from popsketch.store.indicators import Block
from popsketch.store.packs import RANGES

_MAX_LOAD = 0.75
_GATHERED_ROWS = 1 << 23  # a larger table is handed out in several passes


class KmerTable:
    """Takes genomes of at most `capacity` bases, which must be under 2^26 for a row to fit a slot.

    It remembers k-mers from one batch to the next, because finding one is far cheaper than
    adding it. Arrays are sized for the worst case: pages that are never touched cost nothing.
    """

    def __init__(self, k: int, capacity: int = MAX_GENOME_BASES) -> None:
        self._k = k
        self._capacity = capacity
        words = (FIRST_ROW + capacity) // 64 + 4
        self._spelling = np.zeros(2 * words, np.uint64)
        self._starts = np.zeros(words, np.uint64)
        self._ranges = np.empty(64 * words, np.uint8)
        self._range_sizes = np.zeros(RANGES, np.int64)
        self._slots = np.zeros(1, np.uint32)
        self._last_row = FIRST_ROW
        # For each lane in turn, a bit for each row that there was when its genome came.
        self._seen = np.zeros(BATCH_SAMPLES * words, np.uint64)
        self._lane_bounds = [0]
        self._gathered = np.empty((2, 0), np.uint64)

    def has_room(self, assembly: Assembly) -> bool:
        """Whether the open batch can take this genome. An empty batch always can."""
        lanes = len(self._lane_bounds) - 1
        return lanes == 0 or (lanes < BATCH_SAMPLES and self._fits(assembly.length))

    def add(self, assembly: Assembly) -> int:
        """Give a genome the next lane, and return the number of its distinct k-mers."""
        if not self._fits(assembly.length):
            self._forget()
        self._reserve_slots(assembly.length)
        first = self._lane_bounds[-1]
        self._last_row = add_genome(
            assembly.bases,
            assembly.runs,
            self._k,
            self._spelling,
            self._starts,
            self._slots,
            self._ranges,
            self._range_sizes,
            self._last_row,
            self._seen[first:],
        )
        self._lane_bounds.append(first + self._last_row // 64 + 1)
        return int(np.bitwise_count(self._seen[first : self._lane_bounds[-1]]).sum())

    def close_batch(self) -> Iterator[Block]:
        """The batch's k-mers, range by range. A block holds only until the next is taken."""
        room = max(min(_GATHERED_ROWS, self._capacity), int(self._range_sizes.max()))
        if self._gathered.shape[1] < room:
            self._gathered = np.empty((2, room), np.uint64)
        first = 0
        while first < RANGES:
            stop = first + int(np.searchsorted(self._range_sizes[first:].cumsum(), room, "right"))
            yield from self._gather(first, stop)
            first = stop
        self._seen[: self._lane_bounds[-1]] = 0
        self._lane_bounds = [0]
        # Left fuller, the table would cut the next batch short.
        if not self._fits(self._capacity // 2):
            self._forget()

    def _gather(self, first_range: int, stop_range: int) -> Iterator[Block]:
        sizes = self._range_sizes[first_range:stop_range]
        begins = sizes.cumsum() - sizes
        cursors = np.full(RANGES, -1, np.int64)
        cursors[first_range:stop_range] = begins
        features, words = self._gathered
        gather_rows(
            self._spelling,
            self._k,
            self._ranges,
            self._seen,
            np.array(self._lane_bounds, np.int64),
            cursors,
            np.empty(64, np.uint64),
            features,
            words,
        )
        for begin, end in zip(begins, cursors[first_range:stop_range], strict=True):
            yield Block(features[begin:end], words[begin:end, None])

    def _fits(self, bases: int) -> bool:
        return self._last_row - FIRST_ROW + bases <= self._capacity

    def _forget(self) -> None:
        for array in (self._spelling, self._starts, self._range_sizes, self._slots):
            array[:] = 0
        self._last_row = FIRST_ROW

    def _reserve_slots(self, bases: int) -> None:
        needed = int(self._range_sizes.sum()) + bases
        if needed >= _MAX_LOAD * len(self._slots):
            # Indexing again is costly, so leave room for several more such genomes.
            wanted = min(needed + 3 * bases, self._capacity)
            self._slots = np.zeros(1 << int(wanted / _MAX_LOAD + 1).bit_length(), np.uint32)
            index_rows(self._spelling, self._starts, self._last_row, self._k, self._slots)
