"""The search for the best partition of one group.

It climbs from several projections and jolts the best result. With many loci it explores on a
sample of them, and finishes on all. Its budget counts operations, never time, so that a result
does not depend on the machine.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from popsketch.methods.baps.climb import Climber
from popsketch.methods.baps.loci import Loci
from popsketch.methods.baps.moves import Shapes
from popsketch.methods.baps.objective import Objective, Partition
from popsketch.methods.baps.score import Scorer
from popsketch.methods.baps.space import exact_space, landmarks_of, projected_afresh
from popsketch.methods.baps.stirling import Penalty

SMALLEST_SPLIT = 5

_EXPLORED_LOCI = 16_000
_BUDGET_A_CALL = 2
_FEWEST_STARTS, _IDLE_STARTS = 2, 6
_FINALISTS = 2
_TIE = 0.25  # standard errors: four resamples of the loci in ten would reverse such a gain
_MOST_ALONE = 0.25  # of the members; more singletons than that are a shattered group


def best_partition(
    loci: Loci, vectors: np.ndarray, random: np.random.Generator, budget: float, threads: int = 1
) -> np.ndarray:
    """Labels from 0. `vectors` is the members' projection, in whole numbers."""
    return sound_partition(loci, lambda aim: _Search(aim, vectors, random, budget).run(), threads)


def sound_partition(
    loci: Loci, optimise: Callable[[Objective], np.ndarray], threads: int = 1
) -> np.ndarray:
    """The optimum, unless it shatters the group.

    Among a few unrelated genomes any split gains, and one into singletons gains most. So a
    partition has to beat that one, with few singletons of its own.
    """
    if loci.members >= SMALLEST_SPLIT and loci.count:
        scorer, penalty = Scorer(loci, threads), Penalty(loci.members)
        for smallest in (1, 2):
            objective = Objective(scorer, penalty, smallest=smallest)
            labels = optimise(objective)
            if (np.bincount(labels) == 1).sum() > _MOST_ALONE * len(labels):
                continue
            if not labels.any() or objective.partition(labels).value > scorer.alone():
                return labels
    return np.zeros(loci.members, np.int64)


def _best_first(partitions: Iterable[Partition]) -> list[Partition]:
    return sorted(partitions, key=lambda partition: -partition.value)


class _Search:
    def __init__(
        self, objective: Objective, vectors: np.ndarray, random: np.random.Generator, budget: float
    ) -> None:
        self._judge = self._scout = Climber(objective)
        scorer = objective.scorer
        some = scorer.loci.thinned(_EXPLORED_LOCI)
        self._random, self._budget = random, budget + _BUDGET_A_CALL * some.members * some.count
        if some is not scorer.loci:
            weight = scorer.loci.count / some.count
            sampled = replace(objective, scorer=Scorer(some, scorer.threads), weight=weight)
            self._scout = Climber(sampled)
        self._first = self._shapes = Shapes(landmarks_of(vectors, random), scorer.keys)
        self._other_work = -self._scout.objective.scorer.work

    def run(self) -> np.ndarray:
        judge, found = self._judge, _best_first(self._explore())
        scorer = judge.objective.scorer
        exact = exact_space(scorer.loci, scorer.threads)
        shapes = Shapes(exact, scorer.keys) if exact else self._first
        if judge is not self._scout:
            judged = (judge.objective.partition(some.labels) for some in found[: 4 * _FINALISTS])
            found = [judge.climb(some, shapes) for some in _best_first(judged)[:_FINALISTS]]
        together = judge.objective.partition(np.zeros_like(found[0].labels))
        plain = judge.climb(together, shapes)
        ranked = _best_first([*found, plain])
        best = next(some for some in ranked if not self._only_adds_clusters(some, plain))
        return best.labels

    def _only_adds_clusters(self, found: Partition, plain: Partition) -> bool:
        """A long search can carve a bin in two for a gain that is lost in the noise of the loci."""
        if found.clusters <= plain.clusters:
            return False
        scorer = self._judge.objective.scorer
        gains = scorer.by_block(found.labels) - scorer.by_block(plain.labels)
        return bool(found.value - plain.value < _TIE * gains.std() * np.sqrt(len(gains)))

    def _explore(self) -> list[Partition]:
        scout = self._scout
        best = together = scout.objective.partition(np.zeros_like(self._shapes.space.point))
        found, starts, idle = {best.value: best}, 0, 0

        def improves(partition: Partition) -> bool:
            nonlocal best, idle
            found[partition.value] = partition
            if better := partition.beats(best):
                best, idle = partition, 0
            return better

        jolted = None
        while starts < _FEWEST_STARTS or (idle < _IDLE_STARTS and self._work() < self._budget):
            if starts:
                self._project_afresh()
            starts, idle = starts + 1, idle + 1
            improves(scout.climb(together, self._shapes))
            improves(scout.climb(best, self._shapes))
            while starts >= _FEWEST_STARTS and jolted is not best and self._work() < self._budget:
                jolted = best
                for partition in scout.jolts(best, self._shapes):
                    if improves(partition) or self._work() >= self._budget:
                        break
        return list(found.values())

    def _project_afresh(self) -> None:
        scorer = self._scout.objective.scorer
        vectors = projected_afresh(scorer.loci, self._random, scorer.threads)
        space = landmarks_of(vectors, self._random)
        making = len(vectors) * (scorer.loci.count // 4 + 10 * len(space.squares))
        self._other_work += self._shapes.work + making
        self._shapes = Shapes(space, scorer.keys)

    def _work(self) -> int:
        scout = self._scout
        return self._other_work + self._shapes.work + scout.work + scout.objective.scorer.work
