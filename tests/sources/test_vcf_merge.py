"""One-sample VCFs, to fit and as queries, against the alignment that they were made from."""

import pytest
from genomes import lineages, one_sample_vcf, saved, vcf, write_snippy, write_vcf
from hypothesis import given, settings
from hypothesis import strategies as st
from runs import rows_of, run_here
from shard_text import variable_columns, variable_of_shard

from popsketch.core.errors import InputError
from popsketch.model.assign import assign
from popsketch.sources.snps.build import build_snp_shards

GENOMES = lineages((8, 7, 6), length=600, apart=30)
REFERENCE = GENOMES["b00"]


def write_vcfs(folder, population, blocks=False, ending=".vcf"):
    for name, row in population.items():
        saved(folder / f"{name}{ending}", one_sample_vcf(name, row, REFERENCE, blocks))
    return folder


def merged(folder, **options):
    build_snp_shards(folder, folder.parent / "out", **options)
    return variable_of_shard(folder.parent / "out")


@settings(max_examples=4)
@given(st.randoms(use_true_random=True))
def test_coverage_comes_from_blocks_or_from_snippy(tmp_path_factory, random):
    rows = {}
    for name, row in GENOMES.items():
        start, length = random.randrange(500), random.randrange(100)
        rows[name] = row[:start] + "N" * length + row[start + length :]
    folder, expected = tmp_path_factory.mktemp("any"), variable_columns(rows)
    for source in (
        write_vcfs(folder / "gvcfs", rows, True, ".g.vcf"),
        write_snippy(folder / "snippy", rows, REFERENCE),
    ):
        assert merged(source) == merged(source, missing_as_reference=True) == expected


def test_variants_alone_need_the_setting(tmp_path):
    rows = {name: row for name, row in GENOMES.items() if name != "b00"}
    folder = write_vcfs(tmp_path / "in", rows, ending=".filtered.vcf")
    with pytest.raises(InputError, match=r"20 of 20 single-sample.*missing_as_reference"):
        merged(folder)
    saved(folder / "core.aln", "")
    with pytest.raises(InputError, match=r"Give .*core.aln as the input"):
        merged(folder)
    saved(folder / "empty.filtered.vcf", vcf(["empty"], []))
    found = merged(folder, missing_as_reference=True)
    assert set(found.pop("empty")) == {"N"}
    assert found == variable_columns(rows)


def test_samples_that_are_seen_to_be_the_reference_form_one_cluster(tmp_path):
    rows = run_here(write_vcfs(tmp_path / "in", dict.fromkeys("abcde", REFERENCE), True), tmp_path)
    assert {(row["status"], row["level_1"]) for row in rows.values()} == {("ok", "P1")}


def test_a_sheet_names_the_samples_and_some_are_excluded(tmp_path):
    write_vcfs(tmp_path, GENOMES, True)
    sheet = saved(tmp_path / "in.tsv", "x\ta00.vcf\ny\tc00.vcf\nz\tb01.vcf\n")
    expected = variable_columns({"x": GENOMES["a00"], "y": GENOMES["c00"]})
    assert merged(sheet, exclude=["z"]) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (vcf(["x", "y"], []), "has 2 samples"),
        ("<html>", "web page"),
        (vcf(["z"], [("other", 1, "A", "C", ".", "GT", "1")]), r"contigs \(other\)"),
        (vcf(["z"], []) + "chr\t1", "truncated"),
        (one_sample_vcf("z", "C" * 600, "A" * 600), "its REF at chr:"),
    ],
    ids=range(5),
)
def test_a_bad_file_among_them_is_named(tmp_path, text, message):
    saved(write_vcfs(tmp_path / "in", GENOMES, True) / "z.vcf", text)
    with pytest.raises(InputError, match=f"z.vcf.*{message}"):
        merged(tmp_path / "in")


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    """Against a fit in which positions 701 to 760 failed FILTER."""
    folder = tmp_path_factory.mktemp("fit")
    masked = [("chr", at, "A", "G", "repeat", "GT", "1 " * len(GENOMES)) for at in range(701, 761)]
    text = write_vcf(folder / "in.vcf", GENOMES, REFERENCE).read_text()
    run_here(saved(folder / "in.vcf", text + vcf([], masked).split("\n", 2)[2]), folder / "out")

    def place(query):
        new = tmp_path_factory.mktemp("new")
        path = saved(new / "q.vcf", query) if isinstance(query, str) else query
        assign(folder / "out", path, new / "out")
        return rows_of(new / "out")

    return place


GAPPY = GENOMES["a00"][:100] + "N" * 500
GVCF = one_sample_vcf("q", GAPPY, REFERENCE, True)


@pytest.mark.parametrize(
    "query",
    [
        GVCF,
        GVCF.replace("0:0", "./.:9"),
        GVCF.replace(".\tEND=600\tGT:DP\t0:0", "low\tEND=600\tGT:DP\t0:9"),
        GVCF.replace("END=600\tGT:DP\t0:0", ".\tGT:FT:LEN\t0:low:500"),
        GVCF[: GVCF.rindex("chr")],
        one_sample_vcf("q", GAPPY, REFERENCE) + GVCF[GVCF.rindex("chr") :],
        one_sample_vcf("q", GAPPY, REFERENCE) + "chr\t100\t.\tA\t<DEL>\t.\t.\tEND=600\tGT\t1\n",
        vcf(["q"], [("chr", at, REFERENCE[at - 1], ".", ".", "GT", "0") for at in range(1, 99)]),
    ],
    ids=["no depth", "no call", "filter", "len", "no block", "only", "deleted", "all sites"],
)
def test_what_a_query_did_not_see_is_not_the_reference(place, query):
    assert place(query)["q"]["status"] == "mostly missing"


def test_a_query_that_is_never_called_is_not_the_reference(place, tmp_path):
    rows = {"b01": GENOMES["b01"], "b02": GENOMES["b02"]}
    lines = write_vcf(tmp_path / "q.vcf", rows, REFERENCE).read_text().splitlines()
    text = "\n".join([lines[0], lines[1] + "\tfailed", *(line + "\t." for line in lines[2:])])
    assert [row["status"] for row in place(text).values()] == ["ok", "ok", "mostly missing"]
    with pytest.raises(InputError, match="no record"):
        place(vcf(["failed"], []))


def test_records_of_gaps_do_not_make_a_file_of_all_sites(place, tmp_path):
    rows = {"gappy": "N" * 200 + GENOMES["b01"][200:], "b02": GENOMES["b02"]}
    assert place(write_vcf(tmp_path / "q.vcf", rows, REFERENCE))["b02"]["status"] == "ok"


def test_a_fitted_genome_is_itself_in_every_form(place, tmp_path):
    row = GENOMES["a03"]
    unmasked = one_sample_vcf("a03", row + "T" * 100 + "G" * 60, REFERENCE + "T" * 100 + "A" * 60)
    for query in (
        unmasked,
        one_sample_vcf("a03", row, REFERENCE, True),
        write_vcfs(tmp_path / "plain", {"a03": row}),
        write_snippy(tmp_path / "snippy", {"a03": row + "A" * 160}, REFERENCE + "A" * 160),
    ):
        found = place(query)["a03"]
        assert (found["status"], found["nearest_genome"], found["distance"]) == ("ok", "a03", "0")
