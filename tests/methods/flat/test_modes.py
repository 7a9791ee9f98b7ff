import numpy as np
import pytest
from clouds import blobs
from genomes import lineages, write_fasta
from runs import by_letter, groups, run_here

from popsketch.methods.flat.depddp import BANDWIDTH
from popsketch.methods.flat.modes import modes
from popsketch.methods.flat.overlapping import overlapping_groups
from popsketch.methods.flat.points import numbered_in_order


@pytest.mark.parametrize(
    ("sizes", "columns"),
    [([5] * 20, 50), ([15] * 20, 10), ([150] * 20, 50), ([1500] * 20, 10), ([3000, 200, 8, 1], 20)],
)
def test_plain_groups_are_found_at_any_size(sizes, columns):
    points, truth = blobs(sizes, columns, seed=1, apart=5)
    assert (modes(points, BANDWIDTH) == numbered_in_order(truth)).all()


@pytest.mark.parametrize("count", [20, 1200])
@pytest.mark.parametrize("columns", [2, 100])
def test_one_gaussian_is_one_cluster_however_it_is_stretched(count, columns):
    random = np.random.default_rng(count)
    points = random.normal(size=(count, columns)) / np.arange(1, columns + 1)
    assert not modes(points, BANDWIDTH).any() and not overlapping_groups(points, 1).any()


def test_copies_stay_together():
    labels = modes(np.tile(blobs((30, 7), 33, seed=1)[0], (3, 1)), BANDWIDTH).reshape(3, -1)
    assert (labels == labels[0]).all() and labels.max() == 1


def test_groups_with_no_gap_between_them_are_still_found():
    truth = np.arange(600) % 4
    points = 2.6 * np.eye(30)[truth] + np.random.default_rng(1).normal(size=(600, 30))
    labels = overlapping_groups(points, 1)
    assert labels.max() == 3 and sum(np.bincount(truth[labels == k]).max() for k in range(4)) > 510


@pytest.mark.parametrize("method", ["depddp", "rp-depddp"])
def test_gappy_genomes_stay_with_their_lineage(method, tmp_path):
    population = lineages((30, 20, 10))
    population |= {name: "N" * 450 + population[name][450:] for name in list(population)[::5]}
    rows = run_here(write_fasta(tmp_path / "in.fa", population), tmp_path / "out", method=method)
    assert groups(rows) == by_letter(population)
