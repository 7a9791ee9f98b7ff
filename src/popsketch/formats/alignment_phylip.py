"""PHYLIP, strict or relaxed, sequential or interleaved. The file does not say which.

Biopython must be told, and ignores the header's length. Here that length decides: a reading is
right if it gives each sequence exactly so many characters, and all of them are nucleotides.
"""

from collections.abc import Callable, Iterator
from itertools import chain, takewhile
from pathlib import Path

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.formats.chunks import line_chunks
from popsketch.samples.choice import choose
from popsketch.samples.roster import too_many_samples
from popsketch.samples.text import check_size, past_limit

_STRICT_NAME_WIDTH = 10
_NUCLEOTIDES = b"ACGTUNRYSWKMBDHVXacgtunryswkmbdhvx-?.~*"

Record = tuple[bytes, bytes]  # a name and a sequence
Splitter = Callable[[bytes], Record]


def read_phylip(path: Path) -> Iterator[Record]:
    """Only a file with one line a sequence is streamed."""
    lines = (
        line
        for buffer, start, stop in line_chunks(path)
        for line in filter(bytes.strip, bytes(buffer[start:stop]).rstrip().splitlines())
    )
    count, length = (int(word[:18]) for word in next(lines).split()[:2])
    if count > limits.MAX_SAMPLES:
        raise too_many_samples(path)
    if length > limits.MAX_ALIGNMENT_COLUMNS:
        raise past_limit(path, limits.MAX_ALIGNMENT_COLUMNS, "columns")
    head = [line for line in (next(lines, b""), next(lines, b"")) if line]
    records: Iterator[Record | None]
    if all(_whole_line(line, length) for line in head):
        records = (_whole_line(line, length) for line in chain(head, lines))
    else:
        records = _best_reading(path, _held(path, chain(head, lines), count, length), count, length)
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


def _relaxed(line: bytes) -> Record:
    name, *words = line.split()
    return name, b"".join(words)


def _strict(line: bytes) -> Record:
    return line[:_STRICT_NAME_WIDTH].strip(), _letters(line[_STRICT_NAME_WIDTH:])


def _letters(text: bytes) -> bytes:
    return text.translate(None, b" \t")


def _whole_line(line: bytes, length: int) -> Record | None:
    records = (split(line) for split in (_relaxed, _strict))
    return next((record for record in records if len(record[1]) == length), None)


def _held(path: Path, lines: Iterator[bytes], count: int, length: int) -> list[bytes]:
    check_size(path, limits.MAX_HELD_ALIGNMENT_BYTES, "Convert it to FASTA.")
    held, most = [], count * (2 + length // _STRICT_NAME_WIDTH)
    for line in lines:
        held.append(line)
        if len(held) > max(most, min(count * (1 + length), limits.MAX_SAMPLES)):
            raise InputError(
                f"{path}: has more lines than {count:,} PHYLIP records of {length:,} characters "
                "need. Check that it holds one alignment."
            )
    return held


def _best_reading(
    path: Path, lines: list[bytes], count: int, length: int
) -> Iterator[Record | None]:
    readings: dict[tuple[Record, ...], str] = {}
    for layout in (_interleaved, _sequential):
        for split in (_relaxed, _strict):
            records = layout(lines, split, count, length)
            sound = tuple(takewhile(lambda record: len(record[1]) == length, records))
            readings.setdefault(sound, f"{split.__name__[1:]} {layout.__name__[1:]}")
    evidence = {
        reading: (len(reading), sum(not row.translate(None, _NUCLEOTIDES) for _, row in reading))
        for reading in readings
    }
    best = max(evidence, key=evidence.__getitem__)
    if evidence[best] == (count, count):
        what, remedy = "its kind of PHYLIP", "Convert it to FASTA."
        best = choose(path, what, evidence, remedy, readings.__getitem__, aloud=False)
    is_whole = len(best) == count and sum(map(len, map(_letters, lines))) == sum(
        len(_letters(name)) + length for name, _ in best
    )
    return chain(best, [] if is_whole or len(best) > count else [None])


def _interleaved(lines: list[bytes], split: Splitter, count: int, length: int) -> Iterator[Record]:
    for row, line in enumerate(lines[:count]):
        name, start = split(line)
        yield name, start + _letters(b"".join(lines[row + count :: count]))


def _sequential(lines: list[bytes], split: Splitter, count: int, length: int) -> Iterator[Record]:
    left = iter(lines)
    for line in left:
        name, start = split(line)
        sequence = bytearray(start)
        while len(sequence) < length and (more := next(left, None)):
            sequence += _letters(more)
        yield name, bytes(sequence)
