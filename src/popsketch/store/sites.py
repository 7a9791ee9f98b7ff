"""The table of every site of an alignment or VCF, constant ones too."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from popsketch.core.files import atomic_path
from popsketch.store.indicators import checked_metadata, reading, to_arrow, to_numpy, with_checksum
from popsketch.store.layout import SITES_FILE

GAPS_FILE = "gaps.parquet"  # see `popsketch.sources.snps.build`
VARIABLE, NEVER_CALLED = 4, 5  # values of `constant`, beside the bases 0..3
UNKNOWN_BASE = 4  # the value of `reference` where it is not one of A, C, G and T

_GROUP_ROWS = 1 << 18
_CONSTANT_OF_SEEN = np.full(16, VARIABLE, np.uint8)
_CONSTANT_OF_SEEN[[0, 1, 2, 4, 8]] = NEVER_CALLED, 0, 1, 2, 3
_TYPES = {
    "site": np.uint64,
    "contig": np.int32,
    "position": np.int64,
    "reference": np.uint8,
    "constant": np.uint8,
}


class Sites(NamedTuple):
    """Sorted by `site`. An alignment has one contig, named "", and no known reference."""

    site: np.ndarray
    contig: np.ndarray  # indexes `contigs`
    position: np.ndarray  # from 1
    reference: np.ndarray
    constant: np.ndarray
    contigs: list[str]


def constant_of(seen: np.ndarray) -> np.ndarray:
    """The `constant` column, from a bit for each base that was seen."""
    return _CONSTANT_OF_SEEN[seen]


def rows_of(seen: np.ndarray, every_site: bool) -> np.ndarray:
    """A bit for each base that gets a row in the SNP shard."""
    return seen if every_site else seen * (constant_of(seen) == VARIABLE)


def features_of(site: np.ndarray, rows: np.ndarray) -> np.ndarray:
    some = np.flatnonzero(rows > 0)
    at, base = np.nonzero(np.unpackbits(rows[some, None], axis=1, count=4, bitorder="little"))
    return site[some[at]] * np.uint64(4) + base.astype(np.uint64)


def write_sites(folder: Path, sites: Sites) -> None:
    schema = pa.schema(
        [pa.field(name, pa.from_numpy_dtype(kind), nullable=False) for name, kind in _TYPES.items()]
    )
    with (
        atomic_path(folder / SITES_FILE) as partial,
        pq.ParquetWriter(
            partial,
            schema,
            compression="zstd",
            use_dictionary=False,
            column_encoding="DELTA_BINARY_PACKED",
            write_statistics=False,
            write_page_checksum=True,
        ) as writer,
    ):
        for start in range(0, len(sites.site), _GROUP_ROWS):
            columns = [
                to_arrow(getattr(sites, name)[start : start + _GROUP_ROWS].astype(kind))
                for name, kind in _TYPES.items()
            ]
            writer.write_table(pa.Table.from_arrays(columns, schema=schema))
        writer.add_key_value_metadata(
            with_checksum({"contigs": sites.contigs, "sites": len(sites.site)})
        )


def read_sites(folder: Path) -> Sites:
    path = folder / SITES_FILE
    with reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        metadata, table = checked_metadata(file), file.read(use_threads=False)
        if len(table) != metadata["sites"]:
            raise ValueError("rows are missing")
        columns = {name: to_numpy(table[name], kind) for name, kind in _TYPES.items()}
        return Sites(**columns, contigs=metadata["contigs"])
