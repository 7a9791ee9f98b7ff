"""Cutting the user's phylogeny into clades, in place of a search."""

import heapq
from functools import cached_property

import numpy as np

from popsketch.methods.baps.group import Division, Group
from popsketch.methods.baps.score import likelihoods
from popsketch.methods.baps.stirling import MOST_CLUSTERS, prices
from popsketch.methods.trees.clades import Atoms

_SCORED_CLADES, _REFIT_CLADES = 1000, 100  # inside the clusters found so far
_PRICES_TRIED = 12


class CutGroup(Group):
    def _best(
        self, earlier: list[np.ndarray], smallest: int, random: np.random.Generator, threads: int
    ) -> Division:
        """Cut the tree's top, then look further into each cluster, until none divides."""
        labels = np.zeros(self.loci.members, np.int64)
        while True:
            atoms, before = self._top(labels, self.effort * _SCORED_CLADES), labels.max()
            labels, beats_singletons = self._quick(
                atoms, self.loci.tiles, smallest, random, threads
            )
            if labels.max() <= before or len(atoms.clades) == len(self.clades.runs):
                return labels, beats_singletons

    def _quick(
        self,
        atoms: Atoms,
        tiles: np.ndarray,
        smallest: int,
        random: np.random.Generator,
        threads: int = 1,
    ) -> Division:
        scores, alone = likelihoods(self.loci, tiles, atoms, threads)
        scores[np.diff(atoms.bounds[atoms.clades])[:, 0] < smallest] = -1e15
        costs = prices(int(atoms.bounds[-1]), min(len(atoms), MOST_CLUSTERS))
        score, labels = best_cut(atoms.clades, scores, costs / self._stands_for(tiles))
        return atoms.of_members(labels), score > alone

    @cached_property
    def _refit_atoms(self) -> Atoms:
        return self._top(self.starts[0], self.effort * _REFIT_CLADES)

    def _top(self, labels: np.ndarray, count: float) -> Atoms:
        """The clades above the clusters, and `count` more: the largest for their cluster's size."""
        runs, ordered = self.clades.runs, labels[self.clades.order]
        changes = np.append(0, np.diff(ordered) != 0).cumsum()
        shares = self.clades.sizes / np.bincount(labels)[ordered[runs[:, 0]]]
        shares[changes[runs[:, 0]] != changes[runs[:, 1] - 1]] = np.inf
        on_the_left = runs[:, 1].searchsorted(runs[:, 0], "right") - 1
        chosen, unopened = [], [(-np.inf, len(runs) - 1)]
        while unopened and count > 0:
            priority, clade = heapq.heappop(unopened)
            children, child = [], clade - 1
            while child > on_the_left[clade]:
                children.append(child)
                child = int(on_the_left[child])
            if len(children) <= MOST_CLUSTERS:
                chosen += children
                count -= len(children) * (priority > -np.inf)
                for child in children:
                    heapq.heappush(unopened, (-shares[child], child))
        return self.clades.atoms(np.array(chosen, np.int64), [])


def best_cut(clades: np.ndarray, scores: np.ndarray, costs: np.ndarray) -> tuple[float, np.ndarray]:
    """The best total and its atoms' labels. A clade comes after its children, which fill it.

    `costs` of K clusters is not a sum over them, so several prices of one more are tried.
    """
    guesses = np.geomspace(1, len(costs) - 1, _PRICES_TRIED).astype(int)
    price = np.append(np.diff(costs, append=costs[-1])[guesses], 1e14)
    # At each price: whether a cluster starts at each atom, and its score.
    starts = np.zeros((clades[-1, 1], len(price)), bool)
    chosen = np.zeros(starts.shape)
    finished: list[tuple[int, np.ndarray]] = []
    for (start, stop), score in zip(clades.tolist(), scores.tolist(), strict=True):
        children = []
        while finished and finished[-1][0] >= start:
            children.append(finished.pop()[1])
        split = sum(children) if children else -np.inf
        whole = score - price >= split
        starts[start:stop, whole] = False
        starts[start, whole], chosen[start, whole] = True, score
        finished.append((start, np.maximum(score - price, split)))
    totals = (chosen * starts).sum(axis=0) - np.append(costs, np.inf).take(
        starts.sum(0), mode="clip"
    )
    return totals.max(), starts[:, totals.argmax()].cumsum() - 1
