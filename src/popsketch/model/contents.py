"""A model: all that placing a new genome needs to know of a fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from popsketch.core.kinds import InputKind
from popsketch.methods.baps.levels import Level
from popsketch.methods.baps.support import NO_SECOND
from popsketch.model.fit.names import Naming, name_order
from popsketch.model.fit.result import Fit
from popsketch.model.novelty import novelty_limits
from popsketch.model.relatives import PairTable, Relatives
from popsketch.sources.interface import Reference
from popsketch.store.calls import Calls
from popsketch.store.genotypes import Genotypes


@dataclass(frozen=True)
class Model:
    kind: InputKind
    unit: str
    samples: list[str]
    levels: list[list[str]]  # level -> sample -> cluster
    supports: list[np.ndarray]  # likewise; none in format 1
    seconds: list[np.ndarray]  # likewise: the row of a member of the next best cluster, or -1
    retired: list[str]
    diffuse: list[str]  # of level 1
    novel_beyond: dict[str, float]  # for each cluster; in format 1, for those of level 1 alone
    calls: Calls
    qc: dict[str, Any] | None  # the survey's standard; None if quality control was off
    reference: Reference
    # The rest is empty if the fit had no exact SNP distances, and in format 1.
    groups: dict[str, list[str]]  # column -> sample -> strain or threshold cluster
    thresholds: list[int]
    strain_cut: int | None
    links: PairTable | None

    def genotypes(self, threads: int = 1) -> Genotypes | None:
        return self.reference.genotypes(self.calls, threads)


def model_of(fit: Fit, earlier: Naming, qc: bool, relatives: Relatives | None = None) -> Model:
    data, described = fit.data, zip(fit.names[0], fit.descriptions[0], strict=True)
    in_use = *fit.names, *(relatives.names.values() if relatives else ())
    return Model(
        kind=data.survey.kind,
        unit=data.metric.unit,
        samples=data.samples,
        levels=fit.named_labels(),
        supports=[level.support for level in fit.clustering.levels if level.support is not None],
        seconds=[_member_of_second(level) for level in fit.clustering.levels],
        retired=sorted(earlier.used.difference(*in_use), key=lambda n: (n[0], name_order(n))),
        diffuse=[name for name, its in described if its.diffuse],
        novel_beyond=novelty_limits(fit, relatives),
        calls=data.calls,
        qc=data.survey.standard if qc else None,
        reference=data.source.reference(data.sums, data.spec),
        groups=relatives.columns if relatives else {},
        thresholds=relatives.thresholds if relatives else [],
        strain_cut=relatives.strain_cut if relatives else None,
        links=relatives.links if relatives else None,
    )


def _member_of_second(level: Level) -> np.ndarray:
    assert level.second is not None
    first_member = np.unique(level.labels, return_index=True)[1]
    return np.where(level.second == NO_SECOND, NO_SECOND, first_member[level.second])
