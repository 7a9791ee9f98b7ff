"""A model: all that placing a new genome needs to know of a fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from popsketch.baps.calls import Calls
from popsketch.cluster.points import members_of, one_blas_thread
from popsketch.fit.names import Naming, name_order
from popsketch.fit.result import Fit
from popsketch.fit.rulers import CallRuler, KmerRuler, Ruler
from popsketch.fit.summary import measured
from popsketch.project.spec import Spec
from popsketch.shards.alleles import count_sites
from popsketch.shards.lanes import lane_mask
from popsketch.shards.layout import CORE_FILE, SNPS_FILE
from popsketch.shards.sites import NEVER_CALLED, VARIABLE, Sites, read_sites
from popsketch.shards.store import IndicatorFile
from popsketch.survey.assemblies import read_core

# A genome is novel if its nearest neighbour is further than this share of the usual distance
# between clusters, and further than its cluster's own members are from theirs.
_OF_USUAL, _OF_REACH = 0.4, 1.25
_NEIGHBOURS_SEARCHED = 500


@dataclass(frozen=True)
class Kmers:
    k: int
    spec: Spec
    sums: np.ndarray  # int32: each genome's projection, before scaling
    counts: np.ndarray  # of each genome's distinct k-mers
    core: np.ndarray  # the sample of the core that quality control measures against


@dataclass(frozen=True)
class Model:
    kind: str
    samples: list[str]
    levels: list[list[str]]  # level -> sample -> cluster
    retired: list[str]
    diffuse: list[str]  # of level 1
    novel_beyond: dict[str, float]  # for each cluster of level 1
    calls: Calls
    qc: dict[str, Any] | None  # the survey's standard; None if quality control was off
    weight: float = 1.0  # the variable sites that each locus stands for
    sites: Sites | None = None  # of an alignment or a VCF
    columns: list[str] | None = None  # of a presence matrix
    kmers: Kmers | None = None


def model_of(fit: Fit, earlier: Naming, qc: bool) -> Model:
    data, survey, names = fit.data, fit.data.survey, fit.names[0]
    diffuse = [name for name, its in zip(names, fit.descriptions[0], strict=True) if its.diffuse]
    limits = {}
    for name, members in zip(names, members_of(fit.clustering.labels[0]), strict=True):
        reach = 0.0 if name in diffuse else _reach(members, data.ruler)
        usual = fit.usual_distance or 0.0
        limits[name] = max(_OF_USUAL * usual, _OF_REACH * reach if usual else 2 * reach)
    own: dict[str, Any] = {"weight": data.ruler.weight} if isinstance(data.ruler, CallRuler) else {}
    if isinstance(data.ruler, KmerRuler):
        sums, core = data.sums.astype(np.int32), read_core(data.shards / CORE_FILE)
        own["kmers"] = Kmers(data.ruler.k, data.spec, sums, data.ruler.kmers, core)
    elif survey.kind == "presence":
        own["columns"] = IndicatorFile(data.shards / SNPS_FILE).metadata["columns"]
    else:
        own["sites"] = _sites_among_fitted(fit)
    retired = sorted(earlier.used.difference(*fit.names), key=name_order)
    standard, levels = survey.standard if qc else None, fit.named_labels()
    return Model(
        survey.kind, data.samples, levels, retired, diffuse, limits, data.calls, standard, **own
    )


@one_blas_thread()
def _reach(members: np.ndarray, ruler: Ruler) -> float:
    """The furthest that a measured member is from its nearest fellow."""
    if len(members) == 1:
        return 0.0
    some, fellows = measured(members), members[:: -(-len(members) // _NEIGHBOURS_SEARCHED)]
    distances = np.where(some[:, None] == fellows, np.inf, ruler.between(some, fellows))
    return float(distances.min(axis=1).max())


def _sites_among_fitted(fit: Fit) -> Sites:
    """A site that only a failed sample made variable is constant."""
    sites, file = read_sites(fit.data.shards), IndicatorFile(fit.data.shards / SNPS_FILE)
    if len(file.metadata["samples"]) == len(fit.data.samples):
        return sites
    mask, constant = (
        lane_mask(file.metadata["samples"], set(fit.data.samples)),
        sites.constant.copy(),
    )
    for block in map(file.read, range(file.groups)):
        counts = count_sites(block, mask)
        found = np.where(counts.counts.any(axis=1), counts.commonest, NEVER_CALLED)
        constant[sites.site.searchsorted(counts.site)] = np.where(counts.variable, VARIABLE, found)
    return sites._replace(constant=constant)
