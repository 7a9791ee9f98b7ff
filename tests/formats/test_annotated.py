import io

import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqFeature import SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord
from genomes import random_sequence

from popsketch.core.errors import InputError
from popsketch.formats.assembly_annotated import flat_file_records


def written(kind):
    note = SeqFeature(SimpleLocation(0, 1), "CDS", qualifiers={"note": "ORIGIN // SQ  acgt"})
    about = {"annotations": {"molecule_type": "DNA"}, "features": [note]}
    sequences = (random_sequence(length, length) + "NR" for length in (1, 58, 59, 700))
    return "".join(format(SeqRecord(Seq(s), "contig", **about), kind) for s in sequences)


def read(text):
    return [
        record[2:-1].decode().upper() for record in flat_file_records("in", f"\n{text}".encode())
    ]


@pytest.mark.parametrize("kind", ["genbank", "embl"])
def test_the_sequences_are_biopythons(kind):
    text = written(kind)
    theirs = [str(record.seq) for record in SeqIO.parse(io.StringIO(text), kind)]
    assert read(text) == read(text.replace("\n", "\r\n\r\n").rstrip()) == theirs


def test_damaged_records_are_named():
    text = written("genbank")
    for damaged, message in (
        (text[:-20], "record 4 does not end"),
        (text.replace("\n//", "", 1), "record 1 does not end"),
        (text.replace("\nORIGIN", "\nCONTIG", 1), "record 1 has no sequence"),
    ):
        with pytest.raises(InputError, match=message):
            read(damaged)
