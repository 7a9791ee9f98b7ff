"""The sequence of an annotated assembly (GenBank, EMBL or GFF3), as FASTA text.

The annotation is skipped by searching, not parsed: Biopython takes several times as long, and
refuses the crowded LOCUS lines that Prokka writes.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.samples.text import past_limit

_REGION = re.compile(rb"##sequence-region\s+(\S+)\s+\d+\s+(\d{1,18})")
_CHUNK_BYTES = 1 << 22
_AS_FASTA = "Give the assembly's FASTA file instead."


class GffSequence(NamedTuple):
    lines_before: int
    declared_length: int  # the least that its ##sequence-region lines call for
    fasta: bytes


def whole_text(path: Path, first_line: bytes, stream: BinaryIO) -> bytes:
    chunks, size = [b"\n", first_line], 0
    while chunk := stream.read(_CHUNK_BYTES):
        chunks.append(chunk)
        if (size := size + len(chunk)) > limits.MAX_ANNOTATED_BYTES:
            raise past_limit(path, limits.MAX_ANNOTATED_BYTES, "bytes", _AS_FASTA)
    return b"".join(chunks)


def gff_sequence(path: Path, text: bytes) -> GffSequence:
    """From the first FASTA header, which GFF3 allows with or without ##FASTA before it."""
    start = text.find(b"\n>")
    if start < 0:
        raise InputError(
            f"{path}: is a GFF file with no sequence (no ##FASTA section). {_AS_FASTA}"
        )
    ends = {region[1]: int(region[2]) for region in _REGION.finditer(text, 0, start)}
    return GffSequence(text.count(b"\n", 0, start), sum(ends.values()), text[start + 1 :])


def flat_file_records(path: Path, text: bytes) -> Iterator[bytes]:
    """Each GenBank or EMBL record as a FASTA record."""
    is_genbank = text.startswith(b"\nLOCUS")
    opening, origin = (b"\nLOCUS", b"\nORIGIN") if is_genbank else (b"\nID   ", b"\nSQ ")
    record = start = 0
    while start >= 0:
        record += 1
        title = text.find(origin, start)
        first = text.find(b"\n", title + 1) if title >= 0 else -1
        # One byte is found far faster than several, and no sequence holds a slash, an O or an I.
        end = text.find(b"/", first) - 1
        is_plain = first >= 0 and text.startswith(b"\n//", end) and end >= first
        is_plain = is_plain and all(text.find(byte, first, end) < 0 for byte in (b"O", b"I"))
        if not is_plain or text.find(opening, start + 1, title) >= 0:
            end = text.find(b"\n//", start)
            if end < 0 or text.find(opening, start + 1, end) >= 0:
                raise InputError(
                    f"{path}: is truncated: record {record} does not end with //. "
                    "Copy or download it again."
                )
        lines = text[first:end] if first >= 0 else b""
        if not (sequence := lines.translate(None, b"0123456789 \t\r\n")):
            raise InputError(f"{path}: record {record} has no sequence. {_AS_FASTA}")
        yield b">\n" + sequence + b"\n"
        start = text.find(opening, end)
