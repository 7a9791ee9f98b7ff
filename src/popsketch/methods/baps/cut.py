"""The best way to cut trees into clusters."""

import numpy as np

from popsketch.kernels.jit import kernel
from popsketch.methods.baps.stirling import Penalty
from popsketch.methods.baps.ward import NO_PARENT


def best_cut(parent: np.ndarray, scores: np.ndarray, penalty: Penalty) -> np.ndarray:
    """The chosen nodes of a forest whose parents come first.

    The prior is not a sum over clusters, so several prices of one more cluster are tried.
    """
    best = np.flatnonzero(parent == NO_PARENT)
    value, guess = scores[best].sum() - penalty(len(best)), len(best)
    most = len(parent) - len(np.unique(parent)) + 1
    while guess < most:
        nodes = np.flatnonzero(_cut(parent, scores - penalty.of_next(guess)))
        if (found := scores[nodes].sum() - penalty(len(nodes))) > value:
            best, value = nodes, found
        guess += max(1, guess // 2)
    return best


@kernel
def _cut(parent: np.ndarray, scores: np.ndarray) -> np.ndarray:
    below, has_children = np.zeros(len(parent)), np.zeros(len(parent), np.bool_)
    is_split, chosen = np.zeros(len(parent), np.bool_), np.zeros(len(parent), np.bool_)
    for node in range(len(parent) - 1, -1, -1):
        is_split[node] = has_children[node] and below[node] > scores[node]
        if parent[node] != NO_PARENT:
            below[parent[node]] += below[node] if is_split[node] else scores[node]
            has_children[parent[node]] = True
    for node in range(len(parent)):
        reached = parent[node] == NO_PARENT or is_split[parent[node]]
        chosen[node] = reached and not is_split[node]
        is_split[node] &= reached
    return chosen
