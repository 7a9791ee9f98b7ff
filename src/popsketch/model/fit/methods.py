"""Running the chosen method."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from popsketch.core.errors import InputError
from popsketch.core.trees import Tree
from popsketch.core.wording import a_few
from popsketch.formats.phylogeny import load_phylogeny
from popsketch.methods.baps.guided import Guide
from popsketch.methods.baps.levels import Level, nested_levels
from popsketch.methods.flat.depddp import depddp
from popsketch.methods.flat.kmeans import kmeans
from popsketch.methods.flat.linkage import cut, linkage
from popsketch.methods.flat.pca import Components, pca
from popsketch.model.fit.data import ClusteringInput
from popsketch.model.fit.dendrogram import nested_ward, tree_of_merges

_FEWEST_SAMPLES = 4  # for a method that chooses its own number of clusters
_FINENESS = 8  # real coordinates are rounded to an eighth for rp-baps's trees


@dataclass(frozen=True)
class Options:
    method: str
    seed: int
    levels: int
    clusters: int | None
    distance: float | None
    bandwidth: float
    components: int | None
    tree_to_cut: Path | None


@dataclass(frozen=True)
class Clustering:
    levels: list[Level]
    dendrogram: Tree
    components: Components | None

    @property
    def labels(self) -> list[np.ndarray]:
        return [level.labels for level in self.levels]


def cluster(data: ClusteringInput, options: Options) -> Clustering:
    scale, family, merges = data.spec.scale, options.method.removeprefix("rp-"), None
    components = pca(data.sums * scale, options.components) if options.components else None
    if family == "baps":
        levels = _baps(data, components, options)
    else:
        points = components.scores if components else data.sums * scale
        labels, merges = _flat(points, family, options)
        levels = [Level(labels)]
    if merges is None:
        dendrogram = nested_ward(data.samples, data.sums, scale, [one.labels for one in levels])
    else:
        dendrogram = tree_of_merges(data.samples, merges)
    return Clustering(levels, dendrogram, components)


def _baps(data: ClusteringInput, components: Components | None, options: Options) -> list[Level]:
    if components or data.spec.matrix == "none":
        vectors = np.rint(_FINENESS * (components.scores if components else data.sums))
    else:
        vectors = np.rint(data.sums) if data.survey.kind.is_table else data.sums
    guide = _guide(options.tree_to_cut, data.samples) if options.tree_to_cut else None
    return nested_levels(
        data.calls.bits, vectors, options.levels, options.seed, data.threads, guide
    )


def _guide(path: Path, samples: list[str]) -> Guide:
    tree = load_phylogeny(path, samples)
    if absent := sorted(set(samples) - set(tree.tips)):
        raise InputError(
            f"{path}: lacks {len(absent):,} of the samples ({a_few(absent)}), so it cannot be cut "
            "into clusters. Add them to the tree, list them in 'exclude', or leave cut_tree off."
        )
    return Guide(tree)


def _flat(
    points: np.ndarray, family: str, options: Options
) -> tuple[np.ndarray, np.ndarray | None]:
    """Labels, and the method's own dendrogram if it makes one."""
    if family == "kmeans":
        return kmeans(points, options.clusters or 1, options.seed), None
    if family != "depddp":
        merges = linkage(points, family)
        return cut(merges, options.clusters, options.distance), merges
    if len(points) < _FEWEST_SAMPLES:
        return np.zeros(len(points), np.int64), None
    splits = depddp(points, options.bandwidth)
    return splits.labels, splits.merges
