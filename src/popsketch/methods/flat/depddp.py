"""dePDDP (Tasoulis et al. 2010): split along each node's first principal component."""

from dataclasses import dataclass

import numpy as np

from popsketch.core.errors import UsageError
from popsketch.methods.flat.density import kernel_width, lowest_minimum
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
    labels: np.ndarray
    splits: list[Split]  # each before the splits of its sides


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
            scores = _scores(points[members])
        scores = scores[np.searchsorted(members, twins[members])]
        scores *= np.sign(scores[np.abs(scores).argmax()])
        width = kernel_width(scores, bandwidth)
        threshold = lowest_minimum(scores, width) if width else None
        if threshold is not None:
            splits.append(Split(members, scores, width, threshold))
            for side in (scores > threshold, scores <= threshold):
                pending.append((members[side], None if gram is None else gram[side][:, side]))
    return SplitTree(numbered_in_order(labels), splits)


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


def _scores(points: np.ndarray) -> np.ndarray:
    mean = points.mean(axis=0)
    axis = leading_eigenvectors(
        lambda rows: scatter_product(points, mean, rows), len(mean), 1, _SPLIT_STEPS
    )
    return points @ axis[0] - mean @ axis[0]
