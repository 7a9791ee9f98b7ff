"""An alignment or a VCF as a source."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from popsketch.core.kinds import ALIGNMENT, KINDS, InputKind
from popsketch.samples.kind import check_kind
from popsketch.settings.projection import Spec
from popsketch.sources.interface import GenomeColumn, QueryOptions, Reference, Saved, Source
from popsketch.sources.snps.fitted import fitted_sites, snp_genotypes
from popsketch.sources.snps.quality import survey_snps
from popsketch.store.calls import Calls, load_calls
from popsketch.store.columns import read_columns
from popsketch.store.gaps import Gaps
from popsketch.store.genotypes import Genotypes
from popsketch.store.indicators import IndicatorFile
from popsketch.store.layout import SITES_FILE, SNPS_FILE
from popsketch.store.queries import Queries, judged_queries, loci_distances, missing_shares
from popsketch.store.sampling import EVERYTHING
from popsketch.store.sites import GAPS_FILE, VARIABLE, Sites, read_sites, write_sites
from popsketch.store.survey import Survey

_VARIABLE_FILE = "variable.parquet"


@dataclass(frozen=True)
class SnpReference(Reference):
    kind: InputKind
    sites: Sites
    sites_per_locus: float
    gaps: Gaps | None  # None in format 1
    variable: Calls | None  # at every variable site, if the model's loci are a sample of them

    def save(self, folder: Path) -> Saved:
        assert self.gaps
        write_sites(folder, self.sites)
        tables, columns = {GAPS_FILE: {"edge": self.gaps.edges}}, {}
        if calls := self.variable:
            tables[_VARIABLE_FILE] = {"site": calls.site, "commonest": calls.commonest}
            columns["variable_calls"] = calls.bits.reshape(len(calls.bits), -1)
        index = {"weight": self.sites_per_locus, "genomes": self.gaps.genomes}
        return Saved(index, columns, (SITES_FILE,), tables)

    @classmethod
    def load(cls, folder: Path, index: dict[str, Any], genome_column: GenomeColumn) -> Self:
        sites, gaps, variable = read_sites(folder), None, None
        if GAPS_FILE in index["files"]:
            edges = read_columns(folder / GAPS_FILE, edge=np.int64)["edge"]
            gaps = Gaps(index["genomes"], int((sites.constant < VARIABLE).sum()), edges)
        if _VARIABLE_FILE in index["files"]:
            bits = genome_column("variable_calls", np.uint64).reshape(index["genomes"], 3, -1)
            loci = read_columns(folder / _VARIABLE_FILE, site=np.uint64, commonest=np.uint8)
            variable = Calls(**loci, bits=bits)
        return cls(KINDS[index["kind"]], sites, index["weight"], gaps, variable)

    def genotypes(self, fitted: Calls, threads: int = 1) -> Genotypes | None:
        return snp_genotypes(self.variable or fitted, self.gaps, threads) if self.gaps else None

    def read_queries(
        self, path: Path, fitted: Calls, standard: dict[str, Any] | None, options: QueryOptions
    ) -> Queries:
        from popsketch.sources.snps.joining import query_calls, with_fitted
        from popsketch.sources.snps.queries import check_alleles, query_shard

        check_kind(path, self.kind)
        loci = [fitted, self.variable] if self.variable else [fitted]
        with query_shard(path, self.kind, self.sites, options) as (file, sites):
            calls = query_calls(file, sites, self.sites, loci)
        bits = calls.at_loci[0]
        if self.kind == ALIGNMENT:
            check_alleles(path, fitted, bits)
        shares = (
            missing_shares(bits, fitted) if len(fitted.site) else calls.missing_at_constant_sites
        )
        found = judged_queries(calls.samples, bits, shares, standard)
        if self.gaps is None:
            distances = loci_distances(fitted, calls.private, self.sites_per_locus)
            return replace(found, distances=distances)
        return replace(found, with_fitted=with_fitted(calls, loci[-1], self.gaps, options.threads))


class SnpSource(Source):
    reference_type = SnpReference

    @staticmethod
    def survey_shards(shards: Path, qc: bool, threads: int = 1) -> Survey:
        return survey_snps(shards / SNPS_FILE, qc, threads)

    @cached_property
    def _sites_and_gaps(self) -> tuple[Sites, Gaps]:
        return fitted_sites(self.shards, self.survey.fitted)

    @cached_property
    def _unsampled(self) -> Calls | None:
        if self.survey.marker_threshold >= EVERYTHING:
            return None
        file = IndicatorFile(self.shards / SNPS_FILE)
        return load_calls(file, self.survey.fitted, EVERYTHING, self.threads)

    @cached_property
    def genotypes(self) -> Genotypes:
        return snp_genotypes(self._unsampled or self.calls, self._sites_and_gaps[1], self.threads)

    def site_columns(self, site: np.ndarray) -> dict[str, list]:
        sites = self._sites_and_gaps[0]
        at = sites.site.searchsorted(site)
        contigs = [sites.contigs[contig] for contig in sites.contig[at].tolist()]
        return {"contig": contigs, "position": sites.position[at].tolist()}

    def constant_bases(self) -> list[int]:
        return np.bincount(self._sites_and_gaps[0].constant, minlength=4)[:4].tolist()

    def reference(self, sums: np.ndarray, spec: Spec) -> SnpReference:
        sites, gaps = self._sites_and_gaps
        return SnpReference(self.survey.kind, sites, self.sites_per_locus, gaps, self._unsampled)


SOURCE = SnpSource
