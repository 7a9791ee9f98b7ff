"""The `model/` folder, whose format docs/model.md describes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from popsketch import __version__
from popsketch.core.errors import DamagedFileError, InputError
from popsketch.core.files import atomic_path, checksum, write_json
from popsketch.core.kinds import KINDS
from popsketch.model.contents import Model
from popsketch.model.fit.names import Naming
from popsketch.model.index import FORMAT_VERSION, INDEX, find_model, read_index, with_checksum
from popsketch.sources.interface import source_type
from popsketch.store.calls import Calls
from popsketch.store.indicators import reading, to_arrow, to_numpy
from popsketch.store.vector_file import string_array

_GENOMES, _LOCI = "genomes.parquet", "loci.parquet"
_PLAIN_FIELDS = ("retired", "diffuse", "novel_beyond", "qc")
_GROUP_BYTES = 1 << 24


def write_model(model: Model, folder: Path) -> None:
    calls, saved = model.calls, model.reference.save(folder)
    genomes = {"sample": string_array(model.samples)}
    genomes |= {f"level_{at}": string_array(names) for at, names in enumerate(model.levels, 1)}
    genomes["calls"] = to_arrow(calls.bits.reshape(len(model.samples), -1))
    genomes |= {name: to_arrow(column) for name, column in saved.genome_columns.items()}
    index = {"kind": model.kind.name, "levels": len(model.levels), "weight": 1.0, "columns": None}
    index |= {name: getattr(model, name) for name in _PLAIN_FIELDS} | saved.index
    files = [_GENOMES, _LOCI, *saved.files]
    _write(folder / _GENOMES, genomes, max(1, _GROUP_BYTES // calls.bits[0].nbytes))
    _write(folder / _LOCI, {"site": to_arrow(calls.site), "commonest": to_arrow(calls.commonest)})
    index["files"] = {name: checksum(folder / name) for name in files}
    head = {"format": FORMAT_VERSION, "written_by": f"popsketch {__version__}"}
    write_json(folder / INDEX, with_checksum(head | index))


def read_model(path: Path) -> Model:
    """From a run's folder, or from its `model/`."""
    with _opened(path) as (folder, index):
        with reading(folder / _GENOMES), pq.ParquetFile(folder / _GENOMES) as file:
            samples, levels = _labels(file, index)
            bits = _rows(file, "calls", np.uint64).reshape(len(samples), 3, -1)
            kind = KINDS[index["kind"]]
            reference = source_type(kind).reference_type.load(folder, index, partial(_rows, file))
        with reading(folder / _LOCI), pq.ParquetFile(folder / _LOCI) as file:
            loci = file.read(use_threads=False)
            calls = Calls(to_numpy(loci["site"]), to_numpy(loci["commonest"], np.uint8), bits)
        plain = {name: index[name] for name in _PLAIN_FIELDS}
        return Model(kind, samples, levels, calls=calls, reference=reference, **plain)


def read_naming(path: Path) -> Naming:
    with _opened(path) as (folder, index), pq.ParquetFile(folder / _GENOMES) as file:
        samples, levels = _labels(file, index)
    return Naming([dict(zip(samples, names, strict=True)) for names in levels], index["retired"])


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Damage is the user's to mend: a model is an input, and is never removed."""
    folder = find_model(path)
    try:
        index = read_index(folder)
        for name, expected in index["files"].items():
            if not os.path.isfile(folder / name):
                raise DamagedFileError(folder / name, "it is missing")
            if checksum(folder / name) != expected:
                raise DamagedFileError(folder / name, "it fails its checksum")
        yield folder, index
    except DamagedFileError as error:
        raise InputError(f"{error} Copy the whole model again, or repeat its run.") from error


def _write(path: Path, columns: dict[str, pa.Array], group_rows: int | None = None) -> None:
    table = pa.Table.from_arrays(list(columns.values()), list(columns))
    options = {"use_dictionary": False, "write_statistics": False, "compression_level": 1}
    with atomic_path(path) as unfinished:
        pq.write_table(table, unfinished, group_rows, compression="zstd", **options)


def _labels(file: pq.ParquetFile, index: dict[str, Any]) -> tuple[list[str], list[list[str]]]:
    titles = ["sample", *(f"level_{at + 1}" for at in range(index["levels"]))]
    samples, *levels = (column.to_pylist() for column in file.read(titles, use_threads=False))
    return samples, levels


def _rows(file: pq.ParquetFile, column: str, dtype: type) -> np.ndarray:
    width = file.schema_arrow.field(column).type.byte_width // np.dtype(dtype).itemsize
    cells: np.ndarray = np.empty(file.metadata.num_rows * width, dtype)
    done = 0
    for group in range(file.num_row_groups):
        values = to_numpy(file.read_row_group(group, [column], use_threads=False)[0], dtype)
        cells[done : done + len(values)] = values
        done += len(values)
    return cells.reshape(-1, width)
