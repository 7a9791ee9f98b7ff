"""Everything that clustering reads about the fitted samples."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from popsketch.baps.calls import Calls, load_calls
from popsketch.fit.rulers import CallRuler, KmerRuler, Ruler, VectorRuler, unit_of_calls
from popsketch.project.spec import Spec
from popsketch.shards.layout import MARKERS_FILE, SNPS_FILE
from popsketch.shards.sampling import EVERYTHING
from popsketch.shards.store import IndicatorFile
from popsketch.shards.vector_file import VectorFile
from popsketch.survey.result import Survey


@dataclass(frozen=True)
class Data:
    shards: Path
    survey: Survey
    spec: Spec
    sums: np.ndarray  # the projection before scaling: whole numbers, if of indicators
    threads: int = 1

    @property
    def samples(self) -> list[str]:
        return self.survey.fitted

    @cached_property
    def calls(self) -> Calls:
        return fitted_calls(self.shards, self.survey, self.threads)

    @cached_property
    def ruler(self) -> Ruler:
        survey = self.survey
        if survey.kind == "matrix":
            return VectorRuler(self.sums * self.spec.scale)
        if survey.k:
            return KmerRuler(
                self.sums, self.spec.scale, np.array(survey.of_fitted("kmers")), survey.k
            )
        weight = survey.standard["sites"] / max(1, len(self.calls.site))
        return CallRuler(self.calls, unit_of_calls(survey.kind), weight)


def fitted_calls(shards: Path, survey: Survey, threads: int = 1) -> Calls:
    """The k-mer markers are a sample already."""
    name, threshold = (
        (MARKERS_FILE, EVERYTHING) if survey.k else (SNPS_FILE, survey.marker_threshold)
    )
    return load_calls(IndicatorFile(shards / name), survey.fitted, threshold, threads)


def load_data(shards: Path, projection: Path, survey: Survey, spec: Spec, threads: int) -> Data:
    sums = VectorFile(projection).read(survey.fitted)
    sums /= spec.scale
    if spec.matrix != "none" and survey.kind not in ("matrix", "presence"):
        np.rint(sums, out=sums)
    return Data(shards, survey, spec, sums, threads)
