"""The shard of a numeric matrix. One of 0 and 1 alone is also written as two alleles a column."""

import logging
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from popsketch.core.errors import InputError
from popsketch.formats.matrix import Matrix, read_matrix
from popsketch.samples.roster import Roster
from popsketch.store.indicators import Block, write_indicators
from popsketch.store.layout import MATRIX_FILE, SNPS_FILE
from popsketch.store.sample_bits import pack_flags
from popsketch.store.vector_file import write_vectors

log = logging.getLogger(__name__)


def build_matrix_shard(path: Path, folder: Path, exclude: Iterable[str] = ()) -> None:
    whole, roster = read_matrix(path), Roster(path, exclude)
    kept = [roster.add(name.encode(), repr(name)) for name in whole.samples]
    roster.finish()
    write_matrix_shard(Matrix(roster.kept, whole.columns, whole.values[kept]), folder, path)


def write_matrix_shard(matrix: Matrix, folder: Path, source: object) -> None:
    if np.isnan(matrix.values).all():
        raise InputError(
            f"{source}: every value is missing. Give a row of numbers for each sample."
        )
    kind = "presence" if is_presence(matrix.values) else "matrix"
    metadata = {"kind": kind, "columns": matrix.columns}
    write_vectors(folder / MATRIX_FILE, matrix.samples, [matrix.values], metadata)
    if kind == "presence":
        block = presence_block(matrix.values)
        described = {**metadata, "samples": matrix.samples, "length": len(matrix.columns)}
        write_indicators(folder / SNPS_FILE, described, block.bits.shape[1], [block])
    log.info(
        f"Read {len(matrix.samples):,} samples with {len(matrix.columns):,} "
        f"{'columns of presence and absence' if kind == 'presence' else 'numeric columns'}."
    )


def is_presence(values: np.ndarray) -> bool:
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


def presence_block(values: np.ndarray) -> Block:
    """Column j is site j, and its value is the base."""
    columns = np.arange(values.shape[1], dtype=np.uint64)
    features = 4 * columns[:, None] + np.arange(2, dtype=np.uint64)
    bits = np.stack([pack_flags(values.T == 0), pack_flags(values.T == 1)], axis=1)
    return Block(features.ravel(), bits.reshape(features.size, -1))
