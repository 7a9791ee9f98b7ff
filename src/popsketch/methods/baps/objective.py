"""What the search maximises: the BAPS score, perhaps estimated from some of the loci."""

from dataclasses import dataclass

import numpy as np

from popsketch.methods.baps.score import Scorer
from popsketch.methods.baps.stirling import Penalty

TOLERANCE = 1e-3  # a smaller gain may be rounding

_FORBIDDEN = -1e12


@dataclass(frozen=True)
class Partition:
    labels: np.ndarray  # 0 .. clusters - 1
    value: float

    @property
    def clusters(self) -> int:
        return int(self.labels.max()) + 1

    def beats(self, other: "Partition") -> bool:
        return self.value > other.value + TOLERANCE


@dataclass(frozen=True)
class Objective:
    scorer: Scorer
    penalty: Penalty
    weight: float = 1.0  # how many loci each of the scorer's stands for
    smallest: int = 1  # of a cluster

    def of_sets(self, order: np.ndarray, sets: np.ndarray) -> np.ndarray:
        """As `Scorer.of_sets`."""
        sizes = sets[:, 1] - sets[:, 0] + sets[:, 3] - sets[:, 2]
        return self._adjusted(self.scorer.of_sets(order, sets), sizes)

    def partition(self, labels: np.ndarray) -> Partition:
        """Labels need not be consecutive."""
        sizes = np.bincount(labels)
        labels, sizes = (np.cumsum(sizes > 0) - 1)[labels], sizes[sizes > 0]
        scores = self._adjusted(self.scorer.of_clusters(labels), sizes)
        return Partition(labels, float(np.sort(scores).sum()) - self.penalty(len(sizes)))

    def _adjusted(self, scores: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return np.where((sizes > 0) & (sizes < self.smallest), _FORBIDDEN, self.weight * scores)
