"""Exact distances on each route, from a run and from a batch, against the plain twin."""

import gzip

import numpy as np
import pytest
from genomes import lineages, write_fasta, write_vcf
from plain_distances import calls_of, partition, single_linkage, snps_and_sites
from runs import rows_of, run_here

from popsketch.cli.main import main
from popsketch.core.tables import read_own_table
from popsketch.model.assign import assign
from popsketch.model.distances import distance_square


def with_gaps(population, seed=0):
    random, gappy = np.random.default_rng(seed), {}
    for name, row in population.items():
        for start in random.integers(len(row) - 60, size=4):
            row = row[:start] + "N" * 60 + row[start + 60 :]
        gappy[name] = row
    return gappy


WHOLE = lineages((14, 12, 8, 4), length=3000, apart=200, private=4)
EVERYONE = with_gaps(WHOLE)
FITTED = {name: row for name, row in EVERYONE.items() if name[0] != "d" and name[1:] > "02"}
# It fails quality control, and is alone in varying at some sites.
FAILED = {"failed": EVERYONE["d00"][:700] + "N" * 2300}
QUERIES = {name: row for name, row in EVERYONE.items() if name not in FITTED}
NAMES = list(EVERYONE)
SNPS, SITES = snps_and_sites(calls_of(EVERYONE))
WRITERS = {
    "alignment": write_fasta,
    "vcf": lambda path, population: write_vcf(path, population, WHOLE["b00"]),
}


@pytest.fixture(scope="module", params=[*WRITERS, "sampled"])
def route(request, tmp_path_factory):
    """On the last, the levels are fitted on a sample of the sites."""
    folder, write = tmp_path_factory.mktemp("route"), WRITERS.get(request.param, write_fasta)
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "sampled":
            patch.setattr("popsketch.sources.snps.quality.MOST_CALLS", 8000)
        run_here(write(folder / "in", FITTED | FAILED), folder / "out")
    assign(folder / "out", write(folder / "queries", QUERIES), folder / "new")
    return folder


def check_pairs(path):
    """Returns the pairs' names."""
    rows = read_own_table(path)
    for row in rows:
        pair = NAMES.index(row["sample"]), NAMES.index(row["neighbour"])
        assert int(row["snps"]) == SNPS[pair]
        # A VCF of variants says nothing of the other sites.
        is_vcf = (path.parents[1] / "in").read_text().startswith("#")
        assert int(row["snps"]) < int(row["sites"]) <= SITES[pair]
        assert is_vcf or int(row["sites"]) == SITES[pair]
    return [(row["sample"], row["neighbour"]) for row in rows]


def ten_nearest(samples, among):
    def apart(one, other):
        return SNPS[NAMES.index(one), NAMES.index(other)]

    return [
        (one, other)
        for one in samples
        for other in sorted((g for g in among if g != one), key=lambda g: apart(one, g))[:10]
    ]


def test_a_run_has_the_plain_neighbours_and_clusters(route):
    assert check_pairs(route / "out/neighbours.tsv") == ten_nearest(FITTED, FITTED)
    assert check_pairs(route / "out/links.tsv")
    rows, at = rows_of(route / "out"), [NAMES.index(name) for name in FITTED]
    for snps in (5, 12, 25):
        found = partition([rows[name][f"snps_{snps}"] or name for name in FITTED])
        assert found == single_linkage(SNPS[np.ix_(at, at)] <= snps)
    assert {(name[0], row["strain"]) for name, row in rows.items()} == set(
        zip("abcf", ["S1", "S2", "S3", ""], strict=True)
    )


def test_a_batch_has_the_plain_neighbours(route):
    assert check_pairs(route / "new/fitted_neighbours.tsv") == ten_nearest(QUERIES, FITTED)
    assert check_pairs(route / "new/neighbours.tsv") == ten_nearest(QUERIES, FITTED | QUERIES)
    assert len(check_pairs(route / "new/links.tsv")) == len(EVERYONE) - 4


def test_the_command_prints_a_square_or_the_close_pairs(route, capsys):
    def printed(*arguments):
        assert main(["distances", str(route / "out"), *arguments]) == 0
        return [line.split("\t") for line in capsys.readouterr().out.splitlines()]

    at = [NAMES.index(name) for name in FITTED]
    header, *lines = printed()
    assert header[1:] == [line[0] for line in lines] == list(FITTED)
    assert np.array_equal(np.array(lines)[:, 1:].astype(int), SNPS[np.ix_(at, at)])
    apart = str(SNPS[NAMES.index("b03"), NAMES.index("a04")])
    assert printed("b03", "a04")[1:] == [["b03", "0", apart], ["a04", apart, "0"]]
    close = [
        [NAMES[a], NAMES[b], str(SNPS[a, b])] for a in at for b in at if a < b and SNPS[a, b] <= 7
    ]
    assert [line[:3] for line in printed("--within", "7")[1:]] == close
    assert main(["distances", str(route / "out"), "failed"]) == 1
    assert "no fitted genome named failed" in capsys.readouterr().err


def test_distances_are_the_authors_for_klebsiella(real_data, tmp_path):
    rows = run_here(real_data / "kleb413/snps.fa.zst", tmp_path, levels=1)
    with gzip.open(real_data / "kleb413/distances.csv.gz", "rt") as file:
        header, *lines = (line.strip().replace('"', "").split(",") for line in file)
    square = distance_square(tmp_path, header[1:])[1]
    assert np.array_equal(square, np.array(lines)[:, 1:].astype(float))
    assert {row["strain"] for row in rows.values()} == {"S1"}
