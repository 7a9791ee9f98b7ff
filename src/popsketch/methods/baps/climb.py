"""Improving a partition until no move helps, and jolting it out of that local optimum."""

from collections.abc import Iterator

import numpy as np

from popsketch.methods.baps.moves import Moves, Shapes
from popsketch.methods.baps.objective import TOLERANCE, Objective, Partition
from popsketch.methods.baps.predictive import PredictiveLikelihood

_WORK_OF_A_ROUND = 400_000  # in the scorer's units


class Climber:
    """Its `work` leaves out the scorer's and the shapes' own."""

    def __init__(self, objective: Objective) -> None:
        self.objective, self.work = objective, 0
        self._settled: set[float] = set()  # values of partitions that no single genome improves

    def climb(self, now: Partition, shapes: Shapes, keep_count: bool = False) -> Partition:
        while True:
            moves = self._moves(now, shapes)
            allowed = (moves.change == 0) | (not keep_count)
            tried = [moves.labels_after(moves.best_together(allowed))]
            tried += [] if keep_count else [moves.best_cut()]
            best = max(map(self.objective.partition, tried), key=lambda found: found.value)
            if not best.beats(now):
                best = self._move_genomes(now)
            if not best.beats(now):
                return now
            now = best

    def jolts(self, now: Partition, shapes: Shapes) -> Iterator[Partition]:
        """The optima reached after forcing each cluster's best split or merge, mildest first."""
        moves, seen = self._moves(now, shapes), set()
        for move in np.argsort(-moves.net_gain, kind="stable").tolist():
            change, ends = int(moves.change[move]), (moves.source[move], moves.target[move])
            if change and (change, ends[0]) not in seen:
                seen |= {(change, end) for end in ends}
                forced = self.objective.partition(moves.labels_after([move]))
                adapted = self.climb(forced, shapes, keep_count=True)
                yield self.climb(adapted, shapes)

    def _moves(self, now: Partition, shapes: Shapes) -> Moves:
        self.work += _WORK_OF_A_ROUND + 60 * len(now.labels)
        return Moves(self.objective, shapes, now)

    def _move_genomes(self, now: Partition) -> Partition:
        """Move all that fit better elsewhere; if they spoil it together, only the keener half."""
        if now.clusters == 1 or now.value in self._settled:
            return now
        scorer, rows = self.objective.scorer, np.arange(len(now.labels))
        loci = scorer.loci
        self.work += loci.count * (5 * now.clusters + len(rows) // 3)
        fits = PredictiveLikelihood(loci, now.labels).of(
            loci.planes, now.labels, loci.tiles, scorer.threads
        )
        best = fits.argmax(axis=1)
        gain = fits[rows, best] - fits[rows, now.labels]
        # Identical genomes have the same gain, so a threshold never parts them.
        thresholds = np.unique(gain[gain > TOLERANCE])
        while len(thresholds):
            moved = self.objective.partition(np.where(gain >= thresholds[0], best, now.labels))
            if moved.beats(now):
                return moved
            thresholds = thresholds[(len(thresholds) + 1) // 2 :]
        self._settled.add(now.value)
        return now
