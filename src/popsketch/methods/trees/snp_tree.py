"""The tree of all genomes, at a cost that stays in proportion to the rest of a run."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from popsketch.core.trees import Tree, midpoint_root
from popsketch.methods.flat.points import members_of, one_blas_thread
from popsketch.methods.trees.joining import Branches, neighbour_joining
from popsketch.methods.trees.shared_changes import subtract_shared_changes
from popsketch.methods.trees.ward import ward_groups
from popsketch.store.calls import MISSING
from popsketch.store.genotypes import Genotypes

_MOST_JOINED = 10_000  # genomes in one run of neighbour joining
_MOST_PARTS, _USUAL_PART, _LARGEST_PART = 768, 48, 400  # of a larger collection
_ALWAYS_EXACT = 400  # genomes
_MOST_CHANGES = 5_000_000  # from the anchors, for the shared ones to be counted


@one_blas_thread()
def snp_tree(names: list[str], genotypes: Genotypes, vectors: np.ndarray) -> tuple[Tree, str]:
    """Rooted at its midpoint; and how it was made. `vectors` is the projection in whole numbers."""
    builder, rows = _Builder(genotypes, vectors), np.arange(len(names))
    if len(rows) > _MOST_JOINED:
        found, how = builder.in_parts(rows, rows[:0]), "in parts, on exact SNP distances in each"
    elif genotypes.square_is_cheap or len(rows) <= _ALWAYS_EXACT:
        found, how = neighbour_joining(genotypes.square.copy()), "on exact SNP distances"
    else:
        found = neighbour_joining(builder.distances(rows))
        how = "on SNP distances, exact between near genomes and estimated between far ones"
    numbers = [f"{row:08}" for row in range(len(names))]  # rooting sorts the tips by name
    tree = midpoint_root(Tree(numbers, found.parent.tolist(), found.length.tolist()))
    return replace(tree, tips=names), f"neighbour joining {how}"


@dataclass(frozen=True)
class _Builder:
    genotypes: Genotypes
    vectors: np.ndarray

    def distances(self, rows: np.ndarray) -> np.ndarray:
        """Exact within groups of near genomes, and from every genome to each group's anchor.

        With anchors a and b, d(i, j) is d(i, b) + d(a, j) - d(a, b), less what i and j share of
        their changes from a and b. That is nothing if the groups are separate parts of a tree.
        """
        if len(rows) <= _ALWAYS_EXACT:
            return self.genotypes.among(rows)
        group, groups, anchors = self._groups(rows, int(len(rows) ** 0.5))
        to_anchor = self.genotypes.between(rows[anchors], rows)
        distances = np.empty((len(rows), len(rows)), np.int32)
        for members, anchor, from_anchor in zip(groups, anchors, to_anchor, strict=True):
            offsets = (to_anchor[:, members] - to_anchor[:, anchor, None]).T
            distances[members] = offsets.copy().take(group, axis=1) + from_anchor
        if to_anchor[group, np.arange(len(rows))].sum() <= _MOST_CHANGES:
            bits, threads = self.genotypes.bits, self.genotypes.threads
            subtract_shared_changes(distances, bits, rows, rows[anchors[group]], threads)
        for members in groups:
            distances[np.ix_(members, members)] = self.distances(rows[members])
        return np.maximum(distances, 0, out=distances)

    def in_parts(self, rows: np.ndarray, outgroup: np.ndarray) -> Branches:
        """The tree of the groups' anchors, with each anchor replaced by its group's own tree.

        `outgroup` has the one genome to root it on, or none.
        """
        if len(rows) <= _LARGEST_PART:
            return neighbour_joining(
                self.genotypes.among(np.append(rows, outgroup))
            ).rooted_on_last_tip()
        _, groups, anchors = self._groups(rows, min(_MOST_PARTS, len(rows) // _USUAL_PART))
        tips = np.append(rows[anchors], outgroup)
        apart = self.genotypes.among(tips)
        top = neighbour_joining(apart.copy())
        np.fill_diagonal(apart, apart.max() + 1)
        outgroups = tips[apart.argmin(axis=1), None]
        alone = replace(self, genotypes=replace(self.genotypes, threads=1))
        with ThreadPoolExecutor(self.genotypes.threads) as pool:
            parts = list(pool.map(alone.in_parts, (rows[members] for members in groups), outgroups))
        return _grafted(top.rooted_on_last_tip() if len(outgroup) else top, parts, groups, anchors)

    def _groups(
        self, rows: np.ndarray, count: int
    ) -> tuple[np.ndarray, list[np.ndarray], np.ndarray]:
        """Each genome's group, each group's genomes, and its anchor: one with few missing calls."""
        group = ward_groups(
            self.vectors if len(rows) == len(self.vectors) else self.vectors[rows], count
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
    top: Branches, parts: list[Branches], groups: list[np.ndarray], anchors: np.ndarray
) -> Branches:
    made = sum(map(len, groups))
    total = 2 * made - 1
    parent, length = np.full(total, -1), np.zeros(total)
    top_nodes = np.arange(total - len(top.parent), total)
    top_lengths = top.length.copy()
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
    return Branches(parent, length)
