"""dePDDP (Tasoulis et al. 2010): split along each node's first principal component."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from popsketch.core.errors import UsageError
from popsketch.methods.flat.density import kernel_width, lowest_minimum
from popsketch.methods.flat.linkage import merges_from_links, squared_distances
from popsketch.methods.flat.pca import leading_eigenvectors, scatter_product
from popsketch.methods.flat.points import first_twins, numbered_in_order, one_blas_thread

BANDWIDTH = 1.4

# A node this small gets a Gram matrix, which then serves every node below it.
_GRAM_SAMPLES = 1024
_DIRECT_SAMPLES = 100
# A node whose spread is this small a share of its Gram matrix's scale has lost too many digits.
_STALE_GRAM = 1e-6
# Lanczos needs more steps only if the leading variances nearly tie; then either axis serves.
_SPLIT_STEPS = 48
# Inside a cluster the tree is only a layout: rough halves, then average linkage.
_LAYOUT_STEPS = 3
_LAYOUT_SAMPLES = 512


@dataclass(frozen=True)
class Split:
    members: np.ndarray  # rows of the points, ascending
    scores: np.ndarray  # of the members, on their first principal component
    width: float  # the kernel's standard deviation
    threshold: float

    @property
    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        low = self.scores <= self.threshold
        return self.members[low], self.members[~low]


@dataclass(frozen=True)
class SplitTree:
    points: np.ndarray = field(repr=False)
    labels: np.ndarray
    splits: list[Split]  # each before the splits of its sides

    @cached_property
    def merges(self) -> np.ndarray:
        """A dendrogram of all samples, numbered as SciPy does, in which each cluster is a clade.

        A height is the root mean square distance between the two sides, raised where needed to
        the height of a child.
        """
        with one_blas_thread():
            builder = _Dendrogram(self.points)
            order = np.argsort(self.labels, kind="stable")
            for members in np.split(order, np.bincount(self.labels).cumsum()[:-1]):
                builder.add_cluster(members)
            for split in reversed(self.splits):
                builder.join(*(side[0] for side in split.sides))
        return merges_from_links(np.array(builder.links).reshape(-1, 3))


@one_blas_thread()
def depddp(points: np.ndarray, bandwidth: float = BANDWIDTH) -> SplitTree:
    """Split until every cluster's density has one mode. `bandwidth` multiplies the normal rule."""
    if not 0 < bandwidth < np.inf:
        raise UsageError(f"The bandwidth must be a number above 0, not {bandwidth}.")
    points = np.asarray(points, np.float64)
    twins = first_twins(points)
    labels, splits = np.zeros(len(points), np.int64), []
    pending: list[tuple[np.ndarray, np.ndarray | None]] = [(np.arange(len(points)), None)]
    while pending:
        members, gram = pending.pop()
        labels[members] = members[0]
        if (twins[members] == members[0]).all():
            continue
        if len(members) <= _GRAM_SAMPLES:
            gram = _centred_gram(points, members, gram)
            scores = _gram_scores(gram)
        else:
            scores = _scores(points[members], _SPLIT_STEPS)
        scores = scores[np.searchsorted(members, twins[members])]
        scores *= np.sign(scores[np.abs(scores).argmax()])
        width = kernel_width(scores, bandwidth)
        threshold = lowest_minimum(scores, width) if width else None
        if threshold is not None:
            splits.append(Split(members, scores, width, threshold))
            for side in (scores > threshold, scores <= threshold):
                pending.append((members[side], None if gram is None else gram[side][:, side]))
    return SplitTree(points, numbered_in_order(labels), splits)


def _centred_gram(points: np.ndarray, members: np.ndarray, parent: np.ndarray | None) -> np.ndarray:
    if parent is not None:
        means = parent.mean(axis=0)
        gram = parent - means - (means - means.mean())[:, None]
        if gram.trace() > _STALE_GRAM * parent.trace():
            return gram
    centred = points[members]
    centred -= centred.mean(axis=0)
    return centred @ centred.T


def _gram_scores(gram: np.ndarray) -> np.ndarray:
    if len(gram) <= _DIRECT_SAMPLES:
        vector = np.linalg.eigh(gram)[1][:, -1]
    else:
        vector = leading_eigenvectors(lambda rows: rows @ gram, len(gram), 1)[0]
    return vector * np.sqrt(vector @ gram @ vector)


def _scores(points: np.ndarray, steps: int) -> np.ndarray:
    mean = points.mean(axis=0)
    axis = leading_eigenvectors(
        lambda rows: scatter_product(points, mean, rows), len(mean), 1, steps
    )
    return points @ axis[0] - mean @ axis[0]


@dataclass(frozen=True)
class _Clade:
    size: int
    centre: np.ndarray
    spread: float  # mean squared distance to the centre
    height: float


class _Dendrogram:
    """Links between samples, made from the tips upwards. A clade is known by its first sample."""

    def __init__(self, points: np.ndarray) -> None:
        self.points = points
        self.twins = first_twins(points)
        self.links: list[tuple[int, int, float]] = []
        self.clades: dict[int, _Clade] = {}

    def add_cluster(self, members: np.ndarray) -> None:
        repeats = members[self.twins[members] != members]
        self.links += [(self.twins[row], row, 0.0) for row in repeats]
        copies = np.bincount(self.twins[members])
        pending, joins = [np.flatnonzero(copies)], []
        while pending:
            rows = pending.pop()
            if len(rows) <= _LAYOUT_SAMPLES:
                self._add_piece(rows, copies[rows])
                continue
            scores = _scores(self.points[rows], _LAYOUT_STEPS)
            low = np.clip((scores < 0).sum(), len(rows) // 8, len(rows) * 7 // 8)
            halves = [
                np.sort(half) for half in np.split(rows[scores.argsort(kind="stable")], [low])
            ]
            pending += halves
            joins.append((halves[0][0], halves[1][0]))
        for left, right in reversed(joins):
            self.join(left, right)

    def _add_piece(self, rows: np.ndarray, copies: np.ndarray) -> None:
        from scipy.cluster.hierarchy import linkage

        points, height = self.points[rows], 0.0
        if len(rows) > 1:
            sample = rows.tolist()
            for left, right, square, _ in linkage(squared_distances(points), "average").tolist():
                height = square**0.5
                self.links.append((sample[int(left)], sample[int(right)], height))
                sample.append(sample[int(left)])
        centre = np.average(points, axis=0, weights=copies)
        spread = np.average(np.square(points - centre).sum(axis=1), weights=copies)
        self.clades[rows[0]] = _Clade(copies.sum(), centre, spread, height)

    def join(self, left: int, right: int) -> None:
        one, other = self.clades.pop(left), self.clades.pop(right)
        apart = np.square(one.centre - other.centre).sum()
        height = max(np.sqrt(apart + one.spread + other.spread), one.height, other.height)
        self.links.append((left, right, height))
        size = one.size + other.size
        share = one.size / size
        self.clades[min(left, right)] = _Clade(
            size,
            share * one.centre + (1 - share) * other.centre,
            share * one.spread + (1 - share) * (other.spread + share * apart),
            height,
        )
