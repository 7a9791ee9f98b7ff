"""Rough groups of similar genomes. They decide how fast pairs are searched, never what is found."""

import math

import numpy as np

from popsketch.methods.flat.points import members_of, numbered_in_order
from popsketch.store.calls import HIGH, LOW, MISSING
from popsketch.store.genotypes import Genotypes, majority_flags, snps_between

_SKETCH_TILES = 64
_VOTERS = 15


def rough_groups(genotypes: Genotypes) -> tuple[list[np.ndarray], np.ndarray]:
    """The groups' members, and the genomes that they were gathered around.

    Each new centre is the genome furthest from all centres so far, on a sample of the sites.
    """
    step = -(-genotypes.bits.shape[2] // _SKETCH_TILES)
    sketch, rows = np.ascontiguousarray(genotypes.bits[:, :, ::step]), np.arange(len(genotypes))
    nearest, distance = np.zeros(len(rows), np.int64), np.full(len(rows), np.iinfo(np.int32).max)
    gaps = np.bitwise_count(sketch[:, MISSING]).sum(axis=1)
    # A centre with many missing calls would seem near to everything.
    complete = gaps <= 2 * np.median(gaps) + sketch.shape[2]
    centres = []
    for _ in range(math.isqrt(len(rows))):
        centre = int(np.where(complete, distance, -1).argmax())
        if not distance[centre]:
            break
        # Few members can be nearer to the new centre if their own is over twice as far from it.
        apart = snps_between(sketch, rows[[centre]], np.array([*centres, centre]))[0]
        asked = np.flatnonzero(apart[nearest] < 2 * distance)
        found = snps_between(sketch, rows[[centre]], asked, genotypes.threads)[0]
        closer = found < distance[asked]
        nearest[asked[closer]], distance[asked[closer]] = len(centres), found[closer]
        centres.append(centre)
    return members_of(numbered_in_order(nearest)), np.array(centres)


def consensus(bits: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The planes of a genome that has the call of most members at each site."""
    some = bits[members[:: -(-len(members) // _VOTERS)]]
    return np.stack([majority_flags(some[:, plane]) for plane in (MISSING, LOW, HIGH)])
