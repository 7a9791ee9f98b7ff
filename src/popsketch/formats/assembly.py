"""Reading one assembly, in FASTA, GenBank, EMBL or GFF3, and saying what is wrong with it."""

import codecs
import io
import re
from pathlib import Path
from typing import BinaryIO

from popsketch.core.errors import InputError
from popsketch.core.files import open_input
from popsketch.core.limits import MAX_GENOME_BASES, MAX_TEXT_LINES
from popsketch.formats.assembly_annotated import flat_file_records, gff_sequence, whole_text
from popsketch.formats.assembly_fasta import CHUNK_BYTES, Assembly, FastaPacker
from popsketch.samples.mistakes import AMINO_ACIDS_ONLY, TO_FASTQ

_FLAT_FILE = re.compile(rb"LOCUS |ID   ")
_GFF = re.compile(rb"##(gff-version|sequence-region)|([^\t]+\t){3}\d+\t\d+\t")

_MISTAKES = [
    (rb"BAM\x01|CRAM|@(HD|SQ|RG|PG)\t", f"holds aligned reads (BAM, CRAM or SAM). {TO_FASTQ}"),
    (rb"@", "holds reads (FASTQ), not an assembly. End its name in .fastq or .fq."),
    (rb"<", "is an HTML or XML page, not an assembly. Download it again."),
    (
        rb"##fileformat=VCF|BCF",
        "is a VCF or BCF, not an assembly. End its name in .vcf or .bcf.",
    ),
    (rb"\xff\xfe|\xfe\xff", "is UTF-16 text. Save it as plain text in UTF-8."),
]


class AssemblyReader:
    """Reads file after file into the same buffers: an Assembly holds until the next read."""

    def __init__(self) -> None:
        self._packer = FastaPacker()

    def read(self, path: Path) -> Assembly:
        self._packer.restart()
        with open_input(path) as stream:
            blank_lines, line = _first_line(stream)
            if line.lstrip().startswith(b">"):
                self._read_fasta(path, line, stream, blank_lines)
            elif _FLAT_FILE.match(line):
                for record in flat_file_records(path, whole_text(path, line, stream)):
                    self._feed(path, io.BytesIO(record), None)
            elif _GFF.match(line):
                self._read_gff(path, line, stream, blank_lines)
            else:
                raise InputError(f"{path}: {_what_else(line, blank_lines + 1)}")
        return self._packer.finish()

    def _read_gff(self, path: Path, line: bytes, stream: BinaryIO, lines_before: int) -> None:
        gff = gff_sequence(path, whole_text(path, line, stream))
        self._read_fasta(path, b"", io.BytesIO(gff.fasta), lines_before + gff.lines_before)
        if self._packer.length < gff.declared_length:
            raise InputError(
                f"{path}: is truncated: it declares {gff.declared_length:,} bases and "
                f"holds {self._packer.length:,}. Copy or download it again."
            )

    def _read_fasta(self, path: Path, line: bytes, stream: BinaryIO, lines_before: int) -> None:
        self._feed(path, io.BytesIO(line), lines_before)
        self._feed(path, stream, lines_before)
        if self._packer.record_is_empty:
            raise InputError(
                f"{path}: record {self._packer.record}, the last, has a header and no sequence. "
                "If the file is truncated, copy it again; if not, remove that header."
            )

    def _feed(self, path: Path, stream: BinaryIO, lines_before: int | None) -> None:
        """`lines_before` is None where the text's lines are not those of the file."""
        size = 0
        while chunk := stream.read(CHUNK_BYTES):
            size += len(chunk)
            foreign = self._packer.feed(chunk)
            if foreign is not None:
                place = f"record {self._packer.record}"
                if lines_before is not None:
                    place += f", line {lines_before + self._packer.line}"
                raise InputError(f"{path}: {place}: {_why_foreign(bytes([foreign]))}")
            # Titles, gaps and spaces are not bases, and must end too.
            if self._packer.length > MAX_GENOME_BASES or size > 10 * MAX_GENOME_BASES + CHUNK_BYTES:
                raise _too_long(path)


def _first_line(stream: BinaryIO) -> tuple[int, bytes]:
    """The number of blank lines, and the start of the line after them."""
    blank_lines, line = 0, stream.readline(CHUNK_BYTES).removeprefix(codecs.BOM_UTF8)
    while line.isspace() and blank_lines < MAX_TEXT_LINES:
        blank_lines, line = blank_lines + 1, stream.readline(CHUNK_BYTES)
    return blank_lines, line


def _what_else(line: bytes, number: int) -> str:
    if not line:
        return "is empty. Copy or assemble it again, or leave it out."
    for start, description in _MISTAKES:
        if re.match(start, line.lstrip()):
            return description
    return (
        f"is not FASTA, GenBank, EMBL or GFF3: line {number} starts with {_shown(line[:30])}. "
        "Give an assembly in one of those formats; FASTA starts with '>'."
    )


def _why_foreign(byte: bytes) -> str:
    cause = f"{_shown(byte)} is not a nucleotide code"
    if byte.upper() in AMINO_ACIDS_ONLY:
        return f"{cause}. If these are protein sequences, give the genome's DNA instead."
    return f"{cause}. Mend the line, or copy the file again."


def _shown(text: bytes) -> str:
    return ascii(text.decode("latin-1"))


def _too_long(path: Path) -> InputError:
    return InputError(
        f"{path}: holds more than {MAX_GENOME_BASES:,} bases, the limit for one genome. "
        "Give one assembled genome in each file, not reads or a collection."
    )
