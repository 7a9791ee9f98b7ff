"""Numeric matrices, such as expression or gene presence: rows are samples."""

import logging
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from popsketch.errors import InputError
from popsketch.inputs.delimited import Row, is_parquet, open_table, sample_column, split_header
from popsketch.inputs.numbers import NumberReader

log = logging.getLogger(__name__)

_ROW_NUMBERS = re.compile(r"__index_level_\d+__")  # how pandas stores an index with no name


@dataclass(frozen=True)
class Matrix:
    samples: list[str]
    columns: list[str]
    values: NDArray[np.float64]  # NaN where missing


def read_matrix(path: Path) -> Matrix:
    """Read CSV, TSV or Parquet, and sort the samples by name."""
    samples, places, columns, rows = _read_parquet(path) if is_parquet(path) else _read_text(path)
    if not samples or not columns:
        raise InputError(f"{path}: holds no numbers. Give a row of numbers for each sample.")
    _check_names(path, samples, places)
    if repeated := [name for name, count in Counter(columns).items() if count > 1]:
        log.info(f"{path}: {len(repeated)} column name(s) recur, such as {repeated[0]!r}.")
    order = sorted(range(len(samples)), key=samples.__getitem__)
    values = np.stack([rows[at] for at in order])
    for row, column in np.argwhere(np.isinf(values))[:1]:
        raise InputError(
            f"{path}, {places[order[row]]}, column {columns[column]!r}: the value is infinite. "
            "Replace it with a number or NA."
        )
    return Matrix([samples[at] for at in order], columns, values)


_Contents = tuple[list[str], list[str], list[str], list[NDArray[np.float64]]]


def _check_names(path: Path, samples: list[str], places: list[str]) -> None:
    place_of: dict[str, str] = {}
    for sample, place in zip(samples, places, strict=True):
        if not sample:
            raise InputError(f"{path}, {place}: has no sample name. Name or remove the row.")
        if place_of.setdefault(sample, place) != place:
            raise InputError(
                f"{path}: sample {sample!r} is on {place_of[sample]} and on {place}. Keep one row "
                "for each sample, with its name in the first column."
            )


def _read_text(path: Path) -> _Contents:
    samples, places, rows = [], [], []
    with open_table(path) as table:
        header, body = split_header(table)
        names_at = _names_column(header)
        width = len(header.cells)
        columns = header.cells[names_at + 1 :]
        numbers = NumberReader(path, columns, table.delimiter)
        for row in body:
            if len(row.raw) < width or any(map(str.strip, row.raw[width:])):
                raise InputError(
                    f"{path}, line {row.line}: has {len(row.cells)} cell(s), but the header has "
                    f"{width}. Give each row a name and a number or NA for every column; "
                    "remove any notes."
                )
            samples.append(row.cell(names_at))
            places.append(f"line {row.line}")
            rows.append(numbers.read(row.raw[names_at + 1 : width], row.line))
        numbers.finish()
    return samples, places, columns, rows


def _names_column(header: Row) -> int:
    """The first, or the second behind the unheaded row numbers that R and pandas write."""
    return int(not header.cell(0) and sample_column([header.cell(1)]) is not None)


def _read_parquet(path: Path) -> _Contents:
    import pyarrow.parquet as pq

    try:
        with open(path, "rb") as stream:
            table = pq.ParquetFile(stream).read(use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path}: is damaged Parquet ({error}). Write it again.") from error
    headings = table.column_names
    is_text = [_is_text(field.type) for field in table.schema]
    names_at = is_text.index(True) if any(is_text) else sample_column(headings)
    if names_at is None:
        raise InputError(f"{path}: has no column of sample names. Add one called 'sample'.")
    samples = ["" if name is None else str(name) for name in table[names_at].to_pylist()]
    kept = [at for at, h in enumerate(headings) if at != names_at and not _ROW_NUMBERS.match(h)]
    values = np.empty((len(kept), len(samples)))
    for column, at in enumerate(kept):
        values[column] = _parquet_numbers(path, headings[at], table[at])
    places = [f"row {row + 1}" for row in range(len(samples))]
    return samples, places, [headings[at] for at in kept], list(values.T)


def _is_text(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _parquet_numbers(path: Path, name: str, column: pa.ChunkedArray) -> NDArray[np.float64]:
    types = pa.types
    numeric = (types.is_integer, types.is_floating, types.is_decimal, types.is_boolean)
    if not any(test(column.type) for test in (*numeric, types.is_null)):
        raise InputError(
            f"{path}: column {name!r} holds {column.type}, not numbers. Keep one column of "
            "sample names, and numbers in all the others."
        )
    return column.cast(pa.float64(), safe=False).to_numpy()
