"""An even sample of every genome's k-mers, on which genomes are compared with the core."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from popsketch.core.files import atomic_path
from popsketch.store.indicators import Block, reading, to_arrow, to_numpy
from popsketch.store.kmers import RANGES, indicators_of
from popsketch.store.packs import KmerShards
from popsketch.store.sample_bits import row_counts, sample_counts, sample_mask
from popsketch.store.sorted_ids import find

_SAMPLED_KMERS = 20_000  # of a typical genome, at least


def sampled_ranges(kmers: list[int]) -> int:
    """How many ranges to sample, for genomes with so many k-mers."""
    return min(RANGES, int(RANGES * _SAMPLED_KMERS / max(np.median(kmers or [0]), 1)) + 1)


class KmerSample:
    def __init__(self, packs: KmerShards, ranges: int, threads: int = 1) -> None:
        self.ranges, self._packs = ranges, packs
        with ThreadPoolExecutor(threads) as pool:
            blocks = [*pool.map(lambda batch: indicators_of(batch, range(ranges)), packs.batches)]
        features = np.concatenate([block.features for block in blocks])
        self.kmers, numbers = np.unique(features, return_inverse=True)
        each = np.split(
            numbers, np.cumsum([len(block.features) for block in blocks[:-1]], dtype=int)
        )
        # With a k-mer's place in `kmers` for its feature.
        self._blocks = [Block(own, block.bits) for own, block in zip(each, blocks, strict=True)]
        self.sizes = self.held(np.ones(len(self.kmers), bool))

    def carriers(self, among: Collection[str]) -> np.ndarray:
        """How many of these genomes have each of `kmers`."""
        counts = np.zeros(len(self.kmers), np.int64)
        for batch, block in zip(self._packs.batches, self._blocks, strict=True):
            if (mask := sample_mask(batch.samples, among)).any():
                counts[block.features] += row_counts(block.bits, mask)
        return counts

    def held(self, chosen: np.ndarray) -> dict[str, int]:
        """How many of the chosen `kmers` each genome has."""
        held: dict[str, int] = {}
        for batch, block in zip(self._packs.batches, self._blocks, strict=True):
            counts = sample_counts(block.bits, chosen[block.features]).tolist()
            held |= zip(batch.samples, counts, strict=False)
        return held

    def against(self, core: np.ndarray) -> dict[str, tuple[float, float]]:
        """The share of each genome's k-mers that are in the core, and of the core that it has."""
        held = self.held(find(core, self.kmers)[0])
        return {
            name: (count / max(self.sizes[name], 1), count / max(len(core), 1))
            for name, count in held.items()
        }


def write_core(path: Path, core: np.ndarray) -> None:
    with atomic_path(path) as partial:
        table = pa.Table.from_arrays([to_arrow(core)], ["kmer"])
        pq.write_table(table, partial, use_dictionary=False, write_page_checksum=True)


def read_core(path: Path) -> np.ndarray:
    with reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        return to_numpy(file.read(use_threads=False)["kmer"])
