"""The BAPS score. Terms are added as integers, so no order or thread count changes a sum.

It is computed on atoms: sets of genomes that stay together. A cluster's likelihood is a sum of
terms that each need one count, and perhaps the cluster's size N. A locus with q bases has:

    for each base but the commonest, c genomes with it       lnGamma(1/q + c) - lnGamma(1/q)
    c genomes that lack the commonest or are missing         the same, of N - c
    c genomes that are missing                               -ln (N - c)!

Each such count is a tally. Most are zero in most atoms, and those that agree in every atom are
merged into one with a weight.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from popsketch.core.threads import parallel_ranges
from popsketch.kernels.bits import mix64
from popsketch.kernels.jit import kernel
from popsketch.kernels.sums import COUNTED_AT_ONCE, count_columns
from popsketch.methods.baps.loci import BASES, FIRST_PLANE, WIDTH, Loci
from popsketch.methods.baps.stirling import log_stirling
from popsketch.methods.flat.points import grouped
from popsketch.methods.trees.clades import Atoms

UNIT = 2.0**28
# A tally's kind is its row of terms: 0 to 2 for a rarer base of 2 to 4, then those that need N.
FIRST_SIZED, _MISSING_KIND, KINDS = 3, 6, 7


class Tallies(NamedTuple):
    before: np.ndarray  # (atoms + 1, tallies or more): the count in all the atoms before each
    weight: np.ndarray
    origin: np.ndarray  # a term is `terms[origin + c]`, or from FIRST_SIZED `terms[origin + c - N]`
    terms: np.ndarray
    bounds: np.ndarray  # (atoms + 1,): the genomes before each atom

    @property
    def kind(self) -> np.ndarray:
        return self.origin // (len(self.terms) // KINDS)

    def of_runs(self, runs: np.ndarray) -> np.ndarray:
        """The log marginal likelihood of each run of atoms as one cluster."""
        likelihoods = np.empty(len(runs), np.int64)
        _sum_terms(tuple(self), runs, likelihoods)
        return likelihoods / UNIT

    def alone(self) -> float:
        """The likelihood with every genome in a cluster of its own."""
        kind, counts = self.kind, self.before[-1, : len(self.weight)]
        genomes = np.where(kind < FIRST_SIZED, counts, self.bounds[-1] - counts)
        return -float((np.log([2, 3, 4, 2, 3, 4, 1])[kind] * genomes * self.weight).sum())


def baps_score(loci: Loci, labels: np.ndarray, threads: int = 1) -> float:
    """Of the partition into clusters 0 .. K - 1."""
    clusters = np.arange(labels.max() + 1)[:, None] + [0, 1]
    each, _ = likelihoods(loci, loci.tiles, Atoms(*grouped(labels), clusters), threads)
    return float(np.sort(each).sum() - log_stirling(len(labels), len(clusters))[-1])


def likelihoods(
    loci: Loci, tiles: np.ndarray, atoms: Atoms, threads: int = 1
) -> tuple[np.ndarray, float]:
    """Of each of the atoms' clades as one cluster; and of all genomes as singletons."""
    pieces = np.array_split(tiles, 1 + len(tiles) * (len(atoms) + loci.members // 64) // 16_000)

    def of_pieces(first: int, last: int) -> list[np.ndarray]:
        each = (tallies_of(loci, some, atoms.order, atoms.bounds) for some in pieces[first:last])
        return [np.append(tallies.of_runs(atoms.clades), tallies.alone()) for tallies in each]

    sums = np.concatenate(parallel_ranges(of_pieces, len(pieces), threads)).sum(axis=0)
    return sums[:-1], sums[-1]


def tallies_of(loci: Loci, tiles: np.ndarray, order: np.ndarray, bounds: np.ndarray) -> Tallies:
    """Atom i is the members `order[bounds[i] : bounds[i + 1]]`.

    Members after the last bound are left out, with any locus whose rarer bases they leave to one
    genome: as if they had never been sampled.
    """
    most = int((tiles[:, WIDTH] * (tiles[:, BASES] + 1)).sum())
    before = np.empty((len(bounds), most), np.int32)
    weight, kind = np.zeros((2, most), np.int32)
    slots = np.zeros((2 << most.bit_length(), 2), np.int64)
    ends, counts = np.append(bounds, len(order)), np.zeros((5, len(bounds) + 1, 64), np.int32)
    hashes = np.empty((5, 64), np.int64)
    made = _tally(tiles, loci.planes, order, ends, counts, hashes, slots, before, weight, kind)
    terms = _terms(loci.members)
    origin = kind[:made] * np.int32(len(terms) // KINDS) + np.int32(loci.members)
    return Tallies(before, weight[:made], origin, terms, bounds)


@lru_cache(8)
def _terms(members: int) -> np.ndarray:
    """Seven rows, each with its origin in the middle. Those that need N run backwards from it."""
    rows = np.zeros((KINDS, 2 * members + 1), np.int64)
    logs = np.log(1 / np.array([2, 3, 4, 1])[:, None] + np.arange(members))
    sums = np.rint(UNIT * logs).astype(np.int64).cumsum(axis=1)
    rows[:FIRST_SIZED, members + 1 :] = sums[:3]
    rows[FIRST_SIZED:, :members] = sums[:, ::-1] * np.array([[1], [1], [1], [-1]])
    return rows.ravel()


@kernel
def _tally(
    tiles: np.ndarray,
    planes: np.ndarray,
    order: np.ndarray,
    ends: np.ndarray,
    counts: np.ndarray,
    hashes: np.ndarray,
    slots: np.ndarray,
    before: np.ndarray,
    weight: np.ndarray,
    kind: np.ndarray,
) -> int:
    """Plane q of `counts` is the sum of the tile's planes. A slot is a hash and its tally."""
    atoms, made = len(ends) - 2, 0
    for tile in range(len(tiles)):
        q = tiles[tile, BASES]
        for plane in range(q + 1):
            origin = (tiles[tile, FIRST_PLANE] + plane) * planes.shape[1]
            hashed = hashes[plane]
            for locus in range(64):
                hashed[locus] = 0
            for atom in range(atoms + 1):
                key = np.int64(mix64(mix64(atom + 1))) if atom < atoms else 0
                now = counts[plane, atom + 1]
                if plane == q:
                    for locus in range(64):
                        now[locus] = counts[0, atom + 1, locus]
                    for other in range(1, q):
                        for locus in range(64):
                            now[locus] += counts[other, atom + 1, locus]
                else:
                    for locus in range(64):
                        now[locus] = counts[plane, atom, locus]
                    cell = 64 * (plane * len(ends) + atom + 1)
                    for start in range(ends[atom], ends[atom + 1], COUNTED_AT_ONCE):
                        stop = min(start + COUNTED_AT_ONCE, ends[atom + 1])
                        count_columns(planes, origin, order, start, stop, counts, cell)
                for locus in range(64):
                    hashed[locus] += key * now[locus]
        for locus in range(tiles[tile, WIDTH]):
            rarer = counts[q, atoms, locus] - counts[0, atoms, locus]
            if rarer < min(2, counts[q, atoms + 1, locus] - counts[0, atoms + 1, locus]):
                continue
            for plane in range(q + 1):
                its_kind = q - 2 + FIRST_SIZED * (plane == q) if plane else _MISSING_KIND
                key = np.int64(mix64(hashes[plane, locus] + its_kind + 1))
                slot = key & (len(slots) - 1)
                while slots[slot, 0] != key and slots[slot, 0] != 0:
                    slot = (slot + 1) & (len(slots) - 1)
                if slots[slot, 0] == 0:
                    slots[slot, 0], slots[slot, 1], kind[made] = key, made, its_kind
                    for atom in range(atoms + 1):
                        before[atom, made] = counts[plane, atom, locus]
                    made += 1
                weight[slots[slot, 1]] += 1
    return made


@kernel
def _sum_terms(tallies: Tallies, runs: np.ndarray, likelihoods: np.ndarray) -> None:
    before, weight, origin, terms, bounds = tallies
    first_sized = FIRST_SIZED * (len(terms) // KINDS)
    for run in range(len(runs)):
        low, high, total = before[runs[run, 0]], before[runs[run, 1]], 0
        size = bounds[runs[run, 1]] - bounds[runs[run, 0]]
        for at in range(len(weight)):
            cell = origin[at] + high[at] - low[at] - size * (origin[at] >= first_sized)
            total += weight[at] * terms[np.uint64(cell)]
        likelihoods[run] = total
