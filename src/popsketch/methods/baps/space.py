"""A group of genomes as a bounded number of points, with the distances between those.

Vectors hold whole numbers, so matrix products are exact whatever BLAS does with its threads.
"""

from dataclasses import dataclass

import numpy as np

from popsketch.core.threads import parallel_ranges
from popsketch.kernels.bits import mix64, popcount, trailing_zeros
from popsketch.kernels.jit import kernel
from popsketch.methods.baps.loci import BASES, FIRST_PLANE, Loci
from popsketch.methods.flat.points import all_squares

_MOST_POINTS = 2048
_MOST_EXACT_WORDS = 4e9
_LANDMARKS, _LANDMARKS_A_ROUND = 768, 96
_NARROW = 256  # dimensions, of a fresh projection and for finding the nearest landmark
_BLOCK_ROWS = 4096
_FINENESS = 4  # a centroid is rounded to a quarter


@dataclass(frozen=True)
class Landmarks:
    point: np.ndarray  # of each genome; identical genomes share one
    squares: np.ndarray  # (points, points)


def landmarks_of(vectors: np.ndarray, random: np.random.Generator) -> Landmarks:
    if len(vectors) <= _MOST_POINTS:
        squares = all_squares(vectors - vectors[0])
        return Landmarks((squares == 0).argmax(axis=1), squares)
    narrow = _folded(vectors)
    _, point, sizes = np.unique(
        _nearest_landmarks(narrow, random), return_inverse=True, return_counts=True
    )
    sums = np.zeros((len(sizes), vectors.shape[1]))
    _add_by_point(vectors, point, sums)
    centroids = np.rint(_FINENESS * (sums / sizes[:, None] - vectors[0]))
    return Landmarks(point, all_squares(centroids) / _FINENESS**2)


def exact_space(loci: Loci, threads: int = 1) -> Landmarks | None:
    """From the loci themselves, so the same for every seed. None if that would take long."""
    rarer = np.ones(len(loci.planes), bool)
    rarer[loci.tiles[:, FIRST_PLANE]] = False
    if loci.members > _MOST_POINTS or loci.members**2 * rarer.sum() > _MOST_EXACT_WORDS:
        return None
    rows = np.ascontiguousarray(loci.planes[rarer, : loci.members].T)
    squares = np.zeros((loci.members, loci.members))
    parallel_ranges(lambda a, _: _count_differences(rows, a, threads, squares), threads, threads)
    return Landmarks((squares == 0).argmax(axis=1), squares)


@kernel
def _count_differences(rows: np.ndarray, first: int, step: int, squares: np.ndarray) -> None:
    for one in range(first, len(rows), step):
        for other in range(one):
            differing = 0
            for word in range(rows.shape[1]):
                differing += popcount(rows[one, word] ^ rows[other, word])
            squares[one, other] = squares[other, one] = differing


def projected_afresh(loci: Loci, random: np.random.Generator, threads: int = 1) -> np.ndarray:
    """A sparse projection of these loci alone, free of the noise of private bases."""
    vectors, salt = np.zeros((loci.members, _NARROW)), int(random.integers(2**62))
    given = loci.tiles, loci.planes, salt, vectors
    parallel_ranges(lambda a, b: _project(*given, a, b), loci.members, threads)
    return vectors


@kernel
def _project(
    tiles: np.ndarray, planes: np.ndarray, salt: int, vectors: np.ndarray, start: int, stop: int
) -> None:
    for band in range(start, stop, 256):
        for tile in range(len(tiles)):
            first = tiles[tile, FIRST_PLANE]
            for plane in range(first + 1, first + tiles[tile, BASES]):
                for member in range(band, min(band + 256, stop)):
                    word = planes[plane, member]
                    while word:
                        hashed = np.int64(mix64(salt + 64 * plane + trailing_zeros(word)))
                        word &= word - np.uint64(1)
                        vectors[member, hashed & (_NARROW - 1)] += (hashed >> 63) | 1


@kernel
def _add_by_point(vectors: np.ndarray, point: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(vectors)):
        for column in range(vectors.shape[1]):
            sums[point[row], column] += vectors[row, column]


def _folded(vectors: np.ndarray) -> np.ndarray:
    """Adding buckets together gives a narrower projection of the same kind."""
    narrow = np.zeros((len(vectors), _NARROW))
    for first in range(0, vectors.shape[1], _NARROW):
        part = vectors[:, first : first + _NARROW]
        narrow[:, : part.shape[1]] += part
    narrow -= narrow[0].copy()
    return narrow


def _nearest_landmarks(points: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Landmarks are drawn with a strong bias to far points, so that a rare lineage gets some."""
    norms = np.einsum("ij,ij->i", points, points)
    nearest, squares = np.zeros(len(points), np.int64), norms.copy()
    for _ in range(_LANDMARKS // _LANDMARKS_A_ROUND):
        race = random.exponential(size=len(points)) / (squares + 1e-9) ** 3
        chosen = np.argsort(race, kind="stable")[:_LANDMARKS_A_ROUND]
        doubled = -2 * points[chosen].T
        for first in range(0, len(points), _BLOCK_ROWS):
            rows = slice(first, first + _BLOCK_ROWS)
            partial = points[rows] @ doubled + norms[chosen]
            best = partial.argmin(axis=1)
            square = partial[np.arange(len(best)), best] + norms[rows]
            nearest[rows] = np.where(square < squares[rows], chosen[best], nearest[rows])
            squares[rows] = np.minimum(square, squares[rows])
    return nearest
