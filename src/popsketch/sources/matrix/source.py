"""A matrix as a source: of real numbers, or of presence and absence."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from popsketch.core.kinds import KINDS, MATRIX
from popsketch.formats.matrix import Matrix, read_matrix
from popsketch.samples.kind import check_kind
from popsketch.settings.projection import Spec
from popsketch.sources.interface import GenomeColumn, QueryOptions, Reference, Saved, Source
from popsketch.sources.matrix.queries import presence_bits
from popsketch.sources.snps.quality import survey_snps
from popsketch.store.calls import Calls
from popsketch.store.distances import Distance, VectorDistance
from popsketch.store.layout import MATRIX_FILE, SNPS_FILE
from popsketch.store.queries import Queries, judged_queries, loci_distances, missing_shares
from popsketch.store.sampling import EVERYTHING
from popsketch.store.survey import Survey, missing_verdicts
from popsketch.store.vector_file import VectorFile


@dataclass(frozen=True)
class PresenceReference(Reference):
    columns: list[str]
    sites_per_locus: float

    def save(self, folder: Path) -> Saved:
        return Saved({"columns": self.columns, "weight": self.sites_per_locus})

    @classmethod
    def load(cls, folder: Path, index: dict[str, Any], genome_column: GenomeColumn) -> Self:
        return cls(index["columns"], index["weight"])

    def read_queries(
        self, path: Path, fitted: Calls, standard: dict[str, Any] | None, options: QueryOptions
    ) -> Queries:
        check_kind(path, MATRIX)
        return self.queries_of(read_matrix(path), path, fitted, standard is not None)

    def queries_of(self, matrix: Matrix, origin: object, fitted: Calls, qc: bool) -> Queries:
        bits = presence_bits(self.columns, fitted, matrix, origin)
        found = judged_queries(
            matrix.samples, bits, missing_shares(bits, fitted), {} if qc else None
        )
        distances = loci_distances(fitted, np.zeros(len(bits)), self.sites_per_locus)
        return replace(found, distances=distances)


class MatrixSource(Source):
    reference_type = PresenceReference

    @staticmethod
    def survey_shards(shards: Path, qc: bool, threads: int = 1) -> Survey:
        file = VectorFile(shards / MATRIX_FILE)
        if KINDS[file.metadata["kind"]].has_alleles:
            return survey_snps(shards / SNPS_FILE, qc, threads)
        absent = np.isnan(file.read(file.samples))
        shares = absent[:, ~absent.all(axis=0)].mean(axis=1)
        status, measures = (
            missing_verdicts(file.samples, shares, qc),
            {"missing_share": shares.tolist()},
        )
        return Survey(MATRIX, status, measures, {"sites": file.width}, None, EVERYTHING)

    def metric(self, sums: np.ndarray, spec: Spec) -> Distance:
        if self.survey.kind.has_alleles:
            return super().metric(sums, spec)
        return VectorDistance(sums * spec.scale)

    def reference(self, sums: np.ndarray, spec: Spec) -> PresenceReference:
        columns = VectorFile(self.shards / MATRIX_FILE).metadata["columns"]
        return PresenceReference(columns, self.sites_per_locus)


SOURCE = MatrixSource
