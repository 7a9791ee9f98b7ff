import numpy as np
import pytest
from genomes import lineages, write_assemblies
from sklearn.base import clone

from popsketch import PopSketch
from popsketch.core.errors import InputError, UsageError


def test_genomes(tmp_path):
    population = lineages((12, 9, 6, 1), length=5000, apart=30)
    stray = {"d00": population.pop("d00"), "b99": population.pop("b00")}
    fitted = PopSketch(levels=3).fit(write_assemblies(tmp_path / "old", population))
    assert fitted.samples_ == sorted(population)
    assert fitted.labels_.tolist() == [0] * 12 + [1] * 8 + [2] * 6
    assert fitted.levels_[0].tolist() == ["P1", "P1.1", "P1.1.1"]
    assert fitted.predict(write_assemblies(tmp_path / "new", stray)).tolist() == [1, -1]


@pytest.mark.parametrize("settings", [{"method": "ward", "clusters": 2, "components": 2}, {}])
def test_numbers_keep_their_row_order(settings):
    random, truth = np.random.default_rng(1), np.array([0, 1, 0] * 20)
    values = random.normal(size=(60, 9)) + 20 * truth[:, None]
    values[4], truth[4] = np.nan, -1
    fitted = clone(PopSketch().set_params(**settings))
    assert fitted.fit_predict(values).tolist() == truth.tolist()
    assert fitted.predict([[20] * 9, [0] * 8 + [np.nan]]).tolist() == [1, 0]


def test_presence_gets_a_model():
    present = np.repeat(np.eye(3), [9, 7, 0], axis=0).repeat(15, axis=1)
    fitted = PopSketch().fit(present)
    assert fitted.baps_scores_[0] < 0
    assert fitted.predict([present[-1], present[0], np.ones(45)]).tolist() == [1, 0, -1]


def test_mistakes():
    with pytest.raises(UsageError, match="fit before"):
        PopSketch().predict([[1]])
    with pytest.raises(UsageError, match="needs the number of clusters"):
        PopSketch(method="kmeans").fit([[1, 2], [3, 4]])
    with pytest.raises(InputError, match="rows of finite numbers"):
        PopSketch().fit([1, 2])
