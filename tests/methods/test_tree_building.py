from itertools import combinations

import numpy as np
import pytest
from Bio.Phylo.TreeConstruction import DistanceMatrix, DistanceTreeConstructor
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage

from popsketch.core.trees import Tree
from popsketch.methods.flat.points import all_squares
from popsketch.methods.trees import snp_tree as module
from popsketch.methods.trees.joining import neighbour_joining
from popsketch.methods.trees.ward import ward_merges
from popsketch.store import genotypes
from popsketch.store.calls import bits_of_codes

SEEDS = st.integers(0, 10_000)


def whole_points(count, seed):
    return np.random.default_rng(seed).integers(-999, 999, (count, 6)).astype(float)


def tips_below(tree):
    below = np.eye(len(tree.parent), len(tree.tips))
    for node, parent in enumerate(tree.parent[:-1]):
        below[parent] += below[node]
    return below


def path_lengths(tree):
    below = tips_below(tree)[:-1]
    one_way = (below.T * tree.length[:-1]) @ (1 - below)
    return one_way + one_way.T


def evolved(count, seed):
    """Genomes whose every mutation is at a new site, so that their distances fit a tree."""
    random = np.random.default_rng(seed)
    codes = np.zeros((count, 40 * count), np.uint8)
    for new in range(1, count):
        old = random.integers(new)
        codes[new] = codes[old]
        for genome, first in ((old, 40 * new), (new, 40 * new + 20)):
            codes[genome, first : first + random.integers(1, 21)] = 1
    return codes


def tree_of(codes):
    given = genotypes.Genotypes(bits_of_codes(codes), None, None)
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (codes.shape[1], 256))
    tree, how = module.snp_tree([f"s{at}" for at in range(len(codes))], given, codes @ signs)
    return tree, how, all_squares(codes.astype(float))


@given(st.integers(2, 60), SEEDS)
def test_ward_is_scipys(count, seed):
    points = whole_points(count, seed)
    costs = ward_merges(all_squares(points), np.arange(count), np.ones(count, np.int64))[1]
    assert np.sqrt(2 * np.sort(costs)) == pytest.approx(linkage(points, "ward")[:, 2], rel=1e-5)


@settings(max_examples=15)
@given(st.integers(3, 40), SEEDS)
def test_neighbour_joining_is_biopythons(count, seed):
    distances = (100 * all_squares(whole_points(count, seed)) ** 0.5).astype(np.int32)
    names = list(map(str, range(count)))
    lower = [row[: at + 1] for at, row in enumerate(distances.tolist())]
    theirs = DistanceTreeConstructor().nj(DistanceMatrix(names, lower))
    for clade in theirs.find_clades():
        clade.branch_length = max(0, clade.branch_length or 0)
    ours = path_lengths(Tree(names, *neighbour_joining(distances)))
    for one, other in list(combinations(range(count), 2))[:: count // 3]:
        assert ours[one, other] == pytest.approx(theirs.distance(str(one), str(other)), abs=0.05)


@pytest.mark.parametrize("count", [1, 2, 3, 200])
def test_distances_that_fit_a_tree_give_that_tree_rooted_at_its_midpoint(count):
    tree, how, distances = tree_of(np.repeat(evolved(count, 1), 1 + (count == 3), axis=0))
    assert path_lengths(tree) == pytest.approx(distances, abs=0.01) and "exact" in how
    assert (tips_below(tree)[:-1].T @ tree.length[:-1]).max() == pytest.approx(distances.max() / 2)


def test_distances_through_anchors_give_that_tree_too(monkeypatch):
    monkeypatch.setattr(genotypes.Genotypes, "square_is_cheap", False)
    tree, how, distances = tree_of(evolved(450, 2))
    assert "estimated" in how and np.abs(path_lengths(tree) - distances).max() < 0.01


def test_a_tree_made_in_parts_is_close_to_it(monkeypatch):
    monkeypatch.setattr(module, "_MOST_JOINED", 100)
    monkeypatch.setattr(module, "_LARGEST_PART", 100)
    monkeypatch.setattr(module, "_USUAL_PART", 30)
    tree, how, distances = tree_of(evolved(450, 2))
    assert "in parts" in how
    assert np.corrcoef(path_lengths(tree).ravel(), distances.ravel())[0, 1] > 0.9
