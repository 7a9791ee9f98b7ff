"""Tables of labels: a row for each sample, a column for each classification."""

import logging
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from popsketch.core.errors import InputError
from popsketch.samples.delimited import (
    Row,
    is_missing,
    looks_like_data,
    open_table,
    sample_column,
    split_header,
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LabelTable:
    samples: list[str]  # sorted, with or without a label
    columns: dict[str, dict[str, str]]


def read_labels(path: Path) -> dict[str, dict[str, str]]:
    """Column -> sample -> label. Labels are text; empty and NA ones are left out."""
    return read_label_table(path).columns


def read_label_table(path: Path) -> LabelTable:
    with open_table(path) as table:
        header, body = split_header(table)
        rows = list(body)
    if not rows:
        raise InputError(f"{path}: has no rows below its header. Give a row for each sample.")
    if sample_column(header.cells) is None and looks_like_data(header, rows):
        raise InputError(
            f"{path}, line {header.line}: holds labels where a header should be. "
            "Start the table with a header such as 'sample,lineage'."
        )
    names_at = _names_column(header, rows)
    row_of = _rows_by_sample(path, rows, names_at)
    columns = {
        name: {
            sample: label for sample, row in row_of.items() if not is_missing(label := row.cell(at))
        }
        for name, at in _label_columns(path, header, names_at).items()
    }
    if not any(columns.values()):
        raise InputError(f"{path}: holds no labels. Add a column of labels beside the names.")
    return LabelTable(list(row_of), columns)


def _names_column(header: Row, rows: list[Row]) -> int:
    """The column headed as sample names; else the first, unless that holds row numbers."""
    named = sample_column(header.cells)
    first = [row.cell(0) for row in rows]
    if named is None:
        numbered = not header.cell(0) and len(header.cells) > 2 and all(map(str.isdigit, first))
        return int(numbered and _all_differ([row.cell(1) for row in rows]))
    # Beside a column of names, one headed `strain` or `taxon` may well hold labels.
    return 0 if _all_differ(first) and not _all_differ([row.cell(named) for row in rows]) else named


def _all_differ(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells)


def _label_columns(path: Path, header: Row, names_at: int) -> dict[str, int]:
    columns = [(name, at) for at, name in enumerate(header.cells) if name and at != names_at]
    for name, count in Counter(name for name, _ in columns).items():
        if count > 1:
            raise InputError(
                f"{path}, line {header.line}: {count} columns are named {name!r}. Rename them."
            )
    return dict(columns)


def _rows_by_sample(path: Path, rows: list[Row], names_at: int) -> dict[str, Row]:
    row_of: dict[str, Row] = {}
    nameless = [row.line for row in rows if not row.cell(names_at)]
    if nameless:
        log.warning(
            f"{path}: left out {len(nameless)} row(s) with no sample name, from line {nameless[0]}."
        )
    for row in rows:
        name = row.cell(names_at)
        if name in row_of:
            raise InputError(
                f"{path}: sample {name!r} is on lines {row_of[name].line} and {row.line}. "
                "Keep one row for each sample."
            )
        if name:
            row_of[name] = row
    return dict(sorted(row_of.items()))
