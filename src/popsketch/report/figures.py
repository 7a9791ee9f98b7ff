"""The data from which the page's script draws. A sample is known by its row in clusters.csv."""

from pathlib import Path
from typing import Any

from popsketch.core.trees import Tree
from popsketch.formats.phylogeny import prune
from popsketch.report.colours import colours_of
from popsketch.report.drawing import branches, evenly_spaced, ordered_tips, subtree
from popsketch.report.geometry import map_and_distances
from popsketch.report.matrix_heatmap import matrix_heatmap
from popsketch.report.results import Results, read_dendrogram

MOST_HEATMAP_SAMPLES = 700
MOST_TREE_CLUSTERS = 300


def figure_data(
    run: Path,
    kind: str,
    results: Results,
    summary: list[dict[str, str]],
    references: dict[str, list[str]],
) -> dict[str, Any]:
    names = [row["sample"] for row in results.rows]
    dendrogram = read_dendrogram(run)
    # Even steps along the dendrogram give each cluster its share of the heatmap.
    tips = ordered_tips(dendrogram)
    picked = [tips[at] for at in evenly_spaced(len(tips), MOST_HEATMAP_SAMPLES)]
    shown = subtree(dendrogram, picked)
    number_of = {name: number for number, name in enumerate(names)}
    sample_map, distances = map_and_distances(run / "projection.parquet", shown, number_of)
    columns = {column: [row[column] for row in results.rows] for column in results.rows[0]}
    has_matrix = kind in ("matrix", "presence")
    return {
        "kind": kind,
        "names": columns.pop("sample"),
        "levels": [
            _labelling(level_title(level), columns[level], colours)
            for level, colours in results.colours.items()
        ],
        "references": [
            _labelling(title, labels, colours_of(filter(None, labels)))
            for title, labels in references.items()
        ],
        "details": {
            column: cells
            for column, cells in columns.items()
            if not column.startswith("level_") and any(cells)
        },
        "clusters": summary,
        "trees": [
            _cluster_tree(dendrogram, summary, colours) for colours in results.colours.values()
        ],
        "map": sample_map,
        "distances": distances,
        "matrix": matrix_heatmap(run / "shards" / "matrix.parquet", shown) if has_matrix else None,
    }


def level_title(level: str) -> str:
    return level.replace("level_", "Level ")


def _labelling(title: str, labels: list[str], colours: dict[str, str]) -> dict[str, Any]:
    """`codes` gives each sample's place in `labels`, or -1 if it has none."""
    code_of = {label: code for code, label in enumerate(colours)}
    codes = [code_of.get(label, -1) for label in labels]
    return {"title": title, "labels": [*colours], "colours": [*colours.values()], "codes": codes}


def _cluster_tree(
    dendrogram: Tree, summary: list[dict[str, str]], clusters: dict[str, str]
) -> dict[str, Any]:
    """The largest of the clusters. Each is a clade, so any one member can stand for it."""
    rows = [row for row in summary if row["cluster"] in clusters]
    largest = sorted(rows, key=lambda row: -int(row["size"]))[:MOST_TREE_CLUSTERS]
    tree = prune(dendrogram, {row["representative"]: row["cluster"] for row in largest})
    return {"clusters": ordered_tips(tree), **branches(tree)}
