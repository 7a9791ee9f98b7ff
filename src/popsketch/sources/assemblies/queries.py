"""New assemblies: their markers, their projection and their quality."""

import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from popsketch.core.errors import InputError
from popsketch.core.files import open_input
from popsketch.core.kinds import ASSEMBLIES
from popsketch.kernels.signs import add_projection
from popsketch.samples.kind import check_kind
from popsketch.samples.sheet import assembly_name, list_assemblies
from popsketch.sources.assemblies.count import count_genome
from popsketch.sources.assemblies.quality import Measures, as_columns, measures_of, verdict
from popsketch.sources.assemblies.source import KmerReference
from popsketch.store.calls import Calls, bits_of_codes
from popsketch.store.distances import KmerDistance
from popsketch.store.indicators import Block
from popsketch.store.queries import Queries
from popsketch.store.sampling import is_sampled, threshold_over
from popsketch.store.sorted_ids import find
from popsketch.store.survey import OK

log = logging.getLogger(__name__)

_PROGRESS_GENOMES = 100
_PEEKED_BYTES = 30_000_000


def read_assembly_queries(
    path: Path, kmers: KmerReference, fitted: Calls, standard: dict[str, Any] | None, threads: int
) -> Queries:
    assemblies, threshold = _assemblies(path), threshold_over(fitted.site)
    samples, read, faults = sorted(assemblies), [], []
    with ThreadPoolExecutor(threads) as pool:
        jobs = [
            pool.submit(_read, kmers, fitted, standard, threshold, assemblies[name])
            for name in samples
        ]
        for done, job in enumerate(jobs, 1):
            try:
                read.append(job.result())
            except InputError as error:
                faults.append(str(error))
            if done % _PROGRESS_GENOMES == 0:
                log.info(f"Read {done:,} of {len(samples):,} assemblies.")
    if faults:
        raise InputError("\n".join(faults))
    measures, bits, sums = zip(*read, strict=True)
    verdicts = (verdict(genome, standard) if standard else OK for genome in measures)
    status = dict(zip(samples, verdicts, strict=True))
    metric = KmerDistance(kmers.sums, kmers.spec.scale, kmers.counts, kmers.k)
    vectors, counts = np.array(sums), np.array([genome.kmers for genome in measures])

    def distances(rows: np.ndarray, *_: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        found = metric.from_outside(vectors[rows], counts[rows], np.arange(len(kmers.sums)))
        return found, found

    return Queries(status, as_columns(measures), np.concatenate(bits), distances)


def _read(
    kmers: KmerReference, fitted: Calls, standard: dict[str, Any] | None, threshold: int, path: Path
) -> tuple[Measures, np.ndarray, np.ndarray]:
    ranges, stats = count_genome(path, kmers.k)
    sums = np.zeros((kmers.spec.dimensions, 64), np.int32)
    present = np.zeros(len(fitted.site), np.uint8)
    for some in ranges:
        add_projection(Block(some, np.ones((len(some), 1), np.uint64)), kmers.spec, sums)
        present[find(fitted.site, some[is_sampled(some, threshold)])[1]] = 1
    surveyed = np.concatenate(ranges[: standard["ranges"] if standard else 1])
    core = int(find(kmers.core, surveyed)[0].sum())
    measures = measures_of(stats, len(surveyed), core, len(kmers.core))
    return measures, bits_of_codes((present ^ fitted.commonest)[None]), sums[:, 0].copy()


def _assemblies(path: Path) -> dict[str, Path]:
    """Those of a folder or a sheet, or a single one."""
    if path.is_file() and (name := assembly_name(path)) and not _is_aligned(path):
        return {name: path}
    check_kind(path, ASSEMBLIES)
    return list_assemblies(path)


def _is_aligned(path: Path) -> bool:
    """Contigs differ in length, and the rows of an alignment do not."""
    with open_input(path) as stream:
        records = stream.read(_PEEKED_BYTES).split(b">")[1:]
    lengths = [len(b"".join(record.partition(b"\n")[2].split())) for record in records]
    return len(lengths) > 1 and len(set(lengths[: max(2, len(lengths) - 1)])) == 1
