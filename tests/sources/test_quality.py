import numpy as np
import pytest
from genomes import lineages, random_sequence, write_assemblies, write_fasta
from runs import by_letter, groups, rows_of, run_here

from popsketch.core.errors import InputError
from popsketch.core.kinds import ALIGNMENT
from popsketch.store.survey import Survey, refuse_if_most_failed

GENOMES = lineages((12, 9, 6, 1), length=20_000, apart=120, private=5)


def check_bad_samples_change_nothing(write, bad, expected, tmp_path, caplog):
    clean = run_here(write(tmp_path / "clean", GENOMES), tmp_path / "one")
    assert {row["status"] for row in clean.values()} == {"ok"}
    rows = run_here(write(tmp_path / "mixed", bad | GENOMES), tmp_path / "two")
    assert {name: rows[name] for name in clean} == clean
    assert {name: (rows[name]["status"], rows[name]["level_1"]) for name in bad} == {
        name: (status, "") for name, status in zip(bad, expected, strict=True)
    }
    for name in ("projection.parquet", "summary.tsv", "model/genomes.parquet"):
        assert (tmp_path / "one" / name).read_bytes() == (tmp_path / "two" / name).read_bytes()
    assert all(name in caplog.text for name in bad)


def test_bad_assemblies(tmp_path, caplog):
    bad = {
        "alien": random_sequence(20_000, 9),
        "both": GENOMES["a00"] + GENOMES["b00"],
        "half": GENOMES["a00"][:10_000],
    }
    expected = ["another species", "two strains", "incomplete"]
    check_bad_samples_change_nothing(write_assemblies, bad, expected, tmp_path, caplog)
    half = rows_of(tmp_path / "two", "qc.tsv")["half"]
    assert (half["length"], half["contigs"], half["kmers"]) == ("10000", "2", "9960")


def test_a_mostly_missing_row(tmp_path, caplog):
    bad = {"a00gappy": "N" * 15_000 + random_sequence(5000, 9), "void": "-" * 20_000}
    check_bad_samples_change_nothing(write_fasta, bad, ["mostly missing"] * 2, tmp_path, caplog)


def test_missing_shares_count_variable_sites_alone(tmp_path):
    rows = {"a": "AAAA" + "T" * 20, "b": "CCCC" + "T" * 20, "c": "NCCC" + "N" * 20}
    run_here(write_fasta(tmp_path / "in.fa", rows), tmp_path)
    assert rows_of(tmp_path, "qc.tsv")["c"] == {
        "sample": "c",
        "status": "ok",
        "missing_share": "0.25",
    }


def test_a_sample_is_judged_against_the_others(tmp_path):
    random = np.random.default_rng(0)

    def with_gaps(row, share):
        return "".join(np.where(random.random(len(row)) < share, "N", list(row)))

    rows = {
        name: with_gaps(row, 0.9 if name == "a00" else 0.55) for name, row in lineages().items()
    }
    found = run_here(write_fasta(tmp_path / "in.fa", rows), tmp_path)
    assert [name for name in found if found[name]["status"] != "ok"] == ["a00"]
    assert groups(found) == by_letter(set(rows) - {"a00"})


def test_most_samples_failing_is_an_error():
    status = {"a": "ok", "b": "mostly missing", "c": "mostly missing"}
    with pytest.raises(InputError, match=r"2 of 3 samples fail.*low coverage.*qc: false"):
        refuse_if_most_failed(Survey(ALIGNMENT, status, {}), "in.fa")


def test_an_unseen_sample_is_not_said_to_be_like_the_others(tmp_path):
    rows = run_here(write_fasta(tmp_path / "in.fa", {"a": "AC", "b": "AC", "c": "NN"}), tmp_path)
    assert [row["status"] for row in rows.values()] == ["ok", "ok", "mostly missing"]


def test_no_sample_passes_unless_the_checks_are_off(tmp_path):
    rows = {f"{base}{at}": "N" * at + base + "N" * (9 - at) for at in range(10) for base in "AC"}
    path = write_fasta(tmp_path / "in.fa", rows)
    with pytest.raises(InputError, match=r"every sample fails.*mostly missing"):
        run_here(path, tmp_path)
    assert {row["status"] for row in run_here(path, tmp_path, qc=False).values()} == {"ok"}
