"""What is measured of each assembly or read set, and the verdict against the typical genome."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from popsketch.sources.assemblies.site_calls import site_calls
from popsketch.sources.assemblies.split_kmers import chance_of_a_match
from popsketch.store.indicators import Block
from popsketch.store.packs import GenomeStats
from popsketch.store.sample_bits import pack_flags, sample_counts
from popsketch.store.survey import ANOTHER_SPECIES, INCOMPLETE, OK, TWO_STRAINS

FEWEST_GENOMES = 3  # with fewer, nothing is typical

# Each is a ratio to the median genome's measure.
_OTHER_SPECIES_SHARE = 0.25  # what 21-mers keep at about 93.6% identity
_INCOMPLETE = 0.75
_DOUBLE_LENGTH = 1.5
_LONG, _REDUNDANT = 1.2, 1.15
# A tenth of a second strain repeats some 8% of the k-mers; this is half of that.
_SECOND_COPY = 0.04
# How far above the median the ambiguous share must be, in standard deviations and as a share:
# where a second copy is seen, and where it is the only sign.
_WITH_A_COPY, _ALONE = (3, 1e-5), (6, 1e-3)
# The share of a genome that others may lack. With a short k, it makes sites ambiguous by chance.
_OWN_GENES = 0.5
_DEVIATIONS_A_MAD = 1.4826
_READ_COLUMNS = ("depth", "genome_size", "mixed_sites")


class Measures(NamedTuple):
    """The core is the k-mers that more than half of the genomes have."""

    length: int
    contigs: int
    kmers: int
    shared_kmers: float  # the share of the genome's k-mers that are core
    core_found: float  # the share of the core that the genome has
    # Shares of its k-mers. A model of format 1 has no standard for them.
    ambiguous_share: float | None = None  # single-copy sites at which it has several bases
    repeated_share: float | None = None  # those that it has more than once


def measures_of(
    stats: GenomeStats, shared_kmers: float, core_found: float, ambiguous: int | None
) -> Measures:
    length, kmers = stats.reads["genome_size"] if stats.reads else stats.length, stats.kmers
    shares = () if ambiguous is None else (ambiguous / max(kmers, 1), _repeated_share(stats))
    return Measures(length, stats.contigs, kmers, shared_kmers, core_found, *shares)


def _repeated_share(stats: GenomeStats) -> float:
    return stats.repeated / max(stats.kmers, 1)


def ambiguous_sites(
    blocks: Iterable[Block], genomes: int, among: Mapping[int, GenomeStats]
) -> list[int]:
    """Each genome's ambiguous sites, of those that are single-copy `among` some, given by bit."""
    shares = {bit: _repeated_share(stats) for bit, stats in among.items() if not stats.reads}
    most = np.median(list(shares.values()) or [0]) + _SECOND_COPY
    mask = pack_flags(
        np.array([bit in among and shares.get(bit, 0) < most for bit in range(genomes)])
    )
    counts = np.zeros(64 * len(mask), np.int64)
    for block in blocks:
        calls = site_calls(block, mask)
        counts += sample_counts(calls.ambiguous, calls.single_copy)
    return counts[:genomes].tolist()


def standard_of(genomes: list[tuple[Measures, GenomeStats]], k: int) -> dict[str, Any]:
    """Read sets have no contigs and hold every copy of a repeat, so assemblies go first."""
    everyone = [measures for measures, _ in genomes] or [Measures(0, 0, 0, 0, 0, 0, 0)]
    assemblies = [measures for measures, stats in genomes if not stats.reads]
    usual = Measures(*np.median(np.array(everyone), axis=0).tolist())
    assembled = Measures(*np.median(np.array(assemblies or everyone), axis=0).tolist())
    median = assembled._replace(
        kmers=usual.kmers, shared_kmers=usual.shared_kmers, core_found=usual.core_found
    )
    ambiguous = np.array([measures.ambiguous_share for measures in assemblies or everyone])
    spread = _DEVIATIONS_A_MAD * float(np.median(np.abs(ambiguous - median.ambiguous_share)))
    return {
        "genomes": len(genomes),
        "median": median._asdict(),
        "ambiguous_spread": spread,
        "chance_matches": chance_of_a_match(median.kmers, k),
    }


def own_verdict(stats: GenomeStats) -> str:
    """What can be said of a genome without the others."""
    if stats.reads and stats.reads["verdict"] != OK:
        return stats.reads["verdict"]
    return OK if stats.kmers else INCOMPLETE


def verdict(genome: Measures, stats: GenomeStats, standard: dict[str, Any]) -> str:
    if own_verdict(stats) != OK or standard["genomes"] < FEWEST_GENOMES:
        return own_verdict(stats)
    usual = Measures(**standard["median"])
    if genome.shared_kmers < _OTHER_SPECIES_SHARE * usual.shared_kmers:
        # A genome of ours beside a larger stranger still has its core.
        return (
            TWO_STRAINS if genome.core_found > _INCOMPLETE * usual.core_found else ANOTHER_SPECIES
        )
    if _too_long(genome, usual) or (not stats.reads and _too_ambiguous(genome, usual, standard)):
        return TWO_STRAINS
    # A small genome that has the whole core is only small.
    small = genome.kmers < _INCOMPLETE * usual.kmers
    return INCOMPLETE if small and genome.core_found < _INCOMPLETE * usual.core_found else OK


def _too_long(genome: Measures, usual: Measures) -> bool:
    # Two strains share most k-mers, so together they have more length than k-mers to show for it.
    longer, richer = genome.length / usual.length, genome.kmers / usual.kmers
    return longer >= _DOUBLE_LENGTH or (longer >= _LONG and longer >= _REDUNDANT * richer > 1.2)


def _too_ambiguous(genome: Measures, usual: Measures, standard: dict[str, Any]) -> bool:
    """Paralogues are ambiguous too, but they repeat few k-mers; a duplication has one base."""
    if genome.ambiguous_share is None or usual.ambiguous_share is None:
        return False
    copied = (genome.repeated_share or 0) - (usual.repeated_share or 0) >= _SECOND_COPY
    deviations, least = _WITH_A_COPY if copied else _ALONE
    excess = genome.ambiguous_share - usual.ambiguous_share
    least += _OWN_GENES * standard["chance_matches"]
    return excess > max(deviations * standard["ambiguous_spread"], least)


def as_columns(
    measures: Mapping[str, Measures], stats: Mapping[str, GenomeStats]
) -> dict[str, list[Any]]:
    """For qc.tsv. A column that no genome has a value in is left out."""
    rows = []
    for name, genome in measures.items():
        row, reads = genome._asdict(), stats[name].reads or {}
        row |= {title: reads.get(title) for title in _READ_COLUMNS}
        rows.append(row | {"contigs": None, "repeated_share": None} if reads else row)
    columns = {title: [row[title] for row in rows] for title in rows[0]}
    return {
        title: cells
        for title, cells in columns.items()
        if title == "contigs" or any(cell is not None for cell in cells)
    }
