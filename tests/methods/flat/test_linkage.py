import tracemalloc

import numpy as np
import pytest
from clouds import blobs
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

from popsketch.core.errors import UsageError
from popsketch.methods.flat.linkage import METHODS, cut, linkage, squared_distances


@pytest.mark.parametrize("method", METHODS)
def test_merges_are_scipys(method):
    points, _ = blobs((200, 90, 10), 7, seed=1)
    assert linkage(points, method) == pytest.approx(hierarchy.linkage(points, method)[:, :3])


@pytest.mark.parametrize("method", METHODS)
def test_merges_and_cuts_are_scipys_on_expression_data(method, expression):
    merges, expected = linkage(expression, method), hierarchy.linkage(expression, method)
    assert merges == pytest.approx(expected[:, :3])
    for distance in np.quantile(merges[:, 2], [0.1, 0.55, 0.95]):
        labels = hierarchy.fcluster(expected, distance, "distance")
        assert adjusted_rand_score(labels, cut(merges, distance=distance)) == 1
    assert [len(set(cut(merges, clusters))) for clusters in range(1, 30)] == list(range(1, 30))


@pytest.mark.parametrize("seed", range(10))
def test_single_linkage_with_ties_and_copies(seed):
    points = np.random.default_rng(seed).integers(0, 9, (150, 3)).astype(float)
    merges, expected = linkage(points, "single"), hierarchy.linkage(points, "single")
    assert merges[:, 2].tolist() == expected[:, 2].tolist()
    for distance in set(merges[:, 2]):
        labels = hierarchy.fcluster(expected, distance, "distance")
        assert adjusted_rand_score(labels, cut(merges, distance=distance)) == 1


def test_small_distances_survive_a_far_outlier():
    points, _ = blobs((40,), 5, seed=2)
    points[0] += 1e9
    assert squared_distances(points) == pytest.approx(pdist(points, "sqeuclidean"), rel=1e-9)


def test_cut_by_count_is_scipys():
    points, _ = blobs((30, 20, 10), 3, seed=3)
    expected = hierarchy.fcluster(hierarchy.linkage(points, "average"), 7, "maxclust")
    assert adjusted_rand_score(expected, cut(linkage(points, "average"), 7)) == 1


def test_cut_through_an_inversion():
    merges = linkage(np.array([[0, 0], [1, 0], [0.5, 0.9]]), "centroid")
    assert merges[:, 2] == pytest.approx([1, 0.9])
    assert cut(merges, 2).tolist() == [0, 0, 1]
    assert cut(merges, distance=0.95).tolist() == [0, 1, 2]
    assert cut(merges, distance=1).tolist() == [0, 0, 0]


def test_single_linkage_holds_no_square():
    points, _ = blobs((4000,), 3, seed=4)
    linkage(points[:5], "single")
    tracemalloc.start()
    linkage(points, "single")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000 * 4000 // 2


@pytest.mark.parametrize(
    "how", [{}, {"clusters": 2, "distance": 1}, {"clusters": 0}, {"distance": -1}]
)
def test_cut_needs_one_sound_criterion(how):
    with pytest.raises(UsageError, match="either"):
        cut(linkage(np.eye(3), "ward"), **how)
