"""What every kind of input provides: to a run, and to a model that places new samples."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from popsketch.core.kinds import InputKind
from popsketch.settings.projection import Spec
from popsketch.store.calls import Calls, load_calls
from popsketch.store.distances import CallDistance, Distance
from popsketch.store.genotypes import Genotypes
from popsketch.store.indicators import IndicatorFile
from popsketch.store.layout import SNPS_FILE
from popsketch.store.queries import Queries
from popsketch.store.survey import Survey

# By the rule that reads the input. A job imports only its own source, since imports take time.
_PACKAGES = {"count": "assemblies", "snps": "snps", "matrix": "matrix"}


@dataclass(frozen=True)
class QueryOptions:
    scratch: Path | None = None
    missing_as_reference: bool = False
    threads: int = 1


@dataclass(frozen=True)
class Saved:
    """A reference's share of a model's folder."""

    index: dict[str, Any] = field(default_factory=dict)  # entries of model.json
    genome_columns: dict[str, np.ndarray] = field(default_factory=dict)  # of genomes.parquet
    files: tuple[str, ...] = ()  # that it wrote itself
    tables: dict[str, dict[str, np.ndarray]] = field(default_factory=dict)  # file -> its columns


GenomeColumn = Callable[[str, type], np.ndarray]


class Reference(ABC):
    """What a model must know of the fitted input to read new samples in the same terms."""

    @abstractmethod
    def save(self, folder: Path) -> Saved: ...

    @classmethod
    @abstractmethod
    def load(cls, folder: Path, index: dict[str, Any], genome_column: GenomeColumn) -> "Reference":
        """`index` is all of model.json, with its `format`."""

    def genotypes(self, fitted: Calls, threads: int = 1) -> Genotypes | None:
        """The fitted genomes, as `Source.genotypes` gave them. None if the model lacks them."""
        return None

    @abstractmethod
    def read_queries(
        self, path: Path, fitted: Calls, standard: dict[str, Any] | None, options: QueryOptions
    ) -> Queries:
        """`standard` is the fit's `Survey.standard`, or None if quality control was off."""


class Source(ABC):
    """The surveyed shards of one run."""

    reference_type: type[Reference]

    def __init__(self, shards: Path, survey: Survey, threads: int = 1) -> None:
        self.shards, self.survey, self.threads = shards, survey, threads

    @staticmethod
    @abstractmethod
    def survey_shards(shards: Path, qc: bool, threads: int = 1) -> Survey:
        """Measure every sample, and judge it if `qc`."""

    @cached_property
    def calls(self) -> Calls:
        """The fitted samples' alleles, at the loci that rp-baps scores."""
        file, survey = IndicatorFile(self.shards / SNPS_FILE), self.survey
        return load_calls(file, survey.fitted, survey.marker_threshold, self.threads)

    @cached_property
    def genotypes(self) -> Genotypes | None:
        """The fitted genomes, for exact SNP distances. None if this input has no SNPs."""
        return None

    @property
    def sites_per_locus(self) -> float:
        """Above 1 if `calls` holds only a sample of the variable sites."""
        return self.survey.standard["sites"] / max(1, len(self.calls.site))

    def site_columns(self, site: np.ndarray) -> dict[str, list]:
        """Columns of a table that say where some loci of `calls` are."""
        return {}

    def constant_bases(self) -> list[int]:
        """How many of the sites that do not vary among the fitted samples are A, C, G and T."""
        return [0, 0, 0, 0]

    def metric(self, sums: np.ndarray, spec: Spec) -> Distance:
        """`sums` is the fitted samples' projection, before scaling."""
        return CallDistance(self.calls, self.survey.kind.unit, self.sites_per_locus, self.threads)

    @abstractmethod
    def reference(self, sums: np.ndarray, spec: Spec) -> Reference: ...


def source_type(kind: InputKind) -> type[Source]:
    return import_module(f"popsketch.sources.{_PACKAGES[kind.rule]}.source").SOURCE


def open_source(shards: Path, survey: Survey, threads: int = 1) -> Source:
    return source_type(survey.kind)(shards, survey, threads)
