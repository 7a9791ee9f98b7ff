import gzip

import pysam
import pytest
from genomes import saved, vcf
from hypothesis import given
from hypothesis import strategies as st
from shard_text import gaps_of, gaps_of_shard, variable_columns, variable_of_shard

from popsketch.core.errors import InputError
from popsketch.sources.snps.build import build_snp_shards

SAMPLES = ["w", "x", "y", "z"]


def record(ref, alt, calls, position=5, verdict="PASS", keys="GT", contig="chr", info="."):
    return contig, position, ref, alt, verdict, keys, calls, info


SNP = record("C", "T", "0 1 0 0", 11)
DOTS = record("C", "T,<*>", "0 1 . .", 11)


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
        ([record("A", "C", "0:9 1:10 0:0 1:0", keys="GT:DP")], ["ACNN"]),
        ([record("A", "C", "0:1:. 1 0:1:0.0 1:1:00", keys="GT:GQ:DP")], ["ACNN"]),
        ([record("A", "C", "0:PASS 1:. 0:q10;s50 1:PASSED", keys="GT:FT")], ["ACNN"]),
        ([record("A", "C", "0:0,0:4 1:0,9:. 0:0,0:. 1:0,0", keys="GT:AD:DP")], ["ACNN"]),
        ([record("A", "C", "0 1 0 0", info="AF=1;DP=0"), SNP], ["CTCC"]),
        ([record("A", "C", "1,2 2 3 4", keys="GL"), SNP], ["CTCC"]),
        ([record("C", "G", "0 0 1 0", 11, "low"), SNP], ["CTNC"]),
        ([record("ACG", "A", "0 0 1 0/1", 10), SNP], ["CTNN"]),
        ([SNP, record("AC", "A", "0 0 1:0 .", 10, keys="GT:DP")], ["CTCC"]),
        ([record("CG", "C", "0 0 1 0", 11), record("C", "CA", "0 0 0 0/1", 11), SNP], ["CTCC"]),
        ([record("TCC", "TC", "0 0 1 0", 9), SNP], ["CTCC"]),
        ([record("A", "<DEL>", "0 0 1 0", info="END=11"), SNP], ["CTNC"]),
        ([record("A", "<DEL>", "0 0 1 0", info="SVLEN=-5"), SNP], ["CTCC"]),
        ([record("A", "<*>", ". . 0 .", info="END=11"), DOTS], ["CTCN"]),
        ([record("A", ".", ". . 0:4 0:0", keys="GT:MIN_DP", info="END=20"), DOTS], ["CTCN"]),
        ([record("A", "<*>", "0:6 0:6 0:7 0:6", keys="GT:LEN"), DOTS], ["CTCN"]),
        (
            [
                record("A", "<*>", "0 0 0 0", verdict="low", info="END=11"),
                record("G", "A", "0 1 0 0", 12),
            ],
            ["GAGG"],
        ),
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


HEADER = (
    '##contig=<ID=chr>\n##FILTER=<ID=low,Description="">\n'
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="">\n'
    '##FORMAT=<ID=DP,Number=1,Type=Integer,Description="">\n'
    '##FORMAT=<ID=GQ,Number=1,Type=Integer,Description="">\n'
    '##FORMAT=<ID=FT,Number=1,Type=String,Description="">\n#CHROM'
)


def as_pysam_reads(path):
    with pysam.VariantFile(path) as file:
        rows = dict.fromkeys(file.header.samples, "")
        for site in sorted(file, key=lambda site: site.pos):
            for name, call in site.samples.items():
                sound = call.get("DP") != 0 and call.get("FT") in (None, ".", "PASS")
                sound &= set(site.filter) <= {"PASS"} and len(set(call.alleles)) == 1
                rows[name] += sound * (call.alleles[0] or "") or "N"
    return rows


@given(st.randoms(use_true_random=True), st.integers(2, 140), st.integers(1, 20))
def test_any_genotypes_in_any_order_are_read_as_pysam_reads_them(
    tmp_path_factory, random, count, sites
):
    values = {"DP": ["0", "7", "10", "."], "GQ": ["0", "99"], "FT": ["PASS", ".", "low"]}
    values["GT"] = ["0", "0", "0/0", "0|0", "1", "1/1", "2|2", "3", ".", "./.", "0/2", "./1"]
    records = [record("A", "C", "1" + " 0" * (count - 1), 1)]
    for at in range(2, sites + 2):
        keys = ["GT", *random.sample(["DP", "GQ", "FT"], random.randrange(4))]
        calls = " ".join(
            ":".join(random.choice(values[key]) for key in keys[: random.randint(1, 6)])
            for _ in range(count)
        )
        alt, verdict = random.choice(["C,T,*", "G,N,T"]), random.choice(["PASS", ".", ".", "low"])
        records.append(record("A", alt, calls, at, verdict, ":".join(keys)))
    random.shuffle(records)
    folder = tmp_path_factory.mktemp("any")
    found = read(folder, vcf([f"s{at}" for at in range(count)], records).replace("#CHROM", HEADER))
    rows = as_pysam_reads(folder / "in.vcf")
    assert found == variable_columns(rows)
    assert gaps_of_shard(folder) == gaps_of(rows)


def test_gzip_crlf_and_bcf(tmp_path):
    text = vcf(SAMPLES, [record("A", "C,G", "0 1 2 .")])
    expected = dict(zip(SAMPLES, "ACGN", strict=True))
    assert read(tmp_path, gzip.compress(text.encode())) == expected
    assert read(tmp_path, "\ufeff" + text.replace("\n", "\r\n").rstrip()) == expected
    with (
        pysam.VariantFile(saved(tmp_path / "a.vcf", text.replace("#CHROM", HEADER))) as source,
        pysam.VariantFile(tmp_path / "a.bcf", "wb", header=source.header) as copy,
    ):
        copy.write(next(source))
    assert read(tmp_path, (tmp_path / "a.bcf").read_bytes()) == expected


def test_merged_single_sample_files(tmp_path):
    records = [record("A", "C", "1 . . 1")]
    with pytest.raises(InputError, match=r"merged from single-sample.*missing_as_reference"):
        columns(tmp_path, records)
    assert columns(tmp_path, records, missing_as_reference=True) == ["CAAC"]


def test_what_is_marked_as_unseen_is_never_read_as_the_reference(tmp_path, caplog):
    caplog.set_level("INFO")
    block = record("A", "<*>", "0 0 0 .", 8, info="END=11")
    records = [record("A", "C", "1 . .:0 0/1", keys="GT:DP"), block, DOTS]
    assert columns(tmp_path, records, missing_as_reference=True) == ["CANN", "CTCN"]
    assert "1 genotype(s) as missing: DP 0" in caplog.text
    assert "1 genotype(s) as missing: heterozygous" in caplog.text


def test_samples_that_are_seen_to_be_alike_are_read(tmp_path):
    assert columns(tmp_path, [record("A", "C", "1 1 1 1")]) == []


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
        (vcf(SAMPLES, []), "a header and no record"),
        (vcf(SAMPLES, [record("A", "C", "0 1 1 0", verdict="NA")]), r"left.*FILTER \(NA\)"),
        (vcf(SAMPLES, [record("A", "AT", "0 1 1 0")]), r"no record is left \(1 record.*indels"),
        (vcf(SAMPLES, [record("A", "C", "0/0 0/1 0/1 0/0")]), r"2 genotype.*heterozygous"),
        (vcf(SAMPLES, [record("A", "C", ". . . .")]), "no genotype is called"),
        (vcf(SAMPLES, [record("A", "C,<NON_REF>", ". . . .")]), "GenotypeGVCFs"),
        (vcf(SAMPLES, [record("A", '"C,G"', "0 1 1 0")]), "spreadsheet"),
        (vcf(SAMPLES, [SNP]).replace("#CHROM", '"##INFO=<a,b>"\n#CHROM'), "spreadsheet"),
    ],
    ids=range(14),
)
def test_bad_files(content, message, tmp_path):
    with pytest.raises(InputError, match=f"in.vcf.*{message}"):
        read(tmp_path, content)
