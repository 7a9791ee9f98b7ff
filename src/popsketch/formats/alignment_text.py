"""Alignments of every format as one stream: a title, the spans of its sequence, the next title."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.core.threads import prefetched
from popsketch.formats.alignment_phylip import read_phylip
from popsketch.formats.chunks import Span, line_chunks, padded
from popsketch.samples.roster import too_many_samples
from popsketch.samples.text import check_size, open_lines

_FASTA_TITLE = re.compile(rb">[ \t]*((\S*)[^\r\n]*)")


class Title(NamedTuple):
    name: bytes
    line: bytes


def alignment_text(path: Path, file_format: str, threads: int) -> Iterator[Title | Span]:
    if file_format == "fasta":
        yield from _fasta(path, threads)
        return
    records = read_phylip(path) if file_format == "phylip" else _biopython(path, file_format)
    for name, sequence in records:
        yield Title(name, name)
        yield padded(sequence)


def _fasta(path: Path, threads: int) -> Iterator[Title | Span]:
    for buffer, start, stop in prefetched(line_chunks(path), threads):
        while (mark := buffer.find(b">", start, stop)) >= 0:
            yield Span(buffer, start, mark)
            title = _FASTA_TITLE.match(buffer, mark, stop)
            assert title
            yield Title(bytes(title[2]), bytes(title[1]))
            start = title.end()
        yield Span(buffer, start, stop)


def _check_dimensions(path: Path, nexus: str) -> None:
    taxa = re.search(r"(?i)\bntax\s*=\s*(\d{1,18})", nexus)
    if taxa and int(taxa[1]) > limits.MAX_SAMPLES:
        raise too_many_samples(path)


def _biopython(path: Path, file_format: str) -> Iterator[tuple[bytes, bytes]]:
    import io

    from Bio import AlignIO
    from Bio.Nexus.Nexus import NexusError

    check_size(path, limits.MAX_HELD_ALIGNMENT_BYTES, "Convert it to FASTA.")
    with open_lines(path, limits.MAX_HELD_ALIGNMENT_BYTES) as lines:
        text = io.StringIO("".join(lines).lstrip())
    if file_format == "nexus":
        _check_dimensions(path, text.getvalue())
    try:
        alignment = AlignIO.read(text, file_format)
    # Biopython's parsers meet a file that stops short with all of these.
    except (ValueError, NexusError, AssertionError, LookupError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:200] or "it stops short"
        raise InputError(
            f"{path}: cannot be read as one {file_format.title()} alignment ({cause}). "
            "Check that it is whole, or convert it to FASTA."
        ) from error
    for record in alignment:
        # The NEXUS parser makes repeated ids unique, and keeps the true one as the name.
        name = record.name if file_format == "nexus" else record.id
        yield name.encode(), bytes(record.seq)
