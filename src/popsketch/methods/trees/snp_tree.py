"""The tree of all genomes, at a cost that stays in proportion to the rest of a run."""

from dataclasses import dataclass, replace

import numpy as np

from popsketch.core.trees import Tree, midpoint_root, prune, root_above
from popsketch.methods.flat.points import members_of
from popsketch.methods.trees.joining import neighbour_joining
from popsketch.methods.trees.ward import ward_groups
from popsketch.store.calls import MISSING
from popsketch.store.genotypes import Genotypes

_MOST_JOINED = 10_000  # genomes in one run of neighbour joining
_MOST_PARTS, _USUAL_PART, _LARGEST_PART = 768, 48, 400  # of a larger collection
_ALWAYS_EXACT = 400  # genomes


def snp_tree(names: list[str], genotypes: Genotypes, vectors: np.ndarray) -> tuple[Tree, str]:
    """Rooted at its midpoint; and how it was made. `vectors` is the projection in whole numbers."""
    numbers = [f"{row:08}" for row in range(len(names))]  # rooting sorts the tips by name
    builder, rows = _Builder(numbers, genotypes, vectors), np.arange(len(names))
    if len(rows) > _MOST_JOINED:
        tree, how = builder.in_parts(rows), "in parts, on exact SNP distances within each"
    elif genotypes.square_is_cheap or len(rows) <= _ALWAYS_EXACT:
        tree, how = neighbour_joining(numbers, genotypes.square.copy()), "on exact SNP distances"
    else:
        tree = neighbour_joining(numbers, builder.distances(rows))
        how = "on SNP distances, exact between near genomes and estimated between far ones"
    return replace(midpoint_root(tree), tips=names), f"neighbour joining {how}"


@dataclass(frozen=True)
class _Builder:
    names: list[str]
    genotypes: Genotypes
    vectors: np.ndarray

    def distances(self, rows: np.ndarray) -> np.ndarray:
        """Exact within groups of near genomes, and from every genome to each group's anchor.

        With anchors a and b, d(i, j) is taken as d(i, b) + d(a, j) - d(a, b). That is exact if
        the distances fit a tree in which the two groups do not overlap.
        """
        if len(rows) <= _ALWAYS_EXACT:
            return self.genotypes.between(rows, rows)
        group, groups, anchors = self._groups(rows, int(len(rows) ** 0.5))
        to_anchor = self.genotypes.between(rows[anchors], rows)
        distances = np.empty((len(rows), len(rows)), np.int32)
        for members, anchor, from_anchor in zip(groups, anchors, to_anchor, strict=True):
            offsets = (to_anchor[:, members] - to_anchor[:, anchor, None]).T
            distances[members] = np.maximum(offsets[:, group] + from_anchor, 0)
            distances[np.ix_(members, members)] = self.distances(rows[members])
        return distances

    def in_parts(self, rows: np.ndarray) -> Tree:
        """The tree of the groups' anchors, with each anchor replaced by its group's own tree."""
        if len(rows) <= _LARGEST_PART:
            return self._joined(rows)
        _, groups, anchors = self._groups(rows, min(_MOST_PARTS, len(rows) // _USUAL_PART))
        apart = self.genotypes.between(rows[anchors], rows[anchors])
        top = neighbour_joining([""] * len(anchors), apart.copy())
        np.fill_diagonal(apart, apart.max() + 1)
        parts = [
            self._rooted(rows[members], rows[anchors[nearest]])
            for members, nearest in zip(groups, apart.argmin(axis=1), strict=True)
        ]
        return _grafted([self.names[row] for row in rows.tolist()], top, parts, groups, anchors)

    def _joined(self, rows: np.ndarray) -> Tree:
        names = [self.names[row] for row in rows.tolist()]
        return neighbour_joining(names, self.genotypes.between(rows, rows))

    def _rooted(self, rows: np.ndarray, outgroup: int) -> Tree:
        if len(rows) > _LARGEST_PART:
            return midpoint_root(self.in_parts(rows))
        tree = self._joined(np.append(rows, outgroup))
        return prune(root_above(tree, len(rows), 0), {name: name for name in tree.tips[:-1]})

    def _groups(
        self, rows: np.ndarray, count: int
    ) -> tuple[np.ndarray, list[np.ndarray], np.ndarray]:
        """Each genome's group, each group's genomes, and its anchor: one with few missing calls."""
        group = ward_groups(
            self.vectors if len(rows) == len(self.names) else self.vectors[rows], count
        )
        if not group.any():
            group = np.arange(len(rows)) * count // len(rows)
        groups, anchors = members_of(group), []
        for members in groups:
            some = members[:: len(members) // 16 + 1]
            gaps = np.bitwise_count(self.genotypes.bits[rows[some], MISSING]).sum(axis=1)
            anchors.append(some[gaps.argmin()])
        return group, groups, np.array(anchors)


def _grafted(
    names: list[str], top: Tree, parts: list[Tree], groups: list[np.ndarray], anchors: np.ndarray
) -> Tree:
    total, made = 2 * len(names) - 1, len(names)
    parent, length = np.full(total, -1), np.zeros(total)
    top_nodes = np.arange(total - len(top.parent), total)
    top_lengths = np.array(top.length)
    for at, (part, members) in enumerate(zip(parts, groups, strict=True)):
        nodes = np.append(members, np.arange(made, made + len(members) - 1))
        parent[nodes], length[nodes] = nodes[part.parent], part.length
        top_nodes[at], made = nodes[-1], made + len(members) - 1
        # The anchor stays as far from the rest of the tree as it was.
        node = int(members.searchsorted(anchors[at]))
        while part.parent[node] >= 0:
            top_lengths[at], node = top_lengths[at] - part.length[node], part.parent[node]
    parent[top_nodes[:-1]] = top_nodes[top.parent[:-1]]
    length[top_nodes] = np.maximum(top_lengths, 0)
    return Tree(names, parent.tolist(), length.tolist())
