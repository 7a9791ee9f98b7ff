"""The BAPS score, written out as it is defined. Bases are (samples, sites), with 4 for missing."""

import math
from functools import cache

import numpy as np

from popsketch.methods.baps.loci import loci_of, shared_codes
from popsketch.store.calls import bits_of_codes


def random_bases(samples, sites, seed):
    random = np.random.default_rng(seed)
    shares = random.dirichlet([1, 0.5, 0.2, 0.1, 0.2], sites)
    return (
        (random.random((samples, sites, 1)) > shares.cumsum(axis=1)[:, :4])
        .sum(axis=2)
        .astype(np.uint8)
    )


def loci_of_bases(bases, threads=1):
    bits = bits_of_codes(bases)
    return loci_of(bits, np.arange(len(bases)), shared_codes(bits), threads)


@cache
def stirling(n, k):
    terms = ((-1) ** j * math.comb(k, j) * (k - j) ** n for j in range(k + 1))
    return sum(terms) // math.factorial(k)


def likelihood(bases, members):
    total = 0.0
    for column in bases.T:
        kept = [base for base in range(4) if (column == base).sum() > 1]
        if len(kept) > 1:
            a, counts = 1 / len(kept), [(column[members] == base).sum() for base in kept]
            total += sum(math.lgamma(a + count) - math.lgamma(a) for count in counts)
            total -= math.lgamma(1 + sum(counts))
    return total


def score(bases, labels):
    clusters = np.unique(labels)
    total = sum(likelihood(bases, labels == cluster) for cluster in clusters)
    return total - math.log(stirling(len(labels), len(clusters)))
