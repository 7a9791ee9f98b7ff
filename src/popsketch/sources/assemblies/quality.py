"""The survey of assemblies: each genome against the typical one, on a sample of its k-mers."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from popsketch.core.files import atomic_path
from popsketch.core.kinds import ASSEMBLIES
from popsketch.core.limits import MOST_CALLS
from popsketch.store.frequencies import Census
from popsketch.store.indicators import Block, reading, to_arrow, to_numpy
from popsketch.store.packs import RANGES, GenomeStats, KmerShards
from popsketch.store.sample_bits import sample_counts, sample_mask
from popsketch.store.sampling import threshold_for
from popsketch.store.sorted_ids import find
from popsketch.store.survey import ANOTHER_SPECIES, INCOMPLETE, OK, TWO_STRAINS, Survey

_SAMPLED_KMERS = 20_000  # of a typical genome, at least
_FEWEST_GENOMES = 3  # with fewer, nothing is typical
_MOST_MARKERS = 1 << 17

# Each is a ratio to the median genome's measure.
_OTHER_SPECIES_SHARE = 0.25  # what 21-mers keep at about 93.6% identity
_INCOMPLETE = 0.75
_DOUBLE_LENGTH = 1.5
_LONG, _REDUNDANT = 1.2, 1.15


class Measures(NamedTuple):
    """The core is the k-mers that more than half of the genomes have."""

    length: int
    contigs: int
    kmers: int
    shared_kmers: float  # the share of the genome's k-mers that are core
    core_found: float  # the share of the core that the genome has


def measures_of(stats: GenomeStats, sampled: int, in_core: int, core: int) -> Measures:
    """From the genome's k-mers in the surveyed ranges, and those of them in a core of this size."""
    return Measures(*stats, in_core / max(sampled, 1), in_core / max(core, 1))


def as_columns(genomes: Iterable[Measures]) -> dict[str, list[Any]]:
    return dict(zip(Measures._fields, map(list, zip(*genomes, strict=True)), strict=True))


def verdict(genome: Measures, standard: dict[str, Any]) -> str:
    if not genome.kmers:
        return INCOMPLETE
    if standard["genomes"] < _FEWEST_GENOMES:
        return OK
    usual = Measures(**standard["median"])
    if genome.shared_kmers < _OTHER_SPECIES_SHARE * usual.shared_kmers:
        # A genome of ours beside a larger stranger still has its core.
        return (
            TWO_STRAINS if genome.core_found > _INCOMPLETE * usual.core_found else ANOTHER_SPECIES
        )
    # Two strains share most k-mers, so together they have more length than k-mers to show for it.
    longer, richer = genome.length / usual.length, genome.kmers / usual.kmers
    if longer >= _DOUBLE_LENGTH or (longer >= _LONG and longer >= _REDUNDANT * richer > 1.2):
        return TWO_STRAINS
    # A small genome that has the whole core is only small.
    if richer < _INCOMPLETE and genome.core_found < _INCOMPLETE * usual.core_found:
        return INCOMPLETE
    return OK


def survey_assemblies(shards: KmerShards, qc: bool = True) -> tuple[Survey, np.ndarray]:
    """The survey, and the sample of the core that genomes were measured against."""
    passed = {name for name, stats in shards.stats.items() if stats.kmers}
    # Judged again among those that pass, so that bad genomes do not set the standard.
    for _ in range(3):
        among, view = passed, _View(shards, passed)
        status = {
            name: verdict(genome, view.standard) if qc else OK
            for name, genome in view.measures.items()
        }
        passed = {name for name in status if status[name] == OK}
        if passed == among or not passed:
            break
    measures = as_columns(view.measures.values())
    budget = min(_MOST_MARKERS, MOST_CALLS // max(1, len(passed)))
    threshold = threshold_for(budget, view.informative)
    return Survey(ASSEMBLIES, status, measures, view.standard, shards.k, threshold), view.core


def write_core(path: Path, core: np.ndarray) -> None:
    with atomic_path(path) as partial:
        table = pa.Table.from_arrays([to_arrow(core)], ["kmer"])
        pq.write_table(table, partial, use_dictionary=False, write_page_checksum=True)


def read_core(path: Path) -> np.ndarray:
    with reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        return to_numpy(file.read(use_threads=False)["kmer"])


class _View:
    """All genomes, measured against some of them."""

    def __init__(self, shards: KmerShards, among: set[str]) -> None:
        self._shards = shards
        usual_kmers = np.median([shards.stats[name].kmers for name in among] or [0])
        self._ranges = min(RANGES, int(RANGES * _SAMPLED_KMERS / max(usual_kmers, 1)) + 1)
        census = Census()
        for lanes, block in self._blocks():
            census.add(block, sample_mask(lanes, among))
        self.core = np.sort(census.kmers[2 * census.counts > len(among)])
        informative = np.count_nonzero((census.counts >= 2) & (census.counts <= len(among) - 2))
        self.informative = int(informative) * RANGES // self._ranges
        self.measures = dict(sorted(self._measure()))
        typical = [self.measures[name] for name in among] or [Measures(0, 0, 0, 0, 0)]
        self.standard = {
            "genomes": len(among),
            "ranges": self._ranges,
            "median": Measures(*np.median(typical, axis=0).tolist())._asdict(),
        }

    def _blocks(self) -> Iterator[tuple[list[str | None], Block]]:
        return ((batch.samples, batch.read(0, self._ranges)) for batch in self._shards.batches)

    def _measure(self) -> Iterator[tuple[str, Measures]]:
        for lanes, block in self._blocks():
            sampled = sample_counts(block.bits, np.ones(len(block.bits), bool)).tolist()
            in_core = sample_counts(block.bits, find(self.core, block.features)[0]).tolist()
            for name, own, core in zip(lanes, sampled, in_core, strict=False):
                if name is not None:
                    yield name, measures_of(self._shards.stats[name], own, core, len(self.core))
