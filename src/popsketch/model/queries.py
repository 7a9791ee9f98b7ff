"""New genomes, described in a model's terms."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from popsketch.baps.calls import MISSING
from popsketch.model.contents import Model
from popsketch.survey.calls import missing_verdicts


@dataclass(frozen=True)
class Queries:
    status: dict[str, str]  # sorted by name
    measures: dict[str, list[Any]]  # the columns of qc.tsv
    bits: np.ndarray  # their calls at the model's loci
    private: np.ndarray | None = None  # differences at sites where the fitted genomes all agree
    sums: np.ndarray | None = None  # of assemblies: their projection


def called_queries(
    model: Model, samples: list[str], bits: np.ndarray, private: np.ndarray
) -> Queries:
    missing = np.bitwise_count(bits[:, MISSING]).sum(axis=1) / max(1, len(model.calls.site))
    status = missing_verdicts(samples, missing, model.qc is not None)
    return Queries(status, {"missing_share": missing.tolist()}, bits, private)
