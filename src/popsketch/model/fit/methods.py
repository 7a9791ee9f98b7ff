"""Running the chosen method."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from popsketch.core.errors import InputError
from popsketch.core.trees import Tree
from popsketch.core.wording import a_few
from popsketch.formats.phylogeny import load_phylogeny
from popsketch.methods.baps.levels import UNKNOWN, Level, nested_levels
from popsketch.methods.flat.kmeans import kmeans
from popsketch.methods.flat.linkage import cut, linkage
from popsketch.methods.flat.modes import modes
from popsketch.methods.flat.overlapping import overlapping_groups
from popsketch.methods.flat.pca import Components, pca
from popsketch.methods.gappy import rejoined
from popsketch.methods.neighbours.linkage import linked_within
from popsketch.model.fit.data import ClusteringInput
from popsketch.model.fit.dendrogram import nested_ward, tree_of_merges

_FEWEST_SAMPLES = 4  # for a method that chooses its own number of clusters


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
    has_gaps: bool  # false if dePDDP found no gap, so that any clusters overlap

    @property
    def labels(self) -> list[np.ndarray]:
        return [level.labels for level in self.levels]


def cluster(data: ClusteringInput, options: Options, earlier: list[dict[str, str]]) -> Clustering:
    """`earlier` has each level of an earlier run, as sample -> cluster."""
    scale, family, merges = data.spec.scale, options.method.removeprefix("rp-"), None
    components = pca(data.points, options.components) if options.components else None
    given = _tree_to_cut(options.tree_to_cut, data.samples) if options.tree_to_cut else None
    tree, has_gaps = data.tree[0], True
    if tree and family == "baps":
        levels = nested_levels(
            data.calls.bits,
            given or tree,
            options.levels,
            options.seed,
            data.threads,
            cut=bool(given),
            earlier=[_numbered(cluster_of, data.samples) for cluster_of in earlier],
        )
    elif family == "single" and options.distance is not None and _is_in_snps(data, options):
        # The projection would lose links near the cut. Each SNP adds 2 to a squared distance.
        levels = [Level(linked_within(data.genotypes, int(options.distance**2 / 2 + 1e-9)))]
    else:
        points = components.scores if components else data.points
        if family == "depddp":
            labels, has_gaps = _depddp(points, data, options)
        elif family == "kmeans":
            labels = kmeans(points, options.clusters or 1, options.seed)
        else:
            merges = linkage(points, family)
            # Even exact coordinates are rounded, and a link at the very distance must hold.
            labels = cut(merges, options.clusters, options.distance and options.distance * 1.000001)
        levels = [Level(labels)]
    if merges is None:
        dendrogram = nested_ward(data.samples, data.sums, scale, [one.labels for one in levels])
    else:
        dendrogram = tree_of_merges(data.samples, merges)
    return Clustering(levels, dendrogram, components, has_gaps)


def _is_in_snps(data: ClusteringInput, options: Options) -> bool:
    return not options.components and not data.survey.k and data.source.genotypes is not None


def _numbered(cluster_of: dict[str, str], samples: list[str]) -> np.ndarray:
    label_of = {name: label for label, name in enumerate(sorted(set(cluster_of.values())))}
    return np.array([label_of.get(cluster_of.get(sample, ""), UNKNOWN) for sample in samples])


def _tree_to_cut(path: Path, samples: list[str]) -> Tree:
    tree = load_phylogeny(path, samples)
    if absent := sorted(set(samples) - set(tree.tips)):
        raise InputError(
            f"{path}: lacks {len(absent):,} of the samples ({a_few(absent)}), so it cannot be cut "
            "into clusters. Add them to the tree, list them in 'exclude', or leave cut_tree off."
        )
    return tree


def _depddp(points: np.ndarray, data: ClusteringInput, options: Options) -> tuple[np.ndarray, bool]:
    """Labels, and whether gaps part the clusters."""
    if len(points) < _FEWEST_SAMPLES:
        return np.zeros(len(points), np.int64), False
    labels = modes(points, options.bandwidth)
    if data.metric.unit == "SNPs":
        return rejoined(labels, data.points, data.genotypes), True
    if labels.any() or data.survey.kind.has_alleles:
        return labels, True
    return overlapping_groups(points, options.seed), False
