"""A clustering with its names and its description."""

from dataclasses import dataclass

import numpy as np

from popsketch.core.threads import in_background
from popsketch.methods.baps.group import SMALLEST_SPLIT
from popsketch.methods.flat.points import members_of, one_blas_thread
from popsketch.methods.mosaic import NO_PARENTS, SMALLEST_LINEAGE, mosaic_parents
from popsketch.model.fit.data import ClusteringInput
from popsketch.model.fit.methods import Clustering, Options, cluster
from popsketch.model.fit.names import Naming, name_clusters, name_order
from popsketch.model.fit.summary import Description, describe, usual_distance
from popsketch.store.calls import Calls


@dataclass(frozen=True)
class Fit:
    data: ClusteringInput
    options: Options
    clustering: Clustering
    names: list[list[str]]  # level -> label -> name
    descriptions: list[list[Description]]  # likewise
    usual_distance: float | None  # between the clusters of level 1
    mosaics: list[str] | None

    def named_labels(self) -> list[list[str]]:
        """Level -> sample -> name."""
        pairs = zip(self.names, self.clustering.labels, strict=True)
        return [[names[label] for label in labels.tolist()] for names, labels in pairs]

    def notes(self) -> list[str]:
        samples, sums = len(self.data.samples), self.data.sums
        if len(self.names[-1]) > 1 and not self.clustering.has_gaps:
            return ["No gap parts the samples: the clusters overlap, and their number is unsure."]
        if len(self.names[-1]) > 1 or self.options.clusters or self.options.distance is not None:
            return []
        if samples < SMALLEST_SPLIT:
            return [f"With only {samples} sample(s), all are put in one cluster."]
        if (sums == sums[0]).all():
            return ["The samples do not differ, so all are put in one cluster."]
        advice = " kmeans or a linkage, with --clusters, will divide them." * (
            "depddp" in self.options.method
        )
        return [f"No structure was found, so all samples are in one cluster.{advice}"]


def fit(data: ClusteringInput, options: Options, earlier: Naming) -> Fit:
    clustering = cluster(data, options, earlier.levels)
    levels = clustering.labels
    names = name_clusters(data.samples, levels, earlier)
    descent, metric = data.descent, data.metric

    def describe_top() -> tuple[list[Description], float | None, list[str] | None]:
        top, mosaics = describe(levels[0], data, descent), None
        if options.method == "rp-baps":
            diffuse, calls = [bool(its.diffuse) for its in top], data.calls
            mosaics = name_mosaics(calls, levels[0], names[0], diffuse, calls.bits, data.threads)
        return top, usual_distance(levels[0], metric), mosaics

    with one_blas_thread():
        described_top = in_background(describe_top, data.threads)
        lower = [describe(labels, data, descent) for labels in levels[1:]]
        top, usual, mosaics = described_top()
    descriptions = [top, *lower]
    return Fit(data, options, clustering, names, descriptions, usual, mosaics)


def name_mosaics(
    calls: Calls,
    labels: np.ndarray,
    names: list[str],
    diffuse: list[bool],
    asked: np.ndarray,
    threads: int,
) -> list[str]:
    """For each asked genome, such as "P1+P3", or ""."""
    clusters = members_of(labels)
    sound = [
        c for c in range(len(names)) if len(clusters[c]) >= SMALLEST_LINEAGE and not diffuse[c]
    ]
    sound.sort(key=lambda label: name_order(names[label]))
    parents = mosaic_parents(calls.bits, [clusters[label] for label in sound], asked, threads)
    return [
        "" if one == NO_PARENTS else f"{names[sound[one]]}+{names[sound[other]]}"
        for one, other in parents.tolist()
    ]
