"""New assemblies: their markers, their projection and their quality."""

import logging
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from popsketch.baps.calls import bits_of_codes
from popsketch.errors import InputError
from popsketch.model.contents import Kmers, Model
from popsketch.model.queries import Queries
from popsketch.project.signs import add_projection
from popsketch.shards.count import count_genome
from popsketch.shards.sampling import is_sampled, threshold_over
from popsketch.shards.sorted_ids import find
from popsketch.shards.store import Block
from popsketch.survey.assemblies import Measures, as_columns, measures_of, verdict
from popsketch.survey.result import OK

log = logging.getLogger(__name__)

_PROGRESS_GENOMES = 100


def read_assembly_queries(
    model: Model, assemblies: Mapping[str, Path], threads: int = 1
) -> Queries:
    assert model.kmers
    kmers, threshold = model.kmers, threshold_over(model.calls.site)
    samples, read, faults = sorted(assemblies), [], []
    with ThreadPoolExecutor(threads) as pool:
        jobs = [pool.submit(_read, model, kmers, threshold, assemblies[name]) for name in samples]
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
    verdicts = (verdict(genome, model.qc) if model.qc else OK for genome in measures)
    status = dict(zip(samples, verdicts, strict=True))
    return Queries(status, as_columns(measures), np.concatenate(bits), sums=np.array(sums))


def _read(
    model: Model, kmers: Kmers, threshold: int, path: Path
) -> tuple[Measures, np.ndarray, np.ndarray]:
    ranges, stats = count_genome(path, kmers.k)
    sums = np.zeros((kmers.spec.dimensions, 64), np.int32)
    present = np.zeros(len(model.calls.site), np.uint8)
    for some in ranges:
        add_projection(Block(some, np.ones((len(some), 1), np.uint64)), kmers.spec, sums)
        present[find(model.calls.site, some[is_sampled(some, threshold)])[1]] = 1
    surveyed = np.concatenate(ranges[: model.qc["ranges"] if model.qc else 1])
    core = int(find(kmers.core, surveyed)[0].sum())
    measures = measures_of(stats, len(surveyed), core, len(kmers.core))
    return measures, bits_of_codes((present ^ model.calls.commonest)[None]), sums[:, 0].copy()
