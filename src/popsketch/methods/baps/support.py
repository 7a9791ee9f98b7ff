"""Which of a group's clusters a genome belongs to, and how sure that is.

Support is the share of bootstrap replicates in which the cluster still fits best.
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


class Placement(NamedTuple):
    cluster: np.ndarray
    second: np.ndarray
    support: np.ndarray


def place(
    loci: Loci, labels: np.ndarray, planes: np.ndarray, own: np.ndarray, threads: int = 1
) -> Placement:
    """Members, for which `own` is not OUTSIDER, keep their cluster."""
    if not labels.any():
        return only_cluster(len(own))
    fits, rows, blocks = (
        PredictiveLikelihood(loci, labels),
        np.arange(len(own))[:, None],
        loci.blocks(),
    )
    whole = fits.of(planes, own, loci.tiles, threads)
    whole[own != OUTSIDER, own[own != OUTSIDER]] = np.inf
    ranked = np.argsort(-whole, axis=1, kind="stable")[:, : 1 + _RIVALS]
    runs = parallel_ranges(
        lambda a, b: [fits.of(planes, own, tiles)[rows, ranked] for tiles in blocks[a:b]],
        len(blocks),
        threads,
    )
    by_block = np.stack([block for run in runs for block in run], axis=2)
    leads = by_block[:, :1] - by_block[:, 1:]
    return Placement(ranked[:, 0], ranked[:, 1], _share_of_wins(leads))


def only_cluster(genomes: int) -> Placement:
    return Placement(np.zeros(genomes, np.int64), np.full(genomes, NO_SECOND), np.ones(genomes))


def _share_of_wins(leads: np.ndarray) -> np.ndarray:
    """From (genomes, rivals, blocks). Fits are binary fractions, so these sums are exact."""
    blocks = leads.shape[2]
    # RandomState's stream is frozen, so a stored model gives the same support in every release.
    draws = np.random.RandomState(0).multinomial(blocks, [1 / blocks] * blocks, _REPLICATES)
    shares = []
    for first in range(0, len(leads), _BLOCK_ROWS):
        some = leads[first : first + _BLOCK_ROWS]
        sums = (some.reshape(-1, blocks) @ draws.T.astype(float)).reshape(
            len(some), -1, _REPLICATES
        )
        shares.append((1 + np.sign(sums.min(axis=1)).mean(axis=1)) / 2)
    return np.concatenate(shares)
