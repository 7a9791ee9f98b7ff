"""Read sets in whole runs, and placed in a model of assemblies."""

import gzip

import pytest
from genomes import lineages, random_sequence, saved, write_fasta
from read_sets import fastq, reads_of
from runs import by_letter, groups, rows_of, run_here

from popsketch.core.errors import InputError
from popsketch.model.assign import assign

GENOMES = lineages((5, 4, 3), length=10_000, apart=70, private=3)
AS_READS = list(GENOMES)[::2]


def write_pair(folder, name, reads):
    for mate in (1, 2):
        text = fastq(reads[mate - 1 :: 2][: len(reads) // 2])
        saved(folder / f"{name}_R{mate}.fastq.gz", gzip.compress(text.encode(), 1))


def write_genomes(folder, as_reads=(), assembled=()):
    for seed, name in enumerate(as_reads):
        write_pair(folder, name, reads_of(GENOMES[name], 30, seed, errors=0.002))
    for name in assembled:
        write_fasta(folder / f"{name}.fa", {"contig": GENOMES[name]})
    return folder


def test_reads_and_assemblies_cluster_together_and_bad_reads_change_nothing(tmp_path):
    folder = write_genomes(tmp_path / "in", AS_READS, set(GENOMES) - set(AS_READS))
    clean = run_here(folder, tmp_path / "clean")
    assert groups(clean) == by_letter(GENOMES)

    write_pair(folder, "shallow", reads_of(GENOMES["a01"], 2))
    write_pair(folder, "mixed", reads_of(GENOMES["a01"], 45) + reads_of(GENOMES["b01"], 5))
    write_pair(folder, "stranger", reads_of(random_sequence(10_000, 9), 30))
    write_pair(
        folder, "both", reads_of(GENOMES["a01"], 20) + reads_of(random_sequence(10_000, 9), 20)
    )
    rows = run_here(folder, tmp_path / "out")
    assert {name: rows[name] for name in GENOMES} == clean
    assert {name: row["status"] for name, row in rows.items() if name not in GENOMES} == {
        "shallow": "too little depth",
        "mixed": "two strains",
        "stranger": "another species",
        "both": "two strains",
    }
    quality = rows_of(tmp_path / "out", "qc.tsv")
    assert float(quality["a00"]["depth"]) == pytest.approx(30, rel=0.1)
    assert int(quality["a00"]["genome_size"]) == pytest.approx(10_000, rel=0.01)
    assert float(quality["mixed"]["mixed_sites"]) > 0.001 > float(quality["a00"]["mixed_sites"])
    assert quality["a01"]["depth"] == ""


def test_reads_are_placed_on_their_own_assemblies(tmp_path):
    fitted = run_here(write_genomes(tmp_path / "in", assembled=GENOMES), tmp_path / "fit")
    assign(tmp_path / "fit", write_genomes(tmp_path / "reads", AS_READS), tmp_path / "placed")
    placed = rows_of(tmp_path / "placed")
    assert {n: (r["nearest_genome"], r["distance"], r["level_1"]) for n, r in placed.items()} == {
        name: (name, "0", fitted[name]["level_1"]) for name in AS_READS
    }


def test_a_truncated_mate_stops_the_run(tmp_path):
    folder = write_genomes(tmp_path / "in", ["a00"], ["a01", "b00"])
    file = folder / "a00_R2.fastq.gz"
    saved(file, file.read_bytes()[:-1000])
    with pytest.raises(InputError, match=r"a00_R2\.fastq\.gz: is truncated"):
        run_here(folder, tmp_path / "out")
