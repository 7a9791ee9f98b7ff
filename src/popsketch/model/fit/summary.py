"""What each cluster is like: how tight, how far from the next, and whether it is only a bin."""

from dataclasses import dataclass

import numpy as np

from popsketch.methods.flat.points import members_of, one_blas_thread
from popsketch.store.distances import Distance

_MEASURED = 16  # members of a cluster
_MEASURED_PAIRS = 64  # for the distance between clusters
# A diffuse cluster's members are nearly as far apart as they are from the next cluster, and
# that is no small distance in this population.
_OF_NEAREST, _OF_USUAL = 0.75, 0.5
_BLOCK_ROWS = 1024


@dataclass(frozen=True)
class Description:
    size: int
    representative: int
    within: float | None  # the median distance between two members
    nearest: int | None  # cluster of the same level
    apart: float | None  # the median distance to that one's members
    diffuse: bool


def subsample(members: np.ndarray) -> np.ndarray:
    count = min(_MEASURED, len(members))
    return members[np.arange(count) * len(members) // count]


@one_blas_thread()
def usual_distance(labels: np.ndarray, metric: Distance) -> float | None:
    """The median between samples of different clusters."""
    if not labels.any():
        return None
    order, distances = np.argsort(labels, kind="stable"), []
    for one in order[np.linspace(0, len(order) - 1, _MEASURED_PAIRS).astype(int)]:
        others = subsample(order[labels[order] != labels[one]])
        distances.append(metric.between(one[None], others)[0])
    return float(np.median(np.concatenate(distances)))


@one_blas_thread()
def describe(
    labels: np.ndarray, vectors: np.ndarray, metric: Distance, usual: float | None
) -> list[Description]:
    clusters = members_of(labels)
    centroids, spreads = np.empty((len(clusters), vectors.shape[1])), np.empty(len(clusters))
    representatives = []
    for cluster, members in enumerate(clusters):
        centroids[cluster], squares = centroid_and_squares(vectors, members)
        spreads[cluster] = squares.mean()
        representatives.append(int(members[squares.argmin()]))
    descriptions = []
    for members, representative, nearest in zip(
        clusters, representatives, _nearest(centroids, spreads), strict=True
    ):
        some, within, apart = subsample(members), None, None
        if len(some) > 1:
            within = float(np.median(metric.between(some, some)[np.triu_indices(len(some), 1)]))
        if nearest is not None:
            apart = float(np.median(metric.between(some, subsample(clusters[nearest]))))
        diffuse = bool(
            within and apart and usual and within >= max(_OF_NEAREST * apart, _OF_USUAL * usual)
        )
        descriptions.append(
            Description(len(members), representative, within, nearest, apart, diffuse)
        )
    return descriptions


def centroid_and_squares(vectors: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The members' centroid, and each one's squared distance to it."""
    own = vectors[members]
    centroid = own.mean(axis=0)
    own -= centroid
    return centroid, np.einsum("ij,ij->i", own, own)


def _nearest(centroids: np.ndarray, spreads: np.ndarray) -> list[int | None]:
    """By the mean squared distance between members."""
    if len(centroids) == 1:
        return [None]
    centroids = centroids - centroids.mean(axis=0)
    reach = np.einsum("ij,ij->i", centroids, centroids) + spreads
    nearest = []
    for first in range(0, len(centroids), _BLOCK_ROWS):
        squares = reach - 2 * centroids[first : first + _BLOCK_ROWS] @ centroids.T
        np.fill_diagonal(squares[:, first:], np.inf)
        nearest += squares.argmin(axis=1).tolist()
    return nearest
