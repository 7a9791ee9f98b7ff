from itertools import combinations, product
from statistics import median

import pytest
from Bio import Phylo
from genomes import lineages, write_assemblies, write_fasta
from runs import by_letter, groups, rows_of, run_here

POPULATION = lineages((12, 9, 6), length=30_000, apart=150, private=15)


def differences(pair):
    return sum(map(str.__ne__, *(POPULATION[name] for name in pair)))


def test_distances_are_in_snps(tmp_path):
    run_here(write_fasta(tmp_path / "in.fa", POPULATION), tmp_path)
    summary, members = (
        rows_of(tmp_path, "summary.tsv"),
        dict(zip(["P1", "P2", "P3"], by_letter(POPULATION), strict=True)),
    )
    for name, own in members.items():
        row = summary[name]
        assert float(row["within_distance"]) == median(map(differences, combinations(own, 2)))
        pairs = product(own, members[row["nearest_cluster"]])
        assert float(row["nearest_distance"]) == median(map(differences, pairs))
        assert (row["size"], row["unit"], row["diffuse"]) == (str(len(own)), "SNPs", "no")
        assert row["representative"] in own and summary[f"{name}.1"]["parent"] == name


def test_assemblies_get_snps_and_an_identity(tmp_path):
    run_here(write_assemblies(tmp_path / "in", POPULATION), tmp_path)
    row = rows_of(tmp_path, "summary.tsv")["P1"]
    assert float(row["within_distance"]) == pytest.approx(30, rel=0.1)
    assert 1 - float(row["within_identity"]) == pytest.approx(30 / 30_000, rel=0.1)
    assert 1 - float(row["nearest_identity"]) == pytest.approx(330 / 30_000, rel=0.1)


def test_a_bin_of_unrelated_genomes_is_diffuse(tmp_path):
    strays = {f"z{name}": row for name, row in lineages((15,), apart=0, private=60).items()}
    rows = run_here(write_fasta(tmp_path / "in.fa", lineages((20, 20)) | strays), tmp_path)
    summary = rows_of(tmp_path, "summary.tsv")
    marked = {name for name in rows if summary[rows[name]["level_1"]]["diffuse"] == "yes"}
    assert marked <= set(strays) and len(marked) > 12


@pytest.mark.parametrize(
    "settings",
    [
        *({"method": method} for method in ("rp-baps", "rp-depddp", "depddp")),
        *(
            {"method": m, "clusters": 3}
            for m in ("rp-kmeans", "kmeans", "single", "centroid", "ward")
        ),
        {"method": "rp-baps", "epsilon": 0.2},
        {"method": "rp-baps", "projection": "none", "components": 3},
    ],
    ids=str,
)
def test_every_method_finds_plain_lineages_as_clades(settings, tmp_path):
    population = lineages((50, 30, 20), private=0)
    rows = run_here(write_fasta(tmp_path / "in.fa", population), tmp_path, **settings)
    assert groups(rows) == by_letter(population)
    tree = Phylo.read(tmp_path / "dendrogram.nwk", "newick")
    clades = [sorted(tip.name for tip in clade.get_terminals()) for clade in tree.find_clades()]
    assert all(group in clades for group in groups(rows))
    assert min(clade.branch_length or 0 for clade in tree.find_clades()) >= 0
