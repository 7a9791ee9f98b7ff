"""A numeric matrix with its rows and its most variable columns both in clustered order."""

from pathlib import Path
from typing import Any

import numpy as np

from popsketch.core.trees import Tree
from popsketch.methods.flat.points import all_squares
from popsketch.report.drawing import branches, ordered_tips, packed
from popsketch.store.vector_file import VectorFile

MOST_COLUMNS = 200


def matrix_heatmap(path: Path, rows: Tree) -> dict[str, Any]:
    """The values of the tips of `rows`, in their order. A missing value is NaN."""
    file = VectorFile(path)
    names = file.metadata["columns"]
    values = file.read(ordered_tips(rows))
    known = ~np.isnan(values)
    means = values.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
    centred = np.subtract(values, means, out=np.zeros_like(values), where=known)
    spread = np.einsum("ij,ij->j", centred, centred)
    chosen = np.sort(np.argsort(-spread, kind="stable")[:MOST_COLUMNS])
    columns = average_linkage(centred[:, chosen].T, [names[column] for column in chosen])
    order = chosen[columns.tip_order()]
    return {
        "columns": ordered_tips(columns),
        "allColumns": len(names),
        "tree": branches(columns),
        "values": packed(values[:, order]),
        "means": means[order].tolist(),
        "range": float(np.percentile(np.abs(centred[:, order]), 98)) or 1.0,
    }


def average_linkage(points: np.ndarray, names: list[str]) -> Tree:
    """For a few hundred points, which this joins in less time than SciPy takes to import."""
    count = len(points)
    distances = np.sqrt(all_squares(points))
    np.fill_diagonal(distances, np.inf)
    node, size = list(range(count)), [1] * count  # of the group that each row stands for
    parent, height = [-1] * (2 * count - 1), [0.0] * count
    for joined in range(count, len(parent)):
        kept, gone = divmod(int(distances.argmin()), count)
        height.append(float(distances[kept, gone]))
        parent[node[kept]] = parent[node[gone]] = joined
        mean = np.average(distances[[kept, gone]], axis=0, weights=[size[kept], size[gone]])
        distances[kept] = distances[:, kept] = mean
        distances[gone] = distances[:, gone] = np.inf
        node[kept], size[kept] = joined, size[kept] + size[gone]
    return Tree(names, parent, [height[above] - height[at] for at, above in enumerate(parent)])
