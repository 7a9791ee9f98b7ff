"""The sites of an alignment or a VCF as they are among the fitted genomes alone."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from popsketch.store.alleles import count_sites
from popsketch.store.calls import MISSING, Calls, by_sample, locus_planes
from popsketch.store.gaps import Gaps, edges_of
from popsketch.store.genotypes import Genotypes, genotypes_of
from popsketch.store.indicators import IndicatorFile
from popsketch.store.layout import SNPS_FILE
from popsketch.store.sample_bits import sample_bits_of, sample_mask
from popsketch.store.sites import GAPS_FILE, NEVER_CALLED, VARIABLE, Sites, read_sites


def fitted_sites(shards: Path, fitted: list[str]) -> tuple[Sites, Gaps]:
    """A site that only a failed sample made variable is constant."""
    sites, file = read_sites(shards), IndicatorFile(shards / SNPS_FILE)
    held, constant = file.metadata["samples"], sites.constant.copy()
    mask, sample_bits = sample_mask(held, set(fitted)), sample_bits_of(held, fitted)
    settled, planes = [np.empty(0, np.uint64)], []
    for block in map(file.read, range(file.groups if len(fitted) < len(held) else 0)):
        counts = count_sites(block, mask)
        found = np.where(counts.counts.any(axis=1), counts.commonest, NEVER_CALLED)
        found[counts.variable] = VARIABLE
        constant[sites.site.searchsorted(counts.site)] = found
        if len((counts := counts.where(found < VARIABLE)).site):
            settled.append(counts.site)
            planes.append(locus_planes(block, counts, counts.commonest.astype(np.uint8)))
    ids = sites.site[constant < VARIABLE]
    gaps = _read_gaps(shards / GAPS_FILE, ids, sample_bits)
    if planes:
        # The file's runs pass over these sites, which were variable when it was written.
        ranks = ids.searchsorted(np.concatenate(settled))
        wrong = by_sample(planes, sample_bits)[:, MISSING] ^ gaps.missing_at(ranks)
        edges = edges_of(np.arange(len(fitted)), wrong, np.arange(len(ranks)))
        edges = (edges & 0xFFFFFFFF) << 32 | ranks[edges >> 32]
        gaps = Gaps.of_edges(len(fitted), len(ids), [gaps.edges, edges, edges + 1])
    return sites._replace(constant=constant), gaps


def _read_gaps(path: Path, constant_sites: np.ndarray, sample_bits: np.ndarray) -> Gaps:
    file, parts = IndicatorFile(path), []
    before = np.zeros((1, file.words), np.uint64)
    for block in map(file.read, range(file.groups)):
        missing = np.vstack([before, block.bits])
        ranks, before = constant_sites.searchsorted(block.features), missing[-1:]
        parts.append(edges_of(ranks, missing[1:] ^ missing[:-1], sample_bits))
    return Gaps.of_edges(len(sample_bits), len(constant_sites), parts)


def snp_genotypes(variable: Calls, gaps: Gaps, threads: int) -> Genotypes:
    own = genotypes_of(variable, threads)
    return replace(own, sites_compared=lambda a, b: own.sites_compared(a, b) + gaps.shared(a, b))
