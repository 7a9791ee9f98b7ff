"""Simulated annealing over clades.

A move takes the part of a clade that lies in one cluster to another cluster, or to a new one. So
it can also split a cluster, or merge two. Its gain is exact, and needs only the tallies that are
not zero in the part. Sets of atoms are known by the sum of their keys, and are scored once.
"""

import math
from typing import NamedTuple

import numpy as np

from popsketch.core.threads import parallel_ranges
from popsketch.kernels.bits import mix64
from popsketch.kernels.jit import inline, kernel
from popsketch.methods.baps.loci import WIDTH, Loci
from popsketch.methods.baps.score import FIRST_SIZED, KINDS, UNIT, Tallies, tallies_of
from popsketch.methods.baps.stirling import MOST_CLUSTERS, prices
from popsketch.methods.trees.clades import Atoms, compacted

_SIZE, _KEY, _SCORE, _LISTED, _SIZED_SUM = range(5)  # the columns of the clusters' state
_STALE = -1
_MOST_POOLED = 1 << 23
_STRIDE = 0x1E3779B97F4A7C15  # between the counters that `mix64` turns into random bits


class _Workspace(NamedTuple):
    """Kept from run to run, by one thread at a time. What it holds changes no result."""

    keys: np.ndarray  # of the atoms
    scores: np.ndarray  # a cache: a cluster's key, and its likelihood
    parts: np.ndarray  # a cache: a part's key, and its run of the pool
    pool: np.ndarray  # a tally and its count; the first row holds the number of rows in use
    counts: np.ndarray  # (clusters, tallies), and a spare row
    sized: np.ndarray  # the tallies whose terms need a cluster's size
    lists: np.ndarray  # of `_list_sized`
    histogram: np.ndarray


class Annealer:
    def __init__(
        self,
        loci: Loci,
        tiles: np.ndarray,
        scale: float,
        atoms: Atoms,
        smallest: int,
        random: np.random.Generator,
    ) -> None:
        """Each locus of the tiles stands for `scale`. No cluster is under `smallest` genomes."""
        self._atoms, self._scale, self._smallest, self._random = atoms, scale, smallest, random
        self._tallies = tallies = tallies_of(loci, tiles, atoms.order, atoms.bounds)
        self._loci, self.alone = int(tiles[:, WIDTH].sum()), tallies.alone() * scale
        self.cells = len(atoms) * len(tallies.weight)  # what a sweep's time goes by
        most = min(len(atoms), MOST_CLUSTERS)
        self._prices = np.rint(prices(int(atoms.bounds[-1]), most) * UNIT / scale).astype(np.int64)
        larger = atoms.clades[atoms.clades[:, 1] - atoms.clades[:, 0] > 1]
        self._moved = np.concatenate([larger, np.arange(len(atoms))[:, None] + [0, 1]])
        self._keys, self._idle = random.integers(2**62, size=len(atoms)), list[_Workspace]()

    def improve(
        self, starts: list[np.ndarray], sweeps: int, heat: float, threads: int = 1
    ) -> list[tuple[float, np.ndarray]]:
        """From each start that is allowed, the best score met and its labels of the members.

        The temperature falls from `heat` a locus to zero, over `sweeps` proposals for each clade.
        """
        jobs = []
        for labels in map(self._atoms.labels, starts):
            sizes = np.bincount(labels, np.diff(self._atoms.bounds))
            if len(sizes) < len(self._prices) and sizes.min() >= self._smallest:
                moved, seed = self._random.permutation(self._moved), self._random.integers(2**62)
                schedule = sweeps * len(moved), heat * UNIT * self._loci, int(seed)
                jobs.append((labels, moved, schedule))
        parts = parallel_ranges(lambda a, b: [self._run(*j) for j in jobs[a:b]], len(jobs), threads)
        return [run for part in parts for run in part]

    def _run(
        self, labels: np.ndarray, moved: np.ndarray, schedule: tuple[int, float, int]
    ) -> tuple[float, np.ndarray]:
        try:
            work = self._idle.pop()
        except IndexError:
            work = self._workspace()
        state, best = np.zeros((len(self._prices), 5), np.int64), labels.copy()
        # Plain tuples have a signature that can be written down, to compile ahead of a run.
        fixed = tuple(self._tallies), tuple(work), moved, self._prices, self._smallest
        score = _anneal(*fixed, state, np.arange(len(state)), labels, best, schedule)
        self._idle.append(work)
        return score * self._scale / UNIT, self._atoms.of_members(compacted(best))

    def _workspace(self) -> _Workspace:
        atoms, count, rows = len(self._atoms), len(self._tallies.weight), len(self._prices)
        sized = np.flatnonzero(self._tallies.kind >= FIRST_SIZED)
        pool = np.empty((min(_MOST_POOLED, atoms * count) + 2 * count + 2, 2), np.uint32)
        pool[0] = 1
        return _Workspace(
            self._keys,
            np.zeros((64 << atoms.bit_length(), 2), np.int64),
            np.zeros((16 << atoms.bit_length(), 3), np.int64),
            pool,
            np.empty((rows + 1, count), np.uint32),
            sized,
            np.empty((rows, min(len(sized), len(self._tallies.terms)), 2), np.uint32),
            np.zeros(len(self._tallies.terms), np.uint32),
        )


@inline
def _below(bits: int, count: int) -> int:
    """A whole number under `count`, from the low 20 bits."""
    return (bits & 0xFFFFF) * count >> 20


@kernel
def _anneal(
    tallies: Tallies,
    work: _Workspace,
    moved: np.ndarray,
    prices: np.ndarray,
    smallest: int,
    state: np.ndarray,
    live: np.ndarray,
    labels: np.ndarray,
    best: np.ndarray,
    schedule: tuple[int, float, int],
) -> int:
    """Moves take the `moved` runs of atoms. The first `clusters` of `live` are in use."""
    (before, weight, origin, terms, bounds), (steps, heat, seed) = tallies, schedule
    keys, scores, _, pool, counts, _, lists, _ = work
    atoms, clusters, score = len(labels), 0, 0
    first_sized = FIRST_SIZED * (len(terms) // KINDS)
    for atom in range(atoms):
        clusters = max(clusters, labels[atom] + 1)
        state[labels[atom], _SIZE] += bounds[atom + 1] - bounds[atom]
        state[labels[atom], _KEY] += keys[atom]
    for cluster in range(len(state)):
        state[cluster, _LISTED] = _STALE
    for cluster in range(clusters + 1):
        row, total = counts[cluster], 0
        _count_part(before, labels, np.int64(0), atoms, cluster, row)
        for at in range(len(weight)):
            cell = origin[at] + row[at] - state[cluster, _SIZE] * (origin[at] >= first_sized)
            total += weight[at] * terms[np.uint64(cell)]
        state[cluster, _SCORE] = total
        score += total
    cleared, best_score = clusters, score - prices[clusters]

    for step in range(steps):
        draw = np.int64(mix64(seed + _STRIDE * step))
        more = np.int64(mix64(draw))
        sweep, clade = step // len(moved), step % len(moved)
        start, stop = moved[clade, 0], moved[clade, 1]
        source = labels[start + _below(draw, stop - start)]
        if (sweep + clade) % 4 == 0:
            target = live[clusters]
        elif more & 1:
            target = live[_below(draw >> 20, clusters)]
        else:
            # The cluster of an atom near by in the tree is the likeliest to gain.
            reach = 1 << ((more >> 1) & 3) * 2
            low, high = max(0, start - reach), min(atoms, stop + reach)
            target = labels[low + _below(draw >> 20, high - low)]
        if target == source:
            continue
        size = key = np.int64(0)
        for atom in range(start, stop):
            inside = labels[atom] == source
            size += (bounds[atom + 1] - bounds[atom]) * inside
            key += keys[atom] * inside
        left, joined = state[source, _SIZE] - size, state[target, _SIZE] + size
        after = clusters + (joined == size) - (left == 0)
        if (
            after >= len(prices)
            or 0 < left < smallest
            or joined < smallest
            or left + joined == size
        ):
            continue

        gain, first, last = prices[clusters] - prices[after], 0, -1
        threshold = heat * (1 - step / steps) * math.log((((more >> 8) & 0xFFFFFF) + 1) / 2**24)
        # The two clusters are scored, and then, if the move is taken, changed.
        for turn in range(4):
            if turn == 2 and gain <= threshold:
                break
            cluster, sign = (target, 1) if turn & 1 else (source, -1)
            new_key, new_size = state[cluster, _KEY] + sign * key, joined if turn & 1 else left
            slot = new_key & (len(scores) - 1)
            if last < 0 and (turn == 2 or scores[slot, 0] != new_key):
                first, last = _part(before, work, labels, start, stop, source, key)
            if scores[slot, 0] != new_key:
                if state[cluster, _LISTED] == _STALE:
                    _list_sized(tallies, work, state, cluster)
                total = state[cluster, _SCORE] - state[cluster, _SIZED_SUM]
                for at in range(state[cluster, _LISTED]):
                    cell = lists[cluster, at, 0] - new_size
                    total += np.int64(lists[cluster, at, 1]) * terms[np.uint64(cell)]
                row = counts[cluster]
                for entry in range(first, last):
                    at = pool[np.uint64(entry), 0]
                    cell = origin[at] + row[at] - new_size * (origin[at] >= first_sized)
                    changed = cell + sign * np.int64(pool[np.uint64(entry), 1])
                    total += weight[at] * (terms[np.uint64(changed)] - terms[np.uint64(cell)])
                scores[slot, 0], scores[slot, 1] = new_key, total
            if turn < 2:
                gain += scores[slot, 1] - state[cluster, _SCORE]
                continue
            for entry in range(first, last):
                counts[cluster, pool[entry, 0]] += sign * np.int64(pool[entry, 1])
            score += scores[slot, 1] - state[cluster, _SCORE]
            state[cluster, _SIZE], state[cluster, _KEY] = new_size, new_key
            state[cluster, _SCORE], state[cluster, _LISTED] = scores[slot, 1], _STALE
        else:
            for atom in range(start, stop):
                if labels[atom] == source:
                    labels[atom] = target
            for at in range(after if left == 0 else 0):
                if live[at] == source:
                    live[at], live[after] = live[after], source
            clusters = after
            if clusters > cleared:
                cleared = clusters
                for at in range(len(weight)):
                    counts[cleared, at] = 0
            if score - prices[clusters] > best_score:
                best_score = score - prices[clusters]
                for atom in range(atoms):
                    best[atom] = labels[atom]
    return best_score


@kernel
def _count_part(
    before: np.ndarray, labels: np.ndarray, start: int, stop: int, cluster: int, row: np.ndarray
) -> None:
    """The tallies of the atoms from `start` to `stop` that are in this cluster."""
    for at in range(len(row)):
        row[at] = 0
    first = start
    for atom in range(start, stop + 1):
        if atom == stop or labels[atom] != cluster:
            if first < atom:
                low, high = before[first], before[atom]
                for at in range(len(row)):
                    row[at] += high[at] - low[at]
            first = atom + 1


@kernel
def _part(
    before: np.ndarray,
    work: _Workspace,
    labels: np.ndarray,
    start: int,
    stop: int,
    cluster: int,
    key: int,
) -> tuple[int, int]:
    """The run of the pool that holds a part's tallies that are not zero."""
    _, _, parts, pool, counts, _, _, _ = work
    slot, dense = key & (len(parts) - 1), counts[-1]
    if parts[slot, 0] != key:
        if pool[0, 0] + len(dense) >= len(pool):
            pool[0, 0] = 1
            for other in range(len(parts)):
                parts[other, 0] = 0
        _count_part(before, labels, start, stop, cluster, dense)
        end = np.uint64(pool[0, 0])
        for at in range(len(dense)):
            pool[end, 0], pool[end, 1] = at, dense[at]
            end += np.uint64(dense[at] != 0)
        parts[slot, 0], parts[slot, 1], parts[slot, 2], pool[0, 0] = key, pool[0, 0], end, end
    return parts[slot, 1], parts[slot, 2]


@kernel
def _list_sized(tallies: Tallies, work: _Workspace, state: np.ndarray, cluster: int) -> None:
    """Gather a cluster's terms that need its size by their count, which leaves few of them."""
    (_, weight, origin, terms, _), (_, _, _, _, counts, sized, lists, histogram) = tallies, work
    listed, total, row, own = 0, 0, counts[cluster], lists[cluster]
    for index in range(len(sized)):
        at = np.uint64(sized[index])
        cell = np.uint64(origin[at] + row[at])
        if histogram[cell] == 0:
            own[listed, 0] = cell
            listed += 1
        histogram[cell] += weight[at]
    for index in range(listed):
        cell = own[index, 0]
        own[index, 1], histogram[cell] = histogram[cell], 0
        total += np.int64(own[index, 1]) * terms[cell - state[cluster, _SIZE]]
    state[cluster, _LISTED], state[cluster, _SIZED_SUM] = listed, total
