import numpy as np
import pytest
from clouds import blobs
from scipy.stats import gaussian_kde
from sklearn.metrics import adjusted_rand_score

from popsketch.core.errors import UsageError
from popsketch.methods.flat.density import kernel_density, kernel_width, lowest_minimum
from popsketch.methods.flat.depddp import depddp


def plain_minimum(scores, bandwidth):
    grid = np.linspace(scores.min(), scores.max(), 3000)
    values = gaussian_kde(scores, bandwidth * (4 / 3 / len(scores)) ** 0.2).logpdf(grid)
    dips = [i for i in range(1, len(grid) - 1) if values[i - 1] > values[i] <= values[i + 1]]
    return grid[min(dips, key=values.__getitem__)] if dips else None


def plain_depddp(points, rows, bandwidth):
    if len(rows) > 1:
        centred = points[rows] - points[rows].mean(axis=0)
        scores = centred @ np.linalg.svd(centred, full_matrices=False)[2][0]
        if (threshold := plain_minimum(scores, bandwidth)) is not None:
            sides = rows[scores <= threshold], rows[scores > threshold]
            return set().union(*(plain_depddp(points, side, bandwidth) for side in sides))
    return {frozenset(rows.tolist())}


def groups(labels):
    return {frozenset(np.flatnonzero(labels == label).tolist()) for label in set(labels)}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("sizes", [(60, 25, 9, 3, 1), (900, 200, 40)])
def test_agrees_with_svd_and_scipys_density(seed, sizes):
    points, _ = blobs(sizes, 12, seed, apart=2)
    assert groups(depddp(points).labels) == plain_depddp(points, np.arange(len(points)), 1.4)


def test_density_is_scipys_with_silvermans_rule():
    scores = np.random.default_rng(1).gamma(2, size=200)
    density = kernel_density(scores, kernel_width(scores, 1), margin=2)
    assert density.values == pytest.approx(gaussian_kde(scores, "silverman")(density.grid), 2e-3)


@pytest.mark.parametrize("count", [2, 3, 50, 5000, 100_000])
def test_even_spacing_has_no_minimum(count):
    scores = np.arange(float(count))
    assert lowest_minimum(scores, kernel_width(scores, 1.4)) is None


def test_a_tiny_width_splits_at_the_widest_gap():
    assert lowest_minimum(np.array([0.0, 1, 5, 7]), 1e-12) == 3


def test_recovers_uneven_groups_far_from_the_origin():
    points, truth = blobs((1500, 300, 80, 20), 30, seed=2)
    assert adjusted_rand_score(truth, depddp(points + 1e7).labels) > 0.98


def test_finds_structure_a_billion_times_finer_than_the_first_split():
    points, truth = blobs((40, 40), 5, seed=3)
    labels = depddp(np.vstack([points, points + 1e10])).labels
    assert adjusted_rand_score(np.concatenate([truth, truth + 2]), labels) == 1


@pytest.mark.parametrize("bandwidth", [0, -1, float("nan")])
def test_refuses_a_bandwidth_that_is_not_positive(bandwidth):
    with pytest.raises(UsageError, match="bandwidth"):
        depddp(np.eye(3), bandwidth)
