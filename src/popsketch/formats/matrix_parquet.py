"""A numeric matrix in Parquet: one column of sample names, and columns of numbers."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.samples.header import sample_column
from popsketch.samples.roster import too_many_samples
from popsketch.samples.text import past_limit

_ROW_NUMBERS = re.compile(r"__index_level_\d+__")  # how pandas stores an index with no name


def read_parquet_matrix(path: Path) -> tuple[list[str], list[str], NDArray[np.float64]]:
    """The samples in the file's order, the columns, and a row of values for each sample."""
    try:
        with open(path, "rb") as stream:
            file = pq.ParquetFile(stream)
            if file.metadata.num_rows > limits.MAX_SAMPLES:
                raise too_many_samples(path)
            if file.metadata.num_rows * file.metadata.num_columns > limits.MAX_MATRIX_VALUES:
                raise past_limit(path, limits.MAX_MATRIX_VALUES, "values", "Keep fewer columns.")
            table = file.read(use_threads=False)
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
    return samples, [headings[at] for at in kept], values.T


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
