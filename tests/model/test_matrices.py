import numpy as np
import pytest
from runs import groups, rows_of, run_here
from scipy.cluster.hierarchy import fcluster, linkage

from popsketch.core.errors import UsageError
from popsketch.core.files import read_json
from popsketch.core.tables import write_table
from popsketch.formats.matrix import read_matrix


def write_matrix(path, values):
    header = ["sample", *(f"g{at}" for at in range(values.shape[1]))]
    write_table(path, header, ([f"s{at:03}", *row] for at, row in enumerate(values.tolist())))
    return path


def test_the_default_method_follows_the_values(tmp_path):
    present = np.repeat(np.eye(3, dtype=int), 12, axis=0).repeat(15, axis=1)
    for values, method in ((present, "rp-baps"), (present * 2.5, "rp-depddp")):
        out = tmp_path / method
        run_here(write_matrix(tmp_path / "in.csv", values), out, report=True)
        assert read_json(out / "fit.json")["method"] == method
    assert list(map(len, groups(rows_of(tmp_path / "rp-baps")))) == [12] * 3
    with pytest.raises(UsageError, match="other than 0 and 1"):
        run_here(tmp_path / "in.csv", tmp_path / "refused", method="rp-baps")


@pytest.mark.parametrize("method", ["single", "complete", "average", "ward"])
@pytest.mark.parametrize("name", ["golub", "yeast"])
def test_expression_data_against_scipy(name, method, real_data, tmp_path):
    path = real_data / f"expression/{name}.tsv.gz"
    rows, matrix = run_here(path, tmp_path, method=method, clusters=4), read_matrix(path)
    passed = [rows[sample]["status"] == "ok" for sample in matrix.samples]
    values = matrix.values[passed]
    values = np.where(np.isnan(values), np.nanmean(values, axis=0), values)
    labels = fcluster(linkage(values, method), 4, "maxclust")
    theirs = zip(np.array(matrix.samples)[passed], labels, strict=True)
    assert groups(rows) == groups({sample: {"level_1": label} for sample, label in theirs})


def test_components_against_numpy(tmp_path):
    values = np.random.default_rng(1).integers(100, size=(30, 8))
    run_here(
        write_matrix(tmp_path / "in.tsv", values),
        tmp_path,
        method="kmeans",
        clusters=2,
        components=2,
    )
    left, singular, _ = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
    scores = [float(row["PC2"]) for row in rows_of(tmp_path, "components.tsv").values()]
    assert np.abs(scores) == pytest.approx(np.abs(left[:, 1] * singular[1]), rel=1e-5)
    share = rows_of(tmp_path, "explained_variance.tsv")["PC1"]["share"]
    assert float(share) == pytest.approx(singular[0] ** 2 / (singular**2).sum(), rel=1e-5)
