"""An alignment's rows as bit planes, streamed and checked.

A row is an array (words, 3): for each 64 columns, which are called, and the low and the high bit
of their bases (A C G T = 0..3). An uncalled column has no bits.
"""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.formats.alignment_text import Title, alignment_text
from popsketch.formats.chunks import Span
from popsketch.kernels.bits import popcount, trailing_zeros
from popsketch.kernels.byte_masks import bytes_equal, bytes_up_to, letters_equal
from popsketch.kernels.jit import kernel
from popsketch.samples.mistakes import AMINO_ACIDS_ONLY, XMFA
from popsketch.samples.roster import Roster
from popsketch.samples.signatures import file_format

log = logging.getLogger(__name__)

CALLED, LOW, HIGH = range(3)

_A, _C, _G, _T, _U, _N, _X, _GAP, _UNKNOWN, _DOT, _SPACE = b"acgtunx-?. "
_IS_MISSING = np.isin(np.arange(256), list(b"RYSWKMBDHVryswkmbdhv~*"))
_ONE = np.uint64(1)
_JUDGED_LETTERS = 60


@kernel
def _pack(
    text: np.ndarray, start: int, stop: int, row: np.ndarray, column: int
) -> tuple[int, int, int]:
    """Append text to a row, a dot as an uncalled column with its low bit set.

    Returns the next column, the number of dots, and where a foreign byte is (-1 for nowhere).
    """
    dots = 0
    for at in range(start, stop, 64):
        width = min(64, stop - at)
        inside = ~np.uint64(0) >> np.uint64(64 - width)
        c, g = letters_equal(text, at, _C), letters_equal(text, at, _G)
        t = letters_equal(text, at, _T) | letters_equal(text, at, _U)
        called = (letters_equal(text, at, _A) | c | g | t) & inside
        low, high = (c | t) & inside, (g | t) & inside
        blank = bytes_up_to(text, at, _SPACE) & inside
        other = inside & ~called & ~blank
        if other:
            dot = bytes_equal(text, at, _DOT) & inside
            dots += popcount(dot)
            low |= dot
            other &= ~(dot | letters_equal(text, at, _N) | letters_equal(text, at, _X))
            other &= ~(bytes_equal(text, at, _GAP) | bytes_equal(text, at, _UNKNOWN))
            while other:
                if not _IS_MISSING[text[at + trailing_zeros(other)]]:
                    return column, dots, at + trailing_zeros(other)
                other &= other - _ONE
        while blank:
            before = (blank & (~blank + _ONE)) - _ONE
            called = (called & before) | ((called >> _ONE) & ~before)
            low = (low & before) | ((low >> _ONE) & ~before)
            high = (high & before) | ((high >> _ONE) & ~before)
            blank = (blank & (blank - _ONE)) >> _ONE
            width -= 1
        word, shift = column >> 6, np.uint64(column & 63)
        if word + 1 < len(row):
            for plane, bits in enumerate((called, low, high)):
                row[word, plane] |= bits << shift
                row[word + 1, plane] = (bits >> _ONE) >> (np.uint64(63) - shift)
        column += width
    return column, dots, -1


class AlignmentReader:
    """`length` is known from the first row on, and `samples` is whole after the last."""

    def __init__(self, path: Path, exclude: Iterable[str], threads: int) -> None:
        self.path = path
        self.length = 0
        found = file_format(path)
        rule = " (a name ends at the first space)" if found == "fasta" else ""
        self._roster = Roster(path, exclude, rule)
        self.samples = self._roster.kept
        self._text = alignment_text(path, found, threads)
        self._dot_uses: dict[str, str] = {}  # meaning -> the first record that shows it

    def rows(self) -> Iterator[np.ndarray]:
        """The kept samples' rows. Each is overwritten by the next."""
        top_row, length_place = None, ""
        for place, kept, row, length, dots in self._records():
            if kept:
                length_place = length_place or place
                self.length = self.length or length
                self._check_length(place, length, length_place)
            if dots:
                self._resolve_dots(place, row, top_row)
            if top_row is None:
                top_row = row.copy()
            if kept:
                yield row
        self._roster.finish()
        if "match" in self._dot_uses:
            log.info(f"{self.path}: read '.' as the base of the first sequence.")

    def _records(self) -> Iterator[tuple[str, bool, np.ndarray, int, int]]:
        row = np.zeros((limits.MAX_ALIGNMENT_COLUMNS // 64 + 2, 3), np.uint64)
        number, place, kept, length, dots = 0, "the text before the first '>'", False, 0, 0
        for item in self._text:
            if isinstance(item, Title):
                if number:
                    yield place, kept, row[: -(-length // 64)], length, dots
                number, length, dots, row[0] = number + 1, 0, 0, 0
                place = f"record {number} ({item.line[:80].decode(errors='replace').strip()})"
                kept = self._roster.add(item.name, place)
            else:
                length, new_dots = self._append(item, row, length, place)
                dots += new_dots
        if number:
            yield place, kept, row[: -(-length // 64)], length, dots

    def _append(self, span: Span, row: np.ndarray, column: int, place: str) -> tuple[int, int]:
        text = np.frombuffer(span.buffer, np.uint8)
        column, dots, foreign = _pack(text, span.start, span.stop, row, column)
        if foreign >= 0:
            raise self._foreign(span, foreign, place)
        if column > limits.MAX_ALIGNMENT_COLUMNS:
            raise InputError(
                f"{self.path}: {place} has over {limits.MAX_ALIGNMENT_COLUMNS:,} columns, the "
                "limit. Keep the variable columns alone, for example with snp-sites."
            )
        return column, dots

    def _foreign(self, span: Span, at: int, place: str) -> InputError:
        text = bytes(span.buffer[at : min(span.stop, at + _JUDGED_LETTERS)]).upper()
        if text.startswith(b"=") and span.buffer[at - 1] in b"\r\n":
            return InputError(f"{self.path}: {XMFA}")
        cause = "which is no base, IUPAC code or gap. Remove it, or write N for a missing base"
        if text[0] in AMINO_ACIDS_ONLY and sum(letter in AMINO_ACIDS_ONLY for letter in text) > 1:
            cause = "as protein sequences do. Give an alignment of nucleotides"
        character = repr(bytes(span.buffer[at : at + 1]))[1:]
        return InputError(f"{self.path}: {place} holds {character}, {cause}.")

    def _check_length(self, place: str, length: int, length_place: str) -> None:
        if not length:
            raise InputError(
                f"{self.path}: {place} has no sequence. Check that the file is whole, or remove it."
            )
        if length != self.length:
            raise InputError(
                f"{self.path}: {place} has {length:,} columns, but {length_place} has "
                f"{self.length:,}. An alignment's sequences have one length: check that the file "
                "is whole. For assemblies, give a folder with one file a sample, or a sample sheet."
            )

    def _resolve_dots(self, place: str, row: np.ndarray, top_row: np.ndarray | None) -> None:
        """A dot is a gap, or "as in the first sequence": then none of its bases is spelt out."""
        dots = row[:, LOW] & ~row[:, CALLED]
        row[:, LOW] ^= dots
        meaning = "gap"
        if top_row is not None and top_row.shape == row.shape:
            differing = (row[:, LOW] ^ top_row[:, LOW]) | (row[:, HIGH] ^ top_row[:, HIGH])
            if not (row[:, CALLED] & top_row[:, CALLED] & ~differing).any():
                row |= top_row & dots[:, None]
                meaning = "match"
        self._dot_uses.setdefault(meaning, place)
        if len(self._dot_uses) > 1:
            raise InputError(
                f"{self.path}: '.' seems to be a gap in {self._dot_uses['gap']}, but the first "
                f"sequence's base in {self._dot_uses['match']}. Write gaps as '-', bases in full."
            )
