import numpy as np
import pytest
from clouds import blobs
from threadpoolctl import threadpool_limits

from popsketch.methods.flat.depddp import depddp
from popsketch.methods.flat.kmeans import kmeans
from popsketch.methods.flat.linkage import METHODS, cut, linkage
from popsketch.methods.flat.modes import modes
from popsketch.methods.flat.pca import pca

PARTITIONS = {
    "depddp": lambda points, _: depddp(points, bandwidth=0.05).labels,
    "kmeans": lambda points, clusters: kmeans(points, clusters, seed=1),
} | {
    method: lambda points, clusters, method=method: cut(linkage(points, method), clusters)
    for method in METHODS
}
every_method = pytest.mark.parametrize("partition", PARTITIONS.values(), ids=PARTITIONS)


@every_method
@pytest.mark.parametrize("count", [1, 2, 3, 40])
def test_identical_points_are_one_cluster(partition, count):
    assert partition(np.full((count, 3), 0.1), 2).tolist() == [0] * count


@every_method
@pytest.mark.parametrize("count", [2, 3])
def test_a_few_distinct_points_can_be_parted(partition, count):
    assert partition(np.diag([1.0, 2, 4][:count]), count).tolist() == list(range(count))


@every_method
@pytest.mark.parametrize("clusters", [30, 100])
def test_copies_are_never_parted(partition, clusters):
    points, _ = blobs((30, 7), 33, seed=1)
    labels = partition(np.asfortranarray(np.tile(points, (3, 1))), clusters).reshape(3, -1)
    assert (labels == labels[0]).all()
    assert labels.max() > 20


def test_blas_threads_change_no_digit():
    points, _ = blobs((900, 250, 51), 301, seed=2)

    def results(threads):
        with threadpool_limits(threads):
            found = pca(points, 3).scores, modes(points, 1.4), linkage(points, "average")
            return [result.tobytes() for result in (*found, kmeans(points, 3, seed=1))]

    assert results(1) == results(4)
