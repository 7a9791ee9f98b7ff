import gzip
import re

import numpy as np
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from genomes import fasta, lineages, random_sequence, reverse_complement, saved, write_assemblies
from hypothesis import given
from hypothesis import strategies as st

from popsketch.core.errors import InputError
from popsketch.formats import assembly
from popsketch.samples.packs import plan_packs, write_manifest
from popsketch.samples.sheet import list_assemblies
from popsketch.sources.assemblies.count import count_genome, count_pack
from popsketch.store.packs import RANGES, KmerShards

CONTIGS = {"one": random_sequence(300, 1), "two": random_sequence(200, 2)}


def plain_kmers(contigs, k):
    """As numbers in base 4, with A C G T = 0 1 2 3."""
    runs = [run for contig in contigs for run in re.findall("[ACGT]+", contig.upper())]
    words = {run[at : at + k] for run in runs for at in range(len(run) - k + 1)}
    digits = str.maketrans("ACGT", "0123")
    return sorted({int(min(word, reverse_complement(word)).translate(digits), 4) for word in words})


def counted(folder, content, k=21):
    return sorted(np.concatenate(count_genome(saved(folder / "in.fa", content), k)[0]).tolist())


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


@pytest.mark.parametrize("jobs", [1, 2])
def test_packs_say_which_genomes_have_each_kmer(jobs, tmp_path):
    population = lineages((40, 30), length=900, apart=20)
    assemblies = list_assemblies(write_assemblies(tmp_path / "in", population))
    plan = plan_packs(assemblies, 15, tmp_path, jobs)
    for pack, names in plan.packs.items():
        count_pack({name: assemblies[name] for name in names}, 15, tmp_path / "kmers" / pack)
    write_manifest(plan, tmp_path)
    found = {}
    for batch in KmerShards(tmp_path).batches:
        kmers, bits = batch.read(0, RANGES)
        for lane, name in enumerate(batch.samples):
            found[name] = sorted(kmers[bits[:, 0] >> np.uint64(lane) & np.uint64(1) > 0].tolist())
    assert found == {name: plain_kmers([s[:700], s[700:]], 15) for name, s in population.items()}


def test_every_bad_file_is_named(tmp_path):
    bad = {
        "is empty": "",
        "HTML": "<html>",
        "assemblies or variant calls": "@r\nACGT\n+\nIIII\n",
        "BAM": gzip.compress(b"BAM\x01"),
        "protein": ">p\nMKLEFP\n",
        "truncated": gzip.compress(fasta(CONTIGS).encode())[:-20],
    }
    paths = {cause: saved(tmp_path / f"{at}.fa", bad[cause]) for at, cause in enumerate(bad)}
    with pytest.raises(InputError) as caught:
        count_pack(paths, 21, tmp_path / "pack")
    assert all(
        re.search(f"{path.name}: .*{cause}", str(caught.value)) for cause, path in paths.items()
    )
    assert not (tmp_path / "pack").exists()


def test_the_genome_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(assembly, "MAX_GENOME_BASES", 400)
    with pytest.raises(InputError, match="400 bases, the limit"):
        counted(tmp_path, fasta(CONTIGS))
