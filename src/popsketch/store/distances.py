"""Distances between samples, in the unit that suits each kind of input."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from popsketch.store.calls import Calls
from popsketch.store.genotypes import snps_among, snps_between

KMER_UNIT = "k-mer distance"

_BLOCK_ROWS = 2048


class Distance(ABC):
    unit: str

    @abstractmethod
    def between(self, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        """For every pair of these rows. `ones` are few."""

    def among(self, rows: np.ndarray) -> np.ndarray:
        return self.between(rows, rows)

    def identity(self, ones: np.ndarray, others: np.ndarray) -> np.ndarray | None:
        """Of assemblies: 1 less the k-mer distance of each pair (ones[i], others[i]).

        It may read every site, so ask for all pairs at once.
        """
        return None


@dataclass(frozen=True)
class CallDistance(Distance):
    """The loci at which two samples are both called, and differ."""

    calls: Calls
    unit: str
    weight: float = 1.0  # the sites that each locus stands for
    threads: int = 1

    def between(self, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        return self.weight * snps_between(self.calls.bits, ones, others, self.threads)

    def among(self, rows: np.ndarray) -> np.ndarray:
        return self.weight * snps_among(self.calls.bits, rows, self.threads)


@dataclass(frozen=True)
class VectorDistance(Distance):
    vectors: np.ndarray
    unit: str = "Euclidean"

    def between(self, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        return np.sqrt(squares_between(self.vectors[ones], self.vectors, others))


@dataclass(frozen=True)
class KmerDistance(Distance):
    """Mash's estimate of the substitutions a base, from the projected k-mer differences."""

    vectors: np.ndarray
    scale: float  # times which the vectors' squared distances count k-mers
    kmers: np.ndarray  # of each genome
    k: int
    unit: str = KMER_UNIT

    def between(self, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        return self.from_outside(self.vectors[ones], self.kmers[ones], others)

    def from_outside(
        self, vectors: np.ndarray, kmers: np.ndarray, others: np.ndarray
    ) -> np.ndarray:
        unshared = self.scale**2 * squares_between(vectors, self.vectors, others)
        return kmer_distance(unshared, kmers[:, None] + self.kmers[others], self.k)

    def identity(self, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        pairs = zip(_blocks(ones, _BLOCK_ROWS), _blocks(others, _BLOCK_ROWS), strict=True)
        squares = [np.square(self.vectors[a] - self.vectors[b]).sum(axis=1) for a, b in pairs]
        unshared = self.scale**2 * np.concatenate([np.empty(0), *squares])
        return 1 - kmer_distance(unshared, self.kmers[ones] + self.kmers[others], self.k)


def kmer_distance(unshared: np.ndarray, total: np.ndarray, k: int) -> np.ndarray:
    """From the k-mers that just one of two genomes has, and the sum of their numbers of k-mers."""
    total = np.maximum(total, 1)
    return np.abs(np.log(np.maximum(1 - unshared / total, 1 / total))) / k


def squares_between(ones: np.ndarray, vectors: np.ndarray, others: np.ndarray) -> np.ndarray:
    shifted, parts = np.subtract(ones, ones[0], dtype=float), []
    for some in _blocks(others, _BLOCK_ROWS):
        block = np.subtract(vectors[some], ones[0], dtype=float)
        parts.append(np.einsum("ij,ij->i", block, block) - 2 * shifted @ block.T)
    return np.maximum(np.hstack(parts) + np.einsum("ij,ij->i", shifted, shifted)[:, None], 0)


def _blocks(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[first : first + size] for first in range(0, len(rows), size)]
