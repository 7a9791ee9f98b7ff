"""popsketch's own CSV and TSV files, in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import SimpleNamespace

from popsketch.core.files import write_text

# What a spreadsheet would run. Leading apostrophes count too, so that the change can be undone.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"-\d+(\.\d+)?(e[+-]?\d+)?")


def spreadsheet_safe(text: str) -> str:
    if text.isalnum() or not _FORMULA.match(text) or _NUMBER.fullmatch(text):
        return text
    return "'" + text


def original_text(cell: str) -> str:
    """Undo `spreadsheet_safe`."""
    return cell[1:] if cell.startswith("'") and spreadsheet_safe(cell[1:]) == cell else cell


def _cell(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.6g}" if isinstance(value, float) else spreadsheet_safe(str(value))


def _delimiter(path: Path) -> str:
    return "," if path.suffix == ".csv" else "\t"


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def tsv_cells(texts: Iterable[str]) -> list[str]:
    """Each as `format_table` would write it."""
    lines: list[str] = []
    writer = csv.writer(SimpleNamespace(write=lines.append), delimiter="\t", lineterminator="\n")
    writer.writerows([spreadsheet_safe(text)] for text in texts)
    return [line[:-1] for line in lines]


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write CSV or TSV, by the path's ending. None is an empty cell; floats keep six digits."""
    write_text(path, format_table(header, rows, _delimiter(path)))


def read_own_table(path: Path) -> list[dict[str, str]]:
    """Read back what `write_table` wrote, with names as the user gave them."""
    with open(path, encoding="utf-8", newline="") as stream:
        header, *rows = (
            [original_text(cell) for cell in row]
            for row in csv.reader(stream, delimiter=_delimiter(path))
        )
    return [dict(zip(header, row, strict=True)) for row in rows]
