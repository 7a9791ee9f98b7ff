"""The clades of a tree among some of its genomes, and the atoms that they cut those into."""

from dataclasses import dataclass

import numpy as np

from popsketch.core.trees import Tree
from popsketch.methods.flat.points import grouped


def compacted(labels: np.ndarray) -> np.ndarray:
    """The same partition, with no label unused."""
    return ((np.bincount(labels) > 0).cumsum() - 1)[labels]


@dataclass(frozen=True)
class Atoms:
    order: np.ndarray  # atom i is the members `order[bounds[i] : bounds[i + 1]]`
    bounds: np.ndarray
    clades: np.ndarray  # (clades, 2): each a run of atoms

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def of_members(self, labels: np.ndarray) -> np.ndarray:
        """From the atoms' labels. A member that is in no atom gets -1."""
        spread = np.full(len(self.order), -1)
        spread[self.order[: self.bounds[-1]]] = np.repeat(labels, np.diff(self.bounds))
        return spread

    def labels(self, of_members: np.ndarray) -> np.ndarray:
        return compacted(of_members[self.order[self.bounds[:-1]]])

    def among(self, kept: np.ndarray) -> "Atoms":
        """With the other members moved behind the last atom."""
        kept = kept[self.order]
        bounds, number = np.unique(np.append(0, kept.cumsum())[self.bounds], return_inverse=True)
        clades = number[self.clades]
        order = np.concatenate([self.order[kept], self.order[~kept]])
        return Atoms(order, bounds, clades[clades[:, 0] < clades[:, 1]])


@dataclass(frozen=True)
class Clades:
    order: np.ndarray  # the members from left to right
    runs: np.ndarray  # (clades, 2) of that order, each clade after those inside it
    stem: np.ndarray  # the length of the branch above each

    @property
    def sizes(self) -> np.ndarray:
        return self.runs[:, 1] - self.runs[:, 0]

    def atoms(self, chosen: np.ndarray, partitions: list[np.ndarray]) -> Atoms:
        """Each of the chosen clades, and each cluster of the partitions, is made of whole atoms."""
        runs = self.runs[np.union1d(chosen, len(self.runs) - 1)]
        stretch = np.zeros(len(self.order) + 1, np.int64)
        stretch[runs] = 1
        key = stretch[:-1].cumsum() - 1
        for labels in partitions:
            key = compacted(key * (labels.max() + 1) + labels[self.order])
        order, bounds = grouped(key)
        return Atoms(self.order[order], bounds, bounds.searchsorted(runs))


class Guide:
    """A tree whose tips are the samples, in their order. A sample stands where its twin does."""

    def __init__(self, tree: Tree, twins: np.ndarray) -> None:
        # A branch of no length still parts its clade from the rest.
        least = 1e-9 * (max(tree.length[:-1], default=0) or 1)
        size, depth = (
            [1] * len(twins) + [0] * (len(tree.parent) - len(twins)),
            [0.0] * len(tree.parent),
        )
        for node, parent in enumerate(tree.parent[:-1]):
            size[parent] += size[node]
        start, fork = [0] * len(size), [0.0] * (len(twins) + 1)
        free = size.copy()  # each node's children fill its places from the right
        for node in range(len(size) - 2, -1, -1):
            parent = tree.parent[node]
            depth[node] = depth[parent] + max(tree.length[node], least)
            free[parent] -= size[node]
            start[node] = start[parent] + free[parent]
            if free[parent]:
                fork[start[node] - 1] = depth[parent]
        self._place = np.array(start)[twins]
        self._depth = np.array(depth)[twins]
        self._fork = np.array(fork)  # the depth at which each place parts from the next

    def clades(self, members: np.ndarray) -> Clades:
        order = np.argsort(self._place[members], kind="stable")
        places, firsts = np.unique(self._place[members[order]], return_index=True)
        forks = np.minimum.reduceat(self._fork[: places[-1] + 1], places).tolist()
        forks[-1] = -1.0
        bounds, depths = [*firsts.tolist(), len(members)], self._depth[members[order[firsts]]]
        found, unfinished = [], [(0, -1.0)]  # the clades that go on to the right: start, depth
        for tip, (depth, fork) in enumerate(zip(depths.tolist(), forks, strict=True)):
            start = bounds[tip]
            while True:
                found.append((start, bounds[tip + 1], depth - max(fork, unfinished[-1][1])))
                if unfinished[-1][1] <= fork:
                    break
                start, depth = unfinished.pop()
            if unfinished[-1][1] < fork:
                unfinished.append((start, fork))
        table = np.array(found)
        return Clades(order, table[:, :2].astype(np.int64), table[:, 2])
