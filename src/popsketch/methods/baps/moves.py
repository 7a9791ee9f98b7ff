"""The changes that the trees of a partition's clusters suggest, each with its exact gain.

A move takes one node of a cluster's tree to another cluster, or to a NEW one. Taking the root
merges two clusters.
"""

from typing import NamedTuple

import numpy as np

from popsketch.methods.baps.cut import best_cut
from popsketch.methods.baps.objective import TOLERANCE, Objective, Partition
from popsketch.methods.baps.space import Landmarks
from popsketch.methods.baps.ward import NO_PARENT, WardTree, ward_top
from popsketch.methods.flat.points import grouped

NEW = -1

_TIPS, _FEWEST_TIPS = 192, 12  # over all clusters, and in each
_TARGETS, _MERGE_TARGETS = 3, 12


class ClusterTree(NamedTuple):
    tree: WardTree
    squares: np.ndarray  # from each of the space's points to the cluster's centroid


class Shapes:
    """Of clusters in one space. Each is computed once."""

    def __init__(self, space: Landmarks, keys: np.ndarray) -> None:
        self.space, self._keys, self.work = space, keys, 0
        self._known: dict[int, ClusterTree] = {}

    def of(self, labels: np.ndarray) -> list[ClusterTree]:
        order, bounds = grouped(labels)
        keys = np.add.reduceat(self._keys[order], bounds[:-1]).tolist()
        for cluster, key in enumerate(keys):
            if key not in self._known:
                self._known[key] = self._shape(order[bounds[cluster] : bounds[cluster + 1]])
        return [self._known[key] for key in keys]

    def _shape(self, members: np.ndarray) -> ClusterTree:
        space = self.space
        tips = max(_FEWEST_TIPS, _TIPS * len(members) // len(space.point))
        points, sizes = np.unique(space.point[members], return_counts=True)
        mean = np.einsum("i,ij->j", sizes / len(members), space.squares[points])
        self.work += 6 * len(points) ** 2 + len(points) * len(mean) + 20 * len(members) + 60_000
        spread = (mean[points] * sizes).sum() / len(members) / 2
        return ClusterTree(ward_top(space, members, tips), mean - spread)


class Moves:
    def __init__(self, objective: Objective, shapes: Shapes, partition: Partition) -> None:
        self._objective, self._labels = objective, partition.labels
        known = shapes.of(partition.labels)
        self._lay_out([shape.tree for shape in known])
        start, stop, roots = self._start, self._stop, self._roots
        near, targets = self._near_clusters(known, shapes.space.point)
        home, there = roots[self._cluster], roots[targets]
        sets = [
            (start, stop, stop, stop),
            (start[home], stop[home], stop, start),
            (start[near], stop[near], start[there], stop[there]),
        ]
        scores = objective.of_sets(self._order, np.concatenate(sets, axis=1).T)
        self._scores, rest, joined = np.split(scores, [len(start), 2 * len(start)])
        leaving = rest - self._scores[home]
        inner = np.flatnonzero(self._parent != NO_PARENT)
        self.node = np.concatenate([inner, near])
        self.source = self._cluster[self.node]
        self.target = np.concatenate([np.full(len(inner), NEW), targets])
        arriving = np.concatenate([self._scores[inner], joined - self._scores[there]])
        self._gain = leaving[self.node] + arriving
        # In the number of clusters.
        self.change = (self.target == NEW).astype(int) - (self._parent[self.node] == NO_PARENT)
        penalty, count = objective.penalty, len(roots)
        prices = np.array([penalty(max(1, count + by)) - penalty(count) for by in (-1, 0, 1)])
        self.net_gain = self._gain - prices[self.change + 1]

    def best_cut(self) -> np.ndarray:
        """Labels, with every cluster cut where that is best."""
        nodes = best_cut(self._parent, self._scores, self._objective.penalty)
        nodes = nodes[np.argsort(self._start[nodes])]
        labels = np.empty_like(self._labels)
        labels[self._order] = np.repeat(np.arange(len(nodes)), (self._stop - self._start)[nodes])
        return labels

    def best_together(self, allowed: np.ndarray) -> list[int]:
        """Gainful moves that touch no cluster twice, so that their gains add up."""
        gainful = np.flatnonzero(allowed & (self.net_gain > TOLERANCE))
        penalty, count = self._objective.penalty, len(self._roots)
        chosen: list[int] = []
        touched: set[int] = set()
        for move in gainful[np.argsort(-self.net_gain[gainful], kind="stable")].tolist():
            ends = {int(self.source[move]), int(self.target[move])} - {NEW}
            after = count + int(self.change[move])
            if touched.isdisjoint(ends) and self._gain[move] > penalty(after) - penalty(count):
                chosen.append(move)
                touched, count = touched | ends, after
        return chosen

    def labels_after(self, moves: list[int]) -> np.ndarray:
        labels = self._labels.copy()
        for unused, move in enumerate(moves, len(self._roots)):
            node, target = self.node[move], self.target[move]
            members = self._order[self._start[node] : self._stop[node]]
            labels[members] = unused if target == NEW else target
        return labels

    def _lay_out(self, trees: list[WardTree]) -> None:
        nodes = [len(tree.start) for tree in trees]
        self._cluster = np.repeat(np.arange(len(trees)), nodes)
        self._roots = np.cumsum([0, *nodes[:-1]])
        offset = np.cumsum([0, *(len(tree.order) for tree in trees)])[self._cluster]
        self._order = np.concatenate([tree.order for tree in trees])
        self._start = np.concatenate([tree.start for tree in trees]) + offset
        self._stop = np.concatenate([tree.stop for tree in trees]) + offset
        parent = np.concatenate([tree.parent for tree in trees])
        self._parent = np.where(parent == NO_PARENT, parent, parent + self._roots[self._cluster])

    def _near_clusters(
        self, shapes: list[ClusterTree], point: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of a node and another cluster whose centroid is among its nearest."""
        points = point[self._order]
        is_first = np.append(True, points[1:] != points[:-1])
        is_first[self._start] = True
        runs = np.append(np.flatnonzero(is_first), len(points))
        squares = np.array([shape.squares for shape in shapes]).T[points[runs[:-1]]]
        before = np.zeros((len(runs), len(shapes)))
        np.cumsum(squares * np.diff(runs)[:, None], axis=0, out=before[1:])
        sums = before[runs.searchsorted(self._stop)] - before[runs.searchsorted(self._start)]
        sums[np.arange(len(sums)), self._cluster] = np.inf
        ranked = np.argsort(sums, axis=1, kind="stable")[:, : min(_MERGE_TARGETS, len(shapes) - 1)]
        wanted = np.where(self._parent == NO_PARENT, _MERGE_TARGETS, _TARGETS)
        nodes, ranks = np.nonzero(np.arange(ranked.shape[1]) < wanted[:, None])
        return nodes, ranked[nodes, ranks]
