"""The user's own phylogeny, fitted to the samples."""

import logging
from collections.abc import Iterable
from pathlib import Path

from popsketch.core.trees import Tree, midpoint_root, prune
from popsketch.formats.newick import read_tree_and_rooting
from popsketch.samples.names import match_names

log = logging.getLogger(__name__)


def load_phylogeny(path: Path, samples: Iterable[str]) -> Tree:
    """A rooted tree over those of the samples that it has, under their names and sorted by them."""
    tree, rooted = read_phylogeny(path, samples)
    if rooted:
        return tree
    log.info(f"{path}: the tree is unrooted, so it is rooted at its midpoint.")
    return midpoint_root(tree)


def read_phylogeny(path: Path, samples: Iterable[str]) -> tuple[Tree, bool]:
    """The tree pruned to the samples, and whether the file's tree was rooted."""
    whole, rooted = read_tree_and_rooting(path)
    pairs = match_names(samples, whole.tips, path).pairs
    pruned = prune(whole, {tip: sample for sample, tip in pairs.items()})
    return pruned, is_rooted(whole) if rooted is None else rooted


def is_rooted(tree: Tree) -> bool:
    """Tree builders write an unrooted tree with three or more branches at its first fork."""
    children = tree.children()
    fork = children[-1]
    while len(fork) == 1:
        fork = children[fork[0]]
    return len(fork) < 3
