from dataclasses import replace

import numpy as np
import pytest
from genomes import lineages, write_assemblies, write_fasta
from hypothesis import given
from hypothesis import strategies as st
from runs import run_here
from shard_text import variable_columns

from popsketch.core.errors import PopsketchError
from popsketch.methods.projection.gram import add_gram, mirrored
from popsketch.methods.projection.numeric import project_values
from popsketch.methods.projection.parts import Part, describe_whole, sum_parts
from popsketch.methods.projection.shard import project_shard
from popsketch.settings.projection import Spec, sign_dimensions
from popsketch.sources.snps import build as snps
from popsketch.store.indicators import Block
from popsketch.store.sample_bits import pack_flags
from popsketch.store.signs import add_projection, add_signs_by_pattern
from popsketch.store.survey import read_survey
from popsketch.store.vector_file import VectorFile

GOLDEN, WORD = 0x9E3779B97F4A7C15, 2**64
MATRICES = st.sampled_from(["sparse", "sign"])


def mix(value):
    value %= WORD
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % WORD
    value = (value ^ value >> 27) * 0x94D049BB133111EB % WORD
    return value ^ value >> 31


def explicit_matrix(features, spec):
    rows = np.zeros((len(features), spec.dimensions), int)
    for row, feature in zip(rows, map(int, features), strict=True):
        hashed = mix(mix(feature) ^ mix(spec.seed + GOLDEN))
        if spec.matrix == "sparse":
            row[(hashed >> 32) * len(row) >> 32] = 2 * (hashed & 1) - 1
        else:
            words = [mix(hashed + (word + 1) * GOLDEN) for word in range(len(row) // 64 + 1)]
            row[:] = [2 * (words[at // 64] >> at % 64 & 1) - 1 for at in range(len(row))]
    return rows


def projected(features, indicators, spec):
    bits = pack_flags(indicators.T)
    sums = np.zeros((spec.dimensions, 64 * bits.shape[1]), np.int32)
    add_projection(Block(features, bits), spec, sums)
    return sums.T[: len(indicators)]


@given(
    MATRICES,
    st.integers(1, 130),
    st.sampled_from([0, 1, 70, 2100]),
    st.integers(1, 130),
    st.integers(0, 2**63 - 1),
)
def test_the_projection_is_an_explicit_product(matrix, samples, count, dimensions, seed):
    random, spec = np.random.default_rng(seed), Spec(matrix, dimensions, seed)
    features = random.integers(2**62, size=count, dtype=np.uint64)
    indicators = random.random((samples, count)) < 0.3
    expected = indicators @ explicit_matrix(features, spec)
    assert (projected(features, indicators, spec) == expected).all()


@pytest.mark.parametrize("count", [0, 5, 3000])
def test_rows_that_share_a_pattern(count):
    random, spec = np.random.default_rng(1), Spec("sign", 150, 7)
    features = random.integers(2**62, size=count, dtype=np.uint64)
    indicators = (random.random((64, 300)) < 0.5)[:, random.zipf(1.4, count) % 300]
    sums = np.zeros((150, 64), np.int32)
    add_signs_by_pattern(features, pack_flags(indicators.T), 7, sums)
    assert (indicators @ explicit_matrix(features, spec) == sums.T).all()


@pytest.mark.parametrize("matrix", ["sparse", "sign"])
def test_real_numbers_use_the_same_matrix(matrix):
    values, spec = np.random.default_rng(1).normal(size=(4, 50)), Spec(matrix, 70, 3)
    holed, means = values.copy(), values[0]
    holed[0, :9] = np.nan
    assert project_values(holed, means, spec) == pytest.approx(
        values @ explicit_matrix(range(50), spec)
    )


def test_the_gram_matrix():
    indicators, gram = (
        np.random.default_rng(1).random((70, 200)) < 0.4,
        np.zeros((70, 70), np.int32),
    )
    add_gram(pack_flags(indicators.T), np.arange(70), gram)
    assert (mirrored(gram) == indicators.astype(int) @ indicators.T).all()


@pytest.mark.parametrize("matrix", ["sparse", "sign"])
@pytest.mark.parametrize("dimensions", [32, 256])
def test_squared_distances_are_unbiased_with_the_spread_of_theory(matrix, dimensions):
    features, row, seeds = np.arange(500, dtype=np.uint64), np.ones((1, 500), bool), 2000
    specs = [Spec(matrix, dimensions, seed) for seed in range(seeds)]
    ratios = [np.square(spec.scale * projected(features, row, spec)).sum() / 500 for spec in specs]
    spread = np.sqrt(2 * (1 - 1 / 500) / dimensions)
    assert np.mean(ratios) == pytest.approx(1, abs=4 * spread / np.sqrt(seeds))
    assert np.std(ratios) == pytest.approx(spread, rel=0.07)


def test_the_papers_dimensions():
    assert sign_dimensions(616, 0.1) == 643
    assert sign_dimensions(3085, 0.01) == pytest.approx(80_407, rel=1e-3)


@pytest.mark.parametrize("matrix", ["sparse", "sign", "none"])
@pytest.mark.parametrize(("write", "loci"), [(write_fasta, "snps"), (write_assemblies, "kmers")])
def test_any_split_gives_the_same_sum(matrix, write, loci, tmp_path, monkeypatch):
    monkeypatch.setattr(snps, "_GROUP_WORDS", 64)
    run_here(write(tmp_path / "in", lineages((40, 30))), tmp_path, loci=loci)
    survey, spec = read_survey(tmp_path / "shards/survey.json"), Spec(matrix, 90, 5)

    def total(spec, shards):
        parts = (
            project_shard(tmp_path / "shards", survey, spec, at, shards) for at in range(shards)
        )
        return sum_parts(parts, describe_whole(spec, survey.k, survey.fitted, shards))[0]

    assert total(spec, 1).any()
    assert (total(spec, 1) == total(spec, 3)).all() and (total(spec, 1) == total(spec, 70)).all()
    assert matrix == "none" or (total(spec, 1) != total(replace(spec, seed=6), 1)).any()


def test_with_no_projection_a_snp_is_two_indicators(tmp_path):
    population = lineages((5, 4))
    run_here(write_fasta(tmp_path / "in.fa", population), tmp_path, method="depddp")
    one, other = VectorFile(tmp_path / "projection.parquet").read(["a00", "b00"])
    columns = variable_columns(population)
    assert np.square(one - other).sum() == pytest.approx(
        2 * sum(map(str.__ne__, columns["a00"], columns["b00"]))
    )


WHOLE = describe_whole(Spec("sign", 4, 1), 21, ["a"], 2)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (None, "missing: 1"),
        ((0, WHOLE), "repeated: 0"),
        ((1, describe_whole(Spec("sign", 4, 2), 21, ["a"], 2)), "seed"),
        ((1, describe_whole(Spec("sign", 5, 1), 21, ["a"], 2)), "dimensions"),
        ((1, describe_whole(Spec("sign", 4, 1), 19, ["a"], 2)), "differs in k"),
        ((1, describe_whole(Spec("sign", 4, 1), 21, ["b"], 2)), "samples"),
    ],
)
def test_parts_must_make_one_whole(second, message):
    parts = [Part(*label, np.ones((1, 4))) for label in ((0, WHOLE), second) if label]
    with pytest.raises(PopsketchError, match=message):
        sum_parts(parts, WHOLE)


def test_with_no_projection_squared_distances_count_unshared_kmers(tmp_path):
    population = lineages((5, 4), apart=10)
    run_here(write_assemblies(tmp_path / "in", population), tmp_path, method="depddp")
    one, other = VectorFile(tmp_path / "projection.parquet").read(["a00", "b00"])
    starts = [*range(700 - 20), *range(700, 1500 - 20)]
    kmers = [{population[name][at : at + 21] for at in starts} for name in ("a00", "b00")]
    assert np.square(one - other).sum() == pytest.approx(len(kmers[0] ^ kmers[1]))
