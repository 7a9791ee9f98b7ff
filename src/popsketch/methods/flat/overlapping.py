"""Groups that overlap, so that no gap parts them, as in most expression data."""

import numpy as np

from popsketch.methods.flat.kmeans import kmeans
from popsketch.methods.flat.pca import pca
from popsketch.methods.flat.points import all_squares, one_blas_thread, spaced

_COMPONENTS, _ABOVE_NOISE = 20, 1.5  # a component counts with this many times the median variance
_MOST_CLUSTERS, _SMALLEST = 12, 5
_JUDGED = 1000  # points
_STRONG_EVIDENCE = 10  # a difference of BIC


@one_blas_thread()
def overlapping_groups(points: np.ndarray, seed: int) -> np.ndarray:
    """k-means on the components that stand out, unless one Gaussian explains those as well.

    The number of clusters is the one with the best silhouette.
    """
    components = pca(points, _COMPONENTS)
    variances = components.explained_variance
    noise = np.median(variances[variances >= 1e-9 * variances[0]])
    scores = components.scores[:, variances > _ABOVE_NOISE * noise]
    some = scores[spaced(np.arange(len(scores)), _JUDGED)]
    most = min(_MOST_CLUSTERS, len(some) // _SMALLEST) if some.size else 0
    tried = [kmeans(some, count, seed) for count in range(2, most + 1)]
    tried = [labels for labels in tried if np.bincount(labels).min() >= _SMALLEST]
    together = np.zeros(len(points), np.int64)
    if not tried:
        return together
    one_gaussian = _bic(some, together[: len(some)])
    if max(_bic(some, labels) for labels in tried) < one_gaussian + _STRONG_EVIDENCE:
        return together
    distances = np.sqrt(all_squares(some))
    best = max(tried, key=lambda labels: _silhouette(distances, labels))
    return kmeans(scores, int(best.max()) + 1, seed)


def _bic(points: np.ndarray, labels: np.ndarray) -> float:
    """Of a mixture of Gaussians with these clusters' means and one covariance. Higher is better."""
    (count, width), sizes = points.shape, np.bincount(labels)
    centres = np.eye(len(sizes))[labels].T @ points / sizes[:, None]
    residuals = points - centres[labels]
    variances, axes = np.linalg.eigh(residuals.T @ residuals / count)
    variances = np.maximum(variances, 1e-9 * points.var())
    squares = (((points[:, None] - centres) @ axes) ** 2 / variances).sum(axis=2)
    fit = np.logaddexp.reduce(np.log(sizes / count) - squares / 2, axis=1).sum()
    return 2 * fit - count * np.log(variances).sum() - len(sizes) * (width + 1) * np.log(count)


def _silhouette(distances: np.ndarray, labels: np.ndarray) -> float:
    own = np.eye(labels.max() + 1)[labels]
    means = distances @ own / (own.sum(axis=0) - own)
    inside, outside = means[own == 1], np.where(own, np.inf, means).min(axis=1)
    return float(np.mean((outside - inside) / np.maximum(inside, outside)))
