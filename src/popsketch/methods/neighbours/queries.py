"""The pairs that have a query, among fitted genomes and the queries that follow them."""

from collections.abc import Iterator

import numpy as np

from popsketch.methods.neighbours.pairs import Overlap, Pairs, pairs_among, pairs_between
from popsketch.methods.neighbours.search import PairSearch, Reach
from popsketch.store.genotypes import Genotypes, as_rows

# Sorting all the genomes into groups costs about as much as comparing so many with all.
_FEWEST_SEARCHED = 500


def query_pairs(
    genotypes: Genotypes, overlap: Overlap, fitted: int, queries: np.ndarray, reach: Reach
) -> Iterator[Pairs]:
    """In a block, `ones` are of these queries, and `others` ascend and are all fitted or not."""
    if len(queries) < _FEWEST_SEARCHED:
        yield from pairs_between(genotypes, overlap, queries, np.arange(fitted))
        yield from pairs_among(genotypes, overlap, queries)
        return
    is_query, is_fitted = np.zeros(len(genotypes), bool), np.arange(len(genotypes)) < fitted
    is_query[queries] = True
    search = PairSearch(genotypes, all_pairs=False, overlap=overlap)
    for pairs in search.pairs(lambda rows: np.where(is_query[rows], reach(rows), -1), fitted):
        turned = Pairs(pairs.others, pairs.ones, pairs.snps.T)
        for (ones, others, snps), kind in (
            (pairs, is_fitted),
            (turned, is_fitted),
            (pairs, is_query),
        ):
            rows, columns = np.flatnonzero(is_query[ones]), np.flatnonzero(kind[others])
            if len(rows) and len(columns):
                snps = snps[rows].take(columns, axis=1)
                yield Pairs(as_rows(ones[rows]), as_rows(others[columns]), snps)
