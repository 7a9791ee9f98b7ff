"""One group of genomes that is to be divided, and the rules that any division of it keeps."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from popsketch.methods.baps.loci import WIDTH, Loci
from popsketch.methods.baps.support import Placement, place
from popsketch.methods.flat.points import numbered_in_order
from popsketch.methods.trees.clades import Atoms, Clades

SMALLEST_SPLIT = 5
REFIT_LOCI = 8_000

_MOST_ALONE = 0.25  # of the members; more singletons than that are a shattered group

# The members' labels, and whether they score above the partition into singletons.
Division = tuple[np.ndarray, bool]


@dataclass
class Group(ABC):
    loci: Loci
    clades: Clades
    effort: float  # up to 1; less in small shares of a collection, so that a level's is bounded
    scale: float = 1.0  # the loci that each of these stands for
    starts: list[np.ndarray] = field(default_factory=list)  # for refits: good partitions

    def divide(
        self, random: np.random.Generator, earlier: list[np.ndarray], threads: int
    ) -> Placement:
        """An `earlier` partition is a start of the search, and wins a tie."""
        genomes = self.loci.members * bool(self.loci.count)
        labels = self._sound(lambda least: self._best(earlier, least, random, threads), genomes)
        placed = self._placed(numbered_in_order(labels), threads)
        self.starts = [placed.cluster, *self.starts]
        return placed

    def _placed(self, labels: np.ndarray, threads: int) -> Placement:
        return place(self.loci, labels, self.loci.planes, labels, threads)

    def refit(self, kept: np.ndarray, tiles: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """The labels of the kept members, from these tiles of loci. It is quick, and less exact."""
        step = max(1, round(tiles[:, WIDTH].sum() / (REFIT_LOCI * self.effort**0.5)))
        tiles = tiles[random.integers(step) :: step].copy()
        atoms, genomes = self._refit_atoms.among(kept), int(kept.sum()) * bool(len(tiles))
        return self._sound(lambda least: self._quick(atoms, tiles, least, random), genomes)[kept]

    def _sound(self, search: Callable[[int], Division], genomes: int) -> np.ndarray:
        """The optimum, unless it shatters the group. `search` takes a cluster's least size.

        Among a few unrelated genomes any split gains, and one into singletons gains most. So a
        partition has to beat that one, with few singletons of its own.
        """
        for smallest in (1, 2) if genomes >= SMALLEST_SPLIT else ():
            labels, beats_singletons = search(smallest)
            sizes = np.bincount(labels[labels >= 0])
            few_alone = (sizes == 1).sum() <= _MOST_ALONE * genomes
            if len(sizes) == 1 or (beats_singletons and few_alone):
                return labels
        return np.zeros(self.loci.members, np.int64)

    def _stands_for(self, tiles: np.ndarray) -> float:
        return self.scale * self.loci.count / int(tiles[:, WIDTH].sum())

    @cached_property
    @abstractmethod
    def _refit_atoms(self) -> Atoms: ...

    @abstractmethod
    def _best(
        self, earlier: list[np.ndarray], smallest: int, random: np.random.Generator, threads: int
    ) -> Division:
        """It may set `starts` to the runners-up."""

    @abstractmethod
    def _quick(
        self, atoms: Atoms, tiles: np.ndarray, smallest: int, random: np.random.Generator
    ) -> Division: ...
