"""Nested levels: each cluster is divided in turn, with its own size and its own variable loci.

Refits go down the levels beside the fit, each dividing the clusters that it found itself.
"""

import logging
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from popsketch.core.threads import parallel_ranges
from popsketch.core.trees import Tree
from popsketch.methods.baps.cut import CutGroup
from popsketch.methods.baps.group import REFIT_LOCI, Group
from popsketch.methods.baps.loci import Loci, counted_loci, loci_of
from popsketch.methods.baps.score import baps_score
from popsketch.methods.baps.search import AnnealedGroup
from popsketch.methods.baps.stability import LEFT_OUT, kept_by_refits, survival, usual_refits
from popsketch.methods.baps.support import NO_SECOND, Placement, only_cluster
from popsketch.methods.flat.points import (
    first_equal,
    members_of,
    one_blas_thread,
)
from popsketch.methods.trees.clades import Guide, compacted
from popsketch.store.code_counts import code_counts

log = logging.getLogger(__name__)

UNKNOWN = -1  # in an earlier run's labels

_SAME_GROUP = 0.9  # the Jaccard similarity at which a refit's group uses the fitted one's loci
_FULL_EFFORTS, _LEAST_EFFORT = 5, 0.2  # in one level; and for one group
_PROGRESS_SECONDS = 10

Refitted = tuple[int, np.ndarray]  # a refit's number, and the genomes of one of its clusters


@dataclass(frozen=True)
class Level:
    labels: np.ndarray  # from 0, over the whole level
    score: float | None = None  # below level 1, the sum of the parents' own scores
    support: np.ndarray | None = None  # allows for the doubt at the levels above
    second: np.ndarray | None = None  # the best-fitting sibling, or NO_SECOND
    stability: np.ndarray | None = None  # of each cluster


@one_blas_thread()
def nested_levels(
    bits: np.ndarray,
    tree: Tree,
    depth: int,
    seed: int,
    threads: int = 1,
    *,
    cut: bool = False,
    earlier: Sequence[np.ndarray] = (),
    refits: int | None = None,
) -> list[Level]:
    """`bits` are the calls of the tree's tips. With `cut`, every cluster is one of its clades."""
    twins, totals = _twins(bits), code_counts(bits, np.arange(len(bits)), threads)
    kind = CutGroup if cut else AnnealedGroup
    refits = usual_refits(len(bits)) if refits is None else refits
    kept = kept_by_refits(len(bits), refits, np.random.default_rng(seed))
    divider = _Divider(bits, totals, totals > 1, Guide(tree, twins), kind, kept, seed, earlier)
    labels, again = np.zeros(len(bits), np.int64), np.where(kept, np.int32(0), np.int32(LEFT_OUT))
    stays, support, levels = kept.copy(), np.ones(len(bits)), []
    for number in range(1, depth + 1):
        placed, score, again = divider.level(number, labels, again, threads)
        labels, similarities = placed.cluster, np.empty((len(kept), placed.cluster.max() + 1))
        for refit in range(len(kept)):
            stayed, similarities[refit] = survival(labels, again[refit])
            stays[refit] &= stayed
        support, stability = np.minimum(support, placed.support), np.ones(similarities.shape[1])
        if len(kept):
            # Identical genomes are left out at different times, and must get the same figure.
            times, trials = (np.bincount(twins, some.sum(axis=0))[twins] for some in (stays, kept))
            support, stability = np.minimum(support, times / trials), np.nanmean(similarities, 0)
        levels.append(Level(labels, score, support, placed.second, stability))
    return levels


@dataclass(frozen=True)
class _Divider:
    bits: np.ndarray
    totals: np.ndarray  # of each code at each locus
    shared: np.ndarray
    guide: Guide
    kind: type[Group]
    kept: np.ndarray  # (refits, genomes)
    seed: int
    earlier: Sequence[np.ndarray]

    def level(
        self, number: int, above: np.ndarray, refits: np.ndarray, threads: int
    ) -> tuple[Placement, float, np.ndarray]:
        """The placements, the score and the refits' labels, from the labels of the level above."""
        groups = members_of(above)
        refitted: list[list[Refitted]] = [[] for _ in groups]
        for refit, labels in enumerate(refits):
            for members in filter(len, members_of(labels + 1)[1:]):
                refitted[np.bincount(above[members]).argmax()].append((refit, members))
        whole = only_cluster(len(above))
        # Genomes that no refit of a group takes up are in a cluster of strays.
        below, used = np.where(refits == LEFT_OUT, refits, 0), np.ones(len(refits), np.int32)
        score, clusters, shown = 0.0, 0, time.monotonic()
        divide = partial(self._divide, level=number, threads=max(1, threads // len(groups)))
        with ThreadPoolExecutor(threads) as pool:
            divisions = zip(groups, pool.map(divide, groups, refitted), strict=True)
            for done, (members, (placed, own_score, again)) in enumerate(divisions, 1):
                whole.cluster[members], whole.support[members] = (
                    clusters + placed.cluster,
                    placed.support,
                )
                whole.second[members] = placed.second + clusters * (placed.second != NO_SECOND)
                score, clusters = score + own_score, clusters + int(placed.cluster.max()) + 1
                for refit, some, labels in again:
                    below[refit, some] = used[refit] + labels
                    used[refit] += labels.max() + 1
                if done < len(groups) and time.monotonic() - shown > _PROGRESS_SECONDS:
                    log.info(f"Level {number}: {done:,} of {len(groups):,} groups are divided.")
                    shown = time.monotonic()
        return whole, score, below

    def _divide(
        self, members: np.ndarray, refitted: list[Refitted], level: int, threads: int
    ) -> tuple[Placement, float, list[tuple[int, np.ndarray, np.ndarray]]]:
        is_all = len(members) == len(self.bits)
        counts = self.totals if is_all else code_counts(self.bits, members, threads)
        loci = counted_loci(self.bits, members, counts * self.shared, threads)
        group = self._group(members, loci, 1)
        random = np.random.default_rng([self.seed, level, members[0]])
        before = [labels[members] for labels in self.earlier[level - 1 : level]]
        before = [_filled(labels, group) for labels in before if labels.max() != UNKNOWN]
        placed = group.divide(random, before, threads)
        labels = placed.cluster
        tiles = kept_by_refits(len(loci.tiles), len(self.kept), random)

        def again(refit: int, some: np.ndarray) -> tuple[int, np.ndarray, np.ndarray]:
            random = np.random.default_rng([self.seed, level, some[0], refit + 1])
            kept = np.isin(members, some, kind="table")
            either = len(some) + self.kept[refit, members].sum() - kept.sum()
            if kept.sum() >= _SAME_GROUP * either:
                return refit, members[kept], group.refit(kept, loci.tiles[tiles[refit]], random)
            other = self._sampled_group(some, loci.count // REFIT_LOCI + 1, random)
            start = np.full(len(some), UNKNOWN)
            start[some.searchsorted(members[kept])] = labels[kept]
            other.starts = [_filled(start, other)]
            return refit, some, other.refit(np.ones(len(some), bool), other.loci.tiles, random)

        runs = parallel_ranges(
            lambda a, b: [again(*one) for one in refitted[a:b]], len(refitted), threads
        )
        return placed, baps_score(loci, labels, threads), [one for run in runs for one in run]

    def _sampled_group(self, members: np.ndarray, step: int, random: np.random.Generator) -> Group:
        """With the sites of one word in `step`."""
        words = slice(random.integers(step), None, step)
        shared = self.shared.reshape(4, -1, 64)[:, words].reshape(4, -1)
        bits, rows = self.bits, members
        if step > 1:
            bits, rows = bits[members, :, words], np.arange(len(members))
        loci = loci_of(bits, rows, shared)
        return self._group(members, loci, step)

    def _group(self, members: np.ndarray, loci: Loci, scale: float) -> Group:
        effort = max(_LEAST_EFFORT, min(1, _FULL_EFFORTS * len(members) / len(self.bits)))
        return self.kind(loci, self.guide.clades(members), effort, scale)


def _twins(bits: np.ndarray) -> np.ndarray:
    """The first genome with the same calls as each. A sum rules most out, far quicker."""
    _, of_sum, counts = np.unique(bits.sum(axis=(1, 2)), return_inverse=True, return_counts=True)
    twins, maybe = np.arange(len(bits)), np.flatnonzero(counts[of_sum] > 1)
    twins[maybe] = maybe[first_equal(bits[row] for row in maybe)]
    return twins


def _filled(labels: np.ndarray, group: Group) -> np.ndarray:
    """A genome whose label is UNKNOWN takes that of the one before it in the tree."""
    order, filled = group.clades.order, np.empty_like(labels)
    known = np.flatnonzero(labels[order] != UNKNOWN)
    before = np.maximum(known.searchsorted(np.arange(len(order)), "right") - 1, 0)
    filled[order] = labels[order[known[before]]]
    return compacted(filled)
