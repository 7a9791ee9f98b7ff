"""Indicator files: Parquet with a row for each feature and a bit for each sample that has it."""

import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from popsketch.core.errors import DamagedFileError
from popsketch.core.files import atomic_path

FORMAT_VERSION = 1


class Block(NamedTuple):
    features: np.ndarray  # uint64
    bits: np.ndarray  # uint64 (features, words): bit i of word j is sample 64 j + i


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn any failure to decode one of our Parquet files into a DamagedFileError."""
    try:
        yield
    except (MemoryError, PermissionError):
        raise
    except (OSError, pa.ArrowException, ValueError, KeyError, TypeError) as error:
        raise DamagedFileError(path, error) from error


def to_arrow(values: np.ndarray) -> pa.Array:
    """Numbers as they are, and the rows of a 2-D array as fixed-size binary values."""
    kind = pa.binary(values.shape[1] * values.itemsize) if values.ndim == 2 else None
    buffer = pa.py_buffer(np.ascontiguousarray(values).reshape(-1))
    return pa.Array.from_buffers(
        kind or pa.from_numpy_dtype(values.dtype), len(values), [None, buffer]
    )


def to_numpy(column: pa.ChunkedArray, dtype: type = np.uint64) -> np.ndarray:
    """A column of fixed-width values, as a flat read-only array."""
    array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    width = array.type.byte_width
    data = array.buffers()[1] if len(array) else b""
    values: np.ndarray = np.frombuffer(data, np.uint8, len(array) * width, array.offset * width)
    values.flags.writeable = False
    return values.view(dtype)


def write_indicators(
    path: Path, metadata: dict[str, Any], words: int, blocks: Iterable[Block]
) -> None:
    """Write each block, even an empty one, as one row group."""
    schema = pa.schema(
        [
            pa.field("feature", pa.uint64(), nullable=False),
            pa.field("samples", pa.binary(8 * words), nullable=False),
        ]
    )
    with (
        atomic_path(path) as partial,
        pq.ParquetWriter(
            partial,
            schema,
            # Shards are read several times, and zstd would take up to twice as long.
            column_encoding={"feature": "DELTA_BINARY_PACKED"},
            compression={"feature": "none", "samples": "lz4"},
            use_dictionary=False,
            write_statistics=False,
            write_page_checksum=True,
            store_schema=False,
        ) as writer,
    ):
        rows = []
        for block in blocks:
            rows.append(len(block.features))
            table = pa.Table.from_arrays(list(map(to_arrow, block)), schema=schema)
            writer.write_table(table, row_group_size=max(len(table), 1))
        writer.add_key_value_metadata(
            with_checksum({"version": FORMAT_VERSION, "rows": rows, **metadata})
        )


def with_checksum(metadata: dict[str, Any]) -> dict[str, str]:
    """Footer entries with a checksum: Parquet's own cover the pages alone."""
    text = json.dumps(metadata)
    return {"popsketch": text, "popsketch_crc32": str(zlib.crc32(text.encode()))}


def checked_metadata(file: pq.ParquetFile) -> dict[str, Any]:
    footer = file.metadata.metadata
    if zlib.crc32(footer[b"popsketch"]) != int(footer[b"popsketch_crc32"]):
        raise ValueError("its description fails its checksum")
    return json.loads(footer[b"popsketch"])


def _open(path: Path) -> pq.ParquetFile:
    return pq.ParquetFile(path, page_checksum_verification=True, pre_buffer=False)


class IndicatorFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        with reading(path):
            self._file = _open(path)
            self.metadata = checked_metadata(self._file)
            if self.metadata["version"] != FORMAT_VERSION:
                raise ValueError(f"its format version is {self.metadata['version']}")
            self.group_rows: list[int] = self.metadata.pop("rows")
            self.groups, self.rows = len(self.group_rows), sum(self.group_rows)
            self.words: int = self._file.schema_arrow.field("samples").type.byte_width // 8

    def reopened(self) -> "IndicatorFile":
        """For another thread to read from."""
        other = copy(self)
        with reading(self.path):
            other._file = _open(self.path)
        return other

    def read(self, first_group: int, stop_group: int | None = None) -> Block:
        """One row group, or a run of them. The arrays are read-only."""
        groups = range(first_group, first_group + 1 if stop_group is None else stop_group)
        with reading(self.path):
            table = self._file.read_row_groups(groups, use_threads=False)
            if len(table) != sum(self.group_rows[group] for group in groups):
                raise ValueError("rows are missing")
            bits = to_numpy(table["samples"]).reshape(len(table), self.words)
            return Block(to_numpy(table["feature"]), bits)
