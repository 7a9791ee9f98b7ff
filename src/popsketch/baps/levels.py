"""Nested levels: each cluster is divided in turn, with its own size and its own variable loci."""

import hashlib
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from popsketch.baps.guided import Guide
from popsketch.baps.loci import loci_of, shared_codes
from popsketch.baps.score import baps_score
from popsketch.baps.search import best_partition, sound_partition
from popsketch.baps.support import NO_SECOND, place
from popsketch.cluster.points import members_of, numbered_in_order

log = logging.getLogger(__name__)

# Of a level's search, in the scorer's units of work: a fixed part, and more for each call.
_FIRST_BUDGET, _DEEPER_BUDGET, _BUDGET_A_CALL = 7e8, 3e8, 1.0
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
    levels: list[Level] = []
    groups, support = [np.arange(len(bits))], np.ones(len(bits))
    shared = shared_codes(bits, threads)
    for number in range(1, depth + 1):
        labels, second = np.empty((2, len(bits)), np.int64)
        score, clusters, support = 0.0, 0, support.copy()
        for members in map(_with_progress(number, len(bits)), groups):
            loci = loci_of(bits, members, shared, threads)
            if guide:
                cut = partial(guide.cut, members=members, twins=_twins(bits, members))
                found = sound_partition(loci, cut, threads)
            else:
                random = np.random.default_rng([seed, number, members[0]])
                fixed = _FIRST_BUDGET if number == 1 else _DEEPER_BUDGET
                budget = len(members) * (fixed / len(bits) + _BUDGET_A_CALL * loci.count)
                own = vectors if len(members) == len(bits) else vectors[members]
                found = best_partition(loci, own, random, budget, threads)
            found = numbered_in_order(found)
            placed = place(loci, found, loci.planes, found, threads)
            labels[members] = clusters + found
            second[members] = np.where(
                placed.second == NO_SECOND, NO_SECOND, clusters + placed.second
            )
            support[members] *= placed.support
            score += baps_score(loci, found, threads)
            clusters += int(found.max()) + 1
        levels.append(Level(labels, score, support, second))
        groups = members_of(labels)
    return levels


def _twins(bits: np.ndarray, members: np.ndarray) -> np.ndarray:
    seen: dict[bytes, int] = {}
    digests = (hashlib.sha256(bits[member].data).digest() for member in members)
    return np.array([seen.setdefault(digest, at) for at, digest in enumerate(digests)])


def _with_progress(level: int, samples: int) -> Callable[[np.ndarray], np.ndarray]:
    shown, done = time.monotonic(), 0

    def note(members: np.ndarray) -> np.ndarray:
        nonlocal shown, done
        if time.monotonic() - shown > _PROGRESS_SECONDS:
            log.info(f"Level {level}: {done:,} of {samples:,} samples are done.")
            shown = time.monotonic()
        done += len(members)
        return members

    return note
