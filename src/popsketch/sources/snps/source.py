"""An alignment or a VCF as a source."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from popsketch.core.kinds import KINDS, InputKind
from popsketch.samples.kind import check_kind
from popsketch.settings.projection import Spec
from popsketch.sources.interface import GenomeColumn, QueryOptions, Reference, Saved, Source
from popsketch.sources.snps.quality import survey_snps
from popsketch.store.alleles import count_sites
from popsketch.store.calls import Calls, load_calls
from popsketch.store.genotypes import Genotypes, genotypes_of
from popsketch.store.indicators import IndicatorFile
from popsketch.store.layout import SITES_FILE, SNPS_FILE
from popsketch.store.queries import Queries, called_queries
from popsketch.store.sample_bits import sample_mask
from popsketch.store.sampling import EVERYTHING
from popsketch.store.sites import NEVER_CALLED, VARIABLE, Sites, read_sites, write_sites
from popsketch.store.survey import Survey


@dataclass(frozen=True)
class SnpReference(Reference):
    kind: InputKind
    sites: Sites
    sites_per_locus: float

    def save(self, folder: Path) -> Saved:
        write_sites(folder, self.sites)
        return Saved({"weight": self.sites_per_locus}, files=(SITES_FILE,))

    @classmethod
    def load(cls, folder: Path, index: dict[str, Any], genome_column: GenomeColumn) -> Self:
        return cls(KINDS[index["kind"]], read_sites(folder), index["weight"])

    def read_queries(
        self, path: Path, fitted: Calls, standard: dict[str, Any] | None, options: QueryOptions
    ) -> Queries:
        from popsketch.sources.snps.queries import read_snp_queries

        check_kind(path, self.kind)
        samples, bits, private = read_snp_queries(path, self.kind, self.sites, fitted, options)
        qc = standard is not None
        return called_queries(fitted, samples, bits, qc, private, self.sites_per_locus)


class SnpSource(Source):
    reference_type = SnpReference

    @staticmethod
    def survey_shards(shards: Path, qc: bool) -> Survey:
        return survey_snps(shards / SNPS_FILE, qc)

    @cached_property
    def genotypes(self) -> Genotypes:
        if self.survey.marker_threshold >= EVERYTHING:
            return genotypes_of(self.calls, self.threads)
        file = IndicatorFile(self.shards / SNPS_FILE)
        every = load_calls(file, self.survey.fitted, EVERYTHING, self.threads)
        return genotypes_of(every, self.threads)

    def reference(self, sums: np.ndarray, spec: Spec) -> SnpReference:
        return SnpReference(self.survey.kind, self._sites_among_fitted(), self.sites_per_locus)

    def _sites_among_fitted(self) -> Sites:
        """A site that only a failed sample made variable is constant."""
        sites, file = read_sites(self.shards), IndicatorFile(self.shards / SNPS_FILE)
        held, fitted = file.metadata["samples"], self.survey.fitted
        if len(held) == len(fitted):
            return sites
        mask, constant = sample_mask(held, set(fitted)), sites.constant.copy()
        for block in map(file.read, range(file.groups)):
            counts = count_sites(block, mask)
            found = np.where(counts.counts.any(axis=1), counts.commonest, NEVER_CALLED)
            at = sites.site.searchsorted(counts.site)
            constant[at] = np.where(counts.variable, VARIABLE, found)
        return sites._replace(constant=constant)


SOURCE = SnpSource
