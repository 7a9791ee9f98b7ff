"""The map of the samples and the heatmap of their distances, both from the projection."""

from pathlib import Path
from typing import Any

import numpy as np

from popsketch.core.trees import Tree
from popsketch.methods.flat.pca import pca
from popsketch.methods.flat.points import all_squares
from popsketch.report.drawing import branches, ordered_tips, packed
from popsketch.store.vector_file import VectorFile

MAP_COMPONENTS = 6
_DISTANCE_STEPS = 65535


def map_and_distances(
    projection: Path, shown: Tree, number_of: dict[str, int]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The tips of `shown` fill the heatmap and fix the map's axes; every sample is on the map."""
    file, tips = VectorFile(projection), ordered_tips(shown)
    vectors = file.read(tips)
    components = pca(vectors, MAP_COMPONENTS)
    scores = np.zeros((len(number_of), max(2, len(components.axes))))
    numbers = np.array([number_of[tip] for tip in tips])
    if len(tips) == len(file.samples):
        scores[numbers, : len(components.axes)] = components.scores
    else:
        everyone = np.array([number_of[sample] for sample in file.samples])
        origin = components.axes @ components.mean
        for rows, values in file.batches():
            scores[everyone[rows], : len(origin)] = values @ components.axes.T - origin
    explained = [*components.explained_ratio.round(4).tolist(), 0.0][: scores.shape[1]]
    vectors -= components.mean
    return (
        {"scores": [packed(column) for column in scores.T], "explained": explained},
        {"samples": numbers.tolist(), "tree": branches(shown), **_distances(vectors)},
    )


def _distances(points: np.ndarray) -> dict[str, Any]:
    """The lower triangle, row by row, in whole steps up to the largest distance."""
    distances = np.sqrt(all_squares(points)[np.tri(len(points), k=-1, dtype=bool)])
    step = float(distances.max(initial=0)) / _DISTANCE_STEPS or 1.0
    return {"step": step, "steps": packed(np.rint(distances / step), "<u2")}
