import pytest
from genomes import lineages, random_sequence, write_assemblies, write_fasta
from runs import rows_of, run_here

from popsketch.core.errors import InputError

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


def test_no_sample_passes_unless_the_checks_are_off(tmp_path):
    rows = {f"{base}{at}": "N" * at + base + "N" * (2 - at) for at in range(3) for base in "AC"}
    path = write_fasta(tmp_path / "in.fa", rows)
    with pytest.raises(InputError, match=r"every sample fails.*mostly missing"):
        run_here(path, tmp_path)
    assert {row["status"] for row in run_here(path, tmp_path, qc=False).values()} == {"ok"}
