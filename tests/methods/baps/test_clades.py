import numpy as np
import plain_baps as plain
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_baps import loci_of_bases, random_bases

from popsketch.core.trees import Tree, prune
from popsketch.methods.baps.anneal import Annealer
from popsketch.methods.baps.cut import best_cut
from popsketch.methods.baps.stability import LEFT_OUT, survival
from popsketch.methods.baps.stirling import prices
from popsketch.methods.trees.clades import Guide

SEEDS = st.integers(0, 10_000)


def forked_tree(count, random):
    tops, parent = list(range(count)), [-1] * count
    while len(tops) > 1:
        random.shuffle(tops)
        joined = random.integers(2, 4)
        for node in tops[:joined]:
            parent[node] = len(parent)
        tops = [*tops[joined:], len(parent)]
        parent.append(-1)
    return Tree([f"{at:03}" for at in range(count)], parent, random.random(len(parent)).tolist())


def all_clades(count, random):
    clades = Guide(forked_tree(count, random), np.arange(count)).clades(np.arange(count))
    return clades.atoms(np.arange(len(clades.runs)), [])


@given(st.integers(1, 30), SEEDS)
def test_the_clades_among_some_genomes_are_those_of_the_pruned_tree(count, seed):
    random = np.random.default_rng(seed)
    tree, members = forked_tree(30, random), np.sort(random.permutation(30)[:count])
    pruned = prune(tree, {tree.tips[at]: tree.tips[at] for at in members})
    below = [{at} if at < count else set() for at in range(len(pruned.parent))]
    for node, parent in enumerate(pruned.parent[:-1]):
        below[parent] |= below[node]
    clades = Guide(tree, np.arange(30)).clades(members)
    found = [frozenset(clades.order[start:stop]) for start, stop in clades.runs]
    assert len(found) == len(below) and len(found[-1]) == count
    assert dict(zip(found[:-1], clades.stem, strict=False)) == pytest.approx(
        dict(zip(map(frozenset, below[:-1]), pruned.length, strict=False))
    )


@settings(max_examples=10)
@given(st.sampled_from([0, 0.1, 1]), SEEDS)
def test_the_annealers_running_score_is_the_plain_one(heat, seed):
    random, bases = np.random.default_rng(seed), random_bases(8, 60, seed)
    bases = np.where(random.random((40, 60)) < 0.1, 4, np.repeat(bases, 5, axis=0)).astype(np.uint8)
    loci, start = loci_of_bases(bases), np.arange(40) % 3
    annealer = Annealer(loci, loci.tiles, 1, all_clades(40, random), 1, random)
    for score, labels in annealer.improve([start, start * 0], 30, heat):
        likelihood = sum(plain.likelihood(bases, labels == label) for label in set(labels))
        assert score == pytest.approx(likelihood - prices(40, 40)[labels.max() + 1], abs=1e-3)
        assert score > plain.score(bases, start)


@given(SEEDS)
def test_the_cut_is_the_best_of_all(seed):
    random = np.random.default_rng(seed)
    runs = all_clades(9, random).clades
    scores = random.normal(2, 3, len(runs))

    def totals(start):
        if start == 9:
            return [0]
        first = np.flatnonzero(runs[:, 0] == start)
        return [scores[at] - 2 + rest for at in first for rest in totals(runs[at, 1])]

    total, labels = best_cut(runs, scores, 2.0 * np.arange(10))
    assert total == pytest.approx(max(totals(0)))
    whole = [(labels == labels[start]).sum() == stop - start for start, stop in runs]
    assert scores[whole & (labels[runs[:, 0]] == labels[runs[:, 1] - 1])].sum() == pytest.approx(
        total + 2 * (labels.max() + 1)
    )


def test_a_cluster_lives_on_where_most_of_it_goes_unless_it_is_absorbed():
    stays, similarity = survival(
        np.array([0, 0, 0, 0, 1, 1, 2, 2, 3]), np.array([5, 5, 5, 0, 5, 5, 1, LEFT_OUT, LEFT_OUT])
    )
    assert stays.tolist() == [1, 1, 1, 0, 0, 0, 1, 0, 0]
    assert similarity == pytest.approx([3 / 6, 2 / 5, 1, np.nan], nan_ok=True)
