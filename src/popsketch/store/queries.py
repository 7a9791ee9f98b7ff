"""New genomes, described in a model's terms."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from popsketch.store.calls import MISSING, Calls
from popsketch.store.genotypes import Genotypes
from popsketch.store.survey import MOST_MISSING, missing_verdicts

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


def missing_shares(bits: np.ndarray, fitted: Calls) -> np.ndarray:
    return np.bitwise_count(bits[:, MISSING]).sum(axis=1) / max(1, len(fitted.site))


def judged_queries(
    samples: list[str], bits: np.ndarray, missing: np.ndarray, standard: dict[str, Any] | None
) -> Queries:
    """By the share of each one's calls that is `missing`."""
    limit = (standard or {}).get("most_missing", MOST_MISSING)
    status = missing_verdicts(samples, missing, standard is not None, limit)
    return Queries(status, {"missing_share": missing.tolist()}, bits)


def loci_distances(fitted: Calls, private: np.ndarray, sites_per_locus: float) -> QueryDistances:
    """`private` counts each query's differences at sites where the fitted genomes all agree."""
    loci = max(1, len(fitted.site))

    def distances(
        rows: np.ndarray, differing: np.ndarray, missing: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        seen = sites_per_locus * differing + private[rows, None]
        whole = np.where(missing < loci, seen, np.inf)
        return seen, whole * (loci / np.maximum(loci - missing, 1))

    return distances
