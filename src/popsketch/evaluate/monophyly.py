"""Which clusters are clades of the user's phylogeny."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from popsketch.core.trees import Tree
from popsketch.formats.phylogeny import read_phylogeny


def monophyly(
    path: Path, samples_of_cluster: Mapping[str, Sequence[str]]
) -> dict[str, bool | None]:
    """Whether each cluster is monophyletic among the clustered samples; None if it has no tips."""
    samples = {sample for members in samples_of_cluster.values() for sample in members}
    clades = Clades(*read_phylogeny(path, samples))
    return {cluster: clades.holds(members) for cluster, members in samples_of_cluster.items()}


class Clades:
    """Tests sets of tips, each in time that grows with the set and not with the tree.

    A set passes if it is a clade, or some of the children of a multifurcation. On an unrooted tree
    it also passes if the other tips do.
    """

    def __init__(self, tree: Tree, rooted: bool) -> None:
        self._tree, self._rooted = tree, rooted
        self._tip = {name: node for node, name in enumerate(tree.tips)}
        self._children = tree.children()

    def holds(self, names: Sequence[str]) -> bool | None:
        tips = {self._tip[name] for name in names if name in self._tip}
        if not tips:
            return None
        tops, filled = self._largest_clades(tips)
        parents = {self._tree.parent[top] for top in tops}
        if len(parents) == 1:
            return True
        return not self._rooted and self._rest_is_a_clade(parents, filled)

    def _largest_clades(self, tips: set[int]) -> tuple[list[int], dict[int, int]]:
        """The largest clades within the set, and how many children of each node lie within it."""
        within, filled = list(tips), dict[int, int]()
        for node in within:
            if (parent := self._tree.parent[node]) >= 0:
                filled[parent] = filled.get(parent, 0) + 1
                if filled[parent] == len(self._children[parent]):
                    within.append(parent)
        whole = set(within)
        return [node for node in within if self._tree.parent[node] not in whole], filled

    def _rest_is_a_clade(self, parents: set[int], filled: dict[int, int]) -> bool:
        """Whether the set takes every side branch on the way from its lowest fork to the root."""
        node = min(parents)
        for _ in range(len(parents) - 1):
            node = self._tree.parent[node]
            if node not in parents or filled[node] != len(self._children[node]) - 1:
                return False
        return self._tree.parent[node] < 0
