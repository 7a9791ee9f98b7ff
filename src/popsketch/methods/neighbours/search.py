"""Every pair that may be near, without comparing all pairs.

Take the sites at which two groups' consensus genomes differ. A member of one differs from a member
of the other at each of those sites, unless one of the two is missing there or has left its own
consensus. That bounds their distance from below, and only pairs so proven far are skipped.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial

import numpy as np

from popsketch.core.threads import side_by_side
from popsketch.methods.neighbours.groups import Group, rough_groups, telling_sites
from popsketch.methods.neighbours.pairs import (
    Overlap,
    Pairs,
    below_diagonal,
    pairs_among,
    pairs_between,
    row_runs,
)
from popsketch.methods.neighbours.variants import VariantIndex
from popsketch.store.genotypes import Genotypes, snps_between

# For some rows, the greatest distance at which a pair with one of them is still wanted.
Reach = Callable[[np.ndarray], np.ndarray]

_LARGEST_GROUP = 8192  # so that a block has many rows for each column
_SMALLEST_INDEXED, _HELD_INDEXES = 24, 4


class PairSearch:
    def __init__(
        self, genotypes: Genotypes, all_pairs: bool | None = None, overlap: Overlap | None = None
    ) -> None:
        self.genotypes, self.overlap = genotypes, overlap or Overlap(genotypes.covered)
        self.all_pairs = genotypes.square_is_cheap if all_pairs is None else all_pairs
        if self.all_pairs:
            genotypes.square  # noqa: B018  (made once, for all who ask)
        # Indexes of all groups would take as much memory as the genomes.
        self._index = lru_cache(_HELD_INDEXES)(
            lambda group: VariantIndex(genotypes, group.rows, group.consensus)
        )

    @cached_property
    def _grouping(self) -> tuple[list[np.ndarray], np.ndarray]:
        return rough_groups(self.genotypes)

    @property
    def outliers(self) -> np.ndarray:
        """Some genomes far from each other, among them the furthest from the rest."""
        return self._grouping[1]

    def pairs(self, reach: Reach, known: int = 0) -> Iterator[Pairs]:
        """No pair comes twice. `reach` is asked as the search goes on, and may only shrink.

        Pairs among the first `known` genomes are not wanted.
        """
        if self.all_pairs:
            rows = np.arange(len(self.genotypes))
            yield from pairs_among(self.genotypes, self.overlap, rows, known)
            return
        members = [
            part
            for rows in sorted(self._grouping[0], key=len)
            for part in np.array_split(rows, -(-len(rows) // _LARGEST_GROUP))
        ]
        tasks = [partial(Group, self.genotypes, rows) for rows in members]
        groups = side_by_side(tasks, self.genotypes.threads)
        for group in groups:
            yield from self._within(group, int(group.rows.searchsorted(known)))
        centres, numbers = np.array([group.consensus for group in groups]), np.arange(len(groups))
        apart = snps_between(centres, numbers, numbers)
        furthest = np.array([reach(group.rows).max() for group in groups])
        spare = apart - np.maximum.outer(furthest, furthest)
        np.fill_diagonal(spare, np.iinfo(np.int32).max)  # a group needs no bound to itself
        lost = np.array(
            [g.most_lost(centres, its // 2) for g, its in zip(groups, spare, strict=True)]
        )
        least = apart - lost - lost.T
        smaller, larger = np.nonzero(np.triu(lost + lost.T >= spare, 1))
        # The nearest groups go first, so that the reach has shrunk by the time of the others.
        order = np.argsort(apart[smaller, larger], kind="stable")
        for a, b in zip(smaller[order].tolist(), larger[order].tolist(), strict=True):
            if least[a, b] <= max(furthest[a], furthest[b]):
                yield from self._between(groups[a], groups[b], reach)
                furthest[a], furthest[b] = (reach(groups[g].rows).max() for g in (a, b))

    def _suits_index(self, group: Group, variants: int) -> bool:
        return len(group.rows) >= _SMALLEST_INDEXED and self._index(group).is_quicker(variants)

    def _within(self, group: Group, first: int) -> Iterator[Pairs]:
        rows = group.rows
        if not self._suits_index(group, 0):
            yield from pairs_among(self.genotypes, self.overlap, rows, first)
            return
        for run in row_runs(len(rows), len(rows), first):
            snps = below_diagonal(self._index(group).distances(rows[run], run.stop))
            yield self.overlap.marked(rows[run], rows[: run.stop], snps)

    def _between(self, small: Group, large: Group, reach: Reach) -> Iterator[Pairs]:
        telling = telling_sites(small.consensus, large.consensus)
        apart = int(np.bitwise_count(telling).sum())
        reaches = reach(small.rows), reach(large.rows)
        floor = min(its.min() for its in reaches)
        if apart <= floor:
            yield from self._compare(small.rows, large.rows, large, apart)
            return
        # A pair is wanted if `apart` - lost[a] - lost[b] is within the reach of either.
        lost = [group.lost(telling) for group in (small, large)]
        need = [lost[side] + reaches[side] for side in (0, 1)]
        wanted = [
            np.maximum(need[side] + lost[1 - side].max(), lost[side] + need[1 - side].max())
            >= apart
            for side in (0, 1)
        ]
        # Of such a pair, one at least has done half of the approaching.
        odd = [wanted[side] & (2 * need[side] - floor >= apart) for side in (0, 1)]
        yield from self._compare(small.rows[odd[0]], large.rows[wanted[1]], large, apart)
        yield from self._compare(large.rows[odd[1]], small.rows[wanted[0] & ~odd[0]], small, apart)

    def _compare(
        self, ones: np.ndarray, others: np.ndarray, group: Group, apart: int
    ) -> Iterator[Pairs]:
        """`others` are members of the group, whose consensus is so far `apart` from `ones`."""
        if not len(ones) or not len(others):
            return
        is_few = 4 * len(others) < len(group.rows) or len(ones) < _SMALLEST_INDEXED
        if is_few or not self._suits_index(group, apart):
            yield from pairs_between(self.genotypes, self.overlap, ones, others)
            return
        for run in row_runs(len(ones), len(group.rows)):
            snps = self._index(group).distances(ones[run], len(group.rows))
            if len(others) < len(group.rows):
                snps = snps.take(group.rows.searchsorted(others), axis=1)
            yield self.overlap.marked(ones[run], others, snps)
