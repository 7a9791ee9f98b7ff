"""Rough groups of similar genomes. They decide how fast pairs are searched, never what is found."""

import math

import numpy as np

from popsketch.kernels.bits import popcount
from popsketch.kernels.jit import kernel, read_only
from popsketch.methods.flat.points import members_of, numbered_in_order
from popsketch.methods.neighbours.nearest import NEIGHBOURS
from popsketch.methods.neighbours.pairs import row_runs
from popsketch.store.calls import HIGH, LOW, MISSING
from popsketch.store.genotypes import Genotypes, as_rows, majority_flags, snps_between

_SKETCH_TILES = 64
_VOTERS = 15
_NOISE = 3  # SNPs in the sketch
_PATIENCE = 32  # centres
_MOST_AT_ONCE = 50_000
_STRAY = -1


class Group:
    def __init__(self, genotypes: Genotypes, rows: np.ndarray) -> None:
        self.rows, self._bits = as_rows(rows), read_only(genotypes.bits)
        self.consensus = consensus(genotypes.bits, rows)

    def lost(self, sites: np.ndarray, members: np.ndarray | slice = slice(None)) -> np.ndarray:
        """For each member, at how many of these sites it lacks the base of the consensus."""
        counts = np.empty(len(rows := as_rows(self.rows[members])), np.int64)
        _count_lost(self._bits, rows, self.consensus, sites, counts)
        return counts

    def most_lost(self, others: np.ndarray, enough: np.ndarray) -> np.ndarray:
        """For each other consensus, a bound on what a member has lost of the sites that tell it.

        It is exact where it is not below `enough`.
        """
        changes = self.lost(~self.consensus[MISSING])
        most = np.full(len(others), changes.max())
        for at in np.flatnonzero(most >= enough):
            may_reach = changes >= enough[at]
            lost = self.lost(telling_sites(self.consensus, others[at]), may_reach)
            most[at] = max(lost.max(), changes[~may_reach].max(initial=0))
        return most


def telling_sites(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Those at which two consensus genomes differ."""
    return ((one[LOW] ^ other[LOW]) | (one[HIGH] ^ other[HIGH])) & ~(one[MISSING] | other[MISSING])


@kernel
def _count_lost(
    bits: np.ndarray, rows: np.ndarray, consensus: np.ndarray, sites: np.ndarray, counts: np.ndarray
) -> None:
    for at in range(len(rows)):
        genome, count = bits[rows[at]], 0
        for tile in range(len(sites)):
            low = genome[LOW, tile] ^ consensus[LOW, tile]
            high = genome[HIGH, tile] ^ consensus[HIGH, tile]
            count += popcount((genome[MISSING, tile] | low | high) & sites[tile])
        counts[at] = count


def rough_groups(genotypes: Genotypes) -> tuple[list[np.ndarray], np.ndarray]:
    """The groups' members, and the genomes that they were gathered around.

    It goes by a sample of the sites. Among many genomes some go first, and the others that are
    near none of their groups wait for the next round.
    """
    step = -(-genotypes.bits.shape[2] // _SKETCH_TILES)
    sketch, left = np.ascontiguousarray(genotypes.bits[:, :, ::step]), np.arange(len(genotypes))
    groups, all_centres = [], []
    while len(left):
        is_tried = np.arange(len(left)) % -(-len(left) // _MOST_AT_ONCE) == 0
        group = np.full(len(left), _STRAY)
        group[is_tried], centres = _around_centres(sketch[left[is_tried]], genotypes.threads)
        centres, sizes = left[is_tried][centres], np.bincount(group[is_tried])
        # A group that cannot hold its own neighbours is no use.
        group[sizes[group] <= NEIGHBOURS] = _STRAY
        is_large = sizes > max(NEIGHBOURS, math.isqrt(is_tried.sum()) // 4)
        loose = np.flatnonzero((group == _STRAY) | ~is_large[group])
        large = np.flatnonzero(is_large)
        for run in row_runs(len(loose) * bool(len(large)), len(large)):
            apart = snps_between(sketch, left[loose[run]], centres[large], genotypes.threads)
            is_near = 2 * apart.min(axis=1) < np.median(apart, axis=1)
            group[loose[run][is_near]] = large[apart.argmin(axis=1)[is_near]]
        is_done = is_tried | (group != _STRAY)
        groups += [left[is_done][some] for some in members_of(numbered_in_order(group[is_done]))]
        all_centres.append(centres)
        left = left[~is_done]
    return groups, np.concatenate(all_centres)


def _around_centres(sketch: np.ndarray, threads: int) -> tuple[np.ndarray, np.ndarray]:
    """Each genome's centre, and the centres. Each is the genome furthest from all before it."""
    rows = np.arange(len(sketch))
    nearest, distance = np.zeros(len(rows), np.int64), np.full(len(rows), np.iinfo(np.int32).max)
    gaps = np.bitwise_count(sketch[:, MISSING]).sum(axis=1)
    # A centre with many missing calls would seem near to everything.
    complete = gaps <= 2 * np.median(gaps) + sketch.shape[2]
    centres: list[int] = []
    usual, last_useful = math.isqrt(len(rows)), 0
    # More centres than usual are taken only while they still find whole lineages.
    while len(centres) < min(max(usual, last_useful + _PATIENCE), 4 * usual):
        centre = int(np.where(complete, distance, -1).argmax())
        if distance[centre] <= _NOISE:
            break
        # No genome is nearer to the new centre if its own is over twice as far from that.
        apart = snps_between(sketch, rows[[centre]], np.array([*centres, centre]))[0]
        asked = np.flatnonzero(apart[nearest] / 2 < distance)
        found = snps_between(sketch, rows[[centre]], asked, threads)[0]
        # A slight gain would only break up a clone, which is searched fastest as one group.
        closer = (found + _NOISE < distance[asked] / 1.5) | (asked == centre)
        nearest[asked[closer]], distance[asked[closer]] = len(centres), found[closer]
        centres.append(centre)
        last_useful = len(centres) if closer.sum() > NEIGHBOURS else last_useful
    return nearest, np.array(centres)


def consensus(bits: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The planes of a genome that has the call of most members at each site."""
    return majority_flags(bits[members[:: -(-len(members) // _VOTERS)]])
