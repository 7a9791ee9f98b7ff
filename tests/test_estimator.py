import gc
import pickle

import numpy as np
import pytest
from genomes import lineages, write_assemblies
from runs import run_here
from sklearn.base import clone

from popsketch import PopSketch
from popsketch.core.files import write_json
from popsketch.errors import InputError, UsageError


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


def test_a_list_of_paths_keeps_its_order_and_outlives_a_pickle(tmp_path):
    population = lineages((5, 4), length=20000, apart=120)
    paths = sorted(write_assemblies(tmp_path, population).iterdir(), reverse=True)
    first = PopSketch(snps=[12]).fit(paths)
    fitted, folder = pickle.loads(pickle.dumps(first)), first._folder.path
    del first
    gc.collect()
    assert not folder.exists()
    assert fitted.samples_ == sorted(population, reverse=True)
    assert fitted.strains_.tolist() == ["S2"] * 4 + ["S1"] * 5
    assert fitted.snp_clusters_[12].tolist() == ["T12-2"] * 4 + ["T12-1"] * 5
    assert fitted.predict(map(str, paths[3:5])).tolist() == [1, 0]


def test_a_run_is_loaded_with_its_distances(alignment, tmp_path):
    population, out = lineages(), tmp_path / "out"
    rows = run_here(alignment, out, seed=3)
    with pytest.raises(InputError, match="no finished run"):
        PopSketch.load(out)
    write_json(out / "provenance.json", {"settings": {"seed": 3, "input": "in.fa"}})
    run = PopSketch.load(out)
    assert run.seed == 3 and run.strains_.tolist() == [rows[s]["strain"] for s in run.samples_]
    assert run.support_.shape == (27, 2) and run.support_[:, 0].mean() == 1

    def differences(one, other):
        return sum(map(str.__ne__, population[one], population[other]))

    some = ["c01", "a00", "c01"]
    assert run.distances(some).tolist() == [[differences(a, b) for b in some] for a in some]
    assert run.distances().shape == (27, 27) and len(run.neighbours_) == 270
    assert all(p["snps"] == differences(p["sample"], p["neighbour"]) for p in run.neighbours_)
    assert {row["cluster"] for row in run.defining_snps_} >= {"P1", "S3"}
    assert run.predict(alignment).tolist() == run.labels_.tolist()


@pytest.mark.parametrize("index", [list("fedcba"), [9, 7, 5, 3, 3, 1]])
@pytest.mark.pandas
def test_a_data_frames_index_is_kept(index):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"x": [0, 0.1, 50, 0.2, 51, 0.3], "y": [1, 2, 3, 4, 5, 6]}, index)
    fitted = PopSketch(method="ward", clusters=2).fit(frame)
    assert fitted.samples_ == index and fitted.to_frame().index.equals(frame.index)
    assert fitted.labels_.tolist() == fitted.predict(frame).tolist() == [0, 0, 1, 0, 1, 0]
    assert fitted.summary_[1]["representative"] in (index[2], index[4])
    assert np.allclose(fitted.projection_, frame)


def test_mistakes():
    with pytest.raises(UsageError, match="fit before"):
        PopSketch().predict([[1]])
    with pytest.raises(UsageError, match="needs the number of clusters"):
        PopSketch(method="kmeans").fit([[1, 2], [3, 4]])
    with pytest.raises(InputError, match="rows of finite numbers"):
        PopSketch().fit([1, 2])
