import gzip

import pysam
import pytest
from genomes import saved, vcf
from hypothesis import given
from hypothesis import strategies as st
from shard_text import variable_columns, variable_of_shard

from popsketch.core.errors import InputError
from popsketch.sources.snps.build import build_snp_shards

SAMPLES = ["w", "x", "y", "z"]


def record(ref, alt, calls, position=5, verdict="PASS", keys="GT", contig="chr"):
    return contig, position, ref, alt, verdict, keys, calls


def read(folder, content, **options):
    build_snp_shards(saved(folder / "in.vcf", content), folder, **options)
    return variable_of_shard(folder)


def columns(folder, records, **options):
    rows = read(folder, vcf(SAMPLES, records), **options).values()
    return sorted(map("".join, zip(*rows, strict=True)))


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([record("A", "C", "0 1 1/1 1|1")], ["ACCC"]),
        ([record("a", "c", "0/0:9 1:8 1/1:. 0", keys="GT:DP")], ["ACCA"]),
        ([record("A", "C", "0 1 . ./.")], ["ACNN"]),
        ([record("A", "C,G", "0 1 0/1 1/2")], ["ACNN"]),
        ([record("A", "C,*,N", "0 1 2 3")], ["ACNN"]),
        ([record("A", "R,C", "0 2 1 0")], ["ACNA"]),
        ([record("A", "C,G", "0 1 2 0")], ["ACGA"]),
        ([record("A", "C", "0 1 0 0"), record("A", "G", "0 0 1 0")], ["ACGA"]),
        ([record("A", "C", "0 1 . 0"), record("A", "G", "0 . 1 0")], ["ACGA"]),
        ([record("ACG", "TCA", "0 1 1 0")], ["ATTA", "GAAG"]),
        ([record("A", "C", "0 1 1 0", verdict=".")], ["ACCA"]),
        (
            [record("A", "C", "0 1 1 0"), record("G", "T", "1 0 0 0", contig="two")],
            ["ACCA", "TGGG"],
        ),
    ],
)
def test_records(records, expected, tmp_path):
    assert columns(tmp_path, records) == expected


def test_skipped_records_are_counted(tmp_path, caplog):
    caplog.set_level("INFO")
    skipped = [("A", "AT", "PASS"), ("AT", "A", "PASS"), ("A", "<DEL>", "PASS"), ("A", "C", "low")]
    records = [record(r, a, "0 1 1 0", 10 * at, f) for at, (r, a, f) in enumerate(skipped, 1)]
    assert columns(tmp_path, [record("A", "G", "0 0 1 1"), *records]) == ["AAGG"]
    assert sum(int(text.split()[1]) for text in caplog.messages if text.startswith("Skipped")) == 4


@given(st.randoms(use_true_random=True), st.integers(2, 140), st.integers(1, 20))
def test_any_genotypes_in_any_order(tmp_path_factory, random, samples, sites):
    spellings = {
        "A": ["0", "0/0", "0|0"],
        "C": ["1", "1/1"],
        "T": ["2|2", "2"],
        "N": [".", "./.", "0/2"],
    }
    rows = {f"s{at}": "".join(random.choices("AAACTN", k=sites)) for at in range(samples)}
    rows["s0"] = "A" * sites
    records = []
    for at, column in enumerate(zip(*rows.values(), strict=True), 1):
        extra = random.choice(["", ":12"])
        calls = " ".join(random.choice(spellings[base]) + extra for base in column)
        records.append(record("A", "C,T", calls, at, keys="GT:DP" if extra else "GT"))
    random.shuffle(records)
    assert read(tmp_path_factory.mktemp("any"), vcf(rows, records)) == variable_columns(rows)


def test_gzip_crlf_and_bcf(tmp_path):
    text = vcf(SAMPLES, [record("A", "C,G", "0 1 2 .")])
    expected = dict(zip(SAMPLES, "ACGN", strict=True))
    assert read(tmp_path, gzip.compress(text.encode())) == expected
    assert read(tmp_path, "\ufeff" + text.replace("\n", "\r\n").rstrip()) == expected
    header = '##contig=<ID=chr>\n##FORMAT=<ID=GT,Number=1,Type=String,Description="">\n#CHROM'
    with (
        pysam.VariantFile(saved(tmp_path / "a.vcf", text.replace("#CHROM", header))) as source,
        pysam.VariantFile(tmp_path / "a.bcf", "wb", header=source.header) as copy,
    ):
        copy.write(next(source))
    assert read(tmp_path, (tmp_path / "a.bcf").read_bytes()) == expected


def test_merged_single_sample_files(tmp_path):
    records = [record("A", "C", "1 . . 1")]
    with pytest.raises(InputError, match=r"merged from single-sample.*missing_as_reference"):
        columns(tmp_path, records)
    assert columns(tmp_path, records, missing_as_reference=True) == ["CAAC"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n",
            "no sample columns",
        ),
        (vcf(SAMPLES, [record("A", "C", "0 1 1")]), "line 3"),
        (vcf(SAMPLES, [record("A", "C", "0 1 1 2")]), "line 3"),
        (vcf(SAMPLES, [record("A", "C", "0 1 1 x")]), "line 3"),
        (vcf(["a", "a"], []), "column 10 and column 11"),
        (vcf(SAMPLES, [record("A", "C", "0 1 1 0"), record("G", "C", "0 1 1 0")]), "differ in REF"),
    ],
    ids=range(6),
)
def test_bad_files(content, message, tmp_path):
    with pytest.raises(InputError, match=f"in.vcf.*{message}"):
        read(tmp_path, content)
