"""Obvious twins of the SNP distances and of what is built on them.

Calls are an array with a row for each genome, of bases 0 to 3 or NO_CALL.
"""

import numpy as np
from scipy.sparse.csgraph import connected_components

from popsketch.store.calls import NO_CALL, Calls, bits_of_codes
from popsketch.store.genotypes import genotypes_of


def calls_of(population):
    return np.array([["ACGTN".index(base) for base in row] for row in population.values()], "u1")


def packed(calls):
    sites = calls.shape[1]
    return genotypes_of(Calls(np.arange(sites), np.zeros(sites, "u1"), bits_of_codes(calls)))


def snps_and_sites(calls):
    called = calls != NO_CALL
    snps = np.array(
        [
            ((calls != row) & called & has).sum(axis=1)
            for row, has in zip(calls, called, strict=True)
        ]
    )
    return snps, called.astype(int) @ called.T.astype(int)


def comparable(sites):
    rows = np.arange(0, len(sites), -(-len(sites) // 200))
    return 3 * sites >= np.median(sites[rows, np.roll(rows, len(rows) // 2)])


def partition(labels):
    return sorted(np.flatnonzero(np.array(labels) == label).tolist() for label in set(labels))


def single_linkage(linked):
    return partition(connected_components(linked)[1].tolist())


def nested_calls(sizes, apart, sites=20_000, missing=0.0, seed=0):
    """A tree whose nodes at depth d have `sizes[d]` children, and the labels of the top ones."""
    random = np.random.default_rng(seed)
    calls = random.integers(4, size=(1, sites), dtype="u1")
    for size, distance in zip(sizes, apart, strict=True):
        calls = calls.repeat(size, axis=0)
        for row in calls:
            at = random.choice(sites, random.poisson(distance / 2), replace=False)
            row[at] = (row[at] + random.integers(1, 4, len(at))) % 4
    if missing:
        calls[random.random(calls.shape) < missing] = NO_CALL
    return calls, np.arange(len(calls)) // (len(calls) // sizes[0])
