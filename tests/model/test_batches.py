"""Weekly surveillance: what is new in a batch, and names that last."""

import numpy as np
import pytest
from genomes import mutated, text_of, write_fasta
from plain_distances import nested_calls
from runs import rows_of, run_here

from popsketch.cli.main import main
from popsketch.core.files import read_json
from popsketch.core.tables import read_own_table
from popsketch.model.assign import assign
from popsketch.store.calls import NO_CALL

RANDOM = np.random.default_rng(0)
ROOT = RANDOM.integers(4, size=30_000)
FOUNDERS = {letter: mutated(ROOT, 1500, RANDOM) for letter in "abc"}


def family(letter, founder, size, private):
    return {f"{letter}{n:02}": mutated(founder, private, RANDOM) for n in range(size)}


def shifted(bases, sites):
    return np.where(np.isin(np.arange(len(bases)), sites), (bases + 1) % 4, bases)


# Two outbreaks of strain a, 8 SNPs apart, and a genome half-way between them.
WARD, HOME, BRIDGE = (shifted(FOUNDERS["a"], range(sites)) for sites in (0, 8, 4))
FITTED = family("a", FOUNDERS["a"], 12, 20) | family("b", FOUNDERS["b"], 10, 20)
FITTED |= family("w", WARD, 3, 0) | family("h", HOME, 2, 0)


def written(path, population):
    return write_fasta(path, {name: text_of(bases) for name, bases in population.items()})


@pytest.fixture(scope="module")
def fit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fit")
    run_here(written(folder / "in.fa", FITTED), folder)
    return folder


@pytest.fixture
def place(fit, tmp_path):
    def place(population):
        assign(fit, written(tmp_path / "week.fa", population), tmp_path)
        return rows_of(tmp_path)

    return place


def cells(rows, *columns):
    return {tuple(row[column] for column in columns) for row in rows.values()}


def test_seven_new_genomes_show_as_one_clone(place):
    rows = place(family("c", FOUNDERS["c"], 7, 2))
    assert cells(rows, "novel_at", "level_1", "strain", "snps_5") == {
        ("level_1", "", "new-S1", "new-T5-1")
    }


def test_seven_unrelated_genomes_show_as_seven(place):
    rows = place(family("u", ROOT, 7, 1500))
    assert cells(rows, "strain", "snps_25") == {(f"new-S{n}", "") for n in range(1, 8)}


def test_a_new_sublineage_keeps_its_lineage_and_is_new_below(place):
    clone = family("n", mutated(FOUNDERS["b"], 300, RANDOM), 3, 3)
    rows = place(clone | {"b": mutated(FOUNDERS["b"], 20, RANDOM)})
    columns = "status", "level_1", "level_2", "support_2", "novel_at", "strain"
    assert cells({"b": rows.pop("b")}, *columns) == {("ok", "P2", "P2.1", "1", "", "S2")}
    assert cells(rows, *columns) == {("novel", "P2", "", "", "level_2", "S2")}


def test_new_sublineages_of_one_strain_are_told_apart(place):
    one, other = (mutated(FOUNDERS["b"], 400, RANDOM) for _ in range(2))
    rows = place(family("m", one, 4, 30) | family("n", other, 2, 30) | {"w": WARD})
    assert [row["batch_clone"] for row in rows.values()] == [*["new-C1"] * 4, *["new-C2"] * 2, ""]


def test_a_batch_in_which_all_fail_is_still_written(fit, tmp_path):
    assign(
        fit, write_fasta(tmp_path / "week.fa", {"bad": text_of(WARD[:36]) + "N" * 29_964}), tmp_path
    )
    assert cells(rows_of(tmp_path), "status", "strain") == {("mostly missing", "")}


def test_a_query_that_bridges_two_clusters_says_so(place, tmp_path):
    rows = place({"bridge": BRIDGE, "onward": shifted(BRIDGE, range(100, 104))})
    columns = "snps_5", "bridges", "batch_snps_5", "snps_12"
    assert [rows["bridge"][c] for c in columns] == ["T5-2", "T5-1+T5-2", "T5-1+T5-2", "T12-1"]
    assert [rows["onward"][c] for c in columns] == ["via-T5-1+T5-2", "", "T5-1+T5-2", "T12-1"]
    assert any("T5-1+T5-2" in note for note in read_json(tmp_path / "batch.json")["notes"])


@pytest.mark.parametrize("largest_group", [25, 1000])
def test_searching_a_batch_gives_what_comparing_every_pair_does(
    largest_group, tmp_path, monkeypatch
):
    calls = nested_calls((4, 3, 25), (900, 60, 7), 6000, missing=0.002, seed=largest_group)[0]
    calls = np.random.default_rng(1).permutation(calls[:-40])
    calls[150, :4500] = calls[151, 1500:] = calls[152, :2000] = NO_CALL
    calls[153, :3000], calls[154], calls[155] = (
        calls[7, :3000],
        calls[8],
        RANDOM.permutation(calls[9]),
    )
    texts = {f"g{row:03}": "".join("ACGTN"[base] for base in its) for row, its in enumerate(calls)}
    run_here(write_fasta(tmp_path / "in.fa", dict([*texts.items()][:140])), tmp_path)
    batch = write_fasta(tmp_path / "week.fa", dict([*texts.items()][120:]))
    assign(tmp_path, batch, tmp_path / "all")
    monkeypatch.setattr("popsketch.methods.neighbours.queries._FEWEST_SEARCHED", 0)
    monkeypatch.setattr("popsketch.methods.neighbours.search._LARGEST_GROUP", largest_group)
    assign(tmp_path, batch, tmp_path / "searched")
    assert {"ok", "novel", "mostly missing"} == {
        r["status"] for r in rows_of(tmp_path / "all").values()
    }
    for file in (tmp_path / "all").iterdir():
        assert (tmp_path / "searched" / file.name).read_text() == file.read_text(), file.name


def test_another_batch_is_never_replaced(fit, tmp_path, capsys):
    def exit_code(batch):
        path = written(tmp_path / "week.fa", batch)
        return main(["assign", str(fit), str(path), "-o", str(tmp_path / "new")])

    assert [exit_code({"1": WARD}) for _ in range(2)] == [0, 0]
    first = rows_of(tmp_path / "new")
    assert [exit_code({"2": WARD}), exit_code({"1": shifted(WARD, [999])})] == [2, 2]
    assert "another batch" in capsys.readouterr().err
    assert rows_of(tmp_path / "new") == first


def test_a_refit_keeps_the_names_and_records_the_merge(fit, tmp_path):
    more = FITTED | {"bridge": BRIDGE} | family("c", FOUNDERS["c"], 20, 1)
    rows = run_here(written(tmp_path / "in.fa", more), tmp_path, previous=fit)
    assert [(rows[g]["strain"], rows[g]["snps_5"]) for g in ("h00", "b00", "c00")] == [
        ("S1", "T5-1"),
        ("S2", ""),
        ("S3", "T5-3"),
    ]
    changes = {row["cluster"]: row["change"] for row in read_own_table(tmp_path / "changes.tsv")}
    assert [changes[name] for name in ("T5-1", "T5-2", "S1", "S3")] == [
        *("merged", "retired", "kept", "new")
    ]
    moved = [tuple(row.values()) for row in read_own_table(tmp_path / "moved.tsv")]
    assert moved == [(name, "snps_5", "T5-2", "T5-1") for name in ("h00", "h01")]


def test_unrelated_genomes_are_not_said_to_have_no_structure(tmp_path):
    rows = run_here(written(tmp_path / "in.fa", family("u", ROOT, 5, 3000)), tmp_path)
    assert len(cells(rows, "strain")) == 5
    (note,) = read_json(tmp_path / "fit.json")["notes"]
    assert "5 separate strains" in note


def test_a_euclidean_distance_is_told_in_snps_and_is_exact(tmp_path):
    path = written(tmp_path / "in.fa", FITTED)
    rows = run_here(path, tmp_path, method="single", distance=7, snps=[24], epsilon=0.5)
    alone = [row["level_1"] for row in rows.values() if not row["snps_24"]]
    assert len(cells(rows, "level_1")) == len(alone) + len(cells(rows, "snps_24") - {("",)})
    assert "24 SNPs" in read_json(tmp_path / "fit.json")["notes"][0]


@pytest.mark.parametrize("genomes", [1, 3])
def test_a_fit_with_no_variable_site_still_measures_queries(genomes, tmp_path):
    run_here(written(tmp_path / "in.fa", family("w", WARD, genomes, 0)), tmp_path / "out")
    batch = {"blank": "N" * 29_999 + "A", "far": text_of(FOUNDERS["b"]), "near": text_of(BRIDGE)}
    assign(tmp_path / "out", write_fasta(tmp_path / "week.fa", batch), tmp_path)
    assert [
        (row["status"], row["strain"], row["distance"]) for row in rows_of(tmp_path).values()
    ] == [
        ("mostly missing", "", ""),
        ("novel", "new-S1", str((FOUNDERS["b"] != WARD).sum())),
        ("ok", "S1", "4"),
    ]
