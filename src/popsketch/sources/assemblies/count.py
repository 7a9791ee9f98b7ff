"""Counting the canonical k-mers of assemblies."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from popsketch.core.errors import InputError
from popsketch.formats.assembly import AssemblyReader
from popsketch.formats.assembly_fasta import Assembly
from popsketch.samples.packs import check_k
from popsketch.sources.assemblies.kmer_table import KmerTable
from popsketch.store.indicators import Block, write_indicators
from popsketch.store.packs import GenomeStats

log = logging.getLogger(__name__)


def count_pack(assemblies: Mapping[str, Path], k: int, path: Path) -> None:
    """Write the pack of these genomes, or raise one InputError that lists every bad file."""
    check_k(k)
    table = KmerTable(k)
    batches: list[dict[str, dict[str, int]]] = [{}]

    def blocks() -> Iterator[Block]:
        for done, (name, assembly) in enumerate(_read_all(assemblies)):
            if not table.has_room(assembly):
                yield from table.close_batch()
                batches.append({})
                log.debug("Counted %d of this pack's %d genomes", done, len(assemblies))
            stats = GenomeStats(assembly.length, assembly.contigs, table.add(assembly))
            batches[-1][name] = stats._asdict()
        yield from table.close_batch()

    # The metadata goes in the footer, by when `batches` is complete.
    write_indicators(path, {"k": k, "batches": batches}, 1, blocks())
    log.info("Counted the %d-mers of %d genomes", k, len(assemblies))


def count_genome(path: Path, k: int) -> tuple[list[np.ndarray], GenomeStats]:
    """A genome's distinct k-mers, range by range."""
    check_k(k)
    assembly = AssemblyReader().read(path)
    table = KmerTable(k, assembly.length)
    stats = GenomeStats(assembly.length, assembly.contigs, table.add(assembly))
    return [block.features.copy() for block in table.close_batch()], stats


def _read_all(assemblies: Mapping[str, Path]) -> Iterator[tuple[str, Assembly]]:
    """After one bad file the rest are only checked, so that one run names them all."""
    reader, faults = AssemblyReader(), []
    for name, path in sorted(assemblies.items()):
        try:
            assembly = reader.read(path)
        except InputError as error:
            faults.append(str(error))
        if not faults:
            yield name, assembly
    if faults:
        raise InputError("\n".join(faults))
