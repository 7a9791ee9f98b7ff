"""Whether a read set is deep enough, and of one strain."""

from itertools import count
from typing import NamedTuple

import numpy as np

from popsketch.sources.reads.coverage import Coverage, chance_of_at_least
from popsketch.store.survey import OK, TOO_LITTLE_DEPTH, TWO_STRAINS

_LEAST_KMER_DEPTH = 5  # where seven k-mers in eight are read three times
_SINGLE_COPY = 1.25  # times the depth: a site read more often may be two copies of a repeat
_SECOND_STRAIN = 0.07  # of the reads: between a few percent of contamination and a tenth
_MIXED_BY_CHANCE = 1e-5  # the share of sites that random errors may make look mixed
_MOST_MIXED = 1e-4
_RECURRING = 0.05  # the share of the error rate that is allowed for errors that recur at a site


class ReadQuality(NamedTuple):
    depth: float
    genome_size: int
    mixed_sites: float  # the share of single-copy sites with a second base
    verdict: str


def judge(
    coverage: Coverage,
    histogram: np.ndarray,
    alleles: np.ndarray,
    dropped_alleles: int,
    bases_a_kmer: float,
) -> ReadQuality:
    """`alleles` has the four counts, in falling order, of each site with more than one base."""
    depth = round(coverage.depth * bases_a_kmer, 1)
    if not coverage.has_peak or coverage.depth < _LEAST_KMER_DEPTH:
        return ReadQuality(depth, coverage.genome_size, 0.0, TOO_LITTLE_DEPTH)
    share, is_mixture = _mixture(coverage, histogram, alleles, dropped_alleles)
    return ReadQuality(depth, coverage.genome_size, share, TWO_STRAINS if is_mixture else OK)


def _mixture(
    coverage: Coverage, histogram: np.ndarray, alleles: np.ndarray, dropped_alleles: int
) -> tuple[float, bool]:
    """The share of mixed sites, and whether they are those of a second strain."""
    highest = int(_SINGLE_COPY * coverage.depth)
    sites = max(1, int(histogram[coverage.cutoff : highest + 1].sum()))
    alleles = alleles[alleles[:, 0] >= coverage.cutoff]
    single_copy = alleles.sum(axis=1) <= highest
    second = alleles[single_copy, 1]
    repeats = np.count_nonzero(alleles[~single_copy, 1] > coverage.depth / 2) / sites
    # Two copies of a repeat pass for one site about as often as a k-mer is read half as much.
    hidden_repeats = repeats * histogram[coverage.cutoff : highest // 2 + 1].sum() / sites

    second_depth = _SECOND_STRAIN * coverage.depth
    # Wrong reads of a site, over its three other bases.
    errors = (np.count_nonzero(alleles[:, 1:] == 1) + dropped_alleles) / coverage.genome_size
    least = next(
        reads
        for reads in count(max(2, int(second_depth)))
        if 3 * chance_of_at_least(reads, errors / 3) <= _MIXED_BY_CHANCE
    )
    mixed = np.count_nonzero(second >= least)
    many = mixed / sites > _MOST_MIXED + _RECURRING * errors / coverage.depth + hidden_repeats
    # The second bases of a slight contaminant barely reach `least`; a second strain's go past it.
    expected = chance_of_at_least(least + 1, second_depth) / chance_of_at_least(least, second_depth)
    deep = np.count_nonzero(second > least) >= expected * mixed
    return float(mixed / sites), bool(many and deep)
