"""Exact SNP distances by split k-mers: over every site at which each genome has one base."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from popsketch.core.threads import parallel_ranges
from popsketch.sources.assemblies.calling import row_groups
from popsketch.sources.assemblies.overlap import ConstantSites, Overlap
from popsketch.sources.assemblies.site_calls import site_calls
from popsketch.sources.assemblies.site_table import site_tables
from popsketch.sources.assemblies.split_kmers import flank_length, site_ids
from popsketch.store.calls import by_sample, locus_planes
from popsketch.store.distances import Distance, kmer_distance
from popsketch.store.genotypes import Genotypes, called_flags, shared_flags
from popsketch.store.indicators import Block
from popsketch.store.packs import KmerShards
from popsketch.store.sample_bits import pack_flags


def joined_in_memory(
    packs: KmerShards, probes: int, leading: int | None = None, threads: int = 1
) -> tuple[list[Block], list[ConstantSites]]:
    """What the shards of `call_shard` would hold. See `site_tables` for `leading`."""

    def join(first: int, stop: int) -> list[tuple[list[Block], ConstantSites]]:
        sites = range(
            site_ids(packs.k, first, threads).start, site_ids(packs.k, stop, threads).start
        )
        return [
            (list(table.indicators()), ConstantSites(table.tree, table.other_sites()))
            for table in site_tables(packs.batches, sites, probes, leading)
        ]

    parts = [part for some in parallel_ranges(join, threads, threads) for part in some]
    blocks = [piece for its, _ in parts for block in its for piece in row_groups(block)]
    return blocks, [constant for _, constant in parts]


def genotypes_of_sites(
    blocks: Iterable[Block],
    constant: Callable[[], Sequence[ConstantSites]],
    packs: KmerShards,
    sample_bits: np.ndarray,
    probes: int,
    threads: int,
) -> Genotypes:
    """The genomes that have these bits in the blocks' rows, in this order."""
    mask, sites = pack_flags(np.isin(np.arange(len(packs.samples)), sample_bits)), []

    def by_locus() -> Iterator[np.ndarray]:
        for block in blocks:
            calls = site_calls(block, mask)
            seen = calls.sites.where(calls.sites.called > 0)
            sites.append(seen.site)
            yield locus_planes(calls.block, seen, seen.commonest.astype(np.uint8))

    bits = by_sample(by_locus(), sample_bits)
    probed = sum(int(site.searchsorted(np.uint64(probes))) for site in sites)
    overlap = cache(lambda: Overlap(packs.batches, constant()))

    def sites_compared(ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        listed = shared_flags(called_flags(bits, sum(map(len, sites))), ones, others)
        return listed + overlap().shared(sample_bits[ones], sample_bits[others])

    covered = called_flags(bits[:, :, : probed // 64 + 1], probed)
    return Genotypes(bits, covered, sites_compared, threads)


@dataclass(frozen=True)
class SplitKmerDistance(Distance):
    genotypes: Genotypes
    k: int
    unit: str = "SNPs"

    def between(self, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        return self.genotypes.between(ones, others).astype(float)

    def identity(self, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Two genomes share a k-mer at each site that is compared and is no SNP."""
        some, place = np.unique(np.concatenate([ones, others]), return_inverse=True)
        sites = self.genotypes.sites_compared(np.append(some, ones), np.append(some, others))
        total, shared = sites[place].reshape(2, -1).sum(axis=0), sites[len(some) :]
        for one in np.unique(ones):
            pairs = np.flatnonzero(ones == one)
            shared[pairs] -= self.genotypes.between(one[None], others[pairs])[0]
        return 1 - kmer_distance(total - 2 * shared, total, 2 * flank_length(self.k) + 1)
