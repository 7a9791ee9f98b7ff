"""How far from every fitted genome a query must be, to be new. docs/assigning.md has the rule."""

import numpy as np

from popsketch.methods.flat.points import members_of, one_blas_thread
from popsketch.model.fit.result import Fit
from popsketch.model.fit.summary import subsample
from popsketch.model.relatives import Relatives
from popsketch.store.distances import Distance

SNPS = "SNPs"

_OF_USUAL, _OF_REACH, _OF_WIDTH, _OF_TYPICAL, _OF_LEVEL_1 = 0.4, 1.25, 2, 3, 0.1
_ISOLATED_QUANTILE = 0.95
NEVER_NEW = 25  # SNPs, within which no genome is new
_FELLOWS_SEARCHED, _GENOMES_MEASURED = 500, 100


@one_blas_thread()
def novelty_limits(fit: Fit, relatives: Relatives | None) -> dict[str, float]:
    """For each cluster of every level, the limit for a query that is nearest to a member."""
    metric, usual, limits = fit.data.metric, fit.usual_distance or 0.0, {}
    exact = relatives if metric.unit == SNPS else None
    clusters = members_of(fit.clustering.labels[0])
    for name, members, its in zip(fit.names[0], clusters, fit.descriptions[0], strict=True):
        reach = 0.0 if its.diffuse and usual else _reach(members, metric)
        limits[name] = max(_OF_USUAL * usual, _OF_REACH * reach) if usual else _OF_WIDTH * reach
        if exact:
            in_strain = exact.strain_cut if exact.divided and not usual else 0
            limits[name] = max(limits[name], NEVER_NEW, in_strain)
    nearest = exact.nearest_snps if exact else _nearest_distances(len(fit.data.samples), metric)
    typical, isolated = np.quantile(nearest, [0.5, _ISOLATED_QUANTILE]).tolist()
    least = max(_OF_TYPICAL * typical, NEVER_NEW if exact else _OF_LEVEL_1 * min(limits.values()))
    for names, descriptions in zip(fit.names[1:], fit.descriptions[1:], strict=True):
        for name, its in zip(names, descriptions, strict=True):
            limits[name] = max(least, min(_OF_WIDTH * (its.within or 0.0), isolated))
    return limits


def _reach(members: np.ndarray, metric: Distance) -> float:
    """The furthest that a measured member is from its nearest fellow."""
    fellows = members[:: -(-len(members) // _FELLOWS_SEARCHED)]
    return float(_to_nearest(subsample(members), fellows, metric).max())


def _nearest_distances(genomes: int, metric: Distance) -> np.ndarray:
    rows = np.arange(genomes)
    return _to_nearest(rows[:: -(-genomes // _GENOMES_MEASURED)], rows, metric)


def _to_nearest(some: np.ndarray, others: np.ndarray, metric: Distance) -> np.ndarray:
    if len(others) == 1:
        return np.zeros(1)
    return np.where(some[:, None] == others, np.inf, metric.between(some, others)).min(axis=1)
