"""Assemblies as a source."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from popsketch.settings.projection import Spec
from popsketch.sources.assemblies.quality import read_core, survey_assemblies, write_core
from popsketch.sources.interface import GenomeColumn, QueryOptions, Reference, Saved, Source
from popsketch.store.calls import Calls, load_calls
from popsketch.store.distances import KmerDistance
from popsketch.store.indicators import IndicatorFile
from popsketch.store.layout import CORE_FILE, MARKERS_FILE
from popsketch.store.packs import KmerShards
from popsketch.store.queries import Queries
from popsketch.store.sampling import EVERYTHING
from popsketch.store.survey import Survey


@dataclass(frozen=True)
class KmerReference(Reference):
    k: int
    spec: Spec
    sums: np.ndarray  # int32: each genome's projection, before scaling
    counts: np.ndarray  # of each genome's distinct k-mers
    core: np.ndarray  # the sample of the core that quality control measures against

    def save(self, folder: Path) -> Saved:
        write_core(folder / CORE_FILE, self.core)
        index = {"k": self.k, "projection": asdict(self.spec)}
        return Saved(
            index, {"kmers": self.counts.astype(np.int64), "sums": self.sums}, (CORE_FILE,)
        )

    @classmethod
    def load(cls, folder: Path, index: dict[str, Any], genome_column: GenomeColumn) -> Self:
        sums, counts = genome_column("sums", np.int32), genome_column("kmers", np.int64)[:, 0]
        spec, core = Spec(**index["projection"]), read_core(folder / CORE_FILE)
        return cls(index["k"], spec, sums, counts, core)

    def read_queries(
        self, path: Path, fitted: Calls, standard: dict[str, Any] | None, options: QueryOptions
    ) -> Queries:
        from popsketch.sources.assemblies.queries import read_assembly_queries

        return read_assembly_queries(path, self, fitted, standard, options.threads)


class AssemblySource(Source):
    reference_type = KmerReference

    @staticmethod
    def survey_shards(shards: Path, qc: bool) -> Survey:
        survey, core = survey_assemblies(KmerShards(shards), qc)
        write_core(shards / CORE_FILE, core)
        return survey

    @cached_property
    def calls(self) -> Calls:
        """The markers are a sample of the k-mers already."""
        file = IndicatorFile(self.shards / MARKERS_FILE)
        return load_calls(file, self.survey.fitted, EVERYTHING, self.threads)

    def metric(self, sums: np.ndarray, spec: Spec) -> KmerDistance:
        assert self.survey.k
        kmers = np.array(self.survey.of_fitted("kmers"))
        return KmerDistance(sums, spec.scale, kmers, self.survey.k)

    def reference(self, sums: np.ndarray, spec: Spec) -> KmerReference:
        metric, core = self.metric(sums, spec), read_core(self.shards / CORE_FILE)
        return KmerReference(metric.k, spec, sums.astype(np.int32), metric.kmers, core)


SOURCE = AssemblySource
