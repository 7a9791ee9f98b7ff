import gzip
import re

import numpy as np
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from genomes import (
    fasta,
    lineages,
    random_sequence,
    reverse_complement,
    saved,
    write_assemblies,
    write_fasta,
)
from hypothesis import given
from hypothesis import strategies as st

from popsketch.core.errors import InputError
from popsketch.formats import assembly
from popsketch.samples.listing import list_input
from popsketch.sources.assemblies import kmer_table
from popsketch.sources.assemblies.count import count_batches, count_pack
from popsketch.store.kmers import indicators_of
from popsketch.store.packs import KmerShards, Pack, write_pack

CONTIGS = {"one": random_sequence(300, 1), "two": random_sequence(200, 2)}


def plain_kmers(contigs, k):
    """As numbers in base 4, with A C G T = 0 1 2 3."""
    runs = [run for contig in contigs for run in re.findall("[ACGT]+", contig.upper())]
    words = {run[at : at + k] for run in runs for at in range(len(run) - k + 1)}
    digits = str.maketrans("ACGT", "0123")
    return sorted({int(min(word, reverse_complement(word)).translate(digits), 4) for word in words})


def counted(folder, content, k=21):
    return kmers_by_genome(count_batches({"it": [saved(folder / "in.fa", content)]}, k))["it"]


def annotated(kind):
    records = (
        SeqRecord(Seq(s), name, annotations={"molecule_type": "DNA"}) for name, s in CONTIGS.items()
    )
    return "".join(format(record, kind) for record in records)


@given(st.randoms(use_true_random=True), st.integers(11, 31), st.integers(1, 130))
def test_kmers_are_the_plain_ones(tmp_path_factory, random, k, width):
    lengths = [random.randint(1, 300) for _ in range(4)]
    contigs = ["".join(random.choices("ACGTacgt" * 12 + "NRy", k=length)) for length in lengths]
    wrapped = ("\r\n".join(c[at : at + width] for at in range(0, len(c), width)) for c in contigs)
    content = fasta(dict(enumerate(wrapped)))
    assert counted(tmp_path_factory.mktemp("any"), content, k) == plain_kmers(contigs, k)


@pytest.mark.parametrize(
    "content",
    [
        fasta({"b": reverse_complement(CONTIGS["two"]), "a": CONTIGS["one"].lower(), "c": "ACGT"}),
        gzip.compress(("\ufeff\n" + fasta(CONTIGS)).rstrip().encode()),
        annotated("genbank"),
        annotated("embl"),
        "##gff-version 3\none\t.\tCDS\t1\t9\t.\t+\t0\tID=ACGT\n##FASTA\n" + fasta(CONTIGS),
    ],
    ids=range(5),
)
def test_other_forms_count_the_same(content, tmp_path):
    assert counted(tmp_path, content) == plain_kmers(CONTIGS.values(), 21)


def kmers_by_genome(batches):
    found = {}
    for batch in batches:
        kmers, bits = indicators_of(batch)
        has = np.unpackbits(bits.view(np.uint8), axis=1, bitorder="little").astype(bool)
        found |= {name: sorted(kmers[has[:, at]].tolist()) for at, name in enumerate(batch.samples)}
    return found


@pytest.mark.parametrize("most_rows", [10**6, 4000])
def test_packs_say_which_genomes_have_each_kmer(most_rows, tmp_path, monkeypatch):
    monkeypatch.setattr(kmer_table, "_MOST_ROWS", most_rows)
    population = lineages((40, 30), length=900, apart=20)
    count_pack(list_input(write_assemblies(tmp_path, population)).samples, 15, tmp_path / "pack")
    packs = KmerShards.of_packs(15, {tmp_path / "pack": population})
    expected = {name: plain_kmers([s[:700], s[700:]], 15) for name, s in population.items()}
    assert kmers_by_genome(packs.batches) == expected
    assert {name: stats.kmers for name, stats in packs.stats.items()} == {
        name: len(kmers) for name, kmers in expected.items()
    }
    assert (len(packs.batches) > 1) == (most_rows == 4000)


def test_long_contigs_on_either_strand_with_repeats(tmp_path):
    one, other = lineages((1, 1), length=40_000, apart=200).values()
    genomes = {"a": [one], "b": [reverse_complement(other), one[5000:5100]], "c": [one, other]}
    files = {name: [write_fasta(tmp_path / name, dict(enumerate(genomes[name])))] for name in "abc"}
    (batch,) = count_batches(files, 21)
    expected = {name: plain_kmers(contigs, 21) for name, contigs in genomes.items()}
    assert kmers_by_genome([batch]) == expected
    repeated = [
        0,
        *(
            len(set(plain_kmers([x], 21)) & set(plain_kmers([y], 21)))
            for x, y in (genomes["b"], genomes["c"])
        ),
    ]
    assert [stats.repeated for stats in batch.stats.values()] == repeated


def test_a_copy_of_a_pack_holds_nothing_of_the_genomes_left_out(tmp_path):
    genomes = {"a": random_sequence(500, 1), "secret": random_sequence(500, 2)}
    genomes["z"] = genomes["secret"][:100]
    files = {name: [write_fasta(tmp_path / name, {"one": genomes[name]})] for name in genomes}
    count_pack(files, 21, tmp_path / "all")
    write_pack(tmp_path / "some", 21, Pack(tmp_path / "all").batches_of(["a", "z"]))
    (batch,) = Pack(tmp_path / "some").batches_of(genomes)
    assert kmers_by_genome([batch]) == {name: plain_kmers([genomes[name]], 21) for name in "az"}
    assert b"secret" not in (tmp_path / "some").read_bytes()
    assert np.count_nonzero(batch.spelling().bases) <= 600 // 32 + 4


def test_every_bad_file_is_named(tmp_path):
    bad = {
        "is empty": "",
        "HTML": "<html>",
        "BAM": gzip.compress(b"BAM\x01"),
        "protein": ">p\nMKLEFP\n",
        "truncated": gzip.compress(fasta(CONTIGS).encode())[:-20],
    }
    paths = {cause: saved(tmp_path / f"{at}.fa", bad[cause]) for at, cause in enumerate(bad)}
    with pytest.raises(InputError) as caught:
        count_pack({cause: [path] for cause, path in paths.items()}, 21, tmp_path / "pack")
    assert all(
        re.search(f"{path.name}: .*{cause}", str(caught.value)) for cause, path in paths.items()
    )
    assert not (tmp_path / "pack").exists()


def test_the_genome_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(assembly, "MAX_GENOME_BASES", 400)
    with pytest.raises(InputError, match="400 bases, the limit"):
        counted(tmp_path, fasta(CONTIGS))
