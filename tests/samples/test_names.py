import logging
from pathlib import Path

import pytest

from popsketch.core.errors import InputError
from popsketch.samples.names import match_names

SOURCE = Path("labels.tsv")


@pytest.mark.parametrize(
    ("sample", "other"),
    [
        ("5961_1#2", "5961_1_2"),
        ("a:b", "a_b"),
        ("x.y(2)", "x_y_2_"),
        ("a b", "a_b"),
        ("GCF_1.1", "GCF_1.1.fna.gz"),
        ("GCF_1.1.fa", "GCF_1_1"),
        ("a", "genomes/a.fasta"),
        ("S\u00e3o", "Sa\u0303o"),
        ("a", "a.fasta.ref"),
        ("a", "results/a/contigs.fa"),
        ("a", "C:\\data\\a.sorted.bam"),
        ("a", "a_R1.fastq.gz"),
        ("a", "calls/a.g.vcf.gz"),
        ("a", "snippy/a"),
        ("GCF_000026665.1_ASM2666v1_genomic", "GCF_000026665.1"),
        ("=1+1", "'=1+1"),
    ],
)
def test_rewritten_names_are_matched_and_reported(sample, other, caplog):
    caplog.set_level(logging.INFO)
    assert match_names([sample, "z"], ["z", other], SOURCE).pairs == {sample: other, "z": "z"}
    assert f"{sample} as {other}" in caplog.text


def test_an_exact_match_comes_first():
    match = match_names(["a#1", "a_1"], ["a_1"], SOURCE)
    assert (match.pairs, match.absent) == ({"a_1": "a_1"}, ["a#1"])


def test_a_form_that_two_names_share_matches_neither():
    match = match_names(["a#1", "a:1", "z"], ["a_1", "z"], SOURCE)
    assert (match.pairs, match.absent, match.extra) == ({"z": "z"}, ["a#1", "a:1"], ["a_1"])


def test_names_with_slashes_of_their_own_are_not_cut():
    assert match_names(["A/Texas/1", "z"], ["B/Ohio/1", "z"], SOURCE).pairs == {"z": "z"}


def test_lost_zeros_are_pointed_out_but_not_matched(caplog):
    assert match_names(["001334", "z"], ["1334", "z"], SOURCE).pairs == {"z": "z"}
    assert "leading zeros" in caplog.text


def test_no_name_in_common_shows_both_sides():
    with pytest.raises(InputError, match=r"labels.tsv.*ERR1, ERR2; the samples are a, b"):
        match_names(["a", "b"], ["ERR1", "ERR2"], SOURCE)
