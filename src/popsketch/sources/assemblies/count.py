"""Counting the canonical k-mers of assemblies and read sets."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from popsketch.core.errors import InputError
from popsketch.core.wording import listed
from popsketch.formats.assembly import AssemblyReader
from popsketch.formats.assembly_fasta import Assembly
from popsketch.formats.fastq_head import is_read_set
from popsketch.samples.packs import check_k
from popsketch.sources.assemblies.kmer_table import KmerTable
from popsketch.store.packs import Batch, GenomeStats, write_pack

if TYPE_CHECKING:
    from popsketch.sources.reads.reader import ReadSetReader

log = logging.getLogger(__name__)

SampleFiles = Mapping[str, Sequence[Path]]


class BadFilesError(InputError):
    def __init__(self, faults: list[str]) -> None:
        super().__init__(listed(faults))
        self.faults = faults


def count_pack(samples: SampleFiles, k: int, path: Path) -> None:
    """Write the pack of these genomes, or raise one InputError that lists every bad file."""
    write_pack(path, k, count_batches(samples, k))
    log.info("Counted the %d-mers of %d genomes", k, len(samples))


def count_batches(samples: SampleFiles, k: int) -> Iterator[Batch]:
    """After one bad file the rest are only checked, so that one error names them all."""
    check_k(k)
    reader, table, faults = _GenomeReader(k), KmerTable(k), []
    for name, files in sorted(samples.items()):
        try:
            assembly, stats = reader.read(files)
        except InputError as error:
            faults.append(str(error))
        if faults:
            continue
        if not table.has_room(assembly):
            yield table.batch()
            table = KmerTable(k)
        table.add(name, assembly, stats)
    if faults:
        raise BadFilesError(faults)
    yield table.batch()


class _GenomeReader:
    def __init__(self, k: int) -> None:
        self._k, self._assemblies = k, AssemblyReader()

    @cached_property
    def _read_sets(self) -> "ReadSetReader":
        from popsketch.sources.reads.reader import ReadSetReader

        return ReadSetReader(self._k)

    def read(self, files: Sequence[Path]) -> tuple[Assembly, GenomeStats]:
        if is_read_set(files):
            assembly, quality = self._read_sets.read(files)
            return assembly, GenomeStats(assembly.length, 0, reads=quality._asdict())
        assembly = self._assemblies.read(files[0])
        return assembly, GenomeStats(assembly.length, assembly.contigs)
