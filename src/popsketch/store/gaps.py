"""Missing calls at the sites where all called genomes agree.

Those sites are many and their gaps are long runs, so only the runs' edges are kept. A site is
known by its rank among the constant sites.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from popsketch.kernels.jit import kernel, read_only
from popsketch.store.genotypes import as_rows

_RANK = (1 << 32) - 1


@dataclass(frozen=True)
class Gaps:
    genomes: int
    sites: int
    edges: np.ndarray  # genome << 32 | rank, ascending: a run's first site, then the one after it

    @classmethod
    def of_edges(cls, genomes: int, sites: int, parts: Iterable[np.ndarray]) -> Self:
        """Edges may come in any order. Two at one place cancel, and an open run is closed."""
        edges = np.concatenate([np.empty(0, np.int64), *parts])
        unclosed = np.flatnonzero(np.bincount(edges >> 32) % 2)
        edges, counts = np.unique(np.append(edges, unclosed << 32 | sites), return_counts=True)
        return cls(genomes, sites, edges[counts % 2 == 1])

    def followed_by(self, others: "Gaps") -> "Gaps":
        edges = np.append(self.edges, others.edges + (self.genomes << 32))
        return Gaps(self.genomes + others.genomes, self.sites, edges)

    def missing_at(self, ranks: np.ndarray) -> np.ndarray:
        """(genomes, words), with a bit for each of these ascending ranks."""
        flags = np.zeros((self.genomes, -(-len(ranks) // 64)), np.uint64)
        first, stop = ranks.searchsorted(self.edges & _RANK).reshape(-1, 2).T
        hit = first < stop
        if hit.any():
            _set_runs(*map(as_rows, (self.edges[::2][hit] >> 32, first[hit], stop[hit])), flags)
        return flags

    def shared(self, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        """For each pair (ones[i], others[i]), the constant sites at which both are called."""
        counts = np.full(len(ones), self.sites)
        if len(self.edges):
            bounds = self.edges.searchsorted(np.arange(self.genomes + 1) << 32)
            _subtract_gaps(read_only(self.edges), bounds, as_rows(ones), as_rows(others), counts)
        return counts


def edges_of(ranks: np.ndarray, changes: np.ndarray, sample_bits: np.ndarray) -> np.ndarray:
    """From a row for each rank, with a bit for each sample whose run starts or has ended there."""
    genome_of = np.full(64 * changes.shape[1], -1)
    genome_of[sample_bits] = np.arange(len(sample_bits))
    row, word = np.nonzero(changes)
    flags = np.unpackbits(changes[row, word].view(np.uint8), bitorder="little")
    at, bit = np.divmod(np.flatnonzero(flags), 64)
    genome = genome_of[64 * word[at] + bit]
    return (genome << 32 | ranks[row[at]])[genome >= 0]


@kernel
def _set_runs(genome: np.ndarray, first: np.ndarray, stop: np.ndarray, flags: np.ndarray) -> None:
    for run in range(len(genome)):
        for bit in range(first[run], stop[run]):
            flags[genome[run], bit >> 6] |= np.uint64(1) << np.uint64(bit & 63)


@kernel
def _subtract_gaps(
    edges: np.ndarray, bounds: np.ndarray, ones: np.ndarray, others: np.ndarray, counts: np.ndarray
) -> None:
    for pair in range(len(ones)):
        a, a_end = bounds[ones[pair]], bounds[ones[pair] + 1]
        b, b_end = bounds[others[pair]], bounds[others[pair] + 1]
        done = 0
        while a < a_end or b < b_end:
            if b == b_end or (a < a_end and edges[a] & _RANK < edges[b] & _RANK):
                run, a = a, a + 2
            else:
                run, b = b, b + 2
            first, stop = max(edges[run] & _RANK, done), max(edges[run + 1] & _RANK, done)
            counts[pair] -= stop - first
            done = stop
