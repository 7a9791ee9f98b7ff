"""The counts of one sample's k-mers, in memory that follows its genome and not its depth."""

from typing import NamedTuple

import numpy as np

from popsketch.formats.assembly_fasta import Assembly
from popsketch.kernels.spelling import FIRST_ROW, TAG_BITS
from popsketch.sources.reads.count_kernels import (
    ALLELES,
    BLOCK,
    KMERS,
    LAST_ROW,
    count_stretches,
    spell_paths,
)
from popsketch.sources.reads.coverage import coverage_of, histogram_of

FIRST_SLOTS = 1 << 23
MOST_SLOTS = 1 << (32 - TAG_BITS)  # and as many rows, which is all that a slot can name
_MAX_LOAD = 0.7
_COVERED_DEPTH = 4  # from here on, nearly every k-mer of the genome has been seen
_SAFE_DEPTH = 10  # and from here on, more than once
_RARE = 1 / 20  # of the depth: half that of the smallest second strain to be noticed


class TooManyKmers(Exception):
    """The k-mers that recur do not fit the largest table."""


class KmerCounts(NamedTuple):
    k: int
    spelling: np.ndarray
    slots: np.ndarray
    counts: np.ndarray  # of the k-mer in each row, and 0 between rows

    def take(self, least: int) -> tuple[Assembly, np.ndarray]:
        """Take out the k-mers with this count or more: spelt as paths, and their counts."""
        kmers = int(np.count_nonzero(self.counts >= least))
        bases = np.zeros(self.k * kmers // 32 + 4, np.uint64)
        bounds, counts = np.zeros(kmers + 1, np.int32), np.empty(kmers, np.int32)
        paths = spell_paths(*self, least, bases, bounds[1:], counts)
        runs = np.column_stack([bounds[:paths], bounds[1 : paths + 1]])
        return Assembly(bases, runs, int(bounds[paths]), contigs=0), counts


class KmerCounter:
    """Counts exactly until it is full. Then it grows or, once the depth allows, drops rare k-mers.

    Errors are what fill it: each makes k new k-mers, which are seldom seen again.
    """

    def __init__(self, k: int) -> None:
        self._k = k
        self._allocate(FIRST_SLOTS)
        self._in_paths = False
        self.counted = 0  # k-mers, each as often as it came
        self.dropped_alleles = 0  # each was an error at a site, and is in no count

    def add(self, bases: np.ndarray, stretches: np.ndarray) -> None:
        """Count the k-mers in these stretches of packed bases. Overwrites `stretches`."""
        length = int((stretches[:, 1] - stretches[:, 0]).sum())
        kmers, rows = self._sizes[KMERS], self._sizes[LAST_ROW]
        # First reads spell the genome in scraps. Along long paths, later ones need fewer look-ups.
        covered = self.counted > _COVERED_DEPTH * kmers
        if (covered and not self._in_paths) or not self._fits(kmers + length, rows + length):
            self._rebuild(length)
            self._in_paths = covered
        self.counted += length - (self._k - 1) * len(stretches)
        self._count(bases, stretches)

    def finish(self) -> tuple[KmerCounts, np.ndarray]:
        """The counts and, for each site with several alleles, their four rows (0 for none)."""
        later, first, place = self._alleles[: self._sizes[ALLELES]].T
        first, site = np.unique(first, return_inverse=True)
        sites = np.zeros((len(first), 4), np.int32)
        sites[:, 0], sites[site, place] = first, later
        return self._close(), sites

    def _allocate(self, slots: int) -> None:
        # Pages that are never touched cost nothing.
        self._size = slots
        rows = self._most_rows + 128
        self._slots = np.zeros(slots, np.uint32)
        self._spelling = np.zeros(rows // 32 + 1, np.uint64)
        self._starts = np.zeros(rows // 64 + 1, np.uint64)
        self._steps = np.zeros(rows, np.int32)
        self._alleles = np.empty((slots, 3), np.int32)
        self._sizes = np.array([FIRST_ROW, 0, 0], np.int64)

    @property
    def _most_rows(self) -> int:
        return min(2 * self._size, MOST_SLOTS - 1)

    def _fits(self, kmers: float, rows: float) -> bool:
        return kmers <= _MAX_LOAD * self._size and rows <= self._most_rows

    def _count(self, bases: np.ndarray, stretches: np.ndarray) -> None:
        table = self._spelling, self._starts, self._slots, self._steps, self._alleles, self._sizes
        count_stretches(bases, stretches, self._k, *table, np.empty(BLOCK, np.uint64))

    def _steps_as_counts(self) -> np.ndarray:
        steps = self._steps[: self._sizes[LAST_ROW] + 2]
        return np.cumsum(steps, dtype=np.int32, out=steps)

    def _close(self) -> KmerCounts:
        counts = KmerCounts(self._k, self._spelling, self._slots, self._steps_as_counts())
        del self._spelling, self._slots, self._steps, self._alleles
        return counts

    def _rebuild(self, coming: int) -> None:
        """Spell the k-mers that are kept as paths, in a table with room for `coming` bases."""
        self.dropped_alleles += int(self._sizes[ALLELES])
        old, was_largest = self._close(), self._size == MOST_SLOTS
        coverage = coverage_of(histogram_of(old.counts))
        depth = coverage.depth if coverage.has_peak else 0
        least = max(2, int(_RARE * depth)) if depth >= _SAFE_DEPTH or was_largest else 1
        paths, counts = old.take(least)
        del old
        kmers, rows = len(counts), FIRST_ROW + self._k + paths.length
        # A table that is left nearly full would soon be built yet again.
        while not self._fits(1.5 * kmers + coming, 1.5 * rows + coming):
            if was_largest:
                raise TooManyKmers
            if self._size == MOST_SLOTS:
                break
            self._size *= 2
        if not self._fits(kmers + coming, rows + coming):
            raise TooManyKmers
        self._allocate(self._size)
        self._count(paths.bases, paths.runs)
        self.dropped_alleles -= int(self._sizes[ALLELES])
        # Every k-mer was new, so they have rows in the same order, each with a count of one.
        steps = self._steps_as_counts()
        steps[steps > 0] = counts
        steps[1:] -= steps[:-1]
