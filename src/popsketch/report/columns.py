"""popsketch's own tables, read back by column. The standard library only, for a quick import."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from popsketch.core.tables import original_text

Columns = dict[str, list[str]]

_THRESHOLD = re.compile(r"(?:batch_)?snps_(\d+)")


def read_rows(path: Path) -> Iterator[list[str]]:
    """The header and then each row; nothing if the run did not write this table."""
    if path.exists():
        with open(path, encoding="utf-8", newline="") as stream:
            # Only an apostrophe can mark a changed cell, and most tables have none.
            is_changed = any("'" in text for text in iter(lambda: stream.read(1 << 20), ""))
            stream.seek(0)
            rows = csv.reader(stream, delimiter="," if path.suffix == ".csv" else "\t")
            yield from ([*map(original_text, row)] for row in rows) if is_changed else rows


def read_columns(path: Path) -> Columns:
    rows = read_rows(path)
    columns: Columns = {title: [] for title in next(rows, [])}
    appenders = [column.append for column in columns.values()]
    for row in rows:
        for append, cell in zip(appenders, row, strict=True):
            append(cell)
    return columns


def read_records(path: Path) -> Iterator[dict[str, str]]:
    rows = read_rows(path)
    header = next(rows, [])
    return (dict(zip(header, row, strict=True)) for row in rows)


def level_columns(columns: Columns) -> list[str]:
    return [title for title, cells in columns.items() if title.startswith("level_") and any(cells)]


def strain_column(columns: Columns) -> str | None:
    """Of a batch, the column that also names the strains that are new."""
    return next((title for title in ("batch_strain", "strain") if title in columns), None)


def threshold_columns(columns: Columns) -> dict[int, str]:
    """By rising SNPs. A batch's own columns come later in the table, and so are the ones kept."""
    found = {int(match[1]): title for title in columns if (match := _THRESHOLD.fullmatch(title))}
    return dict(sorted(found.items()))
