import numpy as np
import pytest
from clouds import blobs

from popsketch.methods.flat.pca import pca


def assert_is_svd(points, count):
    result = pca(points, count)
    left, values, axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    signs = np.sign((axes[:count] * result.axes).sum(axis=1))
    assert np.allclose(result.axes, axes[:count] * signs[:, None], atol=1e-6)
    assert np.allclose(result.scores, left[:, :count] * values[:count] * signs, atol=1e-5)
    assert result.explained_variance == pytest.approx(values[:count] ** 2 / (len(points) - 1))
    assert result.explained_ratio == pytest.approx((values**2 / (values**2).sum())[:count])


@pytest.mark.parametrize(("rows", "columns"), [(500, 8), (30, 400), (260, 300), (700, 220)])
def test_is_numpys_svd(rows, columns):
    assert_is_svd(blobs((rows - 15, 10, 5), columns, seed=1)[0] + 1e6, 4)


def test_is_numpys_svd_on_expression_data(expression):
    assert_is_svd(expression, 5)


def test_recovers_a_signal_column_among_noise():
    points = 0.06 * np.random.default_rng(2).standard_normal((60, 8))
    points[:, 3] = signal = np.linspace(-0.8, 1.2, 60)
    result = pca(points, 1)
    assert result.axes[0, 3] > 0.99
    assert np.corrcoef(signal, result.scores[:, 0])[0, 1] > 0.999


@pytest.mark.parametrize("shape", [(1, 4), (3, 1), (250, 250)])
def test_identical_points_explain_nothing(shape):
    result = pca(np.full(shape, 0.1), 2)
    assert not result.scores.any() and not result.explained_ratio.any()


def test_axes_beyond_the_rank_stay_orthonormal():
    random = np.random.default_rng(3)
    result = pca(random.standard_normal((250, 2)) @ random.standard_normal((2, 300)), 6)
    assert np.allclose(result.axes @ result.axes.T, np.eye(6))
    assert result.explained_ratio[:2].sum() == pytest.approx(1)
