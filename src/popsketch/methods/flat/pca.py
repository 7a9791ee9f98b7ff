"""Principal components with NumPy alone: SciPy takes longer to import than a map takes to make."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from popsketch.core.errors import UsageError
from popsketch.methods.flat.points import first_twins, one_blas_thread

# Up to this side, a whole eigendecomposition is as quick as iterating.
_DIRECT_SIDE = 200
_TOLERANCE = 1e-10
# The cells centred at a time, so that a large input is never copied whole and stays in cache.
_BLOCK_CELLS = 1 << 17


@dataclass(frozen=True)
class Components:
    """`scores` is `(points - mean) @ axes.T`. Each axis has its largest entry positive."""

    scores: np.ndarray  # (samples, components)
    explained_variance: np.ndarray
    explained_ratio: np.ndarray
    axes: np.ndarray  # (components, columns), orthonormal
    mean: np.ndarray


@one_blas_thread()
def pca(points: np.ndarray, components: int) -> Components:
    """The leading components, or as many as there are rows or columns if that is fewer."""
    if components < 1:
        raise UsageError(f"The number of components must be at least 1, not {components}.")
    samples, columns = points.shape
    components = min(components, samples, columns)
    # Clipped so that a constant column centres to exactly zero.
    mean = points.mean(axis=0).clip(points.min(axis=0), points.max(axis=0))
    axes = _leading_axes(points, mean, components)
    largest = np.abs(axes).argmax(axis=1)
    axes *= np.sign(axes[np.arange(components), largest])[:, None]

    parts, total = [], 0.0
    for block in _centred_blocks(points, mean):
        parts.append(block @ axes.T)
        total += float(np.vdot(block, block))
    scores = np.vstack(parts)[first_twins(points)]
    squares = np.square(scores).sum(axis=0)
    ratio = squares / total if total else np.zeros(components)
    return Components(scores, squares / max(samples - 1, 1), ratio, axes, mean)


@one_blas_thread()
def gram_coordinates(gram: np.ndarray) -> np.ndarray:
    """Centred points with the distances of an integer Gram matrix, widest axis first.

    Samples at distance zero get the very same row, which rounding would otherwise deny them.
    """
    norms = np.diag(gram)
    twin = (norms[:, None] + norms == 2 * gram).argmax(axis=1)
    # Moving the origin to the first sample is exact in integers, and keeps the floats small.
    shifted = (gram - gram[0] - gram[:, :1] + gram[0, 0]).astype(np.float64)
    shifted -= shifted.mean(axis=0)
    shifted -= shifted.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(shifted)
    rank = int((values > values[-1] * len(values) * np.finfo(float).eps).sum())
    if rank == 0:
        return np.zeros((len(gram), 1))
    points = (vectors[:, -rank:] * np.sqrt(values[-rank:]))[:, ::-1]
    points *= np.sign(points[np.abs(points).argmax(axis=0), np.arange(rank)])
    return points[twin]


def scatter_product(points: np.ndarray, mean: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Rows of `vectors` times the scatter matrix, which is never formed."""
    product = np.zeros_like(vectors)
    for block in _centred_blocks(points, mean):
        product += (vectors @ block.T) @ block
    return product


def leading_eigenvectors(
    multiply: Callable[[np.ndarray], np.ndarray], side: int, count: int, most: int | None = None
) -> np.ndarray:
    """Block Lanczos from a fixed start, for a symmetric matrix known by its product with rows.

    It stops when converged, or after `most` products with single rows.
    """
    most = min(side, most or side)
    basis, images = np.empty((0, side)), np.empty((0, side))
    block = np.random.default_rng(0).standard_normal((count, side))
    while True:
        block = block[: side - len(basis)]
        for _ in range(2):
            block = np.linalg.qr((block - (block @ basis.T) @ basis).T)[0].T
        basis, images = np.vstack([basis, block]), np.vstack([images, multiply(block)])
        values, mixes = np.linalg.eigh(basis @ images.T)
        values, mixes = values[::-1][:count], mixes[:, ::-1][:, :count].T
        vectors = mixes @ basis
        block = mixes @ images - values[:, None] * vectors
        pending = np.linalg.norm(block, axis=1) > _TOLERANCE * abs(values[0])
        if not pending.any() or len(basis) >= most:
            return vectors
        block = block[pending]


def _centred_blocks(points: np.ndarray, mean: np.ndarray, rows: int = 16) -> Iterator[np.ndarray]:
    """Blocks of at least `rows` rows, each overwriting the last."""
    rows = min(len(points), max(rows, _BLOCK_CELLS // points.shape[1]))
    buffer = np.empty((rows, points.shape[1]))
    for start in range(0, len(points), rows):
        block = points[start : start + rows]
        yield np.subtract(block, mean, out=buffer[: len(block)])


def _leading_axes(points: np.ndarray, mean: np.ndarray, count: int) -> np.ndarray:
    samples, columns = points.shape
    if min(samples, columns) > max(_DIRECT_SIDE, 20 * count):
        return leading_eigenvectors(
            lambda rows: scatter_product(points, mean, rows), columns, count
        )
    if columns <= samples:
        scatter = np.zeros((columns, columns))
        for block in _centred_blocks(points, mean, rows=columns):
            scatter += block.T @ block
        return np.linalg.eigh(scatter)[1][:, ::-1][:, :count].T.copy()
    centred = points - mean
    left = np.linalg.eigh(centred @ centred.T)[1][:, ::-1][:, :count]
    # QR scales the axes, and keeps them orthonormal beyond the rank of the data.
    return np.linalg.qr(centred.T @ left)[0].T.copy()
