"""Packs: which genomes have which k-mers. docs/assemblies.md describes the file.

A batch of genomes spells each of its k-mers once, in one string of bases in which neighbouring
k-mers overlap. The string's positions are cut into runs, and the k-mers that start in one run
have the same carriers. Each distinct set of carriers, a pattern, is stored once.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from popsketch.core.files import atomic_path, read_json
from popsketch.kernels.bases import low_bits, overlay, window
from popsketch.kernels.jit import kernel, read_only
from popsketch.samples.packs import MANIFEST, PACK_FOLDER
from popsketch.store.indicators import checked_metadata, reading, with_checksum
from popsketch.store.sample_bits import sample_bits_of, selected_samples

FORMAT_VERSION = 2
_TYPES = {"bases": np.uint64, "lengths": np.int32, "carriers": np.int32, "patterns": np.uint64}
_ZSTD = pa.Codec("zstd", 1)


class GenomeStats(NamedTuple):
    length: int  # letters, N and other ambiguous ones included
    contigs: int
    kmers: int = 0  # distinct ones
    repeated: int = 0  # of those, the ones that occur more than once
    reads: dict[str, Any] | None = None  # the quality of a read set


class Spelling(NamedTuple):
    bases: np.ndarray  # packed as in kernels.bases
    lengths: np.ndarray  # of each run
    carriers: np.ndarray  # each run's pattern; 0, the empty pattern, where no k-mer starts

    def pieces(self, positions: int) -> Iterator[tuple[int, int, int, int]]:
        """Consecutive runs of about so many positions: first and stop run, and their positions."""
        ends = np.cumsum(self.lengths)
        cuts = np.unique(ends.searchsorted(np.arange(0, ends[-1], positions))).tolist()
        for first, stop in zip(cuts, [*cuts[1:], len(ends)], strict=True):
            yield first, stop, int(ends[first] - self.lengths[first]), int(ends[stop - 1])


class Batch:
    """Bit i of a pattern stands for `samples[i]`."""

    def __init__(
        self, k: int, stats: dict[str, GenomeStats], spelling: Spelling, patterns: np.ndarray
    ) -> None:
        self.k, self.stats, self.samples = k, stats, list(stats)
        self.kmers = int(spelling.lengths.sum(where=spelling.carriers != 0))
        self._arrays = spelling._asdict() | {"patterns": patterns}

    def spelling(self) -> Spelling:
        return Spelling(*(read_only(self._array(name)) for name in Spelling._fields))

    def patterns(self) -> np.ndarray:
        """(patterns, words)"""
        return read_only(self._array("patterns"))

    def compressed(self) -> dict[str, tuple[int, pa.Buffer]]:
        """Each array's size in bytes, and its zstd frame."""
        arrays = {name: read_only(array).reshape(-1) for name, array in self._arrays.items()}
        return {name: (array.nbytes, _ZSTD.compress(array)) for name, array in arrays.items()}

    def _array(self, name: str) -> np.ndarray:
        return self._arrays[name]


class StoredBatch(Batch):
    """Some of the genomes of a batch in a pack. An array is read each time that it is asked for."""

    def __init__(self, pack: "Pack", number: int, wanted: Collection[str]) -> None:
        self._pack, self._number = pack, number
        self._held, self._sizes = pack.batches[number]["genomes"], pack.batches[number]["bytes"]
        self.stats = {name: GenomeStats(*its) for name, its in self._held.items() if name in wanted}
        self.k, self.samples, self.kmers = pack.k, list(self.stats), pack.batches[number]["kmers"]

    def patterns(self) -> np.ndarray:
        patterns = self._array("patterns").reshape(-1, -(-len(self._held) // 64))
        if len(self.samples) < len(self._held):
            patterns = selected_samples(patterns, sample_bits_of(list(self._held), self.samples))
        return read_only(patterns)

    def compressed(self) -> dict[str, tuple[int, pa.Buffer]]:
        if len(self.samples) == len(self._held):
            return {name: (self._sizes[name], self._frame(name)) for name in _TYPES}
        # Nothing of the genomes that were left out may be passed on.
        (bases, lengths, carriers), patterns = self.spelling(), self.patterns()
        carriers = read_only(carriers * np.asarray(patterns.any(axis=1))[carriers])
        kept = np.zeros(len(bases), np.uint64)
        _copy_carried(bases, lengths, carriers, self.k, kept)
        return Batch(self.k, self.stats, Spelling(kept, lengths, carriers), patterns).compressed()

    def _frame(self, name: str) -> pa.Buffer:
        with reading(self._pack.path), self._pack.lock:
            cells = self._pack.file.read_row_group(self._number, [name], use_threads=False)
            return cells[0][0].as_buffer()

    def _array(self, name: str) -> np.ndarray:
        with reading(self._pack.path):
            return np.frombuffer(
                pa.decompress(self._frame(name), self._sizes[name], "zstd"), _TYPES[name]
            )


@kernel
def _copy_carried(
    bases: np.ndarray, lengths: np.ndarray, carriers: np.ndarray, k: int, kept: np.ndarray
) -> None:
    start = 0
    for run in range(len(lengths)):
        stop = start + lengths[run] + k - 1 if carriers[run] else start
        for at in range(start, stop, 31):
            overlay(kept, 2 * at, window(bases, 2 * at) & low_bits(2 * min(31, stop - at)))
        start += lengths[run]


def write_pack(path: Path, k: int, batches: Iterable[Batch]) -> None:
    """A row for each batch. Its cells are compressed here, so that they can be copied as is."""
    schema = pa.schema([pa.field(name, pa.binary(), nullable=False) for name in _TYPES])
    options = {"use_dictionary": False, "write_statistics": False, "store_schema": False}
    with (
        atomic_path(path) as partial,
        pq.ParquetWriter(
            partial, schema, compression="none", write_page_checksum=True, **options
        ) as writer,
    ):
        described = []
        for batch in batches:
            cells = batch.compressed()
            sizes = {name: size for name, (size, _) in cells.items()}
            described.append({"genomes": batch.stats, "kmers": batch.kmers, "bytes": sizes})
            columns = [_one_cell(frame) for _, frame in cells.values()]
            writer.write_table(pa.Table.from_arrays(columns, schema=schema))
        about = {"version": FORMAT_VERSION, "k": k, "batches": described}
        writer.add_key_value_metadata(with_checksum(about))


def _one_cell(value: pa.Buffer) -> pa.Array:
    """`pa.array` would import pandas, if that is installed."""
    offsets = pa.py_buffer(np.array([0, value.size], np.int32))
    return pa.Array.from_buffers(pa.binary(), 1, [None, offsets, value])


class Pack:
    def __init__(self, path: Path) -> None:
        self.path, self.lock = path, Lock()  # one thread at a time may read the file
        with reading(path):
            self.file = pq.ParquetFile(path, page_checksum_verification=True, pre_buffer=False)
            about = checked_metadata(self.file)
            if about["version"] != FORMAT_VERSION:
                raise ValueError(f"its format version is {about['version']}")
            self.k: int = about["k"]
            self.batches: list[dict[str, Any]] = about["batches"]

    @property
    def samples(self) -> list[str]:
        return [name for batch in self.batches for name in batch["genomes"]]

    def batches_of(self, samples: Collection[str]) -> list[Batch]:
        wanted = set(samples)
        batches = (StoredBatch(self, number, wanted) for number in range(len(self.batches)))
        return [batch for batch in batches if batch.samples]


class KmerShards:
    """The batches of a set of genomes."""

    def __init__(self, k: int, batches: list[Batch]) -> None:
        self.k, self.batches = k, batches
        # In the order of the batches, which is that of the bits of a row that spans them all.
        self.stats = {name: stats for batch in batches for name, stats in batch.stats.items()}
        self.samples = [name for batch in batches for name in batch.samples]

    @classmethod
    def of_packs(cls, k: int, packs: Mapping[Path, Collection[str]]) -> Self:
        """A pack may hold more genomes than are asked of it."""
        batches = []
        for path, samples in sorted(packs.items()):
            pack = Pack(path)
            with reading(path):
                if pack.k != k or not set(samples) <= set(pack.samples):
                    raise ValueError("it is not the pack that the manifest describes")
            batches += pack.batches_of(samples)
        return cls(k, batches)

    @classmethod
    def of_folder(cls, folder: Path, only: Collection[str] | None = None) -> Self:
        """The genomes that the manifest in `folder` lists, or some of them."""
        with reading(folder / MANIFEST):
            manifest = read_json(folder / MANIFEST)
            k, listed = manifest["k"], dict(manifest["packs"])
        packs = {folder / PACK_FOLDER / name: set(samples) for name, samples in listed.items()}
        if only is not None:
            wanted = set(only)
            packs = {path: samples & wanted for path, samples in packs.items()}
        return cls.of_packs(k, packs)
