"""A tree of all fitted samples in which every cluster is a clade. It is not a phylogeny."""

import math

import numpy as np

from popsketch.core.trees import Tree
from popsketch.methods.flat.points import all_squares, members_of, one_blas_thread
from popsketch.methods.trees.landmarks import landmarks_of
from popsketch.methods.trees.ward import ward_merges
from popsketch.model.fit.summary import centroid_and_squares

_LANDMARKS, _FEW_LANDMARKS, _MANY = 768, 96, 4000  # in a cluster: few, among many samples


def tree_of_merges(samples: list[str], merges: np.ndarray) -> Tree:
    tree = _Growing(samples)
    for left, right, height in merges.tolist():
        tree.join([int(left), int(right)], height)
    return tree.finished()


@one_blas_thread()
def nested_ward(
    samples: list[str], vectors: np.ndarray, scale: float, levels: list[np.ndarray]
) -> Tree:
    """A height is the root mean square distance between the two sides, times `scale`."""
    tree, clusters = _Growing(samples), members_of(levels[-1])
    tops = [_within(tree, vectors, members) for members in clusters]
    centroids = np.array([vectors[members].mean(axis=0) for members in clusters])
    firsts = np.array([members[0] for members in clusters])
    for above in [*reversed(levels[:-1]), np.zeros(len(samples), np.int64)]:
        families, sizes = members_of(above[firsts]), np.array([tree.size[top] for top in tops])
        tops = [
            tree.add_clusters([tops[c] for c in family], centroids[family]) for family in families
        ]
        centroids = np.array([np.average(centroids[f], axis=0, weights=sizes[f]) for f in families])
        firsts = firsts[[family[0] for family in families]]
    return tree.finished(scale)


def _within(tree: "_Growing", vectors: np.ndarray, members: np.ndarray) -> int:
    """Samples that share one of the space's points hang from one node."""
    space = landmarks_of(vectors[members], _LANDMARKS if len(vectors) <= _MANY else _FEW_LANDMARKS)
    points, of_member = np.unique(space.point, return_inverse=True)
    nodes = []
    for some in (members[rows] for rows in members_of(of_member)):
        if len(some) == 1:
            nodes.append(int(some[0]))
        else:
            scatter = float(centroid_and_squares(vectors, some)[1].sum())
            nodes.append(
                tree.join(some.tolist(), math.sqrt(2 * scatter / (len(some) - 1)), scatter)
            )
    return tree.add_ward(nodes, space.squares[np.ix_(points, points)])


class _Growing:
    def __init__(self, samples: list[str]) -> None:
        self._tips, count = samples, len(samples)
        self._parent, self._height = [-1] * count, [0.0] * count
        self.size, self._scatter = [1] * count, [0.0] * count

    def join(self, nodes: list[int], height: float, added_scatter: float = 0.0) -> int:
        for node in nodes:
            self._parent[node] = len(self.size)
        self._parent.append(-1)
        self._height.append(max(height, *(self._height[node] for node in nodes)))
        self._scatter.append(added_scatter + sum(self._scatter[node] for node in nodes))
        self.size.append(sum(self.size[node] for node in nodes))
        return len(self.size) - 1

    def add_ward(self, nodes: list[int], squares: np.ndarray) -> int:
        """Join these nodes, given the squared distances between their centroids."""
        sizes = np.array([self.size[node] for node in nodes])
        pairs, costs = ward_merges(squares, np.arange(len(nodes)), sizes)
        for pair, cost in zip(pairs.tolist(), costs.tolist(), strict=True):
            sides = [nodes[side] for side in pair]
            square = sum((cost + self._scatter[side]) / self.size[side] for side in sides)
            nodes.append(self.join(sides, math.sqrt(square), cost))
        return nodes[-1]

    def add_clusters(self, nodes: list[int], centroids: np.ndarray) -> int:
        """Join these nodes as equals: by their sizes, Ward would line the large ones up last."""
        sizes = np.array([self.size[node] for node in nodes])
        spreads = np.array([self._scatter[node] for node in nodes]) / sizes
        apart = all_squares(centroids - centroids[0])
        inside = [[at] for at in range(len(nodes))]
        for pair in ward_merges(apart, np.arange(len(nodes)), np.ones_like(sizes))[0].tolist():
            left, right = (inside[side] for side in pair)
            squares = apart[np.ix_(left, right)] + spreads[left, None] + spreads[right]
            square = float(np.average(squares, weights=np.outer(sizes[left], sizes[right])))
            sides = [nodes[side] for side in pair]
            between = square - sum(self._scatter[side] / self.size[side] for side in sides)
            cost = between / sum(1 / self.size[side] for side in sides)
            nodes.append(self.join(sides, math.sqrt(square), cost))
            inside.append(left + right)
        return nodes[-1]

    def finished(self, scale: float = 1.0) -> Tree:
        height = self._height
        lengths = [scale * (height[above] - height[at]) for at, above in enumerate(self._parent)]
        return Tree(self._tips, self._parent, lengths)
