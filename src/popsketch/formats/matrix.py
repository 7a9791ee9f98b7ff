"""Numeric matrices, such as expression or gene presence: rows are samples."""

import logging
from collections import Counter
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.formats.numbers import NumberReader
from popsketch.samples.delimited import NUMBER, Row, is_missing, is_parquet, open_table
from popsketch.samples.foreign_tables import DISTANCES, refuse_foreign_table
from popsketch.samples.header import (
    heading,
    looks_like_data,
    sample_column,
    split_header,
    without_comments,
)
from popsketch.samples.names import file_ending
from popsketch.samples.roster import too_many_samples
from popsketch.samples.text import check_size

log = logging.getLogger(__name__)

_GENE_HEADINGS = ("gene", "genes", "geneid", "genename")
_CELLS_AT_ONCE = 100_000
_SUMMARY_ROWS = ("total", "totals", "grandtotal", "sum", "mean", "average")


@dataclass(frozen=True)
class Matrix:
    samples: list[str]  # sorted
    columns: list[str]
    values: NDArray[np.float64]  # NaN where missing


class _Contents(NamedTuple):
    names: list[str]  # in the file's order
    places: list[str]  # of the names, for messages
    columns: list[str]
    values: NDArray[np.float64]


def read_matrix(path: Path) -> Matrix:
    """Read CSV, TSV, Parquet or a pangenome's .Rtab, and sort the samples by name."""
    read = _read_parquet if is_parquet(path) else _read_text
    samples, places, columns, values = read(path)
    if not samples or not columns:
        raise InputError(f"{path}: holds no numbers. Give a row of numbers for each sample.")
    _check_names(path, samples, places)
    if _are_distances(values):
        raise InputError(f"{path}: {DISTANCES}")
    if repeated := [name for name, count in Counter(columns).items() if count > 1]:
        log.info(f"{path}: {len(repeated)} column name(s) recur, such as {repeated[0]!r}.")
    order = sorted(range(len(samples)), key=samples.__getitem__)
    values = values[order]
    for row, column in np.argwhere(np.isinf(values))[:1]:
        raise InputError(
            f"{path}, {places[order[row]]}, column {columns[column]!r}: the value is infinite. "
            "Replace it with a number or NA."
        )
    return Matrix([samples[at] for at in order], columns, values)


def _are_distances(values: NDArray[np.float64]) -> bool:
    if not 2 < len(values) == values.shape[1] or values.diagonal().any():
        return False
    return np.array_equal(values, values.T) and not np.isin(values, (0, 1)).all()


def _check_names(path: Path, samples: list[str], places: list[str]) -> None:
    place_of: dict[str, str] = {}
    for sample, place in zip(samples, places, strict=True):
        if not sample:
            raise InputError(f"{path}, {place}: has no sample name. Name or remove it.")
        if place_of.setdefault(sample, place) != place:
            raise InputError(
                f"{path}: sample {sample!r} is on {place_of[sample]} and on {place}. Give each "
                "sample once, with its name in a column headed 'sample'."
            )
    if heading(samples[-1]) in _SUMMARY_ROWS:
        raise InputError(
            f"{path}, {places[-1]}: {samples[-1]!r} seems to sum up the samples above it. "
            "Remove it, or rename it if it is a sample."
        )


def _read_parquet(path: Path) -> _Contents:
    from popsketch.formats.matrix_parquet import read_parquet_matrix

    samples, columns, values = read_parquet_matrix(path)
    return _Contents(samples, [f"row {at + 1}" for at in range(len(samples))], columns, values)


def _read_text(path: Path) -> _Contents:
    with open_table(path, most=limits.MAX_MATRIX_BYTES) as table:
        refuse_foreign_table(table)
        check_size(path, limits.MAX_MATRIX_BYTES, "Keep fewer columns, or give Parquet.")
        header, body = split_header(table)
        body = without_comments(table, body)
        first = next(body, None)
        if first is None:
            return _Contents([], [], [], np.empty((0, 0)))
        _check_header(path, header, [row for row in table.head if row.line >= first.line])
        names_at, width = _names_column(path, header, first), len(header.cells)
        corner = header.cell(names_at)
        is_rtab = file_ending(path.name) == ".rtab" and sample_column([corner]) is None
        # An unheaded first column beside the names holds the row numbers of R or pandas.
        start = 0 if header.cell(0) else 1
        left, right = slice(start, names_at), slice(names_at + 1, width)
        columns = header.cells[left] + header.cells[right]
        numbers = NumberReader(path, columns, table.delimiter)
        names, lines, blocks, body = [], [], [], chain([first], body)
        while rows := list(islice(body, 1 + _CELLS_AT_ONCE // width)):
            for row in rows:
                _check_width(path, row, width)
            names += [row.cell(names_at) for row in rows]
            lines += [row.line for row in rows]
            if len(names) > limits.MAX_SAMPLES and not is_rtab:
                raise too_many_samples(path)
            cells = [row.raw[left] + row.raw[right] for row in rows]
            blocks.append(numbers.read(cells, lines[-len(rows) :]))
        numbers.finish()
    values = np.concatenate(blocks)
    if is_rtab:  # pangenome tools write a row for each gene and a column for each genome
        log.info(f"{path}: read as {len(names):,} genes (rows) of {len(columns):,} samples.")
        places = [f"column {at + 2}" for at in range(len(columns))]
        return _Contents(columns, places, names, values.T)
    if heading(corner) in _GENE_HEADINGS:
        _doubt_rows_of_genes(path, values)
    return _Contents(names, [f"line {line}" for line in lines], columns, values)


def _check_width(path: Path, row: Row, width: int) -> None:
    if len(row.raw) < width or any(map(str.strip, row.raw[width:])):
        raise InputError(
            f"{path}, line {row.line}: has {len(row.cells)} cell(s), but the header has {width}. "
            "Give each row a name and a number or NA for every column; remove any notes."
        )


def _check_header(path: Path, header: Row, below: list[Row]) -> None:
    corner, *others = header.cells
    if (
        heading(corner) not in _GENE_HEADINGS
        and all(NUMBER.fullmatch(cell) or is_missing(cell) for cell in others)
        and looks_like_data(header, below)
    ):
        raise InputError(
            f"{path}, line {header.line}: holds numbers where a header should be. Start the "
            "table with a header whose first cell is 'sample'."
        )


def _names_column(path: Path, header: Row, first: Row) -> int:
    """The first column; but if that starts with a number, the one headed as sample names."""
    cell = first.cell(0)
    if not NUMBER.fullmatch(cell) and not is_missing(cell):
        return 0
    named = sample_column(header.cells)
    if named is None and header.cell(0) and NUMBER.fullmatch(cell):
        raise InputError(
            f"{path}, line {first.line}: column {header.cell(0)!r} starts with {cell}, which may "
            "be a name or a value. Give the sample names in a column headed 'sample'."
        )
    return named or 0


def _doubt_rows_of_genes(path: Path, values: NDArray[np.float64]) -> None:
    if np.isin(values, (0, 1)).all():
        raise InputError(
            f"{path}: seems to have a row for each gene, but rows are samples. To cluster its "
            "columns, end the file's name in .Rtab; to cluster its rows, head the first "
            "column 'sample'."
        )
    log.warning(
        f"{path}: its {len(values):,} rows, which seem to be genes, are what is clustered. "
        "To cluster the columns, transpose the table."
    )
