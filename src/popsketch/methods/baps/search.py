"""The search for a group's best partition.

Effort is counted in moves, never in time, so a result does not depend on the machine.
"""

from functools import cached_property

import numpy as np

from popsketch.methods.baps.anneal import Annealer
from popsketch.methods.baps.clades import Atoms
from popsketch.methods.baps.group import Division, Group
from popsketch.methods.baps.loci import Loci
from popsketch.methods.baps.predictive import PredictiveLikelihood
from popsketch.methods.baps.score import baps_score
from popsketch.methods.baps.stability import jaccard, shared_members
from popsketch.methods.flat.points import numbered_in_order

TIE = 1e-3  # a smaller gain may be rounding

_EXPLORED_LOCI = 8_000
_EXPLORED_CLADES, _REFIT_CLADES, _FEWEST_CLADES, _MOST_CLADES = 200, 100, 32, 2000
_FINISHED_CELLS = 12_000_000  # clades times loci
_HOT, _WARM = 0.02, 0.004  # temperatures, in units of the score for each locus
_SWEEPS, _SHORT_SWEEPS = 40, 12
_MOST_STARTS, _AGREEING_STARTS = 24, 6
_MOST_REHEATS, _REHEATED_CELLS = 8, 8_000_000
_FINALISTS, _ALIKE = 3, 0.9


class AnnealedGroup(Group):
    def _best(
        self, earlier: list[np.ndarray], smallest: int, random: np.random.Generator, threads: int
    ) -> Division:
        """Improve each start on all loci and smaller clades, and the best genome by genome."""
        loci, starts = self.loci, earlier + self._explore(smallest, random)
        clades = int(np.clip(_FINISHED_CELLS // loci.count, _FEWEST_CLADES, _MOST_CLADES))
        atoms = self._atoms(clades, starts)
        annealer = Annealer(loci, loci.tiles, 1, atoms, smallest, random)
        runs = annealer.improve(starts, _SHORT_SWEEPS, _WARM)
        for _ in range(min(_MOST_REHEATS, _REHEATED_CELLS // (len(atoms) * loci.count))):
            runs += annealer.improve([_first_best(runs)[1]], _SWEEPS, _HOT)
        score, labels = annealer.improve([_first_best(runs)[1]], _SHORT_SWEEPS, 0)[0]
        labels = _move_genomes(loci, labels, smallest, threads)
        self.starts = _unlike([labels, *(other for _, other in runs)])
        return labels, score > annealer.alone

    def _explore(self, smallest: int, random: np.random.Generator) -> list[np.ndarray]:
        """The best few results of annealing from one cluster, on a sample of the loci."""
        tiles, clades = self.loci.thinned(_EXPLORED_LOCI).tiles, _EXPLORED_CLADES
        together = [np.zeros(self.loci.members, np.int64)]
        while True:
            atoms = self._atoms(clades, [])
            annealer = Annealer(self.loci, tiles, self._stands_for(tiles), atoms, smallest, random)
            runs = annealer.improve(together, _SWEEPS, _HOT)
            if 4 * runs[0][1].max() < clades or clades >= min(_MOST_CLADES, len(self.clades.runs)):
                break
            clades *= 3
        while len(runs) < _MOST_STARTS:
            runs += annealer.improve(together, _SWEEPS, _HOT)
            runs.sort(key=lambda run: -run[0])
            if sum(score > runs[0][0] - TIE for score, _ in runs) >= _AGREEING_STARTS:
                break
        return _unlike([labels for _, labels in runs])

    def _quick(
        self, atoms: Atoms, tiles: np.ndarray, smallest: int, random: np.random.Generator
    ) -> Division:
        annealer = Annealer(self.loci, tiles, self._stands_for(tiles), atoms, smallest, random)
        runs = annealer.improve(self.starts, _SHORT_SWEEPS, _WARM)
        runs += annealer.improve([np.zeros(self.loci.members, np.int64)], _SWEEPS, _HOT)
        score, labels = _first_best(runs)
        return labels, score > annealer.alone

    @cached_property
    def _refit_atoms(self) -> Atoms:
        clusters = max((int(labels.max()) for labels in self.starts), default=0)
        return self._atoms(max(_REFIT_CLADES, 4 * clusters), self.starts)

    def _atoms(self, count: int, partitions: list[np.ndarray]) -> Atoms:
        """From the clades that are likeliest to matter: large ones on long branches."""
        sizes = self.clades.sizes
        worth = np.minimum(sizes, sizes[-1] - sizes) * np.sqrt(self.clades.stem)
        return self.clades.atoms(np.argsort(-worth, kind="stable")[:count], partitions)


def _first_best(runs: list[tuple[float, np.ndarray]]) -> tuple[float, np.ndarray]:
    best = max(score for score, _ in runs)
    return next(run for run in runs if run[0] > best - TIE)


def _unlike(partitions: list[np.ndarray]) -> list[np.ndarray]:
    """The first few that differ from each other by more than some stray genomes."""
    chosen: list[np.ndarray] = []
    for labels in partitions:
        if len(chosen) < _FINALISTS and not any(_alike(labels, other) for other in chosen):
            chosen.append(labels)
    return chosen


def _alike(one: np.ndarray, other: np.ndarray) -> bool:
    similarity = jaccard(shared_members(one, other))
    return min(similarity.max(axis=0).min(), similarity.max(axis=1).min()) >= _ALIKE


def _move_genomes(loci: Loci, labels: np.ndarray, smallest: int, threads: int) -> np.ndarray:
    """Move all that fit better elsewhere; if they spoil it together, only the keener half."""
    rows, score = np.arange(len(labels)), None
    while labels.any():
        fits = PredictiveLikelihood(loci, labels).of(loci.planes, labels, loci.tiles, threads)
        best = fits.argmax(axis=1)
        gain = fits[rows, best] - fits[rows, labels]
        # Identical genomes have the same gain, so a threshold never parts them.
        thresholds = np.unique(gain[gain > TIE])
        while len(thresholds):
            score = score or baps_score(loci, labels, threads)
            moved = numbered_in_order(np.where(gain >= thresholds[0], best, labels))
            if (
                np.bincount(moved).min() >= smallest
                and (new := baps_score(loci, moved, threads)) > score + TIE
            ):
                labels, score = moved, new
                break
            thresholds = thresholds[(len(thresholds) + 1) // 2 :]
        else:
            break
    return labels
