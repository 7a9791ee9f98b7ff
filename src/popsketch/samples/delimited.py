"""The one reader of users' tables, as programs and people save them: from a file to rows."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.core.files import open_input
from popsketch.core.quiet import quietly
from popsketch.samples.choice import choose
from popsketch.samples.text import open_lines, past_limit

DELIMITERS = "\t;,"  # on a tie the first wins: it is the least likely to be part of a cell
TITLE_ROWS = 10
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "null", "<na>", "\\n", "?", ".", "-", "--"}
    | {"\N{EN DASH}", "\N{EM DASH}"}
    | {"#n/a", "#ref!", "#value!", "#div/0!", "#name?", "#num!", "#null!", "#spill!", "#calc!"}
)

_CELLS_HELD_UNMEASURED = 1_000_000
_HEAD_LINES = 200
_QUOTED_LINES = 100  # that one row may span
_HEAD_CHARACTERS = 2_000_000


class Row:
    __slots__ = ("_cells", "line", "raw")

    def __init__(self, line: int, raw: list[str]) -> None:
        self.line = line
        self.raw = raw  # with the spaces round cells, and any empty cells at the end
        self._cells: list[str] | None = None

    @property
    def cells(self) -> list[str]:
        """Trimmed cells, up to the last that holds anything."""
        if self._cells is None:
            self._cells = [cell.strip() for cell in self.raw]
            while self._cells and not self._cells[-1]:
                self._cells.pop()
        return self._cells

    def cell(self, column: int) -> str:
        return self.raw[column].strip() if column < len(self.raw) else ""


def column_cells(rows: Iterable[Row], column: int) -> list[str]:
    """Each row's `cell`, without the cost of a call."""
    return [row.raw[column].strip() if column < len(row.raw) else "" for row in rows]


@dataclass(frozen=True)
class Table:
    path: Path
    delimiter: str  # empty for a workbook
    head: list[Row]  # the first rows, from which the layout is judged
    rows: Iterator[Row]  # all rows that hold anything, the head included; can be read once


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING


def starts_with(path: Path, signature: bytes) -> bool:
    with open_input(path) as stream:
        return stream.read(len(signature)) == signature


def is_parquet(path: Path) -> bool:
    return starts_with(path, b"PAR1")


def _is_table(rows: list[Row]) -> tuple[bool, bool]:
    return sum(len(row.cells) > 1 for row in rows[:_HEAD_LINES]) > 1, bool(rows)


@contextmanager
def open_table(
    path: Path,
    *,
    spaces: bool = True,
    most: int | None = None,
    worksheet_evidence: Callable[[list[Row]], Any] = _is_table,
) -> Iterator[Table]:
    """`spaces` lets them part cells where nothing else does. `most` limits the characters."""
    if starts_with(path, b"PK\x03\x04"):
        held = _worksheet(path, worksheet_evidence)
        yield _table(path, "", held[:_HEAD_LINES], islice(held, _HEAD_LINES, None))
        return
    with open_lines(path, most or limits.MAX_TABLE_CHARACTERS) as lines:
        first = _first_lines(lines)
        delimiter = _choose_delimiter(first, spaces)
        rows = _rows(path, chain(first, lines), delimiter)
        head = []
        for row in rows:
            head.append(row)
            if row.line >= len(first):
                break
        yield _table(path, delimiter, head, rows)


def held_rows(table: Table, rows: Iterable[Row]) -> list[Row]:
    """The rows of a sheet or a label table. A large one is measured before it is held."""
    held: list[Row] = []
    cells, left = 0, iter(rows)
    for row in left:
        held.append(row)
        if (cells := cells + len(row.raw)) > _CELLS_HELD_UNMEASURED and table.delimiter:
            with quietly(), open_table(table.path, spaces=table.delimiter == " ") as again:
                _measure(table.path, (row for row in again.rows if row.line >= held[0].line))
            return [*held, *left]
    _measure(table.path, held)
    return held


def _measure(path: Path, rows: Iterable[Row]) -> None:
    cells = 0
    for count, row in enumerate(rows, 1):
        if count > limits.MAX_SAMPLES:
            raise past_limit(path, limits.MAX_SAMPLES, "rows of samples", "Give a subset.")
        if (cells := cells + len(row.raw)) > limits.MAX_TABLE_CELLS:
            raise past_limit(path, limits.MAX_TABLE_CELLS, "cells", "Keep the columns you need.")


def _table(path: Path, delimiter: str, head: list[Row], rest: Iterator[Row]) -> Table:
    if not head:
        raise InputError(f"{path}: is empty. Give a table with a row for each sample.")
    if head[0].cell(0).lower().startswith(("<!doctype", "<html", "<?xml")):
        raise InputError(f"{path}: is a web page, not a table. Download the file itself.")
    return Table(path, delimiter, head, chain(head, rest))


def _worksheet(path: Path, evidence: Callable[[list[Row]], Any]) -> list[Row]:
    from popsketch.samples.workbook import read_worksheets

    sheets = {
        title: [Row(line, cells) for line, cells in enumerate(rows, 1) if any(cells)]
        for title, rows in read_worksheets(path).items()
    }
    weighed = {title: evidence(rows) for title, rows in sheets.items() if rows}
    remedy = "Hide the others, or save it as CSV."
    return sheets[choose(path, "the worksheet", weighed, remedy, repr)] if weighed else []


def _first_lines(lines: Iterator[str]) -> list[str]:
    first, filled, characters = [], 0, 0
    for line in lines:
        first.append(line)
        filled += not line.isspace()
        characters += len(line)
        enough = _HEAD_CHARACTERS if filled > TITLE_ROWS else 5 * _HEAD_CHARACTERS
        if filled >= _HEAD_LINES or (characters > enough and filled > 1):
            break
    return first


def _choose_delimiter(lines: list[str], spaces: bool) -> str:
    """The delimiter that parts the most rows. A table of one column gets the tab."""
    text = "".join(line[:_HEAD_CHARACTERS] for line in lines)
    text = re.sub(r'(?<![^\t;, \n])"(?:[^"]|"")*+"', "x", text)
    rows = [row for row in text.split("\n") if row.strip(DELIMITERS + " ")]

    def parted(delimiter: str) -> int:
        found = [delimiter in row.strip(" ") for row in rows]
        return sum(found) if 2 * sum(found) > len(rows) or all(found[-2:]) else 0

    best = max(DELIMITERS, key=parted)
    return " " if spaces and not parted(best) and parted(" ") else best


def _rows(path: Path, lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    numbered, width = enumerate(lines, 1), 0
    for line, text in numbered:
        if len(text) > limits.MAX_TABLE_COLUMNS <= text.count(delimiter):
            raise past_limit(f"{path}, line {line}", limits.MAX_TABLE_COLUMNS, "columns")
        if '"' in text or delimiter == " ":
            cells = _quoted_cells(
                path, line, text, (more for _, more in numbered), delimiter, width
            )
        else:  # thrice as fast as the csv module
            cells = text.removesuffix("\n").split(delimiter)
        if len(text) > limits.MAX_CELL_LENGTH < max(map(len, cells), default=0):
            raise past_limit(f"{path}, line {line}", limits.MAX_CELL_LENGTH, "characters in a cell")
        if any(map(str.strip, cells)):
            width = len(cells)
            yield Row(line, cells)


def _quoted_cells(
    path: Path, line: int, text: str, below: Iterator[str], delimiter: str, width_above: int
) -> list[str]:
    """Only an open quote makes the reader take lines from `below`, or the empty one after them."""
    ends = iter([""])
    lines = chain([text], islice(below, _QUOTED_LINES), ends)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a quote is never closed, or a cell has over "
            f"{limits.MAX_CELL_LENGTH:,} characters, the limit. Close or remove the quote."
        ) from error
    if not list(ends) or (reader.line_num > 1 and _swallows_rows(cells, delimiter, width_above)):
        raise InputError(
            f"{path}, line {line}: a quote is never closed on this line, so the rows below it "
            "would be lost. Close or remove the quote."
        )
    return cells


def _swallows_rows(cells: list[str], delimiter: str, width_above: int) -> bool:
    """Whether the lines inside a quoted cell are rows of the table, and no note's own lines."""
    full = min(len(cells), width_above if width_above > 1 else len(cells)) - 1
    first, *middle, last = (text.count(delimiter) for text in delimiter.join(cells).split("\n"))
    return full in middle or min(first, max(last, *middle, 0)) >= full
