"""Ward's tree over some of a space's genomes, laid out so that every node is a run of them."""

from dataclasses import dataclass

import numpy as np

from popsketch.kernels.jit import kernel
from popsketch.methods.baps.space import Landmarks

NO_PARENT = -1


@dataclass(frozen=True)
class WardTree:
    """Node 0 is the root, and a parent comes before its children."""

    order: np.ndarray  # the genomes; node i is `order[start[i] : stop[i]]`
    start: np.ndarray
    stop: np.ndarray
    parent: np.ndarray


def ward_top(space: Landmarks, members: np.ndarray, tips: int) -> WardTree:
    """The tree's top, down to at most `tips` groups."""
    points, of_member, sizes = np.unique(
        space.point[members], return_inverse=True, return_counts=True
    )
    pairs, costs = ward_merges(space.squares, points, sizes)
    made = np.argsort(costs, kind="stable")
    opened = np.zeros(len(costs), bool)
    opened[made[max(0, len(made) - tips + 1) :]] = True
    opened &= costs > 0
    place, nodes = _lay_out(pairs, opened, sizes)
    order = members[np.argsort(place[of_member], kind="stable")]
    return WardTree(order, *nodes.T)


@kernel
def ward_merges(
    squares: np.ndarray, points: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By the nearest-neighbour chain. Merge i makes node `len(points) + i`.

    Its cost is the rise in the sum of squared distances to centroids.
    """
    count = len(points)
    cost, size = np.empty((count, count), np.float32), np.empty(count)
    node, chain, live = np.arange(count), np.empty(count, np.int64), np.arange(count)
    for i in range(count):
        size[i] = sizes[i]
    for i in range(count):
        for j in range(count):
            cost[i, j] = squares[points[i], points[j]] * (size[i] * size[j] / (size[i] + size[j]))
        cost[i, i] = np.inf
    pairs, costs = np.empty((count - 1, 2), np.int64), np.empty(count - 1)
    floor, links = np.zeros(count), 0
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
    return pairs, costs


@kernel
def _lay_out(
    pairs: np.ndarray, opened: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Where each point starts; and the shown nodes, as rows of (start, stop, parent)."""
    count = len(sizes)
    size, start = np.empty(2 * count - 1, np.int64), np.zeros(2 * count - 1, np.int64)
    for point in range(count):
        size[point] = sizes[point]
    for merge in range(count - 1):
        size[count + merge] = size[pairs[merge, 0]] + size[pairs[merge, 1]]
    nodes, row_of = np.empty((2 * count - 1, 3), np.int64), np.zeros(2 * count - 1, np.int64)
    nodes[0, 0], nodes[0, 1], nodes[0, 2] = 0, size[-1], NO_PARENT
    shown = 1
    for merge in range(count - 2, -1, -1):
        at = start[count + merge]
        for side in range(2):
            child = pairs[merge, side]
            start[child] = at
            at += size[child]
            if opened[merge]:
                nodes[shown, 0], nodes[shown, 1] = start[child], at
                nodes[shown, 2], row_of[child] = row_of[count + merge], shown
                shown += 1
    return start[:count], nodes[:shown]
