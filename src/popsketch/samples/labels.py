"""Tables of labels: a row for each sample, a column for each classification."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from popsketch.core.errors import InputError
from popsketch.samples.choice import choose
from popsketch.samples.delimited import Row, column_cells, held_rows, is_missing, open_table
from popsketch.samples.header import (
    are_distinct,
    are_row_numbers,
    column_label,
    heading_evidence,
    looks_like_data,
    sample_column,
    split_header,
    without_comments,
)
from popsketch.samples.names import NameFinder

log = logging.getLogger(__name__)

_MANY_LABELS = 1000  # a column with more holds names or notes, not classes


@dataclass(frozen=True)
class LabelTable:
    samples: list[str]  # sorted, with or without a label
    columns: dict[str, dict[str, str]]


def read_labels(path: Path, samples: Iterable[str] = ()) -> dict[str, dict[str, str]]:
    """Column -> sample -> label. Labels are text; empty and NA ones are left out."""
    return read_label_table(path, samples).columns


def read_label_table(
    path: Path,
    samples: Iterable[str] | None = None,
    wanted: Callable[[Collection[str]], Iterable[str]] = list,
) -> LabelTable:
    """The `samples` that the table should describe tell which column, and worksheet, names them.

    `wanted` chooses among the other columns' headings.
    """
    known, order = NameFinder(samples or ()), count()

    def worksheet_evidence(rows: list[Row]) -> tuple[object, ...]:
        columns = [list(cells) for cells in zip(*(row.raw for row in rows), strict=True)]
        named = max(map(len, known.in_columns(columns))) if known.names else 0
        return named, sum(len(row.cells) > 1 for row in rows[:20]) > 1, named or -next(order)

    with open_table(path, worksheet_evidence=worksheet_evidence) as table:
        header, body = split_header(table)
        rows = held_rows(table, body)
    whole = (row.cell(0) for row in rows if len(row.raw) == len(header.raw))
    rows = list(without_comments(table, rows, known.names or set(whole)))
    if not rows:
        raise InputError(f"{path}: has no rows below its header. Give a row for each sample.")
    names_at = _matching_column(path, header, rows, known)
    _check_header(path, header, rows, names_at, known)
    if names_at is None:
        names_at = _likeliest_column(header, rows)
    row_of = _rows_by_sample(path, rows, names_at)
    column_of = _label_columns(path, header, names_at)
    columns = {
        title: _labels(row_of, column_cells(row_of.values(), column_of[title]))
        for title in wanted(column_of)
    }
    if not any(columns.values()):
        raise InputError(f"{path}: holds no labels. Add a column of labels beside the names.")
    for name, column in columns.items():
        _doubt_spellings(path, name, set(column.values()))
    return LabelTable(list(row_of), columns)


def check_label_table(path: Path) -> None:
    """The faults that show before the samples are known."""
    order = count()
    with open_table(path, worksheet_evidence=lambda rows: (len(rows), -next(order))) as table:
        held_rows(table, split_header(table)[1])


def _matching_column(path: Path, header: Row, rows: list[Row], known: NameFinder) -> int | None:
    if not known.names:
        return None
    columns = [column_cells(rows, at) for at in range(len(header.raw))]
    found = known.in_columns(columns)
    most = max(map(len, found))
    fitting = [at for at, names in enumerate(found) if 2 * len(names) > most]
    evidence: dict[int, tuple[int, bool, bool]] = {}
    readings: list[tuple[str | None, ...]] = []
    for at in sorted(fitting, key=lambda at: -len(found[at])):
        cells = columns[at]
        reading = tuple(map(found[at].get, cells)) if len(fitting) > 1 else ()
        if not any(_adds_nothing(reading, fuller) for fuller in readings) or _is_headed(header, at):
            readings.append(reading)
            named = [name for name in reading if name]
            heading = heading_evidence(header.cell(at))
            evidence[at] = heading, are_distinct(named), not are_row_numbers(cells)
    if not evidence:
        return None
    remedy = "Head the right one 'sample'."
    at = choose(path, "the samples' names", evidence, remedy, lambda at: column_label(header, at))
    if len(evidence) == 1 and at != (sample_column(header.cells) or 0):
        log.info(f"{path}: took {column_label(header, at)} as the samples' names.")
    return at


def _adds_nothing(reading: tuple[str | None, ...], fuller: tuple[str | None, ...]) -> bool:
    """A column that gives no row another sample than a fuller one does is no rival to it."""
    return all(name in (None, other) for name, other in zip(reading, fuller, strict=True))


def _is_headed(header: Row, column: int) -> bool:
    return sample_column(header.cells) == column


def _likeliest_column(header: Row, rows: list[Row]) -> int:
    """With no samples to go by. Beside names, a column headed `strain` may well hold labels."""

    def evidence(at: int) -> tuple[object, ...]:
        cells = list(filter(None, column_cells(rows, at)))
        numbered = not header.cell(at) and len(header.cells) > 2 and all(map(str.isdigit, cells))
        heading = heading_evidence(header.cell(at))
        sure = header.cell(at).lower().startswith("sample") and heading > 0
        return sure, not numbered, are_distinct(cells), heading

    columns = {0, min(1, len(header.cells) - 2), sample_column(header.cells) or 0}
    return max(sorted(at for at in columns if at >= 0), key=evidence)


def _check_header(
    path: Path, header: Row, rows: list[Row], names_at: int | None, known: NameFinder
) -> None:
    if sample_column(header.cells) is not None:
        return
    is_data = looks_like_data(header, rows[:200])
    if names_at is not None:  # a word above the names is a heading, unless it names a sample
        title = header.cell(names_at)
        is_data = title in known.names or (is_data and any(map(str.isdigit, title)))
    if is_data:
        raise InputError(
            f"{path}, line {header.line}: holds labels where a header should be. "
            "Start the table with a header such as 'sample,lineage'."
        )


def _labels(samples: Iterable[str], cells: list[str]) -> dict[str, str]:
    spellings, pairs = set(cells), zip(samples, cells, strict=True)
    label_of = {
        cell: unicodedata.normalize("NFC", cell).replace("\N{NO-BREAK SPACE}", " ")
        for cell in spellings
        if not cell.isascii()
    }
    no_label = set(filter(is_missing, spellings)) - ({"-"} if "+" in spellings else set())
    if not label_of and not no_label:
        return dict(pairs)
    return {name: label_of.get(c, c) for name, c in pairs if c not in no_label}


def _doubt_spellings(path: Path, column: str, labels: set[str]) -> None:
    first: dict[str, str] = {}
    for label in sorted(labels) if len(labels) < _MANY_LABELS else ():
        if (other := first.setdefault(label.casefold().removesuffix(".0"), label)) != label:
            log.warning(f"{path}: in column {column!r}, {other!r} and {label!r} are two labels.")
            return


def _label_columns(path: Path, header: Row, names_at: int) -> dict[str, int]:
    columns = [(name, at) for at, name in enumerate(header.cells) if name and at != names_at]
    for name, times in Counter(name for name, _ in columns).items():
        if times > 1:
            raise InputError(
                f"{path}, line {header.line}: {times} columns are named {name!r}. Rename them."
            )
    return dict(columns)


def _rows_by_sample(path: Path, rows: list[Row], names_at: int) -> dict[str, Row]:
    names = column_cells(rows, names_at)
    nameless = [row.line for name, row in zip(names, rows, strict=True) if not name]
    if nameless:
        log.warning(
            f"{path}: left out {len(nameless)} row(s) with no sample name, from line {nameless[0]}."
        )
    row_of: dict[str, Row] = {}
    for name, row in zip(names, rows, strict=True):
        if name and row_of.setdefault(name, row) is not row:
            raise InputError(
                f"{path}: sample {name!r} is on lines {row_of[name].line} and {row.line}. "
                "Keep one row for each sample."
            )
    return {name: row_of[name] for name in sorted(row_of)}
