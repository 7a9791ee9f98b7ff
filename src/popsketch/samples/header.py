"""A table's header: where it is, and what its headings say."""

import logging
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import median_high

from popsketch.core.errors import InputError
from popsketch.core.wording import a_few
from popsketch.samples.delimited import NUMBER, TITLE_ROWS, Row, Table, is_missing

log = logging.getLogger(__name__)

SURE_HEADINGS = ("sample", "samples", "sampleid", "samplename")
SAMPLE_HEADINGS = (  # as `heading` gives them, the surest first
    *(*SURE_HEADINGS, "isolate", "isolates", "isolateid"),
    *("taxon", "taxa", "id", "name", "strain", "genome"),
)
_YEAR = re.compile(r"(19|20)\d\d")


def heading(cell: str) -> str:
    """A header cell less its case and punctuation: `Sample ID` and `#sample_id` are alike."""
    return re.sub(r"[\W_]", "", cell.casefold())


def heading_evidence(cell: str, headings: Sequence[str] = SAMPLE_HEADINGS) -> int:
    """0 for a cell that is none of the headings, and most for the first of them."""
    return len(headings) - headings.index(heading(cell)) if heading(cell) in headings else 0


def sample_column(header: Sequence[str]) -> int | None:
    """The column whose heading says that it holds sample names."""
    headings = [heading(cell) for cell in header]
    return next((headings.index(name) for name in SAMPLE_HEADINGS if name in headings), None)


def column_label(header: Row | None, column: int) -> str:
    title = header.cell(column) if header else ""
    return f"column {title!r}" if title else f"column {column + 1}"


def are_distinct(cells: Sequence[str]) -> bool:
    return len(set(cells)) == len(cells)


def are_row_numbers(cells: Sequence[str]) -> bool:
    start = cells[0] != "0"
    return all(cell.rstrip(".") == str(number) for number, cell in enumerate(cells, start))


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
    named = (at for at in full if at <= TITLE_ROWS and heading_evidence(head[at].cell(0)))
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


def looks_like_data(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row holds a sample's values (numbers, or labels that recur), not headings."""
    if not row.cell(0) or heading_evidence(row.cell(0)):
        return False
    numbers = {at: cell for at, cell in enumerate(row.cells) if at and NUMBER.fullmatch(cell)}
    if numbers and all(
        _YEAR.fullmatch(cell) and not any(_YEAR.fullmatch(other.cell(at)) for other in below[:3])
        for at, cell in numbers.items()
    ):
        return False
    if below and not resembles(row.cell(0), [other.cell(0) for other in below]):
        # Numbers that are headings, such as days or doses, rise from left to right.
        values = (float(cell.replace(",", ".")) for cell in numbers.values())
        rising = all(left < right for left, right in pairwise(values))
        return not rising or any(cell and is_missing(cell) for cell in row.cells)
    return bool(numbers) or any(
        cell and any(other.cell(at) == cell for other in below)
        for at, cell in enumerate(row.cells[1:], 1)
    )


def resembles(cell: str, names: Sequence[str]) -> bool:
    """Whether a cell could be one more of these names. A heading is a word; a name has digits."""
    has_digit = re.compile(r"\d").search
    if not all(map(has_digit, names)):
        return True
    return bool(has_digit(cell)) and (" " not in cell or any(" " in name for name in names))


def note_title(path: Path, rows: Sequence[Row]) -> None:
    if rows:
        log.info(f"{path}: skipped {len(rows)} line(s) above the table: {rows[0].cell(0)[:40]!r}.")


def is_comment(row: Row, table: Table) -> bool:
    """Where every row starts with `#`, as in a column of #1, #2 and so on, none is a comment."""
    return row.cell(0).startswith("#") and not all(
        other.cell(0).startswith("#") for other in table.head[1:] or table.head
    )


def without_comments(
    table: Table, rows: Iterable[Row], names: Container[str] = ()
) -> Iterator[Row]:
    """A row that starts with one of `names` is no comment."""
    lines = []
    for row in rows:
        if is_comment(row, table) and row.cell(0) not in names:
            lines.append(f"line {row.line} ({row.cell(0)[:40]})")
        else:
            yield row
    if lines:
        log.warning(f"{table.path}: left out {len(lines)} row(s) marked with '#': {a_few(lines)}.")


def _checked(table: Table, header: Row) -> Iterator[Row]:
    width = len(header.raw)
    for row in table.rows:
        if row.line <= header.line or row.raw == header.raw:
            continue  # files that were joined end to end repeat their header
        if len(row.raw) > width and len(row.cells) > width and not is_comment(row, table):
            raise InputError(
                f"{table.path}, line {row.line}: has {len(row.cells)} cells, but the header on "
                f"line {header.line} has {width}. Name every column, and put quotes round a cell "
                f"that holds {table.delimiter!r}."
            )
        yield row
