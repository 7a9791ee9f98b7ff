"""Ward's tree, and groups of similar genomes cut from it."""

import numpy as np

from popsketch.kernels.jit import kernel
from popsketch.methods.trees.landmarks import landmarks_of

_MOST_LANDMARKS = 768


def ward_groups(vectors: np.ndarray, count: int) -> np.ndarray:
    """Labels for up to `count` groups of like size: the largest nodes of the tree are opened."""
    landmarks = landmarks_of(vectors, min(_MOST_LANDMARKS, 8 * count))
    points, of_genome, sizes = np.unique(landmarks.point, return_inverse=True, return_counts=True)
    pairs, size = ward_merges(landmarks.squares, points, sizes)[0].tolist(), sizes.tolist()
    for left, right in pairs:
        size.append(size[left] + size[right])
    opened = set(np.argsort(size[len(points) :], kind="stable")[::-1][: count - 1].tolist())
    group = list(range(len(size)))
    for merge in reversed(range(len(pairs))):
        if merge not in opened:
            group[pairs[merge][0]] = group[pairs[merge][1]] = group[len(points) + merge]
    return np.unique(group[: len(points)], return_inverse=True)[1][of_genome]


def ward_merges(
    squares: np.ndarray, points: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By the nearest-neighbour chain. Merge i makes node `len(points) + i`.

    Its cost is the rise in the sum of squared distances to centroids.
    """
    count = len(points)
    pairs, costs = np.empty((count - 1, 2), np.int64), np.empty(count - 1)
    scratch = (
        np.empty((count, count), np.float32),
        np.zeros(count),
        np.tile(np.arange(count), (3, 1)),
    )
    _merge(squares, points, sizes.astype(float), *scratch, pairs, costs)
    return pairs, costs


@kernel
def _merge(
    squares: np.ndarray,
    points: np.ndarray,
    size: np.ndarray,
    cost: np.ndarray,
    floor: np.ndarray,
    numbers: np.ndarray,
    pairs: np.ndarray,
    costs: np.ndarray,
) -> None:
    count, links, node, chain, live = len(points), 0, numbers[0], numbers[1], numbers[2]
    for i in range(count):
        for j in range(count):
            cost[i, j] = squares[points[i], points[j]] * (size[i] * size[j] / (size[i] + size[j]))
        cost[i, i] = np.inf
    for merge in range(count - 1):
        left = count - merge
        if links == 0:
            chain[0], links = live[0], 1
        while True:
            a = chain[links - 1]
            b = before = chain[links - 2] if links > 1 else a
            least = cost[a, b]
            for at in range(left):
                if cost[a, live[at]] < least:
                    b, least = live[at], cost[a, live[at]]
            if b == before:
                break
            chain[links] = b
            links += 1
        links -= 2
        # Rounding must not put a merge below one inside it.
        costs[merge] = floor[b] = max(least, floor[a], floor[b])
        pairs[merge, 0], pairs[merge, 1], node[b] = node[b], node[a], count + merge
        kept = 0
        for at in range(left):
            c = live[at]
            live[kept] = c
            kept += c != a
            if c != a and c != b:
                joined = (size[a] + size[c]) * cost[a, c] + (size[b] + size[c]) * cost[b, c]
                joined = (joined - size[c] * least) / (size[a] + size[b] + size[c])
                cost[b, c] = cost[c, b] = max(joined, min(cost[a, c], cost[b, c]))
        size[b] += size[a]
