"""The one reader of users' tables: comma, tab or semicolon, as programs and people save them."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from statistics import median_high

from popsketch.core.errors import InputError
from popsketch.core.files import open_input
from popsketch.samples.text import open_lines

log = logging.getLogger(__name__)

DELIMITERS = "\t;,"  # on a tie the first wins: it is the least likely to be part of a cell
SAMPLE_HEADINGS = (  # as `heading` gives them, the surest first
    *("sample", "samples", "sampleid", "samplename", "isolate", "isolates", "isolateid"),
    *("taxon", "taxa", "id", "name", "strain", "genome"),
)
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")

_MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "<na>"})
_HEAD_LINES = 200
_HEAD_CHARACTERS = 2_000_000
_TITLE_ROWS = 10


@dataclass(frozen=True)
class Row:
    line: int
    raw: list[str]  # with the spaces round cells, and any empty cells at the end

    @cached_property
    def cells(self) -> list[str]:
        """Trimmed cells, up to the last that holds anything."""
        cells = [cell.strip() for cell in self.raw]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def cell(self, column: int) -> str:
        return self.raw[column].strip() if column < len(self.raw) else ""


@dataclass(frozen=True)
class Table:
    path: Path
    delimiter: str
    head: list[Row]  # the first rows, from which the layout is judged
    rows: Iterator[Row]  # all rows that hold anything, the head included; can be read once


def heading(cell: str) -> str:
    """A header cell less its case and punctuation: `Sample ID` and `#sample_id` are alike."""
    return re.sub(r"[\W_]", "", cell.casefold())


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def sample_column(header: Sequence[str]) -> int | None:
    """The column whose heading says that it holds sample names."""
    headings = [heading(cell) for cell in header]
    return next((headings.index(name) for name in SAMPLE_HEADINGS if name in headings), None)


def is_parquet(path: Path) -> bool:
    with open_input(path) as stream:
        return stream.read(4) == b"PAR1"


@contextmanager
def open_table(path: Path) -> Iterator[Table]:
    with open_lines(path) as lines:
        first = _first_lines(lines)
        delimiter = _choose_delimiter(first)
        rows = _rows(path, chain(first, lines), delimiter)
        head = []
        for row in rows:
            head.append(row)
            if row.line >= len(first):
                break
        if not head:
            raise InputError(f"{path}: is empty. Give a table with a row for each sample.")
        if head[0].cell(0).lower().startswith(("<!doctype", "<html", "<?xml")):
            raise InputError(f"{path}: is a web page, not a table. Download the file itself.")
        yield Table(path, delimiter, head, chain(head, rows))


def _first_lines(lines: Iterator[str]) -> list[str]:
    first, filled, characters = [], 0, 0
    for line in lines:
        first.append(line)
        filled += not line.isspace()
        characters += len(line)
        if filled >= _HEAD_LINES or (characters > _HEAD_CHARACTERS and filled > _TITLE_ROWS):
            break
    return first


def _choose_delimiter(lines: list[str]) -> str:
    """The delimiter that parts the most rows. A table of one column gets the tab."""
    text = re.sub(r'"[^"]*"', "x", "".join(lines))
    rows = [row for row in text.split("\n") if row.strip(DELIMITERS + " ")]

    def parted(delimiter: str) -> int:
        found = [delimiter in row for row in rows]
        return sum(found) if 2 * sum(found) > len(rows) or all(found[-2:]) else 0

    return max(DELIMITERS, key=parted)


def _rows(path: Path, lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    ended = False

    def watched() -> Iterator[str]:
        nonlocal ended
        yield from lines
        ended = True

    reader = csv.reader(watched(), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if ended:  # only an open quote makes the reader look past the last line
                raise csv.Error
            if any(map(str.strip, cells)):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a quote is never closed, or a cell is too long for a table. "
            "Close or remove the quote, and check that this is the right file."
        ) from error


def split_header(table: Table) -> tuple[Row, Iterator[Row]]:
    """The header and the rows below it. R's header, which lacks the first cell, is given one."""
    head = table.head
    wide = [len(row.cells) for row in head if len(row.cells) > 1]
    if not wide:
        raise InputError(
            f"{table.path}: has only one column, starting {head[0].cell(0)[:40]!r}. Give sample "
            "names and at least one more column, parted by commas, tabs or semicolons."
        )
    width = median_high(wide)
    full = [at for at, row in enumerate(head) if len(row.cells) >= width]
    named = (at for at in full if at <= _TITLE_ROWS and _starts_a_header(head[at]))
    at = next(named, full[0])
    header = head[at]
    if looks_like_data(header, head[at + 1 :]):
        above = head[at - 1]
        if at and len(above.raw) == len(header.raw) - 1:
            at, header = at - 1, Row(above.line, ["", *above.raw])
        elif at and len(above.cells) > 1:  # too short: `_checked` will say where
            at, header = at - 1, above
    note_title(table.path, head[:at])
    return header, _checked(table, header)


def _starts_a_header(row: Row) -> bool:
    return heading(row.cell(0)) in SAMPLE_HEADINGS


def looks_like_data(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row holds a sample's values (numbers, or labels that recur), not headings."""
    if not row.cell(0) or _starts_a_header(row):
        return False
    return any(
        NUMBER.fullmatch(cell) or any(other.cell(column) == cell for other in below)
        for column, cell in enumerate(row.cells)
        if column and cell
    )


def note_title(path: Path, rows: Sequence[Row]) -> None:
    if rows:
        log.info(f"{path}: skipped {len(rows)} line(s) above the table: {rows[0].cell(0)[:40]!r}.")


def _checked(table: Table, header: Row) -> Iterator[Row]:
    width = len(header.raw)
    for row in table.rows:
        if row.line <= header.line or (row.cell(0) == header.cell(0) and row.raw == header.raw):
            continue  # files that were joined end to end repeat their header
        if len(row.raw) > width and len(row.cells) > width:
            raise InputError(
                f"{table.path}, line {row.line}: has {len(row.cells)} cells, but the header on "
                f"line {header.line} has {width}. Name every column, and put quotes round a cell "
                f"that holds {table.delimiter!r}."
            )
        yield row
