"""New genomes, described in a model's terms."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from popsketch.store.calls import MISSING, Calls
from popsketch.store.genotypes import Genotypes
from popsketch.store.survey import missing_verdicts

# From some queries' rows, and `compare_calls` of them and the fitted genomes: the distances as
# seen, and as if no call were missing.
QueryDistances = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Queries:
    status: dict[str, str]  # sorted by name
    measures: dict[str, list[Any]]  # the columns of qc.tsv
    bits: np.ndarray  # their calls at the model's loci
    # For a model whose unit is not exact SNPs: of format 1, or of presence and absence.
    distances: QueryDistances | None = None
    # The fitted genomes and then every query, at all sites where any two of them differ.
    with_fitted: Genotypes | None = None


def called_queries(
    fitted: Calls,
    samples: list[str],
    bits: np.ndarray,
    qc: bool,
    private: np.ndarray,
    sites_per_locus: float,
) -> Queries:
    """`private` counts each query's differences at sites where the fitted genomes all agree."""
    loci = max(1, len(fitted.site))

    def distances(
        rows: np.ndarray, differing: np.ndarray, missing: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        seen = sites_per_locus * differing + private[rows, None]
        whole = np.where(missing < loci, seen, np.inf)
        return seen, whole * (loci / np.maximum(loci - missing, 1))

    shares = np.bitwise_count(bits[:, MISSING]).sum(axis=1) / loci
    status = missing_verdicts(samples, shares, qc)
    return Queries(status, {"missing_share": shares.tolist()}, bits, distances)
