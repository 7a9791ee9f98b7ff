"""Small Parquet tables of numbers."""

from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from popsketch.store.indicators import reading, to_numpy


def read_columns(path: Path, **types: type) -> dict[str, np.ndarray]:
    with reading(path), pq.ParquetFile(path) as file:
        table = file.read(list(types), use_threads=False)
        return {title: to_numpy(table[title], kind) for title, kind in types.items()}
