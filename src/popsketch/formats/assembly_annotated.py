"""The sequence of an annotated assembly (GenBank, EMBL or GFF3), as FASTA text."""

import io
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.samples.text import past_limit

_REGION = re.compile(rb"##sequence-region\s+(\S+)\s+\d+\s+(\d+)")


class _LineReader:
    """An assembly's lines, where they are read one by one, within limits."""

    def __init__(self, path: Path, stream: BinaryIO) -> None:
        self._path, self._stream = path, stream
        self.lines = self._size = 0

    def readline(self) -> bytes:
        line = self._stream.readline(limits.MAX_ANNOTATED_BYTES + 1 - self._size)
        self.lines, self._size = self.lines + 1, self._size + len(line)
        if self._size > limits.MAX_ANNOTATED_BYTES:
            raise past_limit(self._path, limits.MAX_ANNOTATED_BYTES, "bytes")
        if self.lines > limits.MAX_TEXT_LINES:
            raise past_limit(self._path, limits.MAX_TEXT_LINES, "lines")
        return line


class GffAnnotation(NamedTuple):
    lines: int
    declared_length: int  # the least that its ##sequence-region lines call for
    next_line: bytes  # the first FASTA header


def skip_gff_annotation(path: Path, line: bytes, stream: BinaryIO) -> GffAnnotation:
    """Read up to the first FASTA header, which GFF3 allows with or without ##FASTA before it."""
    reader, ends = _LineReader(path, stream), {}
    while not line.startswith(b">"):
        if not line:
            raise InputError(
                f"{path}: is a GFF file with no sequence (no ##FASTA section). "
                "Give the assembly's FASTA file instead."
            )
        if region := _REGION.match(line):
            ends[region[1]] = int(region[2])
        line = reader.readline()
    return GffAnnotation(reader.lines, sum(ends.values()), line)


class _Lines:
    """What Biopython's scanner reads: no blank lines, and an early end past `allowance`."""

    def __init__(self, first_line: bytes, stream: _LineReader) -> None:
        self._first_line = first_line
        self._stream = stream
        self.allowance = float("inf")
        self.ended = False

    def readline(self) -> str:
        line, self._first_line = self._first_line or self._stream.readline(), b""
        while line.isspace():
            line = self._stream.readline()
        self.allowance -= len(line)
        self.ended = not line or self.allowance < 0
        # Only the sequence matters, and every byte of the annotation is some Latin-1 letter.
        return "" if self.ended else line.decode("latin-1")


def flat_file_as_fasta(
    path: Path, first_line: bytes, stream: BinaryIO, too_long: InputError, max_bases: int
) -> Iterator[BinaryIO]:
    """Each GenBank or EMBL record as a FASTA record."""
    from Bio import BiopythonParserWarning
    from Bio.GenBank.Scanner import EmblScanner, GenBankScanner

    # SeqIO would parse every feature, and refuses the crowded LOCUS lines that Prokka writes.
    scanner = GenBankScanner() if first_line.startswith(b"LOCUS") else EmblScanner()
    lines = _Lines(first_line, _LineReader(path, stream))
    scanner.set_handle(lines)
    record = 0
    while scanner.find_start():
        record += 1
        sequence, fault = "", "it has no sequence"
        try:
            with warnings.catch_warnings(action="ignore", category=BiopythonParserWarning):
                scanner.parse_header()
                scanner.parse_features(skip=True)
                lines.allowance = 1.5 * max_bases  # both formats spend 76 to 82 bytes on 60 bases
                _, sequence = scanner.parse_footer()
        except ValueError as error:
            fault = ascii(str(error)[:100])
        if lines.allowance < 0:
            raise too_long
        if lines.ended:
            raise InputError(
                f"{path}: is truncated: record {record} does not end with //. "
                "Copy or download it again."
            )
        if not sequence:
            raise InputError(
                f"{path}: record {record} cannot be used ({fault}). "
                "Give the assembly's FASTA file instead."
            )
        lines.allowance = float("inf")
        yield io.BytesIO(f">\n{sequence}\n".encode("latin-1"))
    if not record:
        raise InputError(
            f"{path}: does not start as a GenBank or EMBL record must. "
            "Give the assembly's FASTA file instead."
        )
