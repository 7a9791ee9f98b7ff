from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain_baps import loci_of_bases, random_bases
from scipy.cluster.hierarchy import cut_tree, linkage

from popsketch.methods.baps.cut import best_cut
from popsketch.methods.baps.space import exact_space, landmarks_of, projected_afresh
from popsketch.methods.baps.ward import ward_merges, ward_top

SEEDS = st.integers(0, 10_000)


def whole_points(count, seed):
    return np.random.default_rng(seed).integers(-999, 999, (count, 6)).astype(float)


@given(st.integers(2, 60), SEEDS)
def test_ward_is_scipys(count, seed):
    points = whole_points(count, seed)
    space, theirs = landmarks_of(points, None), linkage(points, "ward")
    costs = ward_merges(space.squares, np.arange(count), np.ones(count, np.int64))[1]
    assert np.sqrt(2 * np.sort(costs)) == pytest.approx(theirs[:, 2], rel=1e-5)
    tree, labels = ward_top(space, np.arange(count), 4), cut_tree(theirs, min(4, count))[:, 0]
    tips = set(range(len(tree.start))) - set(tree.parent)
    ours = sorted(sorted(tree.order[tree.start[tip] : tree.stop[tip]]) for tip in tips)
    assert ours == sorted(list(np.flatnonzero(labels == label)) for label in set(labels))


@pytest.mark.parametrize("count", [30, 2400])
def test_no_node_parts_identical_genomes(count):
    points = np.repeat(whole_points(count // 3, 1), 3, axis=0)
    tree = ward_top(landmarks_of(points, np.random.default_rng(1)), np.arange(count), count)
    assert len(tree.start) > 15
    assert not ((tree.stop - tree.start) % 3).any()


class Price:
    def __call__(self, clusters):
        return 2.0 * clusters

    def of_next(self, clusters):
        return 2.0


@given(SEEDS)
def test_the_cut_is_the_best_of_all(seed):
    parent = ward_top(landmarks_of(whole_points(9, seed), None), np.arange(9), 9).parent
    scores = np.random.default_rng(seed).normal(2, 3, len(parent))

    def cuts(node):
        below = [cuts(child) for child in np.flatnonzero(parent == node)]
        return [[node], *([*left, *right] for left, right in (product(*below) if below else []))]

    best = max(cuts(0), key=lambda nodes: (scores[nodes] - 2).sum())
    assert sorted(best_cut(parent, scores, Price())) == sorted(best)


def test_a_fresh_projection_keeps_distances_on_average():
    bases = np.repeat(random_bases(6, 400, 1) % 2, 2, axis=0)
    loci, random = loci_of_bases(bases), np.random.default_rng(1)
    vectors = [projected_afresh(loci, random, threads=2) for _ in range(200)]
    squares = [np.square(some[0] - some[2]).sum() for some in vectors]
    assert np.mean(squares) == pytest.approx((bases[0] != bases[2]).sum(), rel=0.03)


@pytest.mark.parametrize("threads", [1, 3])
def test_exact_squares_count_differing_loci(threads):
    bases = np.repeat(random_bases(20, 300, 1) % 2, 2, axis=0)
    space = exact_space(loci_of_bases(bases), threads)
    assert (space.squares == (bases[:, None] != bases).sum(axis=2)).all()
    assert space.point.tolist() == [at // 2 * 2 for at in range(40)]
