"""Cutting the user's phylogeny, in place of a tree of our own."""

import numpy as np

from popsketch.core.trees import Tree
from popsketch.methods.baps.cut import best_cut
from popsketch.methods.baps.objective import Objective
from popsketch.methods.baps.ward import NO_PARENT


class Guide:
    """A phylogeny whose tips are the samples, in their order. Every node is a run of tips."""

    def __init__(self, tree: Tree) -> None:
        self._place = np.argsort(tree.tip_order())
        start = [*self._place.tolist(), *[len(tree.tips)] * (len(tree.parent) - len(tree.tips))]
        stop = [*(self._place + 1).tolist(), *[0] * (len(tree.parent) - len(tree.tips))]
        for node, parent in enumerate(tree.parent[:-1]):
            start[parent], stop[parent] = (
                min(start[parent], start[node]),
                max(stop[parent], stop[node]),
            )
        self._runs = np.column_stack([start, stop])

    def cut(self, objective: Objective, members: np.ndarray, twins: np.ndarray) -> np.ndarray:
        """Labels for these samples. Each follows its twin, wherever the tree has put it."""
        order = np.argsort(self._place[members])
        runs = np.searchsorted(self._place[members][order], self._runs)
        longest_first = np.array([1, -1], np.int64)
        runs = np.unique(runs[runs[:, 0] < runs[:, 1]] * longest_first, axis=0) * longest_first
        scores = objective.of_sets(order, runs[:, [0, 1, 1, 1]])
        chosen = runs[best_cut(_parents(runs), scores, objective.penalty)]
        labels = np.empty(len(members), np.int64)
        labels[order] = np.repeat(np.arange(len(chosen)), chosen[:, 1] - chosen[:, 0])
        return objective.partition(labels[twins]).labels


def _parents(runs: np.ndarray) -> np.ndarray:
    """Of nested runs, sorted by start and then longest first."""
    stops, path, parents = runs[:, 1].tolist(), [0], [NO_PARENT]
    for node in range(1, len(stops)):
        while stops[path[-1]] < stops[node]:
            path.pop()
        parents.append(path[-1])
        path.append(node)
    return np.array(parents)
