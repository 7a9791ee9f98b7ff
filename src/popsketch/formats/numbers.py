"""Numbers in a table's cells, with a decimal point or comma, and never a guess between them."""

import math
import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from popsketch.core.errors import InputError
from popsketch.samples.delimited import NUMBER, is_missing

_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_MINUS = "\N{MINUS SIGN}"
_WORDS = {"true": 1.0, "false": 0.0, "inf": math.inf, "-inf": -math.inf}


def _parse_lines(text: str) -> NDArray[np.float64]:
    """As one column: pyarrow is slow on a table of thousands."""
    column = pyarrow.csv.read_csv(
        pa.py_buffer(text.encode()),
        pyarrow.csv.ReadOptions(column_names=["value"], use_threads=False, block_size=1 << 30),
        pyarrow.csv.ParseOptions(quote_char=False, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(column_types={"value": pa.float64()}),
    )["value"].chunk(0)
    # From the buffers, since `to_numpy` would import pandas if it is installed.
    validity, data = column.buffers()
    values = np.frombuffer(data, np.float64, len(column))
    if not column.null_count:
        return values
    given = np.unpackbits(np.frombuffer(validity, np.uint8), count=len(column), bitorder="little")
    return np.where(given, values, np.nan)


class NumberReader:
    """Reads the rows of one file, which must keep to one decimal mark.

    `1,234` may be a thousand or one and a bit, and so may `1.234` where cells are parted by
    semicolons. Such a cell stands only if another, like `0,25`, shows that the mark is decimal.
    """

    def __init__(self, path: Path, columns: list[str], delimiter: str) -> None:
        self._path, self._columns = path, columns
        self._usual_mark = "," if delimiter == ";" else "."
        self._first: dict[str, str] = {}  # mark -> the first cell with it, and its place
        self._proven: set[str] = set()

    def read(self, rows: list[list[str]], lines: list[int]) -> NDArray[np.float64]:
        """Rows of equal length."""
        text = "\n".join(map("\n".join, rows)) + "\n"
        if _MINUS in text:
            return self.read([[cell.replace(_MINUS, "-") for cell in row] for row in rows], lines)
        for mark in ".,":
            for cells, line in zip(rows, lines, strict=True) if mark in text else ():
                if mark not in self._proven:
                    self._watch(mark, cells, line)
        try:
            return _parse_lines(text.replace(",", ".")).reshape(len(rows), len(self._columns))
        except ValueError:  # a word such as TRUE, or a fault whose place must be found
            return np.array(
                [
                    [self._number(cell.strip(), line, at) for at, cell in enumerate(cells)]
                    for cells, line in zip(rows, lines, strict=True)
                ]
            )

    def finish(self) -> None:
        for mark, example in self._first.items():
            if mark not in self._proven and mark != self._usual_mark:
                raise InputError(
                    f"{self._path}, {example} is ambiguous: {mark!r} may mark decimals or "
                    "thousands. Save the table with commas or tabs between cells, decimal "
                    "points, and no thousands separators."
                )

    def _place(self, line: int, column: int) -> str:
        return f"line {line}, column {self._columns[column]!r}"

    def _watch(self, mark: str, cells: list[str], line: int) -> None:
        for column, cell in enumerate(map(str.strip, cells)):
            if mark in cell and NUMBER.fullmatch(cell):
                if mark not in self._first:
                    self._first[mark] = f"{self._place(line, column)}: {cell!r}"
                if not _MAYBE_THOUSANDS.fullmatch(cell):
                    self._proven.add(mark)
                    break
        if len(self._first) > 1:
            raise InputError(
                f"{self._path}: has both points and commas in its numbers ({self._first['.']}; "
                f"{self._first[',']}). Use one decimal mark and no thousands separators."
            )

    def _number(self, cell: str, line: int, column: int) -> float:
        if is_missing(cell):
            return math.nan
        if NUMBER.fullmatch(cell):
            return float(cell.replace(",", "."))
        if cell.lower() in _WORDS:
            return _WORDS[cell.lower()]
        raise InputError(
            f"{self._path}, {self._place(line, column)}: {cell[:40]!r} is not a number. After the "
            "sample's name, a row holds only numbers (no units or thousands separators) or NA."
        )
