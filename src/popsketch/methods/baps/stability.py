"""How far clusters survive when the data are resampled and the clustering is done again."""

import numpy as np

LEFT_OUT = -1

_MANY = 50_000  # genomes
_FOLDS = 10  # a refit leaves one out, of the genomes and of the loci


def usual_refits(genomes: int) -> int:
    return 0 if genomes == 1 else 2 * _FOLDS if genomes <= _MANY else _FOLDS


def kept_by_refits(count: int, refits: int, random: np.random.Generator) -> np.ndarray:
    """(refits, count). All are left out equally often."""
    rounds = [random.permutation(count) % _FOLDS for _ in range(0, refits, _FOLDS)]
    kept = [rounds[refit // _FOLDS] != refit % _FOLDS for refit in range(refits)]
    return np.array(kept, bool).reshape(refits, count)


def shared_members(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """How many genomes each cluster of one partition shares with each of the other."""
    rows, columns = one.max() + 1, other.max() + 1
    return np.bincount(one * columns + other, minlength=rows * columns).reshape(rows, columns)


def jaccard(shared: np.ndarray) -> np.ndarray:
    return shared / np.maximum(shared.sum(axis=0) + shared.sum(axis=1)[:, None] - shared, 1)


def survival(labels: np.ndarray, refit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether each genome stays with its cluster, and each cluster's best Jaccard similarity.

    A cluster lives on where most of its members go, unless more come there from another cluster:
    the rule by which it would keep its name. One with no member in the refit has NaN.
    """
    kept, width = refit != LEFT_OUT, int(refit.max()) + 1
    pairs, shared = np.unique(labels[kept] * width + refit[kept], return_counts=True)
    old, new = np.divmod(pairs, width)
    similarity = np.full(labels.max() + 1, np.nan)
    both = np.bincount(old, shared)[old] + np.bincount(new, shared)[new] - shared
    np.fmax.at(similarity, old, shared / both)
    ranked = np.argsort(-shared, kind="stable")
    for side in (old, new):
        ranked = ranked[np.sort(np.unique(side[ranked], return_index=True)[1])]
    heir = np.full(len(similarity), width)
    heir[old[ranked]] = new[ranked]
    return heir[labels] == refit, similarity
