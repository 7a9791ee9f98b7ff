"""Agglomerative clustering on Euclidean distances, and cutting its dendrogram.

`merges` has a row [left, right, height] for each merge. As in SciPy, samples are nodes 0 .. n - 1
and row i makes node n + i.
"""

from collections.abc import Iterator

import numpy as np

from popsketch.core.errors import UsageError
from popsketch.methods.flat.points import first_twins, numbered_in_order, one_blas_thread

METHODS = ("single", "complete", "average", "centroid", "ward")

_BLOCK_ROWS = 128
# A square below this share of the squared norms has lost too many digits to be taken from them.
_CANCELLED = 1e-6


@one_blas_thread()
def linkage(points: np.ndarray, method: str) -> np.ndarray:
    if method not in METHODS:
        raise UsageError(f"Unknown linkage {method!r}. Choose from {', '.join(METHODS)}.")
    if len(points) < 2:
        return np.empty((0, 3))
    points = np.asarray(points, np.float64)
    if method == "single":
        from popsketch.methods.flat.slink import single_links

        return merges_from_links(single_links(_squares_to_later(points), len(points)))
    from scipy.cluster import hierarchy

    distances = squared_distances(points)
    return hierarchy.linkage(np.sqrt(distances, out=distances), method)[:, :3].copy()


def cut(
    merges: np.ndarray, clusters: int | None = None, distance: float | None = None
) -> np.ndarray:
    """Labels after the merges that leave `clusters` groups, or after those up to `distance`.

    Identical points are never parted, even if that leaves fewer groups. Centroid linkage can put
    a merge lower than one inside it; it then counts as being as high as that one.
    """
    count = len(merges) + 1
    pairs = merges[:, :2].astype(np.int64).tolist()
    peaks = [0.0] * count
    for (left, right), height in zip(pairs, merges[:, 2].tolist(), strict=True):
        peaks.append(max(height, peaks[left], peaks[right]))
    heights = np.array(peaks[count:])
    if clusters is not None and distance is None and clusters >= 1:
        made = (np.arange(count - 1) < count - clusters) | (heights == 0)
    elif distance is not None and clusters is None and distance >= 0:
        made = heights <= distance
    else:
        raise UsageError("Give either a number of clusters from 1 or a distance from 0, not both.")
    top = list(range(2 * count - 1))
    for row in np.flatnonzero(made)[::-1].tolist():
        top[pairs[row][0]] = top[pairs[row][1]] = top[count + row]
    return numbered_in_order(np.array(top[:count]))


def merges_from_links(links: np.ndarray) -> np.ndarray:
    """Merges from rows [sample, sample, height] that span the samples. Ties keep their order."""
    count = len(links) + 1
    merges = links[np.argsort(links[:, 2], kind="stable")].astype(np.float64)
    parent = list(range(2 * count - 1))
    for row, ends in enumerate(merges[:, :2].astype(np.int64).tolist()):
        roots = []
        for node in ends:
            while parent[node] != node:
                parent[node] = parent[parent[node]]
                node = parent[node]
            roots.append(node)
        parent[roots[0]] = parent[roots[1]] = count + row
        merges[row, :2] = sorted(roots)
    return merges


def squared_distances(points: np.ndarray) -> np.ndarray:
    """SciPy's `pdist(points, "sqeuclidean")` at the speed of a matrix product."""
    count = len(points)
    condensed = np.empty(count * (count - 1) // 2)
    for row, squares in _squares_to_later(points):
        start = row * (2 * count - row - 1) // 2
        condensed[start : start + len(squares)] = squares
    return condensed


def _squares_to_later(points: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each row, the last first, with its squared distances to all later rows."""
    count, twins = len(points), first_twins(points)
    # An origin on a sample keeps whole numbers whole, and so keeps tied distances tied.
    shifted = points - points[0]
    norms = np.einsum("ij,ij->i", shifted, shifted)
    buffer = np.empty((min(count, _BLOCK_ROWS), count))
    for start in reversed(range(0, count, _BLOCK_ROWS)):
        block = shifted[start : start + _BLOCK_ROWS]
        products = np.matmul(-2 * block, shifted[start:].T, out=buffer[: len(block), start:])
        for row in reversed(range(start, start + len(block))):
            squares = products[row - start, row + 1 - start :]
            squares += norms[row + 1 :]
            squares += norms[row]
            close = np.flatnonzero(squares <= _CANCELLED * norms[row])
            if len(close):
                squares[close] = 0
                close = close[twins[row + 1 + close] != twins[row]]
                squares[close] = np.square(points[row + 1 + close] - points[row]).sum(axis=1)
            yield row, squares
