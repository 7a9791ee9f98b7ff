"""What each cluster is like: how tight, how far from the next, and whether it is only a bin."""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from popsketch.methods.descent import Descent
from popsketch.methods.flat.points import members_of, one_blas_thread, spaced
from popsketch.model.fit.data import ClusteringInput
from popsketch.store.distances import Distance

_MEASURED = 16  # members of a cluster
_MEASURED_PAIRS = 64  # for the distance between clusters
_IDENTITY_MEMBERS = 6  # of a cluster: an identity costs more than a distance
_BLOCK_ROWS = 1024


@dataclass(frozen=True)
class Description:
    size: int
    representative: int
    within: float | None  # the median distance between two members
    nearest: int | None  # cluster of the same level
    apart: float | None  # the median distance to that one's members
    within_identity: float | None  # of assemblies
    nearest_identity: float | None
    diffuse: bool | None


def subsample(members: np.ndarray) -> np.ndarray:
    return spaced(members, _MEASURED)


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
    labels: np.ndarray, data: ClusteringInput, descent: Descent | None = None
) -> list[Description]:
    clusters, vectors, metric = members_of(labels), data.sums, data.metric
    centroids, spreads = np.empty((len(clusters), vectors.shape[1])), np.empty(len(clusters))
    representatives = []
    for cluster, members in enumerate(clusters):
        centroids[cluster], squares = centroid_and_squares(vectors, members)
        spreads[cluster] = squares.mean()
        representatives.append(int(members[squares.argmin()]))
    nearest = _nearest(centroids, spreads)
    others = [members[:0] if near is None else clusters[near] for near in nearest]
    descriptions = []
    for cluster, identities in enumerate(_identities(clusters, others, metric)):
        members, some = clusters[cluster], subsample(clusters[cluster])
        far = subsample(others[cluster])
        descriptions.append(
            Description(
                len(members),
                representatives[cluster],
                _median(metric.among(some)[np.triu_indices(len(some), 1)]),
                nearest[cluster],
                _median(metric.between(some, far)) if len(far) else None,
                *identities,
                descent.is_diffuse(members) if descent else None,
            )
        )
    return descriptions


def _median(values: np.ndarray) -> float | None:
    return float(np.median(values)) if values.size else None


def _identities(
    clusters: list[np.ndarray], others: list[np.ndarray], metric: Distance
) -> list[tuple[float | None, float | None]]:
    """The median within each cluster, and between it and the other given for it."""
    pairs: list[tuple[int, int]] = []
    ends = []
    for both in zip(clusters, others, strict=True):
        some, far = (spaced(members, _IDENTITY_MEMBERS).tolist() for members in both)
        for more in (combinations(some, 2), product(some, far)):
            pairs += more
            ends.append(len(pairs))
    identities = metric.identity(*np.array(pairs).T) if pairs else None
    if identities is None:
        return [(None, None)] * len(clusters)
    medians = [_median(part) for part in np.split(identities, ends[:-1])]
    return list(zip(medians[::2], medians[1::2], strict=True))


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
