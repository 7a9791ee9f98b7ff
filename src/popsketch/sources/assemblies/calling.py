"""Calling SNPs from the packs: one shard's range of sites, and reading all the shards back."""

import json
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from popsketch.core.errors import DamagedFileError
from popsketch.core.files import atomic_path
from popsketch.sources.assemblies.carriers import CarrierTree
from popsketch.sources.assemblies.overlap import ConstantSites
from popsketch.sources.assemblies.site_table import SiteTable, probe_sites, site_tables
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
    about: dict[str, Any] = {
        "samples": packs.samples,
        "shards": shards,
        "probes": probes,
        "tiles": 0,
    }
    arrays: dict[str, Any] = {}
    first_nodes: list[list[int]] = []

    def blocks() -> Iterator[Block]:
        for table in site_tables(packs.batches, site_ids(packs.k, shard, shards), probes):
            arrays[f"nodes{len(first_nodes)}"] = table.tree.nodes
            arrays[f"counts{len(first_nodes)}"] = table.other_sites()
            first_nodes.append(table.tree.first_nodes)
            for block in _row_groups(table):
                about["tiles"] += _tiles(block)
                yield block

    # `about` goes in the footer, by when it is complete.
    write_indicators(sites_file, about, -(-len(packs.samples) // 64), blocks())
    with atomic_path(constant_file) as partial, open(partial, "wb") as stream:
        np.savez(stream, first_nodes=json.dumps(first_nodes), **arrays)


def _row_groups(table: SiteTable) -> Iterator[Block]:
    """In pieces that fit the processor's cache. No site is divided."""
    for block in table.indicators():
        step = max(4, _GROUP_WORDS // block.bits.shape[1])
        cuts = block.features.searchsorted(block.features[step::step] & ~np.uint64(3))
        yield from map(Block, np.split(block.features, cuts), np.split(block.bits, cuts))


def _tiles(block: Block) -> int:
    return int(np.count_nonzero(np.diff(block.features >> np.uint64(2)))) // 64 + 1


class Called(ABC):
    """The split k-mers of some packs, joined by site."""

    tiles: int  # words that hold a bit for each site of `blocks`, if each block starts a new one

    @abstractmethod
    def blocks(self) -> Generator[Block, None, None]:
        """As `SiteTable.indicators`, for all sites, with the bits of the packs' samples."""

    @abstractmethod
    def constant_sites(self) -> list[ConstantSites]:
        """The sites that `blocks` leaves out."""


class CalledHere(Called):
    """In memory, for a model. See `site_tables` for `leading`."""

    def __init__(
        self, packs: KmerShards, probes: int, threads: int, leading: int | None = None
    ) -> None:
        def join(part: int) -> list[tuple[list[Block], ConstantSites]]:
            return [
                ([*_row_groups(table)], ConstantSites(table.tree, table.other_sites()))
                for table in site_tables(
                    packs.batches, site_ids(packs.k, part, threads), probes, leading
                )
            ]

        with ThreadPoolExecutor(threads) as pool:
            self._parts = [part for some in pool.map(join, range(threads)) for part in some]
        self.tiles = sum(map(_tiles, self.blocks()))

    def blocks(self) -> Generator[Block, None, None]:
        return (block for blocks, _ in self._parts for block in blocks)

    def constant_sites(self) -> list[ConstantSites]:
        return [constant for _, constant in self._parts]


class CalledShards(Called):
    """What `call_shard` wrote for these packs."""

    def __init__(self, folder: Path, packs: KmerShards) -> None:
        self._folder, self._packs = folder, packs
        first = IndicatorFile(folder / called_files(0)[0]).metadata
        self._shards: int = first["shards"]
        self.probes: int = first["probes"]
        self.tiles = sum(file.metadata["tiles"] for file in self._files())

    def blocks(self) -> Generator[Block, None, None]:
        return (file.read(group) for file in self._files() for group in range(file.groups))

    def _files(self) -> Iterator[IndicatorFile]:
        for shard in range(self._shards):
            file = IndicatorFile(self._folder / called_files(shard)[0])
            about = file.metadata
            if (about["samples"], about["shards"]) != (self._packs.samples, self._shards):
                raise DamagedFileError(file.path, "it was called from other genomes")
            yield file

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
