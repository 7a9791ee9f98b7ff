"""A Parquet table of `sample` and `vector`, read a batch at a time so that memory stays small."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

_BATCH_VALUES = 1 << 19


class VectorFile:
    def __init__(self, path: Path) -> None:
        self._file = pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20)
        self.metadata: dict[bytes, bytes] = self._file.schema_arrow.metadata
        self.width: int = self._file.schema_arrow.field("vector").type.list_size
        self.samples: list[str] = self._file.read(["sample"], use_threads=False)[0].to_pylist()

    def batches(self) -> Iterator[tuple[slice, np.ndarray]]:
        start, size = 0, max(1, _BATCH_VALUES // self.width)
        for batch in self._file.iter_batches(size, columns=["vector"], use_threads=False):
            values = np.from_dlpack(batch[0].flatten()).reshape(len(batch), self.width)
            yield slice(start, start + len(batch)), values
            start += len(batch)

    def read(self, samples: list[str]) -> np.ndarray:
        """The vectors of these samples, in this order."""
        place_of = {sample: place for place, sample in enumerate(samples)}
        places = np.array([place_of.get(sample, -1) for sample in self.samples])
        vectors = np.empty((len(samples), self.width))
        for rows, values in self.batches():
            wanted = places[rows] >= 0
            vectors[places[rows][wanted]] = values[wanted]
        return vectors
