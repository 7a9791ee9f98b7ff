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
_MEASURED_GENOMES = 200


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
    """Two genomes can be called close only if they share a third of the sites that most pairs do.

    Only the first `fitted` genomes say what is typical.
    """

    def __init__(self, covered: np.ndarray, fitted: int | None = None) -> None:
        self._covered, known = covered, len(covered[:fitted])
        some = np.arange(0, known, -(-known // _MEASURED_GENOMES))
        self._needed = np.median(shared_flags(covered, some, np.roll(some, len(some) // 2))) / 3
        called = row_counts(covered, np.full(covered.shape[1], ~np.uint64(0)))
        # How much longer a genome's distances would be if it were as complete as most.
        stretch = np.median(called[:fitted]) / np.maximum(called, 1)
        self.stretch = np.maximum(stretch, 1).astype(np.float32)
        # Two genomes that both have enough of the usual sites need no checking.
        usual = majority_flags(covered[:fitted])
        enough = (int(np.bitwise_count(usual).sum()) + self._needed) / 2
        self._doubtful = row_counts(covered, usual) < enough

    def marked(self, ones: np.ndarray, others: np.ndarray, snps: np.ndarray) -> Pairs:
        doubtful = self._doubtful[ones], self._doubtful[others]
        if doubtful[0].any() or doubtful[1].any():
            row, column = np.nonzero(doubtful[0][:, None] | doubtful[1])
            a, b = ones[row], others[column]
            thin = shared_flags(self._covered, a, b) < self._needed
            snps[row[thin], column[thin]] |= UNRELIABLE
        return Pairs(as_rows(ones), as_rows(others), np.ascontiguousarray(snps))


def row_runs(rows: int, columns: int, start: int = 0) -> Iterator[slice]:
    step = max(32, _BLOCK_CELLS // max(1, columns))
    return (slice(first, min(first + step, rows)) for first in range(start, rows, step))


def below_diagonal(snps: np.ndarray) -> np.ndarray:
    """Blank out the pairs that come twice, where the last columns are the rows' own genomes."""
    corner = snps[:, -len(snps) :]
    corner[~np.tri(len(snps), k=-1, dtype=bool)] = NO_PAIR
    return snps


def pairs_among(
    genotypes: Genotypes, overlap: Overlap, rows: np.ndarray, first: int = 0
) -> Iterator[Pairs]:
    """Every pair of these rows once, but for those among the `first`."""
    for run in row_runs(len(rows), 16 * len(rows), first):
        ones, others = rows[run], rows[: run.stop]
        yield overlap.marked(ones, others, below_diagonal(genotypes.between(ones, others)))


def pairs_between(
    genotypes: Genotypes, overlap: Overlap, ones: np.ndarray, others: np.ndarray
) -> Iterator[Pairs]:
    for run in row_runs(len(ones), len(others)):
        yield overlap.marked(ones[run], others, genotypes.between(ones[run], others))
