"""Nested levels: each cluster is divided in turn, with its own size and its own variable loci."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial

import numpy as np

from popsketch.methods.baps.guided import Guide
from popsketch.methods.baps.loci import loci_of, shared_codes
from popsketch.methods.baps.score import baps_score
from popsketch.methods.baps.search import best_partition, sound_partition
from popsketch.methods.baps.support import NO_SECOND, Placement, place
from popsketch.methods.flat.points import (
    first_equal,
    members_of,
    numbered_in_order,
    one_blas_thread,
)

log = logging.getLogger(__name__)

_FIRST_BUDGET, _DEEPER_BUDGET = 7e8, 3e8  # of a level's search, in the scorer's units of work
_PROGRESS_SECONDS = 10


@dataclass(frozen=True)
class Level:
    labels: np.ndarray  # from 0, over the whole level
    score: float | None = None  # below level 1, the sum of the parents' own scores
    support: np.ndarray | None = None  # allows for the doubt at the levels above
    second: np.ndarray | None = None  # the best-fitting sibling, or NO_SECOND


def nested_levels(
    bits: np.ndarray,
    vectors: np.ndarray,
    depth: int,
    seed: int,
    threads: int = 1,
    guide: Guide | None = None,
) -> list[Level]:
    """`bits` are the samples' calls, and `vectors` their projection in whole numbers."""
    divider = _Divider(bits, shared_codes(bits, threads), vectors, seed, guide)
    levels: list[Level] = []
    groups, support = [np.arange(len(bits))], np.ones(len(bits))
    for number in range(1, depth + 1):
        labels, second = np.empty((2, len(bits)), np.int64)
        score, clusters, support, shown = 0.0, 0, support.copy(), time.monotonic()
        divide = partial(divider.divide, level=number, threads=max(1, threads // len(groups)))
        blas = one_blas_thread() if len(groups) > 1 else nullcontext()
        with blas, ThreadPoolExecutor(threads) as pool:
            divisions = zip(groups, pool.map(divide, groups), strict=True)
            for done, (members, (placed, own_score)) in enumerate(divisions, 1):
                labels[members] = clusters + placed.cluster
                second[members] = placed.second + clusters * (placed.second != NO_SECOND)
                support[members] *= placed.support
                score, clusters = score + own_score, clusters + int(placed.cluster.max()) + 1
                if time.monotonic() - shown > _PROGRESS_SECONDS:
                    log.info(f"Level {number}: {done:,} of {len(groups):,} groups are divided.")
                    shown = time.monotonic()
        levels.append(Level(labels, score, support, second))
        groups = members_of(labels)
    return levels


@dataclass(frozen=True)
class _Divider:
    bits: np.ndarray
    shared: np.ndarray
    vectors: np.ndarray
    seed: int
    guide: Guide | None

    def divide(self, members: np.ndarray, level: int, threads: int) -> tuple[Placement, float]:
        loci, share = (
            loci_of(self.bits, members, self.shared, threads),
            len(members) / len(self.bits),
        )
        if self.guide:
            twins = first_equal(self.bits[member] for member in members)
            cut = partial(self.guide.cut, members=members, twins=twins)
            found = sound_partition(loci, cut, threads)
        else:
            random = np.random.default_rng([self.seed, level, members[0]])
            budget = share * (_FIRST_BUDGET if level == 1 else _DEEPER_BUDGET)
            vectors = self.vectors if share == 1 else self.vectors[members]
            found = best_partition(loci, vectors, random, budget, threads)
        found = numbered_in_order(found)
        return place(loci, found, loci.planes, found, threads), baps_score(loci, found, threads)
