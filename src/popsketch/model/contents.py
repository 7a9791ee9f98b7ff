"""A model: all that placing a new genome needs to know of a fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from popsketch.core.kinds import InputKind
from popsketch.methods.flat.points import members_of, one_blas_thread
from popsketch.model.fit.names import Naming, name_order
from popsketch.model.fit.result import Fit
from popsketch.model.fit.summary import subsample
from popsketch.sources.interface import Reference
from popsketch.store.calls import Calls
from popsketch.store.distances import Distance

# A genome is novel if its nearest neighbour is further than this share of the usual distance
# between clusters, and further than its cluster's own members are from theirs.
_OF_USUAL, _OF_REACH = 0.4, 1.25
_NEIGHBOURS_SEARCHED = 500


@dataclass(frozen=True)
class Model:
    kind: InputKind
    samples: list[str]
    levels: list[list[str]]  # level -> sample -> cluster
    retired: list[str]
    diffuse: list[str]  # of level 1
    novel_beyond: dict[str, float]  # for each cluster of level 1
    calls: Calls
    qc: dict[str, Any] | None  # the survey's standard; None if quality control was off
    reference: Reference


def model_of(fit: Fit, earlier: Naming, qc: bool) -> Model:
    data, survey, names = fit.data, fit.data.survey, fit.names[0]
    diffuse = [name for name, its in zip(names, fit.descriptions[0], strict=True) if its.diffuse]
    limits = {}
    for name, members in zip(names, members_of(fit.clustering.labels[0]), strict=True):
        reach = 0.0 if name in diffuse else _reach(members, data.metric)
        usual = fit.usual_distance or 0.0
        limits[name] = max(_OF_USUAL * usual, _OF_REACH * reach if usual else 2 * reach)
    reference = data.source.reference(data.sums, data.spec)
    retired = sorted(earlier.used.difference(*fit.names), key=name_order)
    standard, levels = survey.standard if qc else None, fit.named_labels()
    return Model(
        survey.kind, data.samples, levels, retired, diffuse, limits, data.calls, standard, reference
    )


@one_blas_thread()
def _reach(members: np.ndarray, metric: Distance) -> float:
    """The furthest that a measured member is from its nearest fellow."""
    if len(members) == 1:
        return 0.0
    some, fellows = subsample(members), members[:: -(-len(members) // _NEIGHBOURS_SEARCHED)]
    distances = np.where(some[:, None] == fellows, np.inf, metric.between(some, fellows))
    return float(distances.min(axis=1).max())
