"""The `model/` folder, whose format docs/model.md describes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from popsketch import __version__
from popsketch.baps.calls import Calls
from popsketch.errors import DamagedFileError, InputError
from popsketch.files import atomic_path, checksum, write_json
from popsketch.fit.names import Naming
from popsketch.model.contents import Kmers, Model
from popsketch.model.index import FORMAT_VERSION, INDEX, find_model, read_index, sealed
from popsketch.project.spec import Spec
from popsketch.shards.layout import CORE_FILE, SITES_FILE
from popsketch.shards.sites import read_sites, write_sites
from popsketch.shards.store import reading, to_arrow, to_numpy
from popsketch.shards.vector_file import string_array
from popsketch.survey.assemblies import read_core, write_core

_GENOMES, _LOCI = "genomes.parquet", "loci.parquet"
_PLAIN_FIELDS = ("kind", "retired", "diffuse", "novel_beyond", "qc", "weight", "columns")
_GROUP_BYTES = 1 << 24


def write_model(model: Model, folder: Path) -> None:
    calls, kmers = model.calls, model.kmers
    genomes = {"sample": string_array(model.samples)}
    genomes |= {f"level_{at}": string_array(names) for at, names in enumerate(model.levels, 1)}
    genomes["calls"] = to_arrow(calls.bits.reshape(len(model.samples), -1))
    index = {name: getattr(model, name) for name in _PLAIN_FIELDS} | {"levels": len(model.levels)}
    files = [_GENOMES, _LOCI]
    if kmers:
        genomes |= {"kmers": to_arrow(kmers.counts.astype(np.int64)), "sums": to_arrow(kmers.sums)}
        index |= {"k": kmers.k, "projection": asdict(kmers.spec)}
        write_core(folder / CORE_FILE, kmers.core)
        files.append(CORE_FILE)
    if model.sites:
        write_sites(folder, model.sites)
        files.append(SITES_FILE)
    _write(folder / _GENOMES, genomes, max(1, _GROUP_BYTES // calls.bits[0].nbytes))
    _write(folder / _LOCI, {"site": to_arrow(calls.site), "commonest": to_arrow(calls.commonest)})
    index["files"] = {name: checksum(folder / name) for name in files}
    head = {"format": FORMAT_VERSION, "written_by": f"popsketch {__version__}"}
    write_json(folder / INDEX, sealed(head | index))


def read_model(path: Path) -> Model:
    """From a run's folder, or from its `model/`."""
    with _opened(path) as (folder, index):
        with reading(folder / _GENOMES), pq.ParquetFile(folder / _GENOMES) as file:
            samples, levels = _labels(file, index)
            bits = _rows(file, "calls", np.uint64).reshape(len(samples), 3, -1)
            kmers = None
            if index["kind"] == "assemblies":
                sums, counts = _rows(file, "sums", np.int32), _rows(file, "kmers", np.int64)[:, 0]
                spec, core = Spec(**index["projection"]), read_core(folder / CORE_FILE)
                kmers = Kmers(index["k"], spec, sums, counts, core)
        with reading(folder / _LOCI), pq.ParquetFile(folder / _LOCI) as file:
            loci = file.read(use_threads=False)
            calls = Calls(to_numpy(loci["site"]), to_numpy(loci["commonest"], np.uint8), bits)
        sites = read_sites(folder) if SITES_FILE in index["files"] else None
        plain = {name: index[name] for name in _PLAIN_FIELDS}
        return Model(samples=samples, levels=levels, calls=calls, sites=sites, kmers=kmers, **plain)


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
    with atomic_path(path) as partial:
        pq.write_table(table, partial, group_rows, compression="zstd", **options)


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
