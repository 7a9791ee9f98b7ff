"""The survey of assemblies and read sets: who enters the fit, and the core SNPs among them."""

import logging
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

import numpy as np

from popsketch.core.kinds import ASSEMBLIES
from popsketch.core.limits import MOST_CALLS
from popsketch.core.threads import prefetched
from popsketch.sources.assemblies.calling import CalledShards
from popsketch.sources.assemblies.kmer_sample import KmerSample, sampled_ranges, write_core
from popsketch.sources.assemblies.quality import (
    FEWEST_GENOMES,
    ambiguous_sites,
    as_columns,
    measures_of,
    own_verdict,
    standard_of,
    verdict,
)
from popsketch.sources.assemblies.site_calls import site_calls
from popsketch.sources.assemblies.species import check_one_species
from popsketch.store.indicators import Block, write_indicators
from popsketch.store.kmers import RANGES
from popsketch.store.layout import CORE_FILE, SNPS_FILE
from popsketch.store.packs import KmerShards
from popsketch.store.sample_bits import sample_mask
from popsketch.store.sampling import threshold_for
from popsketch.store.survey import OK, Survey

log = logging.getLogger(__name__)

_MOST_MARKERS = 1 << 17
_ROUNDS = 3
_MANY_CHANCE_MATCHES = 5e-4


def survey_assemblies(folder: Path, qc: bool = True, threads: int = 1) -> Survey:
    """Also writes the core SNPs and the sample of the core k-mers. Its loci are the SNPs."""
    packs = KmerShards.of_folder(folder)
    called, stats = CalledShards(folder, packs), dict(sorted(packs.stats.items()))
    passed, sample = {name for name in stats if own_verdict(stats[name]) == OK}, None
    # Judged again among those that pass, so that bad genomes do not set the standard.
    for attempt in range(_ROUNDS):
        among = {name: stats[name] for name in passed}
        ranges = sampled_ranges([genome.kmers for genome in among.values()])
        if not sample or sample.ranges != ranges:
            sample = KmerSample(packs, ranges, threads)
        carriers = sample.carriers(among)
        core = sample.kmers[2 * carriers > len(among)]
        shares = sample.against(core)
        by_bit = {bit: stats[name] for bit, name in enumerate(packs.samples) if name in among}
        counts = ambiguous_sites(prefetched(called.blocks(), threads), len(stats), by_bit)
        ambiguous = dict(zip(packs.samples, counts, strict=True))
        measures = {
            name: measures_of(stats[name], *shares[name], ambiguous[name]) for name in stats
        }
        standard = standard_of([(measures[name], stats[name]) for name in among], packs.k)
        little_core = standard["median"]["shared_kmers"] < 0.5
        if qc and not attempt and len(among) >= FEWEST_GENOMES and little_core:
            check_one_species(sample, among, packs.k)
        status = {
            name: verdict(measures[name], stats[name], standard) if qc else OK for name in stats
        }
        passed = {name for name in status if status[name] == OK}
        if passed == set(among) or not passed:
            break
    if standard["chance_matches"] > _MANY_CHANCE_MATCHES:
        log.warning(
            f"k = {packs.k} is short for genomes of this size: unrelated sites often match by "
            "chance, so SNP distances are unreliable. For those, use k = 21 or more."
        )
    write_core(folder / CORE_FILE, core)
    informative = np.count_nonzero((carriers >= 2) & (carriers <= len(among) - 2))
    standard |= {
        "ranges": ranges,
        "sites": _write_core_snps(folder / SNPS_FILE, called, packs.samples, passed, threads),
        "informative_kmers": int(informative) * RANGES // ranges,
    }
    survey = Survey(ASSEMBLIES, status, as_columns(measures, stats), standard, packs.k)
    return with_loci(survey, "snps")


def with_loci(survey: Survey, loci: str) -> Survey:
    """`loci` is "snps" or "kmers": what is projected, and what rp-baps scores."""
    budget, standard = MOST_CALLS // max(1, len(survey.fitted)), survey.standard
    if loci == "kmers":
        threshold = threshold_for(min(_MOST_MARKERS, budget), standard["informative_kmers"])
    else:
        threshold = threshold_for(budget, standard["sites"])
    return replace(survey, standard=standard | {"loci": loci}, marker_threshold=threshold)


def _write_core_snps(
    path: Path, called: CalledShards, samples: list[str], fitted: set[str], threads: int
) -> int:
    """Return their number."""
    mask, sites = sample_mask(samples, fitted), []

    def blocks() -> Generator[Block, None, None]:
        for block in called.blocks():
            calls = site_calls(block, mask)
            rows = calls.sites.rows[calls.core_snps]
            sites.append(len(rows))
            rows = rows[rows >= 0]
            yield Block(block.features[rows], calls.block.bits[rows] & mask)

    write_indicators(
        path,
        {"kind": ASSEMBLIES.name, "samples": samples},
        len(mask),
        prefetched(blocks(), threads),
    )
    return sum(sites)
