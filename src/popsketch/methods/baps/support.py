"""Which of a group's clusters a genome belongs to, and how sure that is.

Its support here is the share of bootstrap replicates of the loci in which it still fits best.
"""

from typing import NamedTuple

import numpy as np

from popsketch.core.threads import parallel_ranges
from popsketch.methods.baps.loci import Loci
from popsketch.methods.baps.predictive import OUTSIDER, PredictiveLikelihood

NO_SECOND = -1

_RIVALS = 3
_REPLICATES = 200
_BLOCK_ROWS = 2048
_MOST_HELD = 500_000  # genomes times clusters, whose fits in every block are held at once


class Placement(NamedTuple):
    cluster: np.ndarray
    second: np.ndarray
    support: np.ndarray
    lead: np.ndarray  # of the cluster's fit over the second's


def place(
    loci: Loci, labels: np.ndarray, planes: np.ndarray, own: np.ndarray, threads: int = 1
) -> Placement:
    """Members, for which `own` is not OUTSIDER, keep their cluster."""
    if not labels.any():
        return only_cluster(len(own))
    fits, blocks = PredictiveLikelihood(loci, labels), loci.blocks()
    rows, clusters = np.arange(len(own)), int(labels.max()) + 1

    def by_block(planes: np.ndarray, own: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(genomes, columns, blocks)."""
        rows = np.arange(len(own))[:, None]
        runs = parallel_ranges(
            lambda a, b: [fits.of(planes, own, tiles)[rows, columns] for tiles in blocks[a:b]],
            len(blocks),
            threads,
        )
        return np.stack([block for run in runs for block in run], axis=2)

    held = by_block(planes, own, np.arange(clusters)) if len(own) * clusters <= _MOST_HELD else None
    whole = fits.of(planes, own, loci.tiles, threads) if held is None else held.sum(axis=2)
    ranked = np.empty((len(own), min(clusters, 1 + _RIVALS)), np.int64)
    best = np.empty(ranked.shape)
    for rank in range(ranked.shape[1]):
        ranked[:, rank] = np.where((own == OUTSIDER) | (rank > 0), whole.argmax(axis=1), own)
        best[:, rank], whole[rows, ranked[:, rank]] = whole[rows, ranked[:, rank]], -np.inf
    lead, support = best[:, 0] - best[:, 1], np.ones(len(own))
    if held is None:
        # Among many genomes, the members that lead as their fellows do are left to the refits.
        usual = (
            np.bincount(ranked[:, 0], lead)[ranked[:, 0]] / np.bincount(ranked[:, 0])[ranked[:, 0]]
        )
        rows = np.flatnonzero((own == OUTSIDER) | (lead <= usual / 2))
        best = by_block(planes.take(rows, axis=1), own[rows], ranked[rows])
    else:
        best = held[rows[:, None], ranked]
    support[rows] = _share_of_wins(best[:, :1] - best[:, 1:])
    return Placement(ranked[:, 0], ranked[:, 1], support, lead)


def only_cluster(genomes: int) -> Placement:
    cluster = np.zeros(genomes, np.int64)
    return Placement(cluster, cluster + NO_SECOND, np.ones(genomes), np.zeros(genomes))


def _share_of_wins(leads: np.ndarray) -> np.ndarray:
    """From (genomes, rivals, blocks). Fits are binary fractions, so these sums are exact."""
    blocks = leads.shape[2]
    # RandomState's stream is frozen, so a stored model gives the same support in every release.
    draws = np.random.RandomState(0).multinomial(blocks, [1 / blocks] * blocks, _REPLICATES)
    shares, doubtful = np.ones(len(leads)), np.flatnonzero((leads <= 0).any(axis=(1, 2)))
    for first in range(0, len(doubtful), _BLOCK_ROWS):
        some = doubtful[first : first + _BLOCK_ROWS]
        sums = leads[some].reshape(-1, blocks) @ draws.T.astype(float)
        least = sums.reshape(len(some), -1, _REPLICATES).min(axis=1)
        shares[some] = (1 + np.sign(least).mean(axis=1)) / 2
    return shares
