"""The core sites that do not vary, which a tree's branch lengths must allow for."""

import numpy as np

from popsketch.sources.assemblies.site_calls import site_calls
from popsketch.sources.assemblies.site_table import site_tables
from popsketch.sources.assemblies.split_kmers import site_ids
from popsketch.store.packs import KmerShards
from popsketch.store.sample_bits import pack_flags, row_counts

_BITS_AT_ONCE = 1 << 29


def constant_core_bases(packs: KmerShards) -> list[int]:
    """How many are A, C, G and T. The shards do not keep their bases, so the packs are joined."""
    genomes, counts = len(packs.samples), np.zeros(4, np.int64)
    everyone, step = pack_flags(np.ones(genomes, bool)), _BITS_AT_ONCE // genomes
    for table in site_tables(packs.batches, site_ids(packs.k), probes=0):
        nodes, is_core = np.flatnonzero(table.other_sites()), np.zeros(len(table.codes), bool)
        for first in range(0, len(nodes), step):
            some = nodes[first : first + step]
            bits = table.tree.constant_carriers(some, table.patterns_of)
            is_core[some] = 2 * row_counts(bits, everyone) >= genomes
        bases = (table.features & np.uint64(3)).astype(np.uint8)[is_core[table.nodes]]
        counts += np.bincount(bases, minlength=4)
        # Here a second base is seen only in ambiguous genomes.
        for block in table.indicators():
            calls = site_calls(block, everyone)
            sites = calls.sites.where(calls.core & ~calls.sites.variable)
            counts += np.bincount(sites.commonest, minlength=4)
    return counts.tolist()
