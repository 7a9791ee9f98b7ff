"""Parquet files of `sample` and `vector`: the numeric matrix and the projection."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from popsketch.core.errors import DamagedFileError
from popsketch.core.files import atomic_path
from popsketch.store.indicators import reading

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


class VectorFile:
    """Read a row group at a time, so that memory stays small."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with reading(path):
            self._file = pq.ParquetFile(path, page_checksum_verification=True, pre_buffer=False)
            schema = self._file.schema_arrow
            self.metadata = {
                key.decode(): json.loads(text) for key, text in schema.metadata.items()
            }
            self.width: int = schema.field("vector").type.list_size
            self.samples: list[str] = self._file.read(["sample"], use_threads=False)[0].to_pylist()

    def batches(self) -> Iterator[tuple[slice, np.ndarray]]:
        start = 0
        with reading(self._path):
            for group in range(self._file.num_row_groups):
                for chunk in self._file.read_row_group(group, ["vector"], False)[0].chunks:
                    cells = chunk.values.slice(chunk.offset * self.width, len(chunk) * self.width)
                    values = np.from_dlpack(cells).reshape(len(chunk), self.width)
                    yield slice(start, start + len(chunk)), values
                    start += len(chunk)
            if start != len(self.samples):
                raise ValueError("rows are missing")

    def read(self, samples: list[str]) -> np.ndarray:
        """The vectors of these samples, in this order."""
        place_of = {sample: place for place, sample in enumerate(samples)}
        if not place_of.keys() <= set(self.samples):
            raise DamagedFileError(self._path, "it lacks some of the samples")
        places = np.array([place_of.get(sample, -1) for sample in self.samples])
        vectors = np.empty((len(samples), self.width))
        for rows, values in self.batches():
            wanted = places[rows] >= 0
            vectors[places[rows][wanted]] = values[wanted]
        return vectors
