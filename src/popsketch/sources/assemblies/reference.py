"""What a model keeps of fitted assemblies."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from popsketch.settings.projection import Spec
from popsketch.sources.assemblies.calling import CalledHere
from popsketch.sources.assemblies.genotypes import genotypes_of_sites
from popsketch.sources.assemblies.kmer_sample import read_core, write_core
from popsketch.sources.assemblies.site_table import probe_sites
from popsketch.sources.interface import GenomeColumn, QueryOptions, Reference, Saved
from popsketch.store.calls import Calls
from popsketch.store.distances import KmerDistance
from popsketch.store.genotypes import Genotypes
from popsketch.store.layout import CORE_FILE
from popsketch.store.packs import KmerShards, Pack, write_pack
from popsketch.store.queries import Queries
from popsketch.store.sample_bits import sample_bits_of

_PACK_FILE = "kmers.parquet"


@dataclass(frozen=True)
class ProjectedKmers:
    """Of a fit whose loci are k-mers."""

    spec: Spec
    sums: np.ndarray  # each genome's projection, before scaling
    counts: np.ndarray  # of each genome's distinct k-mers

    def metric(self, k: int) -> KmerDistance:
        return KmerDistance(self.sums, self.spec.scale, self.counts, k)


@dataclass(frozen=True)
class AssemblyReference(Reference):
    k: int
    core: np.ndarray  # the sample of the core that quality control measures against
    core_ranges: int  # of which it is drawn
    packs: KmerShards | None  # the fitted genomes' k-mers; format 1 lacks them
    projected: ProjectedKmers | None

    def save(self, folder: Path) -> Saved:
        assert self.packs
        write_core(folder / CORE_FILE, self.core)
        write_pack(folder / _PACK_FILE, self.k, self.packs.batches)
        index: dict[str, Any] = {"k": self.k, "core_ranges": self.core_ranges}
        columns: dict[str, np.ndarray] = {}
        if kmers := self.projected:
            index["projection"] = asdict(kmers.spec)
            columns = {"kmers": kmers.counts.astype(np.int64), "sums": kmers.sums.astype(np.int32)}
        return Saved(index, columns, (CORE_FILE, _PACK_FILE))

    @classmethod
    def load(cls, folder: Path, index: dict[str, Any], genome_column: GenomeColumn) -> Self:
        packs = projected = None
        if _PACK_FILE in index["files"]:
            pack = Pack(folder / _PACK_FILE)
            packs = KmerShards(pack.k, pack.batches_of(pack.samples))
        if "projection" in index:
            sums, counts = genome_column("sums", np.int32), genome_column("kmers", np.int64)[:, 0]
            projected = ProjectedKmers(Spec(**index["projection"]), sums, counts)
        ranges = index["core_ranges"] if packs else (index["qc"] or {"ranges": 1})["ranges"]
        return cls(index["k"], read_core(folder / CORE_FILE), ranges, packs, projected)

    def genotypes(self, fitted: Calls, threads: int = 1) -> Genotypes | None:
        if not (packs := self.packs):
            return None
        probes = probe_sites(packs.k, packs.stats.values())
        bits = sample_bits_of(packs.samples, sorted(packs.samples))
        return genotypes_of_sites(CalledHere(packs, probes, threads), packs, bits, probes, threads)

    def read_queries(
        self, path: Path, fitted: Calls, standard: dict[str, Any] | None, options: QueryOptions
    ) -> Queries:
        from popsketch.sources.assemblies.queries import read_assembly_queries

        return read_assembly_queries(path, self, fitted, standard, options.threads)
