"""The `model/` folder, whose format docs/model.md describes."""

import os
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from popsketch import __version__
from popsketch.core.errors import DamagedFileError, InputError
from popsketch.core.files import atomic_path, checksum, write_json
from popsketch.core.kinds import KINDS
from popsketch.core.model_index import INDEX, find_model
from popsketch.core.threads import prefetched
from popsketch.model.contents import Model
from popsketch.model.fit.names import Naming, level_column
from popsketch.model.index import FORMAT_VERSION, read_index, with_checksum
from popsketch.model.relatives import PairTable
from popsketch.sources.interface import source_type
from popsketch.store.calls import LOW, Calls
from popsketch.store.columns import read_columns
from popsketch.store.indicators import reading, to_arrow, to_numpy
from popsketch.store.vector_file import string_array

_GENOMES, _LOCI, _LINKS = "genomes.parquet", "loci.parquet", "links.parquet"
_PLAIN_FIELDS = ("retired", "diffuse", "novel_beyond", "qc", "thresholds", "strain_cut")
_GROUP_BYTES = 1 << 22

_Columns = dict[str, pa.Array]


def write_model(model: Model, folder: Path, threads: int = 1) -> None:
    calls, saved = model.calls, model.reference.save(folder)
    names = {level_column(at): its for at, its in enumerate(model.levels, 1)} | model.groups
    genomes = {
        title: string_array(its) for title, its in ({"sample": model.samples} | names).items()
    }
    arrays = {f"support_{at}": its.astype(float) for at, its in enumerate(model.supports, 1)}
    arrays |= {f"second_{at}": its.astype(np.int64) for at, its in enumerate(model.seconds, 1)}
    arrays |= {"relative": _relatives(model.levels[-1])} | saved.genome_columns
    genomes |= {title: to_arrow(its) for title, its in arrays.items()}
    row_bytes = sum(its[0].nbytes for its in (calls.bits, *arrays.values()))
    row_groups = _row_groups(genomes, calls.bits, arrays["relative"], row_bytes)
    _write(folder / _GENOMES, prefetched(row_groups, threads))
    tables = {_LOCI: {"site": calls.site, "commonest": calls.commonest}} | saved.tables
    if model.links:
        tables[_LINKS] = {k: v.astype(np.int64) for k, v in model.links._asdict().items()}
    for name, columns in tables.items():
        _write(folder / name, iter([{title: to_arrow(its) for title, its in columns.items()}]))
    index = {
        "kind": model.kind.name,
        "unit": model.unit,
        "levels": len(model.levels),
        "groups": list(model.groups),
    }
    index |= {name: getattr(model, name) for name in _PLAIN_FIELDS} | saved.index
    index["files"] = {name: checksum(folder / name) for name in (_GENOMES, *tables, *saved.files)}
    head = {"format": FORMAT_VERSION, "written_by": f"popsketch {__version__}"}
    write_json(folder / INDEX, with_checksum(head | index))


def _relatives(cluster_of: list[str]) -> np.ndarray:
    """The first member of each genome's cluster."""
    first: dict[str, int] = {}
    return np.array([first.setdefault(name, row) for row, name in enumerate(cluster_of)], np.int64)


def _toggle_relatives(some: np.ndarray, first: int, relative: np.ndarray, bits: np.ndarray) -> None:
    """Turn rows from `first` on into their changes from their relatives' bases, or back.

    Changes are few, so they compress much faster and smaller than the bases would.
    """
    step = max(1, _GROUP_BYTES // some[0].nbytes)
    for start in range(0, len(some), step):
        rows = np.arange(first + start, first + min(start + step, len(some)))
        bases = bits[relative[rows], LOW:]
        bases[relative[rows] == rows] = 0
        some[start : start + step, LOW:] ^= bases


def _row_groups(
    columns: _Columns, bits: np.ndarray, relative: np.ndarray, row_bytes: int
) -> Generator[_Columns, None, None]:
    step = max(1, _GROUP_BYTES // row_bytes)
    for first in range(0, len(bits), step):
        changes = bits[first : first + step].copy()
        _toggle_relatives(changes, first, relative, bits)
        calls = to_arrow(changes.reshape(len(changes), -1))
        yield {title: its.slice(first, step) for title, its in columns.items()} | {"calls": calls}


def read_model(path: Path) -> Model:
    """From a run's folder, or from its `model/`."""
    with _opened(path) as (folder, index):
        kind, depths = KINDS[index["kind"]], range(index["levels"] if index["format"] > 1 else 0)
        with reading(folder / _GENOMES), pq.ParquetFile(folder / _GENOMES) as file:
            samples, levels, groups = _names(file, index)
            supports = [_rows(file, f"support_{at + 1}", np.float64)[:, 0] for at in depths]
            seconds = [_rows(file, f"second_{at + 1}", np.int64)[:, 0] for at in depths]
            bits = _rows(file, "calls", np.uint64).reshape(len(samples), 3, -1)
            if index["format"] > 1:
                _toggle_relatives(bits, 0, _rows(file, "relative", np.int64)[:, 0], bits)
            reference = source_type(kind).reference_type.load(folder, index, partial(_rows, file))
        calls = Calls(**read_columns(folder / _LOCI, site=np.uint64, commonest=np.uint8), bits=bits)
        types = dict.fromkeys(PairTable._fields, np.int64)
        links = PairTable(**read_columns(folder / _LINKS, **types)) if groups else None
        held: dict[str, Any] = {
            "calls": calls,
            "reference": reference,
            "groups": groups,
            "links": links,
        }
        plain = {name: index[name] for name in _PLAIN_FIELDS}
        return Model(kind, index["unit"], samples, levels, supports, seconds, **held, **plain)


def read_naming(path: Path) -> Naming:
    with _opened(path) as (folder, index), pq.ParquetFile(folder / _GENOMES) as file:
        samples, levels, groups = _names(file, index)
    return Naming(
        [dict(zip(samples, names, strict=True)) for names in levels],
        index["retired"],
        {column: dict(zip(samples, names, strict=True)) for column, names in groups.items()},
    )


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
        if index["format"] == 1:
            unit = "k-mer distance" if "k" in index else KINDS[index["kind"]].unit
            index |= {"unit": unit, "groups": [], "thresholds": [], "strain_cut": None}
        yield folder, index
    except DamagedFileError as error:
        raise InputError(f"{error} Copy the whole model again, or repeat its run.") from error


def _write(path: Path, row_groups: Iterator[_Columns]) -> None:
    tables = (pa.Table.from_arrays(list(its.values()), list(its)) for its in row_groups)
    first = next(tables)
    options = {"use_dictionary": False, "write_statistics": False, "compression_level": 1}
    with (
        atomic_path(path) as unfinished,
        pq.ParquetWriter(unfinished, first.schema, compression="zstd", **options) as writer,
    ):
        for table in chain([first], tables):
            writer.write_table(table)


def _names(
    file: pq.ParquetFile, index: dict[str, Any]
) -> tuple[list[str], list[list[str]], dict[str, list[str]]]:
    levels = [level_column(at + 1) for at in range(index["levels"])]
    table = file.read(["sample", *levels, *index["groups"]], use_threads=False).to_pydict()
    return table.pop("sample"), [table.pop(level) for level in levels], table


def _rows(file: pq.ParquetFile, column: str, dtype: type) -> np.ndarray:
    width = file.schema_arrow.field(column).type.byte_width // np.dtype(dtype).itemsize
    cells: np.ndarray = np.empty(file.metadata.num_rows * width, dtype)
    done = 0
    for group in range(file.num_row_groups):
        values = to_numpy(file.read_row_group(group, [column], use_threads=False)[0], dtype)
        cells[done : done + len(values)] = values
        done += len(values)
    return cells.reshape(-1, width)
