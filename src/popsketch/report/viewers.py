"""Files for Microreact, Phandango, GrapeTree and iTOL, whose ids are the tips of one tree."""

import logging
from dataclasses import replace
from pathlib import Path
from textwrap import fill

from popsketch.core.files import write_text
from popsketch.core.quiet import quietly
from popsketch.core.tables import format_table, write_table
from popsketch.core.trees import Tree
from popsketch.formats.newick import format_newick
from popsketch.formats.phylogeny import load_phylogeny
from popsketch.report.results import Results, read_dendrogram, read_results
from popsketch.report.viewer_names import NOT_PLAIN, UNSAFE, viewer_ids

log = logging.getLogger(__name__)

_PLAIN_FOLDER = "plain_names"
_ITOL_LEGEND_MOST = 60
_INSTRUCTIONS = """\
Microreact  Upload microreact.csv and tree.nwk. The id column is "id".
Phandango   Drop phandango.csv and tree.tre on the page.
GrapeTree   Load tree.nwk, then grapetree.tsv. GrapeTree chooses its own colours.
iTOL        Upload tree.nwk, then drop each itol_level_N.txt on the tree."""


def write_viewers(run: Path, tree: Path | None) -> None:
    """Write `run/viewers`, on the user's phylogeny if there is one, else on the dendrogram."""
    results, folder = read_results(run), run / "viewers"
    with quietly():
        shown = load_phylogeny(tree, results.fitted_names) if tree else read_dendrogram(run)
    ids, plain_ids = viewer_ids(shown.tips, UNSAFE), viewer_ids(shown.tips, NOT_PLAIN)
    _write_files(folder, results, shown, ids)
    if plain_ids != ids:
        _write_files(folder / _PLAIN_FOLDER, results, shown, plain_ids)
    if renamed := sum(name != changed for name, changed in ids.items()):
        log.info(f"{renamed} name(s) are changed in the viewer files: see viewers/renamed.tsv.")
    write_text(folder / "README.txt", _readme(results, shown, tree, renamed, plain_ids != ids))


def _write_files(folder: Path, results: Results, tree: Tree, ids: dict[str, str]) -> None:
    rows = {ids[row["sample"]]: row for row in results.fitted if row["sample"] in ids}
    newick = _newick(replace(tree, tips=[ids[tip] for tip in tree.tips]))
    write_text(folder / "tree.nwk", newick)
    write_text(folder / "tree.tre", newick)

    microreact, phandango, grapetree = {"id": [*rows]}, {"id": [*rows]}, {"ID": [*rows]}
    for level, colour_of in results.colours.items():
        clusters = [row[level] for row in rows.values()]
        colours = [colour_of[cluster] for cluster in clusters]
        microreact |= {level: clusters, f"{level}__colour": colours}
        phandango |= {level: clusters, f"{level}:colour": colours}
        grapetree[level] = clusters
        write_text(folder / f"itol_{level}.txt", _itol_strip(level, [*rows], clusters, colour_of))
    for column in results.fitted[0]:
        if column.startswith("support_") or column == "mosaic":
            microreact[column] = grapetree[column] = [row[column] for row in rows.values()]
    _write_columns(folder / "microreact.csv", microreact)
    _write_columns(folder / "phandango.csv", phandango)
    _write_columns(folder / "grapetree.tsv", grapetree)
    renamed = [pair for pair in ids.items() if pair[0] != pair[1]]
    write_table(folder / "renamed.tsv", ("sample", "viewer_id"), renamed)


def _write_columns(path: Path, columns: dict[str, list[str]]) -> None:
    write_table(path, [*columns], zip(*columns.values(), strict=True))


def _newick(tree: Tree) -> str:
    # Viewers know a tree by its opening bracket, which a lone tip does not have.
    return format_newick(Tree(tree.tips, [1, -1], [0.0, 0.0]) if len(tree.tips) == 1 else tree)


def _itol_strip(level: str, ids: list[str], clusters: list[str], colour_of: dict[str, str]) -> str:
    lines = [("DATASET_LABEL", level), ("COLOR", "#2a6fbb"), ("COLOR_BRANCHES", "0")]
    legend = [
        ("LEGEND_TITLE", level),
        ("LEGEND_SHAPES", *"1" * len(colour_of)),
        ("LEGEND_COLORS", *colour_of.values()),
        ("LEGEND_LABELS", *colour_of),
    ]
    data = [(tip, colour_of[cluster], cluster) for tip, cluster in zip(ids, clusters, strict=True)]
    rest = [*lines, *(legend if len(colour_of) <= _ITOL_LEGEND_MOST else []), ("DATA",), *data]
    return "DATASET_COLORSTRIP\n" + format_table(["SEPARATOR TAB"], rest, "\t")


def _readme(results: Results, shown: Tree, tree: Path | None, renamed: int, plain: bool) -> str:
    if tree:
        about = (
            f"tree.nwk and tree.tre are your phylogeny, {tree.name}, pruned to the clustered "
            "samples and under their names. An unrooted tree is rooted at its midpoint."
        )
    else:
        about = (
            "tree.nwk and tree.tre are a dendrogram of the clusters. It is not a phylogeny: it "
            "shows how alike the samples are, not how they descend from one another. To see the "
            "clusters on a phylogeny, give one with --tree."
        )
    notes = [about]
    if failed := len(results.rows) - len(results.fitted):
        notes.append(f"{failed} sample(s) failed quality control and are left out: see qc.tsv.")
    if absent := len(results.fitted) - len(shown.tips):
        notes.append(f"{absent} clustered sample(s) are not on the phylogeny and are left out.")
    if renamed:
        notes.append(f"{renamed} name(s) are changed, as listed in renamed.tsv.")
    if plain:
        notes.append(
            "Some names hold a space or one of ( ) [ ] : ; | which not every viewer reads in a "
            f"tree. In {_PLAIN_FOLDER}/ those characters are underscores. Use its files for "
            "GrapeTree, and for another viewer if tips lack their colours."
        )
    title = "The clusters in tree viewers, in the colours of report.html"
    return "\n\n".join([title, _INSTRUCTIONS, *(fill(note, 90) for note in notes)]) + "\n"
