"""The search for a group's best partition.

Effort is counted in moves, never in time, so a result does not depend on the machine.
"""

from functools import cached_property

import numpy as np

from popsketch.methods.baps.anneal import Annealer
from popsketch.methods.baps.group import Division, Group
from popsketch.methods.baps.score import baps_score
from popsketch.methods.baps.stability import jaccard, shared_members
from popsketch.methods.baps.support import Placement
from popsketch.methods.flat.points import numbered_in_order
from popsketch.methods.trees.clades import Atoms

TIE = 1e-3  # a smaller gain may be rounding

_EXPLORED_LOCI = 8_000
_EXPLORED_CLADES, _REFIT_CLADES, _MOST_CLADES, _CLADES_A_CLUSTER = 200, 100, 2000, 3
_EXPLORED_CELLS, _FINISHED_CELLS = 500_000, 12_000_000  # clades times loci
_HOT, _WARM = 0.02, 0.004  # temperatures, in units of the score for each locus
_SWEEPS, _SHORT_SWEEPS, _LAST_SWEEPS = 40, 12, 4
_AT_ONCE = 2  # runs, whatever the number of threads
_MOST_STARTS, _AGREEING_STARTS, _STARTED_CELLS = 24, 6, 40_000_000
_MOST_REHEATS, _REHEATED_CELLS = 8, 8_000_000
_MOST_ROUNDS, _MOVED_CELLS = 10, 5_000_000  # of moving single genomes; genomes times clusters
_FINALISTS, _ALIKE = 3, 0.9


class AnnealedGroup(Group):
    def _best(
        self, earlier: list[np.ndarray], smallest: int, random: np.random.Generator, threads: int
    ) -> Division:
        """Improve each start on all loci and smaller clades."""
        loci, starts = self.loci, earlier + self._explore(smallest, random, threads)
        clades = min(self.effort**2 * _MOST_CLADES, self.effort * _FINISHED_CELLS / loci.count)
        atoms = self._atoms(clades, starts)
        annealer = Annealer(loci, loci.tiles, 1, atoms, smallest, random)
        runs = annealer.improve(starts, _SHORT_SWEEPS, _WARM, threads)
        reheats = self.effort * min(_MOST_REHEATS, _REHEATED_CELLS / (len(atoms) * loci.count))
        for _ in range(round(reheats / _AT_ONCE)):
            runs += annealer.improve([_first_best(runs)[1]] * _AT_ONCE, _SWEEPS, _HOT, threads)
        score, labels = annealer.improve([_first_best(runs)[1]], _LAST_SWEEPS, 0)[0]
        self.starts = _unlike([labels, *(other for _, other in runs)])[1:]
        return labels, score > annealer.alone

    def _explore(
        self, smallest: int, random: np.random.Generator, threads: int
    ) -> list[np.ndarray]:
        """The best few results of annealing from one cluster, on a sample of the loci."""
        tiles = self.loci.thinned(_EXPLORED_LOCI).tiles
        affordable = min(_MOST_CLADES, _EXPLORED_CELLS / self.loci.count)
        clades = self.effort * max(_EXPLORED_CLADES, self.effort**2 * affordable)
        together = [np.zeros(self.loci.members, np.int64)] * _AT_ONCE
        while True:
            atoms = self._atoms(clades, [])
            annealer = Annealer(self.loci, tiles, self._stands_for(tiles), atoms, smallest, random)
            runs = annealer.improve(together, _SWEEPS, _HOT, threads)
            enough = min(_CLADES_A_CLUSTER * runs[0][1].max(), _MOST_CLADES, len(self.clades.runs))
            if clades >= enough:
                break
            clades *= 2
        most = min(_MOST_STARTS, _STARTED_CELLS / annealer.cells)
        while True:
            runs.sort(key=lambda run: -run[0])
            agreeing = sum(score > runs[0][0] - TIE for score, _ in runs)
            if max(agreeing / _AGREEING_STARTS, len(runs) / most) >= self.effort:
                return _unlike([labels for _, labels in runs])
            runs += annealer.improve(together, _SWEEPS, _HOT, threads)

    def _placed(self, labels: np.ndarray, threads: int) -> Placement:
        """Move all that fit better elsewhere; if they spoil it together, only the keenest."""
        placed, score = super()._placed(labels, threads), None
        for _ in range(
            np.clip(_MOVED_CELLS // (len(labels) * (labels.max() + 1)), 1, _MOST_ROUNDS)
        ):
            # Identical genomes have the same lead, so a limit never parts them.
            leads, alone = np.sort(placed.lead[placed.lead < -TIE]), np.bincount(labels) == 1
            for limit in np.unique(leads[:: len(leads) // 3 + 1].tolist() + leads[-1:].tolist())[
                ::-1
            ]:
                score = score or baps_score(self.loci, labels, threads)
                moved = numbered_in_order(np.where(placed.lead <= limit, placed.second, labels))
                new_score = baps_score(self.loci, moved, threads)
                if new_score > score + TIE and (np.bincount(moved) == 1).sum() <= alone.sum():
                    labels, score, placed = moved, new_score, super()._placed(moved, threads)
                    break
            else:
                break
        return placed

    def _quick(
        self, atoms: Atoms, tiles: np.ndarray, smallest: int, random: np.random.Generator
    ) -> Division:
        annealer = Annealer(self.loci, tiles, self._stands_for(tiles), atoms, smallest, random)
        runs = annealer.improve(self.starts, _SHORT_SWEEPS, _WARM)
        # Where the search met rivals, a refit also starts afresh, if it can afford to.
        if not runs or (len(self.starts) > 1 and annealer.cells * _MOST_STARTS <= _STARTED_CELLS):
            runs += annealer.improve([np.zeros(self.loci.members, np.int64)], _SWEEPS, _HOT)
        score, labels = _first_best(runs)
        return labels, score > annealer.alone

    @cached_property
    def _refit_atoms(self) -> Atoms:
        return self._atoms(self.effort * _REFIT_CLADES, self.starts)

    def _atoms(self, clades: float, partitions: list[np.ndarray]) -> Atoms:
        """From the clades that are likeliest to matter: large ones on long branches."""
        count = max([int(clades), *(_CLADES_A_CLUSTER * (some.max() + 1) for some in partitions)])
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
