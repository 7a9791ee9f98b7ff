"""Blocks of exact distances, and the rule for pairs that barely overlap."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from popsketch.core.threads import parallel_ranges
from popsketch.store.genotypes import Genotypes, as_rows, majority_flags, shared_flags
from popsketch.store.sample_bits import row_counts

# Added to the distance of a pair that overlaps too little, which is then never near.
UNRELIABLE = 1 << 30
NO_PAIR = np.iinfo(np.int32).max  # a cell on or over the diagonal

_BLOCK_CELLS = 1 << 20


class Pairs(NamedTuple):
    ones: np.ndarray
    others: np.ndarray
    snps: np.ndarray  # int32 (ones, others)


class Keeper(Protocol):
    def add(self, pairs: Pairs) -> None: ...


def add_to_all(keepers: Sequence[Keeper], pairs: Pairs, threads: int) -> None:
    def add(start: int, stop: int) -> None:
        for keeper in keepers[start:stop]:
            keeper.add(pairs)

    parallel_ranges(add, len(keepers), threads if 4 * pairs.snps.size > _BLOCK_CELLS else 1)


class Overlap:
    """Two genomes can be compared if they share half the sites of the more complete one, and a
    quarter of a typical genome's. Only the first `fitted` genomes say what is typical."""

    def __init__(self, covered: np.ndarray, fitted: int | None = None) -> None:
        self._covered = covered
        called = row_counts(covered, np.full(covered.shape[1], ~np.uint64(0)))
        typical = float(np.median(called[:fitted]))
        self._needed = np.maximum(called, typical / 2) / 2
        # Times which a genome's distances would be longer if it were as complete as most.
        self.stretch = np.maximum(typical / np.maximum(called, 1), 1).astype(np.float32)
        # Any two genomes that each have 80% of the usual sites share 60% of those.
        usual = majority_flags(covered[:fitted])
        count = int(np.bitwise_count(usual).sum())
        self._doubtful = (row_counts(covered, usual) < 0.8 * count) | (self._needed > 0.6 * count)

    def marked(self, ones: np.ndarray, others: np.ndarray, snps: np.ndarray) -> Pairs:
        doubtful = self._doubtful[ones], self._doubtful[others]
        if doubtful[0].any() or doubtful[1].any():
            row, column = np.nonzero(doubtful[0][:, None] | doubtful[1])
            a, b = ones[row], others[column]
            thin = shared_flags(self._covered, a, b) < np.maximum(self._needed[a], self._needed[b])
            snps[row[thin], column[thin]] |= UNRELIABLE
        return Pairs(as_rows(ones), as_rows(others), np.ascontiguousarray(snps))


def row_runs(rows: int, columns: int) -> Iterator[slice]:
    step = max(32, _BLOCK_CELLS // max(1, columns))
    return (slice(first, min(first + step, rows)) for first in range(0, rows, step))


def below_diagonal(snps: np.ndarray) -> np.ndarray:
    """Blank out the pairs that come twice, where the last columns are the rows' own genomes."""
    corner = snps[:, -len(snps) :]
    corner[~np.tri(len(snps), k=-1, dtype=bool)] = NO_PAIR
    return snps


def pairs_among(genotypes: Genotypes, overlap: Overlap, rows: np.ndarray) -> Iterator[Pairs]:
    """Every pair of these rows, once."""
    for run in row_runs(len(rows), 16 * len(rows)):
        ones, others = rows[run], rows[: run.stop]
        yield overlap.marked(ones, others, below_diagonal(genotypes.between(ones, others)))


def pairs_between(
    genotypes: Genotypes, overlap: Overlap, ones: np.ndarray, others: np.ndarray
) -> Iterator[Pairs]:
    for run in row_runs(len(ones), len(others)):
        yield overlap.marked(ones[run], others, genotypes.between(ones[run], others))
