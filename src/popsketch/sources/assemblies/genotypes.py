"""Exact SNP distances by split k-mers: over every site at which each genome has one base."""

from dataclasses import dataclass
from functools import cache
from threading import Lock

import numpy as np

from popsketch.core.threads import prefetched
from popsketch.sources.assemblies.calling import Called
from popsketch.sources.assemblies.overlap import Overlap
from popsketch.sources.assemblies.site_calls import site_calls
from popsketch.sources.assemblies.split_kmers import flank_length
from popsketch.store.calls import MISSING, by_sample, locus_planes
from popsketch.store.distances import Distance, kmer_distance
from popsketch.store.genotypes import Genotypes, called_in_both, covered_flags
from popsketch.store.packs import KmerShards
from popsketch.store.sample_bits import pack_flags


def genotypes_of_sites(
    called: Called, packs: KmerShards, sample_bits: np.ndarray, probes: int, threads: int
) -> Genotypes:
    """The genomes that have these bits in the called rows, in this order."""
    flags, probed, done = np.zeros(len(packs.samples), bool), 0, 0
    flags[sample_bits] = True
    # Filled in place, since it may be the largest thing in memory. Padding counts as missing.
    bits = np.zeros((len(sample_bits), 3, max(1, called.tiles)), np.uint64)
    bits[:, MISSING] = ~np.uint64(0)
    for block in prefetched(called.blocks(), threads):
        calls = site_calls(block, pack_flags(flags))
        site = calls.sites.site
        if found := int(np.count_nonzero(site < probes)):
            probed = 64 * done + found
        planes = locus_planes(calls.block, calls.sites, calls.sites.commonest.astype(np.uint8))
        own = by_sample([planes], sample_bits)
        own[:, MISSING, -1] |= ~pack_flags(np.ones(len(site), bool))[-1]
        bits[:, :, done : done + own.shape[2]] = own
        done += own.shape[2]
    overlap = cache(lambda: Overlap(packs.batches, called.constant_sites()))
    reading_packs = Lock()

    def sites_compared(ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        listed = called_in_both(bits, ones, others)
        with reading_packs:
            return listed + overlap().shared(sample_bits[ones], sample_bits[others])

    return Genotypes(bits, covered_flags(bits, probed), sites_compared, threads)


@dataclass(frozen=True)
class SplitKmerDistance(Distance):
    genotypes: Genotypes
    k: int
    unit: str = "SNPs"

    def between(self, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        return self.genotypes.between(ones, others).astype(float)

    def among(self, rows: np.ndarray) -> np.ndarray:
        return self.genotypes.among(rows).astype(float)

    def identity(self, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Two genomes share a k-mer at each site that is compared and is no SNP."""
        some, place = np.unique(np.concatenate([ones, others]), return_inverse=True)
        sites = self.genotypes.sites_compared(np.append(some, ones), np.append(some, others))
        total, shared = sites[place].reshape(2, -1).sum(axis=0), sites[len(some) :]
        for one in np.unique(ones):
            pairs = np.flatnonzero(ones == one)
            shared[pairs] -= self.genotypes.between(one[None], others[pairs])[0]
        return 1 - kmer_distance(total - 2 * shared, total, 2 * flank_length(self.k) + 1)
