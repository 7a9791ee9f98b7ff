import numpy as np
import pytest
from genomes import lineages, mutated, text_of, write_fasta
from runs import groups, rows_of, run_here

from popsketch.core.files import read_json
from popsketch.evaluate.metrics import compare
from popsketch.methods.baps.levels import nested_levels
from popsketch.methods.trees.snp_tree import snp_tree
from popsketch.store.calls import NO_CALL, bits_of_codes
from popsketch.store.genotypes import Genotypes


def levels_of(codes, seed=1, **options):
    bits = bits_of_codes(codes.astype(np.uint8))
    tree, _ = snp_tree(list(map(str, range(len(bits)))), Genotypes(bits, None, None), codes)
    return nested_levels(bits, tree, 1, seed, **options)[0]


def star(sizes, snps):
    """Each lineage has so many alleles of its own."""
    return np.repeat(np.repeat(np.eye(len(sizes)), snps, axis=1), sizes, axis=0)


def test_plain_lineages_are_stable_and_sure(tmp_path):
    rows = run_here(write_fasta(tmp_path / "in.fa", lineages((20, 15, 12))), tmp_path, levels=1)
    assert {float(row["support_1"]) for row in rows.values()} == {1}
    summary = rows_of(tmp_path, "summary.tsv")
    assert [float(summary[name]["stability"]) for name in ("P1", "P2", "P3")] == [1, 1, 1]


def test_a_cluster_that_barely_pays_for_itself_is_unsure():
    """Its members fit it better than any other at every locus, yet many refits do not make it."""
    tried = (
        np.hstack([star((60, 60), (300, 300)), star((100, 20), (0, snps))])
        for snps in range(1, 300, 2)
    )
    codes = next(codes for codes in tried if levels_of(codes, refits=0).labels.max() == 2)
    level = levels_of(codes)
    assert level.support[100:].max() < 0.8 and level.stability[2] < 0.8
    assert level.support[:100].min() == 1


def test_an_earlier_partition_wins_a_tie_but_not_over_a_better_one():
    codes = star((30, 30, 1), (50, 50, 0))
    codes[-1] = NO_CALL
    for home in (0, 1):
        earlier = np.repeat([0, 1, home], (30, 30, 1))
        assert levels_of(codes, earlier=[earlier], refits=0).labels[-1] == home
    mixed = levels_of(codes, earlier=[np.arange(61) % 3], refits=0).labels
    assert mixed[:60].tolist() == [0] * 30 + [1] * 30


def diffuse_clusters(population, tmp_path):
    rows = run_here(write_fasta(tmp_path / "in.fa", population), tmp_path / "out", levels=1)
    summary = rows_of(tmp_path / "out", "summary.tsv")
    return {
        "".join(sorted({name[0] for name in members})): summary[rows[members[0]]["level_1"]][
            "diffuse"
        ]
        for members in groups(rows)
    }


def family(letter, founder, count, private, random):
    return {
        f"{letter}{random.integers(10**9)}": text_of(mutated(founder, private, random))
        for _ in range(count)
    }


@pytest.mark.parametrize(("big", "expected"), [(0, {"u": "yes"}), (300, {"b": "no", "u": "yes"})])
def test_many_unrelated_lineages_in_one_cluster_are_diffuse(big, expected, tmp_path):
    random = np.random.default_rng(1)
    root = random.integers(4, size=20_000)
    population = family("b", mutated(root, 100, random), big, 2, random)
    for _ in range(60):
        population |= family("u", mutated(root, 100, random), 2, 2, random)
    assert diffuse_clusters(population, tmp_path) == expected


def test_a_clone_alone_is_not_diffuse(tmp_path):
    assert diffuse_clusters(lineages((30,), private=10), tmp_path) == {"a": "no"}


def test_what_is_left_of_a_lineage_is_diffuse_and_an_old_loose_one_is_not(tmp_path):
    random = np.random.default_rng(1)
    root = random.integers(4, size=20_000)
    ancestor = mutated(root, 60, random)
    population = family("p", ancestor, 30, 40, random)
    population |= family("n", mutated(ancestor, 40, random), 30, 2, random)
    population |= family("o", mutated(root, 30, random), 30, 150, random)
    population |= family("x", mutated(root, 200, random), 30, 2, random)
    assert diffuse_clusters(population, tmp_path) == {"p": "yes", "n": "no", "o": "no", "x": "no"}


def test_seeds_agree_on_a_clonal_species(real_data, tmp_path):
    found = []
    for seed in (1, 2):
        rows = run_here(real_data / "tb1139/snps.vcf.gz", tmp_path, seed=seed, levels=1)
        assert read_json(tmp_path / "fit.json")["levels"][0]["baps_score"] > -578_934
        found.append([row["level_1"] for row in rows.values()])
    assert compare(*found).ari > 0.95
