import math

import numpy as np
import plain_baps as plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain_baps import loci_of_bases, random_bases

from popsketch.methods.baps.loci import loci_of, shared_codes
from popsketch.methods.baps.predictive import OUTSIDER, PredictiveLikelihood
from popsketch.methods.baps.score import baps_score, likelihoods
from popsketch.methods.baps.stirling import log_stirling, prices
from popsketch.methods.flat.points import numbered_in_order
from popsketch.methods.trees.clades import Atoms
from popsketch.samples.labels import read_labels
from popsketch.sources.snps.build import build_snp_shards
from popsketch.store.calls import bits_of_codes, compare_calls, load_calls
from popsketch.store.indicators import IndicatorFile

SEEDS = st.integers(0, 10_000)
SINGLES = np.arange(40)[:, None] + [0, 1]


def random_labels(samples, clusters, seed):
    return numbered_in_order(np.random.default_rng(seed).integers(clusters, size=samples))


@given(st.sampled_from([1, 2, 7, 64, 65, 600]), st.integers(1, 150), st.integers(1, 6), SEEDS)
def test_the_score_is_the_plain_one(samples, sites, clusters, seed):
    bases, labels = random_bases(samples, sites, seed), random_labels(samples, clusters, seed)
    found = baps_score(loci_of_bases(bases, threads=2), labels)
    assert found == pytest.approx(plain.score(bases, labels), abs=1e-4)


def test_whole_tiles_and_threads_change_nothing():
    bases, labels = random_bases(40, 3000, 1), random_labels(40, 3, 1)
    loci = loci_of_bases(bases)
    assert baps_score(loci, labels) == pytest.approx(plain.score(bases, labels), abs=1e-3)
    each, alone = likelihoods(loci, loci.tiles, Atoms(np.arange(40), np.arange(41), SINGLES), 2)
    assert alone == pytest.approx(each.sum())


@given(SEEDS)
def test_genomes_that_are_left_out_take_their_rare_alleles_with_them(seed):
    bases = (np.random.default_rng(seed).random((30, 50)) < 0.1).astype(np.uint8)
    loci, atoms = loci_of_bases(bases), Atoms(np.arange(30), np.array([0, 9, 24]), SINGLES[:2])
    assert likelihoods(loci, loci.tiles, atoms)[0] == pytest.approx(
        [plain.likelihood(bases[:24], members) for members in (range(9), range(9, 24))], abs=1e-4
    )


@given(st.sampled_from([3, 40]), SEEDS)
def test_a_difference_of_fits_is_the_gain_of_a_move(clusters, seed):
    bases, labels = random_bases(70, 40, seed), random_labels(70, clusters, seed)
    loci, genome = loci_of_bases(bases), seed % 70
    fits = PredictiveLikelihood(loci, labels).of(loci.planes, labels, loci.tiles, threads=2)[genome]
    for cluster in (labels[genome], 0, labels.max()):
        others = [at for at in np.flatnonzero(labels == cluster) if at != genome]
        gain = plain.likelihood(bases, [*others, genome]) - plain.likelihood(bases, others)
        assert fits[cluster] == pytest.approx(gain, abs=2e-3)


def test_an_outsiders_unseen_base_is_missing():
    bases = np.array([[0], [0], [0], [1], [1]], np.uint8)
    loci, asked = loci_of_bases(bases), bits_of_codes(np.array([[0], [3]], np.uint8))
    planes = loci.coding.planes(asked, np.arange(2))
    fits = PredictiveLikelihood(loci, np.array([0, 0, 0, 1, 1])).of(
        planes, np.full(2, OUTSIDER), loci.tiles
    )
    assert np.exp(fits) == pytest.approx(np.array([[3.5 / 4, 0.5 / 3], [1, 1]]), abs=1e-4)


@given(st.integers(1, 200), SEEDS)
def test_distances_count_called_bases_alone(sites, seed):
    bases = random_bases(9, sites, seed)
    differing, missing = compare_calls(bits_of_codes(bases[:4]), bits_of_codes(bases), threads=2)
    gaps = (bases[:4, None] == 4) | (bases == 4)
    assert (missing == gaps.sum(axis=2)).all()
    assert (differing == ((bases[:4, None] != bases) & ~gaps).sum(axis=2)).all()


@pytest.mark.parametrize(("samples", "most"), [(1, 1), (10, 10), (200, 70), (1000, 20)])
def test_stirling_numbers(samples, most):
    exact = [math.log(plain.stirling(samples, k)) for k in range(1, most + 1)]
    assert log_stirling(samples, most)[1:] == pytest.approx(exact, rel=1e-11, abs=1e-11)


@pytest.mark.parametrize("samples", [33, 100, 1000])
def test_the_searchs_prices_are_close_to_them(samples):
    assert prices(samples, 9)[1:] == pytest.approx(log_stirling(samples, 9)[1:], abs=0.01)


def test_the_searchs_penalty_never_falls():
    assert all((np.diff(prices(samples, samples)) >= 0).all() for samples in (12, 200))


def test_the_score_that_rhierbaps_prints(real_data, tmp_path):
    build_snp_shards(real_data / "hierbaps515/seqs.fa.gz", tmp_path)
    label_of = read_labels(real_data / "hierbaps515/hierbaps.tsv")["level_1"]
    calls = load_calls(IndicatorFile(tmp_path / "snps.parquet"), list(label_of))
    labels = numbered_in_order(np.array(list(label_of.values())))
    assert (
        round(baps_score(loci_of(calls.bits, np.arange(515), shared_codes(calls.bits)), labels), 2)
        == -50_858.92
    )
