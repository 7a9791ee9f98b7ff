import numpy as np
import pytest
from genomes import lineages, saved, text_of, write_fasta
from runs import by_letter, groups, rows_of, run_here

from popsketch.core.files import read_json
from popsketch.evaluate.metrics import compare
from popsketch.samples.labels import read_labels
from popsketch.settings.recipe import Recipe
from popsketch.simulate.write import FILES, simulate


@pytest.fixture
def cluster(tmp_path):
    return lambda population, **settings: run_here(
        write_fasta(tmp_path / "in.fa", population), tmp_path / "out", **settings
    )


def agreement(rows, level, label_of):
    return compare([rows[name][level] for name in label_of], list(label_of.values()))


@pytest.mark.parametrize("seed", range(1, 6))
@pytest.mark.parametrize(
    ("preset", "kind"), [("diverse", "alignment"), ("clonal", "vcf"), ("diverse", "assemblies")]
)
def test_simulated_lineages_are_recovered(preset, kind, seed, tmp_path):
    recipe = Recipe(samples=150, lineages=5, genome_length=60_000, preset=preset, seed=seed)
    simulate(recipe, tmp_path, [kind])
    rows = run_here(tmp_path / FILES[kind], tmp_path / "out", seed=seed)
    truth = read_labels(tmp_path / "truth.tsv")
    assert agreement(rows, "level_1", truth["level_1"]).homogeneity == pytest.approx(1)
    assert agreement(rows, "level_1", truth["level_1"]).v_measure > 0.85
    assert agreement(rows, "level_2", truth["level_2"]).v_measure > 0.95


def test_a_whole_genome_alignment_agrees_with_its_variable_columns(tmp_path):
    simulate(Recipe(samples=150, genome_length=60_000), tmp_path, ["alignment", "genome-alignment"])
    whole, variable = (run_here(tmp_path / f"{n}.fa", tmp_path / n) for n in ("genomes", "snps"))
    assert groups(whole) == groups(variable)


def test_thousands_of_samples_go_through_landmarks(tmp_path):
    simulate(Recipe(samples=2500, lineages=12, sites=4000), tmp_path, ["alignment"])
    rows = run_here(tmp_path / "snps.fa", tmp_path / "one")
    assert agreement(rows, "level_2", read_labels(tmp_path / "truth.tsv")["level_2"]).ari > 0.99
    assert run_here(tmp_path / "snps.fa", tmp_path / "two", threads=2) == rows


@pytest.mark.parametrize("samples", [5, 6, 8, 12, 20, 21, 50, 300])
@pytest.mark.parametrize("sites", [30, 2000])
@pytest.mark.parametrize("spectrum", [(0.5, 2), (1, 1), (50, 50)])
def test_no_structure_gives_one_cluster(samples, sites, spectrum, cluster):
    random = np.random.default_rng(samples)
    bases = (random.random((samples, sites)) < random.beta(*spectrum, sites)).astype(int)
    found = groups(cluster({f"s{at}": text_of(row) for at, row in enumerate(bases)}), "level_2")
    assert (
        len(found) == 1 if samples >= 20 else sum(len(some) == 1 for some in found) <= samples / 4
    )


def test_small_lineages_stay_whole(cluster):
    population = lineages((8, 7, 6, 5, 4, 3), private=12)
    rows = cluster(population)
    assert groups(rows) == by_letter(population)
    assert sum(len(some) == 1 for some in groups(rows, "level_2")) <= 1


def test_identical_genomes_stay_together(cluster):
    once = lineages((15, 10), length=120, apart=4, private=8)
    rows = cluster(once | {f"{name}x": once[name] for name in once}, levels=4)
    assert len(groups(rows, "level_4")) > 2
    assert all(rows[name] | {"sample": f"{name}x"} == rows[f"{name}x"] for name in once)


def test_shared_gaps_make_no_cluster(cluster):
    population = lineages((30, 20, 10))
    gapped = {name: "N" * 450 + population[name][450:] for name in list(population)[::10]}
    assert groups(cluster(population | gapped), "level_2") == by_letter(population)


@pytest.mark.parametrize("method", ["rp-baps", "rp-depddp", "depddp"])
@pytest.mark.parametrize(
    "sequences",
    [["ACGT"], ["ACGT", "TCGA"], ["ACGT", "TCGA", "TCGA"], ["ACGT"] * 9, ["ACGT", "ACNT"] * 4],
)
def test_too_little_to_divide_gives_one_cluster_and_a_note(sequences, method, cluster, tmp_path):
    rows = cluster({f"s{at}": s for at, s in enumerate(sequences)}, method=method, report=True)
    assert {(row["level_1"], row["status"]) for row in rows.values()} == {("P1", "ok")}
    assert "one cluster" in read_json(tmp_path / "out/fit.json")["notes"][0]


def test_a_users_tree_is_cut_into_clades(cluster, tmp_path):
    population = lineages((8, 8, 8))
    a, b, c = by_letter(population)
    clades = [",".join(names) for names in (a[1:], b, [*c, a[0]])]
    tree = saved(tmp_path / "tree.nwk", "((({}),({})),({}));".format(*clades))
    assert cluster(population, tree=tree)["a00"]["level_1"] == "P1"
    assert rows_of(tmp_path / "out", "summary.tsv")["P1"]["monophyletic"] == "no"
    assert groups(cluster(population, tree=tree, cut_tree=True)) == [[a[0], *c], a[1:], b]
    summary = rows_of(tmp_path / "out", "summary.tsv")
    assert {row["monophyletic"] for name, row in summary.items() if name[0] == "P"} == {"yes"}


@pytest.mark.parametrize(
    ("file", "to_beat"),
    [
        ("hierbaps515/seqs.fa.gz", -50_800.8),
        ("cholera307/snps.vcf.gz", -43_029.9),
    ],
)
def test_the_score_beats_the_peers(file, to_beat, real_data, tmp_path):
    rows = run_here(real_data / file, tmp_path)
    assert read_json(tmp_path / "fit.json")["levels"][0]["baps_score"] > to_beat
    assert {row["status"] for row in rows.values()} == {"ok"}


def test_the_papers_pneumococci(real_data, tmp_path):
    rows = run_here(real_data / "ma616/snps.vcf.gz", tmp_path)
    published = read_labels(real_data / "ma616/labels.tsv")["baps_sc"]
    found = agreement(rows, "level_1", published)
    assert found.purity >= 0.99
    assert read_json(tmp_path / "fit.json")["levels"][0]["baps_score"] >= -9_410_030.7
    summary = rows_of(tmp_path, "summary.tsv")
    in_bin = [summary[rows[name]["level_1"]] for name in rows if published[name] == "16"]
    assert sum(row["diffuse"] == "yes" for row in in_bin) > len(in_bin) / 2
