"""Assemblies and read sets as a source."""

from functools import cached_property
from pathlib import Path

import numpy as np

from popsketch.settings.projection import Spec
from popsketch.sources.assemblies.calling import CalledShards
from popsketch.sources.assemblies.constant import constant_core_bases
from popsketch.sources.assemblies.genotypes import SplitKmerDistance, genotypes_of_sites
from popsketch.sources.assemblies.kmer_sample import read_core
from popsketch.sources.assemblies.reference import AssemblyReference, ProjectedKmers
from popsketch.sources.assemblies.site_table import probe_sites
from popsketch.sources.assemblies.split_kmers import flanks_of
from popsketch.sources.assemblies.survey import survey_assemblies
from popsketch.sources.interface import Source
from popsketch.store.calls import Calls, load_calls
from popsketch.store.distances import Distance
from popsketch.store.genotypes import Genotypes
from popsketch.store.indicators import IndicatorFile
from popsketch.store.kmers import has_kmer_loci, spelt
from popsketch.store.layout import CORE_FILE, MARKERS_FILE
from popsketch.store.packs import KmerShards
from popsketch.store.sample_bits import sample_bits_of
from popsketch.store.sampling import EVERYTHING
from popsketch.store.survey import Survey


class AssemblySource(Source):
    reference_type = AssemblyReference

    @staticmethod
    def survey_shards(shards: Path, qc: bool, threads: int = 1) -> Survey:
        return survey_assemblies(shards, qc, threads)

    @property
    def _k(self) -> int:
        assert self.survey.k
        return self.survey.k

    @cached_property
    def calls(self) -> Calls:
        if not has_kmer_loci(self.survey):
            return super().calls
        # The markers are a sample of the k-mers already.
        file = IndicatorFile(self.shards / MARKERS_FILE)
        return load_calls(file, self.survey.fitted, EVERYTHING, self.threads)

    @cached_property
    def genotypes(self) -> Genotypes:
        packs, fitted = KmerShards.of_folder(self.shards), self.survey.fitted
        called, bits = CalledShards(self.shards, packs), sample_bits_of(packs.samples, fitted)
        probes = min(called.probes, probe_sites(packs.k, [packs.stats[name] for name in fitted]))
        return genotypes_of_sites(called, packs, bits, probes, self.threads)

    def site_columns(self, site: np.ndarray) -> dict[str, list]:
        if has_kmer_loci(self.survey):
            return {"kmer": spelt(site, self._k)}
        return dict(zip(("left_flank", "right_flank"), flanks_of(site, self._k), strict=True))

    def constant_bases(self) -> list[int]:
        return constant_core_bases(KmerShards.of_folder(self.shards, only=self.survey.fitted))

    def metric(self, sums: np.ndarray, spec: Spec) -> Distance:
        if projected := self._projected(sums, spec):
            return projected.metric(self._k)
        return SplitKmerDistance(self.genotypes, self._k)

    def reference(self, sums: np.ndarray, spec: Spec) -> AssemblyReference:
        core, ranges = read_core(self.shards / CORE_FILE), self.survey.standard["ranges"]
        packs = KmerShards.of_folder(self.shards, only=self.survey.fitted)
        return AssemblyReference(self._k, core, ranges, packs, self._projected(sums, spec))

    def _projected(self, sums: np.ndarray, spec: Spec) -> ProjectedKmers | None:
        if not has_kmer_loci(self.survey):
            return None
        return ProjectedKmers(spec, sums, np.array(self.survey.of_fitted("kmers")))


SOURCE = AssemblySource
