"""PHYLIP, strict or relaxed, sequential or interleaved. The file does not say which.

Biopython must be told, and ignores the header's length. Here that length decides: a reading is
right if it gives each sequence exactly so many characters.
"""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from popsketch.core.errors import InputError
from popsketch.formats.chunks import line_chunks

_STRICT_NAME_WIDTH = 10

Record = tuple[bytes, bytes]


def read_phylip(path: Path) -> Iterator[Record]:
    """Names and sequences. Only a file with one line a sequence is streamed."""
    lines = (
        line
        for buffer, start, stop in line_chunks(path)
        for line in bytes(buffer[start:stop]).splitlines()
        if line.strip()
    )
    count, length = map(int, next(lines).split()[:2])
    first = next(lines, b"")
    second = next(lines, b"")
    records: Iterator[Record | None]
    if _record(first, b"", length) and _record(second, b"", length):
        records = (_record(line, b"", length) for line in chain([first, second], lines))
    else:
        held = [line for line in chain([first, second], lines) if line]
        readings = (list(read(held, count, length)) for read in (_interleaved, _sequential))
        records = iter(max(readings, key=lambda reading: sum(map(bool, reading))))
    found = 0
    for found, record in enumerate(records, 1):
        if record is None:
            raise InputError(
                f"{path}: PHYLIP record {found} does not have the {length:,} characters that the "
                "first line states. Check that the file is whole and aligned; for assemblies, "
                "give a folder with one file a sample."
            )
        yield record
    if found != count:
        raise InputError(
            f"{path}: the first line states {count:,} PHYLIP records, but there are {found:,}. "
            "Check that the file is whole and holds one alignment."
        )


def _record(first_line: bytes, more: bytes, length: int) -> Record | None:
    word = first_line.split(None, 1)[0] if first_line else b""
    for cut in (first_line.find(word) + len(word), _STRICT_NAME_WIDTH):
        sequence = b"".join(first_line[cut:].split()) + more
        if len(sequence) == length:
            return first_line[:cut].strip(), sequence
    return None


def _interleaved(lines: list[bytes], count: int, length: int) -> Iterator[Record | None]:
    for row, line in enumerate(lines[:count]):
        yield _record(line, b"".join(b"".join(lines[row + count :: count]).split()), length)


def _sequential(lines: list[bytes], count: int, length: int) -> Iterator[Record | None]:
    left = iter(lines)
    for line in left:
        more = bytearray()
        while len(more) + len(line) < length or not _record(line, bytes(more), length):
            if len(more) >= length or (following := next(left, None)) is None:
                yield None
                return
            more += b"".join(following.split())
        yield _record(line, bytes(more), length)
