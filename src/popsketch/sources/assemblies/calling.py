"""Calling SNPs from the packs: one shard's range of sites, and reading all the shards back."""

import json
import zipfile
from collections.abc import Generator, Iterator
from pathlib import Path

import numpy as np

from popsketch.core.errors import DamagedFileError
from popsketch.core.files import atomic_path
from popsketch.sources.assemblies.carriers import CarrierTree
from popsketch.sources.assemblies.overlap import ConstantSites
from popsketch.sources.assemblies.site_table import probe_sites, site_tables
from popsketch.sources.assemblies.split_kmers import site_ids
from popsketch.store.indicators import Block, IndicatorFile, write_indicators
from popsketch.store.layout import called_files
from popsketch.store.packs import KmerShards

_GROUP_WORDS = 1 << 18


def call_shard(packs: KmerShards, shard: int, shards: int, folder: Path) -> None:
    """`folder` is the run's `shards/`. Every genome is called, whatever its quality."""
    sites_file, constant_file = (folder / name for name in called_files(shard))
    # Twice what is needed, since the genomes that pass quality control may be smaller.
    probes = 2 * probe_sites(packs.k, packs.stats.values())
    arrays, first_nodes = {}, []

    def blocks() -> Iterator[Block]:
        for table in site_tables(packs.batches, site_ids(packs.k, shard, shards), probes):
            arrays[f"nodes{len(first_nodes)}"] = table.tree.nodes
            arrays[f"counts{len(first_nodes)}"] = table.other_sites()
            first_nodes.append(table.tree.first_nodes)
            for block in table.indicators():
                yield from row_groups(block)

    about = {"kind": "assemblies", "samples": packs.samples, "shards": shards, "probes": probes}
    write_indicators(sites_file, about, -(-len(packs.samples) // 64), blocks())
    with atomic_path(constant_file) as partial, open(partial, "wb") as stream:
        np.savez(stream, first_nodes=json.dumps(first_nodes), **arrays)


def row_groups(block: Block) -> Iterator[Block]:
    """In pieces that fit the processor's cache. No site is divided."""
    step = max(4, _GROUP_WORDS // block.bits.shape[1])
    cuts = block.features.searchsorted(block.features[step::step] & ~np.uint64(3))
    return map(Block, np.split(block.features, cuts), np.split(block.bits, cuts))


class CalledShards:
    """What `call_shard` wrote for these packs."""

    def __init__(self, folder: Path, packs: KmerShards) -> None:
        self._folder, self._packs = folder, packs
        first = IndicatorFile(folder / called_files(0)[0]).metadata
        self._shards: int = first["shards"]
        self.probes: int = first["probes"]

    def blocks(self) -> Generator[Block, None, None]:
        """As `SiteTable.indicators`, for all sites, with the bits of `packs.samples`."""
        for shard in range(self._shards):
            file = IndicatorFile(self._folder / called_files(shard)[0])
            about = file.metadata
            if (about["samples"], about["shards"]) != (self._packs.samples, self._shards):
                raise DamagedFileError(file.path, "it was called from other genomes")
            yield from map(file.read, range(file.groups))

    def constant_sites(self) -> list[ConstantSites]:
        genomes, found = [len(batch.samples) for batch in self._packs.batches], []
        for shard in range(self._shards):
            path = self._folder / called_files(shard)[1]
            try:
                with np.load(path) as file:
                    for at, first_nodes in enumerate(json.loads(str(file["first_nodes"]))):
                        tree = CarrierTree(file[f"nodes{at}"], first_nodes, genomes)
                        found.append(ConstantSites(tree, file[f"counts{at}"]))
            except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile) as error:
                raise DamagedFileError(path, error) from error
        return found
