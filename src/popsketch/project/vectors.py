"""`projection.parquet`: a vector for each fitted sample."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from popsketch.shards.vector_file import read_vectors, write_vectors


@dataclass(frozen=True)
class Projection:
    samples: list[str]  # sorted
    vectors: np.ndarray  # float64 (samples, dimensions)
    metadata: dict[str, Any]  # kind, k, matrix, dimensions, seed


def write_projection(
    path: Path, samples: list[str], slabs: Iterable[np.ndarray], metadata: dict[str, Any]
) -> None:
    """`slabs` are consecutive runs of rows, so that the whole need never be in memory."""
    write_vectors(path, samples, slabs, metadata)


def read_projection(path: Path) -> Projection:
    return Projection(*read_vectors(path))
