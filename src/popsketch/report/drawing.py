"""Trees as lines to draw, and arrays in the compact form that the page's script reads."""

import base64
from collections.abc import Iterable
from typing import Any

import numpy as np

from popsketch.core.trees import Tree
from popsketch.formats.phylogeny import prune


def packed(values: np.ndarray, dtype: str = "<f4") -> str:
    return base64.b64encode(values.astype(dtype).tobytes()).decode()


def evenly_spaced(count: int, most: int) -> np.ndarray:
    """At most `most` of the positions below `count`, the first and the last among them."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def subtree(tree: Tree, tips: Iterable[str]) -> Tree:
    return prune(tree, {tip: tip for tip in tips})


def ordered_tips(tree: Tree) -> list[str]:
    return [tree.tips[tip] for tip in tree.tip_order()]


def branches(tree: Tree) -> dict[str, Any]:
    """One broken line: `depth` runs from 0 at the root to 1, and `place` counts the tips."""
    depth = [0.0] * len(tree.parent)
    for node in reversed(range(len(depth) - 1)):
        depth[node] = depth[tree.parent[node]] + max(0.0, tree.length[node])
    deepest = max(depth) or 1.0
    depth = [round(value / deepest, 4) for value in depth]
    order = tree.tip_order()
    place = {tip: float(rank) for rank, tip in enumerate(order)}
    depths: list[float | None] = []
    places: list[float | None] = []
    for node, children in enumerate(tree.children()):
        if children:
            place[node] = round((place[children[0]] + place[children[-1]]) / 2, 2)
        for child in children:
            depths += (depth[node], depth[node], depth[child], None)
            places += (place[node], place[child], place[child], None)
    return {"depth": depths, "place": places, "tipDepth": [depth[tip] for tip in order]}
