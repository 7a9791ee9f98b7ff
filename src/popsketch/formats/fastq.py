"""FASTQ text to packed stretches of trusted bases, a chunk at a time.

A base is trusted if it is A, C, G or T, and its quality is at least half its read's mean. That
bound follows the sequencer, and needs no look at the rest of the file.
"""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.core.files import open_input
from popsketch.formats.chunks import PADDING, check_bgzip_end
from popsketch.formats.fastq_head import why_not_fastq
from popsketch.kernels.bases import low_bits, pack_letters
from popsketch.kernels.bits import trailing_zeros
from popsketch.kernels.byte_masks import bytes_equal, bytes_up_to, letters_equal
from popsketch.kernels.jit import inline, kernel

CHUNK_BYTES = 1 << 19
_HEADER_BYTES = 1 << 20  # allowed for a record's two header lines
_NEVER_TRUSTED, _ALWAYS_TRUSTED = 6, 15  # Phred qualities: wrong once in 4, and once in 32

_LINE_FEED, _RETURN, _SPACE, _PHRED_ZERO, _AT, _PLUS, _A, _C, _G, _T = b"\n\r !@+acgt"
_IS_NUCLEOTIDE_CODE = np.zeros(256, np.bool_)
_IS_NUCLEOTIDE_CODE[list(b"ACGTUNRYSWKMBDHVXacgtunryswkmbdhvx.-")] = True

_NO_HEADER, _NO_PLUS, _UNEQUAL, _FOREIGN = range(1, 5)
_FAULTS = {
    _NO_HEADER: "does not start with '@'. Copy the file again.",
    _NO_PLUS: (
        "has no '+' on its third line. Copy the file again or, if its reads are wrapped over "
        "several lines, join them with 'seqkit seq -w 0'."
    ),
    _UNEQUAL: (
        "has more or fewer qualities than bases, so the file is truncated or damaged. "
        "Copy or download it again."
    ),
    _FOREIGN: "has a character that is not a nucleotide code. Copy the file again.",
}


class ReadChunk(NamedTuple):
    bases: np.ndarray  # packed as in kernels.bases
    stretches: np.ndarray  # int32 (start, stop) of each run of k or more trusted bases
    reads: int
    length: int  # of all the reads, trusted or not


@inline
def _line_end(text: np.ndarray, at: int, size: int) -> int:
    """Where the next line feed is; `size` or more if there is none."""
    while at < size:
        found = bytes_equal(text, at, _LINE_FEED)
        if found:
            return at + trailing_zeros(found)
        at += 64
    return size


@inline
def _highest_doubted(text: np.ndarray, qualities: int, length: int) -> np.uint8:
    total = np.uint32(0)
    for at in range(length):
        total = np.uint32(total + text[np.uint64(qualities + at)])
    mean = np.uint32(total) // np.uint32(length) - _PHRED_ZERO
    if total == _PHRED_ZERO * length:  # written where there are no qualities, as by PacBio
        return np.uint8(0)
    half = int(mean - 1) // 2
    return np.uint8(_PHRED_ZERO + min(max(half, _NEVER_TRUSTED), _ALWAYS_TRUSTED - 1))


@kernel
def _pack_reads(
    text: np.ndarray,
    size: int,
    k: int,
    is_code: np.ndarray,
    packed: np.ndarray,
    stretches: np.ndarray,
) -> tuple[int, int, int, int, int]:
    """Take whole records. Returns the bytes, stretches, reads and bases taken, and any fault."""
    at = count = reads = bases = word = 0
    while True:
        while at < size and text[at] <= _SPACE and text[at]:
            at += 1
        letters = _line_end(text, at, size) + 1
        plus = _line_end(text, letters, size) + 1
        qualities = _line_end(text, plus, size) + 1
        end = _line_end(text, qualities, size)
        if at < size and text[at] != _AT:
            return at, count, reads, bases, _NO_HEADER
        if end >= size:
            return at, count, reads, bases, 0
        length = plus - 1 - letters - (text[plus - 2] == _RETURN)
        if text[plus] != _PLUS:
            return at, count, reads, bases, _NO_PLUS
        if end - qualities - (text[end - 1] == _RETURN) != length:
            return at, count, reads, bases, _UNEQUAL
        if length >= k:
            doubted = _highest_doubted(text, qualities, length)
            start = 32 * word
            stop = start + length
            for offset in range(0, length, 64):
                here = letters + offset
                inside = low_bits(length - offset) if length - offset < 64 else ~np.uint64(0)
                others = inside & ~(
                    letters_equal(text, here, _A)
                    | letters_equal(text, here, _C)
                    | letters_equal(text, here, _G)
                    | letters_equal(text, here, _T)
                )
                breaks = others | (inside & bytes_up_to(text, qualities + offset, doubted))
                while others:
                    if not is_code[text[here + trailing_zeros(others)]]:
                        return at, count, reads, bases, _FOREIGN
                    others &= others - np.uint64(1)
                while breaks:
                    position = 32 * word + trailing_zeros(breaks)
                    stretches[np.uint64(count), 0], stretches[np.uint64(count), 1] = start, position
                    count += position - start >= k
                    start = position + 1
                    breaks &= breaks - np.uint64(1)
                packed[np.uint64(word)] = pack_letters(text, here)[0]
                packed[np.uint64(word + 1)] = pack_letters(text, here + 32)[0]
                word += 2
            stretches[np.uint64(count), 0], stretches[np.uint64(count), 1] = start, stop
            count += stop - start >= k
        at, reads, bases = end + 1, reads + 1, bases + length


class FastqReader:
    """Reads file after file into the same buffers: a chunk holds until the next is taken."""

    def __init__(self, k: int) -> None:
        self._k = k
        # Room for the longest record. Pages that no record reaches cost nothing.
        self._longest_record = 2 * limits.MAX_READ_BASES + _HEADER_BYTES
        room = self._longest_record + CHUNK_BYTES + PADDING
        self._text = np.empty(room, np.uint8)
        self._packed = np.empty(room // k + 4, np.uint64)
        self._stretches = np.empty((room // (2 * k) + 1, 2), np.int32)

    def chunks(self, path: Path) -> Iterator[ReadChunk]:
        if reason := why_not_fastq(path):
            raise InputError(f"{path}: {reason}")
        check_bgzip_end(path)
        text, reads_before, ended = self._text, 0, False
        with open_input(path) as stream:
            start = stream.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
            size = len(start)
            text[:size] = list(start)
            while not ended:
                added = stream.readinto(text[size : size + CHUNK_BYTES].data)  # type: ignore[attr-defined]
                if not added:  # the last line may lack its line feed
                    text[size], added, ended = _LINE_FEED, 1, True
                size += added
                taken, count, reads, bases, fault = _pack_reads(
                    text, size, self._k, _IS_NUCLEOTIDE_CODE, self._packed, self._stretches
                )
                reads_before += reads
                size -= taken
                if fault or (ended and size) or size > self._longest_record:
                    raise InputError(f"{path}: read {reads_before + 1:,} {_fault(fault, ended)}")
                text[:size] = text[taken : taken + size]
                yield ReadChunk(self._packed, self._stretches[:count], reads, bases)


def _fault(fault: int, ended: bool) -> str:
    if fault:
        return _FAULTS[fault]
    if ended:
        return "is cut short, so the file is truncated. Copy or download it again."
    return (
        f"is longer than {limits.MAX_READ_BASES:,} bases, the limit. "
        "Check that this is the right file."
    )
