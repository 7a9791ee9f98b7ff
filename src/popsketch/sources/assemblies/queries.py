"""New assemblies and read sets in a model's terms. They are counted and called as in a run."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from popsketch.core.kinds import ASSEMBLIES
from popsketch.core.threads import parallel_ranges
from popsketch.samples.kind import check_kind
from popsketch.samples.listing import list_input, lone_assembly
from popsketch.samples.packs import MAX_PACK_SAMPLES
from popsketch.sources.assemblies.calling import CalledHere
from popsketch.sources.assemblies.count import BadFilesError, SampleFiles, count_batches
from popsketch.sources.assemblies.genotypes import genotypes_of_sites
from popsketch.sources.assemblies.kmer_sample import KmerSample
from popsketch.sources.assemblies.quality import ambiguous_sites, as_columns, measures_of, verdict
from popsketch.sources.assemblies.reference import AssemblyReference
from popsketch.sources.assemblies.site_calls import site_calls
from popsketch.sources.assemblies.site_table import probe_sites
from popsketch.store.calls import MISSING, Calls, by_sample, locus_planes
from popsketch.store.indicators import Block
from popsketch.store.packs import Batch, KmerShards
from popsketch.store.queries import Queries
from popsketch.store.sample_bits import pack_flags, sample_bits_of
from popsketch.store.sorted_ids import find
from popsketch.store.survey import OK

log = logging.getLogger(__name__)


def read_assembly_queries(
    path: Path,
    model: AssemblyReference,
    fitted: Calls,
    standard: dict[str, Any] | None,
    threads: int,
) -> Queries:
    new = KmerShards(model.k, _count(_assemblies(path), model.k, threads))
    names, ambiguous, with_fitted, distances = new.samples, {}, None, None
    if old := model.packs:
        # The queries come first. They may have the names of fitted genomes, so these go by bit.
        both = KmerShards(model.k, new.batches + old.batches)
        old_bits = len(names) + sample_bits_of(old.samples, sorted(old.samples))
        probes = probe_sites(model.k, old.stats.values())
        called = CalledHere(both, probes, threads, leading=len(new.batches))
        in_order = np.append(old_bits, np.arange(len(names)))
        with_fitted = genotypes_of_sites(called, both, in_order, probes, threads)
        among = dict(enumerate(old.stats.values(), len(names)))
        ambiguous = dict(
            zip(names, ambiguous_sites(called.blocks(), len(in_order), among), strict=False)
        )
    if model.projected:
        from popsketch.sources.assemblies.kmer_queries import kmer_calls

        bits, distances = kmer_calls(new, model.projected, fitted, threads)
    else:
        bits = _calls_at(fitted, called.blocks(), len(names))
    shares = KmerSample(new, model.core_ranges, threads).against(model.core)
    measures = {
        name: measures_of(stats, *shares[name], ambiguous.get(name))
        for name, stats in new.stats.items()
    }
    status = {
        name: verdict(measures[name], stats, standard) if standard else OK
        for name, stats in new.stats.items()
    }
    return Queries(status, as_columns(measures, new.stats), bits, distances, with_fitted)


def _count(samples: SampleFiles, k: int, threads: int) -> list[Batch]:
    """In order of name."""
    names = sorted(samples)

    def count(start: int, stop: int) -> tuple[list[Batch], list[str]]:
        batches: list[Batch] = []
        faults = []
        for first in range(start, stop, MAX_PACK_SAMPLES):
            some = names[first : min(first + MAX_PACK_SAMPLES, stop)]
            try:
                batches += count_batches({name: samples[name] for name in some}, k)
            except BadFilesError as error:
                faults += error.faults
            if stop - start > MAX_PACK_SAMPLES:
                log.info(f"Counted the {k}-mers of {len(some):,} of {len(names):,} genomes.")
        return batches, faults

    parts = parallel_ranges(count, len(names), threads)
    if faults := [fault for _, some in parts for fault in some]:
        raise BadFilesError(faults)
    return [batch for some, _ in parts for batch in some]


def _calls_at(fitted: Calls, blocks: Iterable[Block], queries: int) -> np.ndarray:
    """The calls at the model's loci of the genomes with the first so many bits."""
    mask = pack_flags(np.ones(queries, bool))
    planes = np.zeros((len(fitted.site), 3, len(mask)), np.uint64)
    planes[:, MISSING] = mask
    for block in blocks:
        calls = site_calls(Block(block.features, block.bits[:, : len(mask)]), mask)
        known, loci = find(fitted.site, calls.sites.site)
        planes[loci] = locus_planes(calls.block, calls.sites.where(known), fitted.commonest[loci])
    return by_sample([planes], np.arange(queries))


def _assemblies(path: Path) -> SampleFiles:
    """Those of a folder or a sheet, or a single one."""
    if name := lone_assembly(path):
        return {name: (path,)}
    check_kind(path, ASSEMBLIES)
    return list_input(path).samples
