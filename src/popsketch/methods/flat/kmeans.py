"""k-means: the paper's plain form, and a careful one for ordinary runs."""

import numpy as np

from popsketch.core.errors import UsageError
from popsketch.methods.flat.points import first_twins, numbered_in_order, one_blas_thread

_RESTARTS = 10
_MAX_ROUNDS = 300
_BLOCK_ROWS = 2048


@one_blas_thread()
def kmeans(points: np.ndarray, clusters: int, seed: int) -> np.ndarray:
    """The best of ten greedy k-means++ starts. Fewer distinct points give fewer clusters."""
    space = _Space(points, clusters)
    if len(space.points) <= clusters:
        return space.row_of_sample
    random = np.random.default_rng(seed)
    fits = (space.lloyd(space.spread_start(random), refill=True) for _ in range(_RESTARTS))
    labels = min(fits, key=space.squared_error)
    return numbered_in_order(labels[space.row_of_sample])


@one_blas_thread()
def plain_kmeans(points: np.ndarray, clusters: int, seed: int) -> np.ndarray | None:
    """One start from samples drawn at random. None if a cluster is left empty."""
    space = _Space(points, clusters)
    if len(points) < clusters:
        return None
    samples = np.random.default_rng(seed).choice(len(points), clusters, replace=False)
    start = space.row_of_sample[samples]
    if len(set(start)) < clusters:
        return None
    labels = space.lloyd(start, refill=False)
    return numbered_in_order(labels[space.row_of_sample]) if len(set(labels)) == clusters else None


class _Space:
    """The distinct points, centred, each weighted by its number of copies."""

    def __init__(self, points: np.ndarray, clusters: int) -> None:
        if clusters < 1:
            raise UsageError(f"The number of clusters must be at least 1, not {clusters}.")
        self.clusters = clusters
        points = np.asarray(points, np.float64)
        rows, self.row_of_sample, self.weights = np.unique(
            first_twins(points), return_inverse=True, return_counts=True
        )
        self.points = points[rows]
        self.points -= self.points.mean(axis=0)
        self.norms = np.einsum("ij,ij->i", self.points, self.points)

    def squares_to(self, centres: np.ndarray, rows: slice = slice(None)) -> np.ndarray:
        squares = self.points[rows] @ (-2 * centres.T)
        squares += np.einsum("ij,ij->i", centres, centres)
        squares += self.norms[rows, None]
        return np.maximum(squares, np.finfo(float).tiny, out=squares)

    def spread_start(self, random: np.random.Generator) -> np.ndarray:
        """Draw a few points by squared distance from those chosen; keep the one that helps most."""
        count = len(self.points)
        chosen = [random.choice(count, p=self.weights / self.weights.sum())]
        nearest = self.squares_to(self.points[chosen])[:, 0]
        while len(chosen) < self.clusters:
            odds = self.weights * nearest
            odds[chosen] = 0
            trials = random.choice(count, 2 + int(np.log(self.clusters)), p=odds / odds.sum())
            outcomes = np.minimum(self.squares_to(self.points[trials]), nearest[:, None])
            best = (self.weights @ outcomes).argmin()
            chosen.append(trials[best])
            nearest = outcomes[:, best]
        return np.array(chosen)

    def lloyd(self, start: np.ndarray, *, refill: bool) -> np.ndarray:
        """Iterate until no point moves. An empty cluster takes the worst point, or ends it all."""
        centres = self.points[start]
        labels, sums = np.full(len(self.points), -1), np.zeros_like(centres)
        for _ in range(_MAX_ROUNDS):
            nearest, squares = self._nearest(centres)
            for empty in np.flatnonzero(np.bincount(nearest, minlength=self.clusters) == 0):
                if not refill:
                    return nearest
                shared = np.bincount(nearest)[nearest] > 1
                nearest[np.where(shared, squares, -1).argmax()] = empty
            moved = np.flatnonzero(nearest != labels)
            if not len(moved):
                break
            sums += self._transfers(moved, labels, nearest)
            labels = nearest
            centres = sums / np.bincount(labels, self.weights)[:, None]
        return labels

    def squared_error(self, labels: np.ndarray) -> float:
        sums = self._transfers(np.arange(len(labels)), np.full(len(labels), -1), labels)
        explained = np.square(sums).sum(axis=1) / np.bincount(labels, self.weights)
        return float(self.weights @ self.norms - explained.sum())

    def _nearest(self, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        nearest, least = np.empty(len(self.points), np.int64), np.empty(len(self.points))
        for start in range(0, len(self.points), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            squares = self.squares_to(centres, rows)
            nearest[rows], least[rows] = squares.argmin(axis=1), squares.min(axis=1)
        return nearest, least

    def _transfers(self, moved: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        """What each cluster's sum gains when the points `moved` go from `old` to `new`."""
        gains = np.zeros((self.clusters, self.points.shape[1]))
        names = np.arange(self.clusters)[:, None]
        for start in range(0, len(moved), _BLOCK_ROWS):
            rows = moved[start : start + _BLOCK_ROWS]
            signs = (new[rows] == names).astype(float) - (old[rows] == names)
            gains += (signs * self.weights[rows]) @ self.points[rows]
        return gains
