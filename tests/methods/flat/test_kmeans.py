import numpy as np
import pytest
from clouds import blobs
from scipy.cluster.vq import ClusterError, kmeans2
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from popsketch.core.errors import UsageError
from popsketch.methods.flat.kmeans import kmeans, plain_kmeans


def squared_error(points, labels):
    return sum(points[labels == k].var(axis=0).sum() * (labels == k).sum() for k in set(labels))


def test_recovers_very_uneven_groups():
    points, truth = blobs((2500, 100, 30, 10, 5), 20, seed=1)
    assert adjusted_rand_score(truth, kmeans(points + 1e8, 5, seed=1)) == 1


def test_is_as_tight_as_scikit_learn_on_expression_data(expression):
    best = KMeans(5, n_init=10, random_state=0).fit(expression).inertia_
    assert squared_error(expression, kmeans(expression, 5, seed=1)) < 1.02 * best


def test_copies_count_as_often_as_they_occur():
    points = np.array([[0.0]] * 50 + [[1.0]] * 50 + [[4.0]])
    assert kmeans(points, 2, seed=1).tolist() == [0] * 50 + [1] * 51


def test_plain_kmeans_is_scipys_from_the_same_start():
    points, _ = blobs((30, 20, 6, 4), 2, seed=2)
    points = np.vstack([points, points[:10]])
    emptied = 0
    for seed in range(200):
        start = points[np.random.default_rng(seed).choice(len(points), 9, replace=False)]
        labels = plain_kmeans(points, 9, seed)
        try:
            expected = kmeans2(points, start, iter=50, minit="matrix", missing="raise")[1]
        except ClusterError:
            assert labels is None
            emptied += 1
        else:
            assert adjusted_rand_score(expected, labels) == 1
    assert 0 < emptied < 100


def test_more_clusters_than_distinct_points():
    points = np.array([[1.0], [2.0], [1.0]])
    assert kmeans(points, 5, seed=1).tolist() == [0, 1, 0]
    assert plain_kmeans(points, 3, seed=1) is None
    assert plain_kmeans(points, 5, seed=1) is None


def test_points_closer_than_rounding_still_fill_every_cluster():
    points = np.array([[0.0], [1e-30], [2e-30], [3e-30], [1.0]])
    assert len(set(kmeans(points, 4, seed=1))) == 4


def test_refuses_no_clusters():
    with pytest.raises(UsageError, match="at least 1"):
        kmeans(np.eye(3), 0, seed=1)
