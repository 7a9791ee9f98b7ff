"""Parquet files of `sample` and `vector`: the numeric matrix and the projection."""

import json
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from popsketch.files import atomic_path
from popsketch.shards.store import reading

_GROUP_CELLS = 1 << 20


def write_vectors(
    path: Path, samples: list[str], slabs: Iterable[np.ndarray], metadata: dict[str, Any]
) -> None:
    """`slabs` are consecutive runs of rows. Each metadata value is stored as JSON."""
    slabs = iter(slabs)
    first = next(slabs)
    width = first.shape[1]
    schema = pa.schema(
        [("sample", pa.string()), ("vector", pa.list_(pa.float64(), width))],
        metadata={key: json.dumps(value) for key, value in metadata.items()},
    )
    options = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    done, step = 0, max(1, _GROUP_CELLS // width)
    with (
        atomic_path(path) as partial,
        pq.ParquetWriter(partial, schema, write_page_checksum=True, **options) as writer,
    ):
        for slab in chain([first], slabs):
            for start in range(0, len(slab), step):
                rows = np.ascontiguousarray(slab[start : start + step], dtype=np.float64)
                cells = pa.Array.from_buffers(pa.float64(), rows.size, [None, pa.py_buffer(rows)])
                names = string_array(samples[done : done + len(rows)])
                columns = [names, pa.FixedSizeListArray.from_arrays(cells, width)]
                writer.write_table(pa.Table.from_arrays(columns, schema=schema))
                done += len(rows)


def string_array(texts: list[str]) -> pa.Array:
    """From buffers, because `pa.array` imports pandas wherever that is installed."""
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)


def read_vectors(path: Path) -> tuple[list[str], np.ndarray, dict[str, Any]]:
    """The names, their rows and the metadata."""
    with reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        schema = file.schema_arrow
        metadata = {key.decode(): json.loads(value) for key, value in schema.metadata.items()}
        vectors = np.empty((file.metadata.num_rows, schema.field("vector").type.list_size))
        samples: list[str] = []
        for group in range(file.num_row_groups):
            for batch in file.read_row_group(group, use_threads=False).to_batches():
                rows = vectors[len(samples) : len(samples) + len(batch)]
                rows[:] = np.from_dlpack(batch["vector"].flatten()).reshape(rows.shape)
                samples += batch["sample"].to_pylist()
        if len(samples) != len(vectors):
            raise ValueError("rows are missing")
    return samples, vectors, metadata
