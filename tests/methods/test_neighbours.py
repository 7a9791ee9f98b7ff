import numpy as np
import pytest
from plain_distances import (
    comparable,
    nested_calls,
    packed,
    partition,
    single_linkage,
    snps_and_sites,
)
from scipy.sparse.csgraph import minimum_spanning_tree

from popsketch.methods.neighbours.forest import Forest
from popsketch.methods.neighbours.groups import consensus
from popsketch.methods.neighbours.nearest import Nearest
from popsketch.methods.neighbours.pairs import NO_PAIR
from popsketch.methods.neighbours.search import PairSearch
from popsketch.methods.neighbours.variants import VariantIndex
from popsketch.store.calls import NO_CALL


def awkward_calls(seed):
    """Large and rare lineages, with copies, hybrids and gappy genomes, in no order."""
    random = np.random.default_rng(seed)
    calls = nested_calls((5, 2, 30), (600, 30, 8), 3000, missing=0.01 * (seed % 3), seed=seed)[0]
    calls = random.permutation(calls[: random.integers(242, 255)])
    for row in range(0, 12, 3):
        cut = random.integers(3000)
        calls[row, :cut] = calls[100 + row, :cut]
        calls[row + 1] = calls[50 + row]
        calls[row + 2, :cut] = NO_CALL
    calls[20, 1500:] = NO_CALL
    return calls


@pytest.mark.parametrize("seed", range(3))
def test_the_variant_index_counts_as_plain_comparison_does(seed):
    calls = awkward_calls(seed)
    genotypes, rows = packed(calls), np.arange(len(calls))
    snps, members = snps_and_sites(calls)[0], rows[seed::3]
    index = VariantIndex(genotypes, members, consensus(genotypes.bits, members))
    assert (genotypes.between(rows, members) == snps[:, members]).all()
    assert (genotypes.among(members) == snps[np.ix_(members, members)]).all()
    for count in (len(members), 64, 5):
        assert (index.distances(rows, count) == snps[:, members[:count]]).all()


@pytest.mark.parametrize("all_pairs", [True, False])
@pytest.mark.parametrize(("seed", "limit"), list(enumerate([0, 8, 40, 300, 450, 12])))
def test_neighbours_and_clusters_are_those_of_all_pairs(seed, limit, all_pairs, monkeypatch):
    if seed % 2:  # as in a very large collection
        monkeypatch.setattr("popsketch.methods.neighbours.groups._MOST_AT_ONCE", 130)
        monkeypatch.setattr("popsketch.methods.neighbours.search._LARGEST_GROUP", 40)
    calls = awkward_calls(seed)
    count, (snps, sites) = len(calls), snps_and_sites(calls)
    nearest, forest, seen = (
        Nearest(count),
        Forest(count, limit, counted=[limit // 2, limit]),
        np.zeros((count, count), int),
    )
    search = PairSearch(packed(calls), all_pairs)
    for pairs in search.pairs(lambda rows: np.maximum(nearest.reach(rows), limit)):
        nearest.add(pairs)
        forest.add(pairs)
        seen[np.ix_(pairs.ones, pairs.others)] += pairs.snps != NO_PAIR
    assert (seen + seen.T).max() == 1
    assert all_pairs or limit > 40 or seen.sum() < count**2 / 4

    ranked = np.where(comparable(sites), snps, snps + 10**6) + np.diag([10**7] * count)
    expected = ranked.argsort(axis=1, kind="stable")[:, :10].ravel()
    ones, others, found = nearest.pairs(np.arange(count))
    assert (others == expected).all()
    assert (found == snps[ones, others]).all()

    for distance in (limit, limit // 2):
        assert partition(forest.clusters(distance).tolist()) == single_linkage(ranked <= distance)
    ones, others, lengths = forest.edges()
    assert (lengths == snps[ones, others]).all()
    assert (lengths + 1).sum() == minimum_spanning_tree((ranked + 1) * (ranked <= limit)).sum()
    assert [*forest.pair_counts] == [(ranked <= most).sum() // 2 for most in forest.counted]


@pytest.mark.parametrize("seed", range(2))
def test_a_forest_with_a_least_cut_has_the_right_clusters_from_there_on(seed):
    calls = awkward_calls(seed)
    search, (snps, sites) = PairSearch(packed(calls), False), snps_and_sites(calls)
    stretch = search.overlap.stretch
    forest = Forest(len(calls), 400, stretch, counted=[5, 30, 400], least_cut=12)
    for pairs in search.pairs(lambda rows: np.full(len(rows), 400)):
        forest.add(pairs)
    lengths = np.where(comparable(sites), snps.astype("f4") * np.outer(stretch, stretch), 1e6) // 1
    for cut in (12, 13, 25, 400):
        assert partition(forest.clusters(cut).tolist()) == single_linkage(lengths <= cut)
    assert [*forest.pair_counts] == [np.tril(lengths <= most, -1).sum() for most in (5, 30, 400)]


def test_the_forest_is_the_same_in_any_order_of_edges():
    random = np.random.default_rng(0)
    edges = np.array([*np.triu_indices(60, 1), random.integers(4, size=1770)])
    forests = [Forest(60, 3) for _ in range(2)]
    for forest in forests:
        forest.add_edges(*random.permutation(edges, axis=1))
    assert np.array_equal(forests[0].edges(), forests[1].edges())
    assert len(forests[0].edges()[0]) == 59
