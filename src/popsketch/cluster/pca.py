"""Principal components with NumPy alone: SciPy takes longer to import than a map takes to make."""

from dataclasses import dataclass

import numpy as np

from popsketch.errors import UsageError

# Up to this side, a whole eigendecomposition is as quick as iterating.
_DIRECT_SIDE = 200
_TOLERANCE = 1e-10
# The rows centred at a time, so that a large input is never copied whole.
_BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Components:
    """`scores` is `(points - mean) @ axes.T`. Each axis has its largest entry positive."""

    scores: np.ndarray  # (samples, components)
    explained_variance: np.ndarray
    explained_ratio: np.ndarray
    axes: np.ndarray  # (components, columns), orthonormal
    mean: np.ndarray


def pca(points: np.ndarray, components: int) -> Components:
    """The leading components, or as many as there are rows or columns if that is fewer."""
    if components < 1:
        raise UsageError(f"The number of components must be at least 1, not {components}.")
    samples, columns = points.shape
    components = min(components, samples, columns)
    mean = points.mean(axis=0)
    axes = _leading_axes(points, mean, components)
    largest = np.abs(axes).argmax(axis=1)
    axes *= np.sign(axes[np.arange(components), largest])[:, None]

    scores, total = np.empty((samples, components)), 0.0
    for start in range(0, samples, _BLOCK_ROWS):
        block = points[start : start + _BLOCK_ROWS] - mean
        scores[start : start + _BLOCK_ROWS] = block @ axes.T
        total += float(np.vdot(block, block))
    squares = np.square(scores).sum(axis=0)
    ratio = squares / total if total else np.zeros(components)
    return Components(scores, squares / max(samples - 1, 1), ratio, axes, mean)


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


def _leading_axes(points: np.ndarray, mean: np.ndarray, count: int) -> np.ndarray:
    samples, columns = points.shape
    side = min(samples, columns)
    if side > max(_DIRECT_SIDE, 20 * count):
        return _krylov_axes(points, mean, count)
    if columns <= samples:
        scatter = np.zeros((columns, columns))
        for start in range(0, samples, _BLOCK_ROWS):
            block = points[start : start + _BLOCK_ROWS] - mean
            scatter += block.T @ block
        return np.linalg.eigh(scatter)[1][:, ::-1][:, :count].T.copy()
    centred = points - mean
    left = np.linalg.eigh(centred @ centred.T)[1][:, ::-1][:, :count]
    # QR scales the axes, and keeps them orthonormal beyond the rank of the data.
    return np.linalg.qr(centred.T @ left)[0].T.copy()


def _krylov_axes(points: np.ndarray, mean: np.ndarray, count: int) -> np.ndarray:
    """Block Lanczos on the scatter matrix, which is never formed, from a fixed start."""
    columns = points.shape[1]
    random = np.random.default_rng(0)
    basis, images = np.empty((0, columns)), np.empty((0, columns))
    block = random.standard_normal((count, columns))
    while True:
        block = block[: columns - len(basis)]
        for _ in range(2):
            block = np.linalg.qr((block - (block @ basis.T) @ basis).T)[0].T
        along = block @ points.T - (block @ mean)[:, None]
        image = along @ points - along.sum(axis=1, keepdims=True) * mean
        basis, images = np.vstack([basis, block]), np.vstack([images, image])
        values, vectors = np.linalg.eigh(basis @ images.T)
        values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count].T
        axes = vectors @ basis
        block = vectors @ images - values[:, None] * axes
        pending = np.linalg.norm(block, axis=1) > _TOLERANCE * abs(values[0])
        if not pending.any() or len(basis) == columns:
            return axes
        block = block[pending]
