import bz2
import gzip
import re

import pysam
import pytest
from genomes import random_sequence, saved
from hypothesis import given
from hypothesis import strategies as st
from read_sets import fastq, reads_of, spelt

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.formats import fastq as module
from popsketch.formats.fastq import FastqReader
from popsketch.formats.fastq_head import is_read_set

READS = reads_of(random_sequence(500, 1), depth=4)
TEXT = fastq(READS).encode()


def stretches(path, k=21):
    chunks = FastqReader(k).chunks(path)
    return [text for chunk in chunks for text in spelt(chunk.bases, chunk.stretches)]


def plain_stretches(reads, k):
    found = []
    for letters, scores in reads:
        qualities = [ord(score) - 33 for score in scores]
        mean = sum(qualities) // max(len(qualities), 1)
        least = min(max(mean / 2, 7), 15) if any(qualities) else 0
        trusted = (b if q >= least else "N" for b, q in zip(letters, qualities, strict=True))
        found += re.findall(f"[ACGT]{{{k},}}", "".join(trusted).upper())
    return found


@st.composite
def rough_reads(draw):
    length, random = draw(st.integers(0, 200)), draw(st.randoms(use_true_random=True))
    usual = draw(st.sampled_from("!#+2@I~"))
    return (
        "".join(random.choices("ACGTacgt" * 12 + "NnR.", k=length)),
        "".join(random.choices(usual * 300 + "!&'()./01@+", k=length)),
    )


@given(st.lists(rough_reads(), min_size=1), st.sampled_from([21, 31]), st.integers(1, 900))
def test_trusted_stretches_are_those_of_a_plain_reading(tmp_path_factory, reads, k, chunk_bytes):
    path = saved(tmp_path_factory.getbasetemp() / "rough.fq", fastq(reads))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "CHUNK_BYTES", chunk_bytes)
        assert stretches(path, k) == plain_stretches(reads, k)


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace(b"\n", b"\r\n"),
        TEXT.rstrip(),
        b"\xef\xbb\xbf" + TEXT,
        b"\n" + TEXT.replace(b"\n@", b"\n\n@") + b"\n \n",
        TEXT.replace(b"\n+\n", b"\n+a name\n") + b"@trimmed to nothing\n\n+\n\n",
        gzip.compress(TEXT[:999]) + gzip.compress(TEXT[999:]),
        bz2.compress(TEXT),
    ],
)
def test_a_file_as_users_save_it_reads_the_same(tmp_path, content):
    assert stretches(saved(tmp_path / "x.fq", content)) == [letters for letters, _ in READS]


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "is empty"),
        (gzip.compress(b""), "is empty"),
        (b"<!DOCTYPE html>", "HTML"),
        (b">contig\nACGT\n", "is FASTA"),
        (b"@HD\tVN:1.6\n", "samtools fastq"),
        (gzip.compress(TEXT)[:-20], "truncated"),
        (TEXT[:-30], "read 20 has more or fewer qualities"),
        (TEXT[:-150], "read 20 is cut short"),
        (TEXT + b"@r", "read 21 is cut short"),
        (TEXT + bytes(100), "read 21 does not start with '@'"),
        (b"@r\nACGT\nACGT\n+\nIIII\nIIII\n", "read 1 .* wrapped"),
        (TEXT + fastq([("A" * 70 + "7", "I" * 71)]).encode(), "read 21 .* not a nucleotide"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"bad.fq: .*{cause}"):
        stretches(saved(tmp_path / "bad.fq", content))


def test_bgzip_cut_between_blocks_is_truncated(tmp_path):
    path = tmp_path / "x.fq.gz"
    pysam.tabix_compress(str(saved(tmp_path / "x.fq", TEXT)), str(path))
    assert len(stretches(path)) == len(READS)
    with pytest.raises(InputError, match="truncated"):
        stretches(saved(path, path.read_bytes()[:-28]))


def test_a_read_may_span_many_chunks_up_to_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_READ_BASES", 1_000_000)
    read = random_sequence(1_000_000, 2)
    assert stretches(saved(tmp_path / "x.fq", fastq([(read, "5" * len(read))]))) == [read]
    with pytest.raises(InputError, match="read 1 is longer than 1,000,000 bases"):
        stretches(saved(tmp_path / "x.fq", f"@r\n{read * 4}"))


def test_reads_are_known_by_content_before_name(tmp_path):
    assert is_read_set([saved(tmp_path / "x.fa", gzip.compress(TEXT))])
    assert is_read_set([saved(tmp_path / "empty.fq", b"")])
    assert not is_read_set([saved(tmp_path / "x.fq", b">contig\nACGT\n")])
