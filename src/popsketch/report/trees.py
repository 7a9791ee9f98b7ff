"""The trees that the figures and the viewers show."""

from dataclasses import dataclass
from pathlib import Path

from popsketch.core.quiet import quietly
from popsketch.core.trees import Tree
from popsketch.formats.newick import parse_newick
from popsketch.formats.phylogeny import load_phylogeny
from popsketch.report.results import Results


@dataclass(frozen=True)
class ShownTree:
    tree: Tree
    title: str  # empty if it is not worth drawing
    about: str  # a sentence on how it was made
    unit: str | None = None  # of its branches, if that is known
    newick: str | None = None  # kept if it was read from our own file, to save writing it again


def own_tree(results: Results) -> ShownTree:
    if (path := results.folder / "tree.nwk").exists():
        about = f"The tree is made by {results.about['tree']}, and rooted at its midpoint."
        unit = next(iter(results.summary.values()), results.about)["unit"]
        return _read(path, "Neighbour-joining tree", about, unit)
    if results.about["is_batch"]:
        tips = [results.names[row] for row in results.passed]
        star = Tree(tips, [len(tips)] * len(tips) + [-1], [1.0] * len(tips) + [0.0])
        return ShownTree(star, "", "The tree only lists the samples: it is not a phylogeny.")
    about = (
        "The tree is a dendrogram of the clusters. It is not a phylogeny: it shows how alike the "
        "samples are, not how they descend from one another."
    )
    return _read(results.folder / "dendrogram.nwk", "Dendrogram", about, None)


def users_tree(results: Results, path: Path) -> ShownTree:
    with quietly():
        tree = load_phylogeny(path, [results.names[row] for row in results.passed])
    about = (
        f"The tree is your phylogeny, {path.name}, pruned to the clustered samples and under their "
        "names. An unrooted tree is rooted at its midpoint."
    )
    if absent := len(results.passed) - len(tree.tips):
        about += f" {absent:,} clustered sample(s) are not on it and are left out."
    return ShownTree(tree, f"Phylogeny ({path.name})", about, "")


def _read(path: Path, title: str, about: str, unit: str | None) -> ShownTree:
    newick = path.read_bytes().decode()
    return ShownTree(parse_newick(newick), title, about, unit, newick)
