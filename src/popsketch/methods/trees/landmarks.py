"""A group of genomes as a bounded number of points, with the distances between those.

Vectors hold whole numbers, so matrix products are exact whatever BLAS does with its threads.
"""

from dataclasses import dataclass

import numpy as np

from popsketch.kernels.jit import kernel
from popsketch.methods.flat.points import all_squares

_ROUNDS = 8  # of drawing landmarks
_NARROW = 256  # dimensions, for finding the nearest landmark
_BLOCK_ROWS = 4096
_FINENESS = 4  # a centroid is rounded to a quarter


@dataclass(frozen=True)
class Landmarks:
    point: np.ndarray  # of each genome; identical genomes share one
    squares: np.ndarray  # (points, points)


def landmarks_of(vectors: np.ndarray, count: int) -> Landmarks:
    """About `count` points; or one for each genome, if that is no more than twice as many."""
    if len(vectors) <= 2 * count:
        squares = all_squares(vectors - vectors[0])
        return Landmarks((squares == 0).argmax(axis=1), squares)
    narrow = _folded(vectors)
    _, point, sizes = np.unique(
        _nearest_landmarks(narrow, count), return_inverse=True, return_counts=True
    )
    sums = np.zeros((len(sizes), vectors.shape[1]))
    _add_by_point(vectors, point, sums)
    centroids = np.rint(_FINENESS * (sums / sizes[:, None] - vectors[0]))
    return Landmarks(point, all_squares(centroids) / _FINENESS**2)


@kernel
def _add_by_point(vectors: np.ndarray, point: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(vectors)):
        for column in range(vectors.shape[1]):
            sums[point[row], column] += vectors[row, column]


def _folded(vectors: np.ndarray) -> np.ndarray:
    """Adding buckets together gives a narrower projection of the same kind."""
    narrow = np.zeros((len(vectors), min(_NARROW, vectors.shape[1])))
    for first in range(0, vectors.shape[1], _NARROW):
        part = vectors[:, first : first + _NARROW]
        narrow[:, : part.shape[1]] += part
    narrow -= narrow[0].copy()
    return narrow


def _nearest_landmarks(points: np.ndarray, count: int) -> np.ndarray:
    """Landmarks are drawn with a strong bias to far points, so that a rare lineage gets some."""
    norms, random = np.einsum("ij,ij->i", points, points), np.random.default_rng(0)
    nearest, squares = np.zeros(len(points), np.int64), norms.copy()
    if 4 * norms.max() < 2**24:  # then single precision is exact too
        points, norms = points.astype(np.float32), norms.astype(np.float32)
    for _ in range(_ROUNDS):
        race = random.exponential(size=len(points)) / (squares + 1e-9) ** 3
        chosen = np.flatnonzero(race <= np.partition(race, count // _ROUNDS)[count // _ROUNDS])
        doubled = -2 * points[chosen].T
        for first in range(0, len(points), _BLOCK_ROWS):
            rows = slice(first, first + _BLOCK_ROWS)
            partial = points[rows] @ doubled
            partial += norms[chosen]
            best = partial.argmin(axis=1)
            square = partial[np.arange(len(best)), best] + norms[rows]
            nearest[rows] = np.where(square < squares[rows], chosen[best], nearest[rows])
            squares[rows] = np.minimum(square, squares[rows])
    return nearest
