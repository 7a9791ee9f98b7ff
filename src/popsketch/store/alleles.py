"""The rows of a SNP shard, seen as sites among some of its samples."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from popsketch.store.indicators import Block
from popsketch.store.sample_bits import row_counts


@dataclass(frozen=True)
class SiteCounts:
    site: np.ndarray  # ids, ascending
    rows: np.ndarray  # (sites, 4): the block's row for each base, or -1 if no sample has it
    counts: np.ndarray  # (sites, 4)

    @property
    def called(self) -> np.ndarray:
        # By column, since numpy is slow along a short axis.
        return reduce(np.add, self.counts.T)

    @property
    def variable(self) -> np.ndarray:
        return reduce(np.maximum, self.counts.T) < self.called

    @property
    def commonest(self) -> np.ndarray:
        return self.counts.argmax(axis=1)

    def where(self, chosen: np.ndarray) -> "SiteCounts":
        return SiteCounts(self.site[chosen], self.rows[chosen], self.counts[chosen])


def count_sites(block: Block, mask: np.ndarray) -> SiteCounts:
    site = block.features >> np.uint64(2)
    starts = np.ones(len(site), bool)
    starts[1:] = site[1:] != site[:-1]
    cells = 4 * (np.cumsum(starts) - 1) + (block.features & np.uint64(3)).astype(np.int64)
    rows, counts = np.full((2, 4 * np.count_nonzero(starts)), [[-1], [0]])
    counts[cells] = row_counts(block.bits, mask)
    rows[cells] = np.where(counts[cells] > 0, np.arange(len(cells)), -1)
    return SiteCounts(site[starts], rows.reshape(-1, 4), counts.reshape(-1, 4))
