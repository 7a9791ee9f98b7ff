import bz2
import gzip
import io
import lzma

import pytest
from Bio import AlignIO, bgzf
from genomes import fasta, lineages, saved
from hypothesis import given
from hypothesis import strategies as st
from shard_text import gaps_of, gaps_of_shard, variable_columns, variable_of_shard
from xopen import xopen

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.sources.snps.build import build_snp_shards

POPULATION = lineages((3, 2), length=130, apart=9)
CLEAN = fasta(POPULATION)


def read(folder, content, name="in.fa", **options):
    build_snp_shards(saved(folder / name, content), folder, **options)
    return variable_of_shard(folder)


def converted(kind):
    alignment = AlignIO.read(io.StringIO(CLEAN), "fasta")
    for record in alignment:
        record.annotations["molecule_type"] = "DNA"
    return format(alignment, kind)


@given(
    st.data(),
    st.sampled_from([1, 2, 3, 5, 70]),
    st.integers(1, 140),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
)
def test_any_alignment_gives_its_variable_columns(tmp_path_factory, data, samples, width, newline):
    length = data.draw(st.integers(1, 140))
    random = data.draw(st.randoms(use_true_random=True))
    rows = {
        f"s{at}": "".join(random.choices("AAAAaaCcGgTtNn-?*XRy", k=length)) for at in range(samples)
    }
    rows["s0"] = "A" + rows["s0"][1:]
    lines = []
    for name, row in rows.items():
        lines += [f">{name} described", *(row[at : at + width] for at in range(0, length, width))]
    folder = tmp_path_factory.mktemp("any")
    found = read(folder, newline.join(lines), threads=2)
    assert found == variable_columns(rows)
    assert gaps_of_shard(folder) == gaps_of(rows)


@pytest.mark.parametrize(
    "content",
    [
        *(pack(CLEAN.encode()) for pack in (gzip.compress, bz2.compress, lzma.compress)),
        "\ufeff" + CLEAN,
        "\n\n" + CLEAN.replace("\n", "\r"),
        *map(
            converted,
            ("phylip", "phylip-sequential", "phylip-relaxed", "nexus", "clustal", "stockholm"),
        ),
    ],
    ids=range(11),
)
def test_other_forms_read_the_same(content, tmp_path):
    assert read(tmp_path, content, "it's {a} #$é.FASTA") == variable_columns(POPULATION)


@pytest.mark.parametrize(("name", "opener"), [("a.zst", xopen), ("a.bgz", bgzf.BgzfWriter)])
def test_zstd_and_bgzip(name, opener, tmp_path):
    with opener(tmp_path / name, "wb") as stream:
        stream.write(CLEAN.encode())
    assert read(tmp_path, (tmp_path / name).read_bytes()) == variable_columns(POPULATION)


@given(
    st.randoms(use_true_random=True),
    st.sampled_from(["phylip", "phylip-sequential", "phylip-relaxed"]),
    st.sampled_from([10, 25, 60]),
)
def test_phylip_is_read_as_biopython_reads_it(tmp_path_factory, random, kind, width):
    length, longest = random.choice([20, 50, 100, 137]), 30 if "relaxed" in kind else 10
    rows = {
        f"ERR{at}".ljust(random.choice([4, 10, longest]), "0"): "".join(
            random.choices("ACGTN-", k=length)
        )
        for at in range(random.randint(2, 6))
    }
    text = format(AlignIO.read(io.StringIO(fasta(rows)), "fasta"), kind)
    if kind == "phylip-sequential":
        text = f"{len(rows)} {length}\n" + "".join(
            f"{name:10}" + "".join(row[at : at + width] + "\n" for at in range(0, length, width))
            for name, row in rows.items()
        )
    theirs = {record.id: str(record.seq) for record in AlignIO.read(io.StringIO(text), kind)}
    assert read(tmp_path_factory.mktemp("any"), text) == variable_columns(theirs)


def test_exclusion_comes_before_sites_are_chosen(tmp_path, caplog):
    caplog.set_level("INFO")
    content = CLEAN + fasta({"Reference": "T" * 130})
    assert "Reference" in read(tmp_path, content)
    assert "'Reference'" in caplog.text
    assert read(tmp_path, content, exclude=["Reference"]) == variable_columns(POPULATION)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("<!DOCTYPE html><html>", "web page"),
        (gzip.compress(CLEAN.encode())[:-30], "truncated"),
        (">a\nACGT\n>b\nACG\n", r"record 2 \(b\) has 3 columns.*has 4.*assemblies"),
        (">a\nMKLEFP\n>b\nMKLEFQ\n", "protein"),
        (">a x\nACGT\n>a y\nACGA\n", r"record 1 \(a x\) and record 2 \(a y\)"),
        (">a\nAC3T\n", "'3'"),
        (">a\nACGTEACGT\n", "'E', which is no base"),
        (">a\nNN-\n>b\n-?N\n", "only N and gaps"),
        (">1|a:1-4 + x\nACGT\n>2|b:1-4 + x\nACGA\n=\n", "XMFA"),
        ("> 1:1-4 + a.fa\nACGT\n> 2:1-4 + b.fa\nACGA\n=\n", "XMFA"),
        ("CHR\tPOS\tREF\ta\nchr\t5\tA\tC\n", "core.tab. Give the core.aln"),
        ("2 6\na ACG\nTAC\nb ACG\nTA\n", "record 2 does not have the 6"),
        ("2 4\na MK\nb MK\nLE\nFP\n", "protein"),
        ("3\na 0 1 2\nb 1 0 3\nc 2 3 0\n", "distances"),
        ("@read\nACGT\n+\nIIII\n", "is not an alignment"),
    ],
    ids=range(16),
)
def test_bad_files_are_refused_and_leave_nothing(content, message, tmp_path):
    with pytest.raises(InputError, match=f"in.fa.*{message}"):
        read(tmp_path, content)
    assert [path.name for path in tmp_path.iterdir()] == ["in.fa"]


@pytest.mark.parametrize("limit", ["MAX_SAMPLES", "MAX_ALIGNMENT_COLUMNS"])
def test_limits(limit, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, 4)
    with pytest.raises(InputError, match=r"over 4 .* limit"):
        read(tmp_path, CLEAN)


@given(st.text(">aC-N.\n\r 1", max_size=30))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    try:
        found = read(tmp_path_factory.mktemp("any"), ">" + text)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert len({len(row) for row in found.values()}) == 1
