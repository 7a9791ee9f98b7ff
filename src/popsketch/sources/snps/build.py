"""The SNP shard, from an alignment, a VCF, or a folder or sheet of one-sample VCFs.

A row is a base at a site, with the feature `4 * site + base` (A C G T = 0..3) and a bit for each
sample that has it. A missing call has no bit. Rows are sorted, and no site spans two row groups.

The gaps' file tells who is missing at the constant sites. A row is a site and the samples missing
there, and holds up to the next row. Before the first, nobody is missing.
"""

import logging
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from popsketch.core.errors import InputError
from popsketch.core.kinds import ALIGNMENT, VCF
from popsketch.core.quiet import quietly
from popsketch.core.threads import prefetched
from popsketch.formats.alignment import AlignmentReader
from popsketch.formats.vcf import VcfReader
from popsketch.samples.listing import list_input
from popsketch.sources.snps.alignment import AlignmentCalls
from popsketch.sources.snps.spool import open_spool
from popsketch.sources.snps.vcf import VcfCalls
from popsketch.sources.snps.vcf_merge import MergedCalls
from popsketch.sources.snps.vcf_sites import united
from popsketch.store.indicators import Block, write_indicators
from popsketch.store.layout import SNPS_FILE
from popsketch.store.sample_bits import pack_flags, sample_counts
from popsketch.store.sites import GAPS_FILE, NEVER_CALLED, VARIABLE, Sites, write_sites

log = logging.getLogger(__name__)

_GROUP_WORDS = 1 << 18
_GIVE_THE_SETTING = (
    "It seems to be merged from single-sample VCFs, where missing stands for the reference base. "
    "If so, give --missing-as-reference (missing_as_reference: true)."
)

FileCalls = AlignmentCalls | VcfCalls | MergedCalls


def build_snp_shards(
    path: Path,
    folder: Path,
    *,
    exclude: Iterable[str] = (),
    missing_as_reference: bool = False,
    known: Sites | None = None,
    threads: int = 1,
) -> None:
    """Write the SNP shard, the table of sites and the gaps into `folder`.

    Queries have their model's `known` sites. They get rows at constant sites too, and no gaps.
    """
    with ExitStack() as spools:
        calls = _read(path, folder, spools, exclude, missing_as_reference, known, threads)
        if isinstance(calls, VcfCalls) and calls.seems_merged and not missing_as_reference:
            _doubt_merged(path, calls, is_query=known is not None)
        words = -(-len(calls.samples) // 64)
        group_rows = max(1, _GROUP_WORDS // words)
        kind = ALIGNMENT if isinstance(calls, AlignmentCalls) else VCF
        metadata: dict[str, Any] = {"kind": kind.name, "samples": calls.samples}
        metadata["length"] = calls.length

        def blocks() -> Iterator[Block]:
            """The checks come before the file is closed, so that a refusal leaves none."""
            yield from prefetched(calls.blocks(known is not None, group_rows), threads)
            if not known and not (calls.sites().constant == VARIABLE).any():
                _check_sameness(path, calls)
                metadata["missing_shares"] = _missing_shares(calls, group_rows)

        write_indicators(folder / SNPS_FILE, metadata, words, blocks())
        if not known:
            gaps = _gaps(calls.called_at_constant_sites(group_rows), len(calls.samples))
            write_indicators(folder / GAPS_FILE, {"samples": calls.samples}, words, gaps)
    sites = calls.sites()
    if isinstance(calls, AlignmentCalls):
        write_sites(folder, sites)
    else:
        calls.tally.tell()
        # Kept as never called, so that a query's calls there do not count as its own SNPs.
        is_masked = not known and len(calls.masked.site)
        write_sites(folder, united([sites, calls.masked]) if is_masked else sites)
    variable, uncalled = (np.count_nonzero(sites.constant == c) for c in (VARIABLE, NEVER_CALLED))
    log.info(
        f"Read {len(calls.samples):,} samples at {len(sites.site):,} sites: {variable:,} variable, "
        f"{len(sites.site) - variable - uncalled:,} constant, {uncalled:,} never called."
    )


def _read(
    path: Path,
    folder: Path,
    spools: ExitStack,
    exclude: Iterable[str],
    missing_as_reference: bool,
    known: Sites | None,
    threads: int,
) -> FileCalls:
    with quietly():
        listing = list_input(path)
    if listing.kind not in (ALIGNMENT, VCF):
        raise InputError(f"{path}: is not an alignment, a VCF or a BCF. Give one of those.")
    spool = spools.enter_context(open_spool(folder))
    if listing.kind == ALIGNMENT:
        return AlignmentCalls(AlignmentReader(path, exclude, threads), spool)
    first = listing.files[0]
    with quietly():
        is_whole = not listing.samples or (
            len(listing.samples) == 1 and len(VcfReader(first).samples) > 1
        )
    if is_whole:
        return VcfCalls(VcfReader(first, exclude, threads), spool, missing_as_reference, known)
    both = spool, spools.enter_context(open_spool(folder))
    return MergedCalls(path, listing, exclude, both, missing_as_reference, known)


def _doubt_merged(path: Path, calls: VcfCalls, is_query: bool) -> None:
    doubt = (
        f"{path}: has {calls.tally.missing:,} missing genotypes and {calls.tally.reference:,} "
        f"reference ones. {_GIVE_THE_SETTING}"
    )
    if not is_query:
        raise InputError(doubt)
    log.warning(doubt)


def _check_sameness(path: Path, calls: FileCalls) -> None:
    """No site varies. That is a result only if it was observed."""
    sites = calls.sites()
    called = sites.constant < VARIABLE
    if isinstance(calls, AlignmentCalls):
        if not called.any():
            raise InputError(f"{path}: holds only N and gaps. Check the step that made it.")
        return
    tally, shared_snps = calls.tally, int((called & (sites.constant != sites.reference)).sum())
    set_aside = tally.skipped.total() + tally.void.total() + tally.missing * (not shared_snps)
    if len(calls.samples) > 1 and set_aside >= max(1, shared_snps):
        raise InputError(
            f"{path}: no site is left at which called bases differ ({tally.causes()}). "
            f"{tally.remedy()}"
        )


def _missing_shares(calls: FileCalls, group_rows: int) -> list[float]:
    """Of all the sites that are called in some sample."""
    called, sites = np.zeros(len(calls.samples), np.int64), 0
    for _, bits in calls.blocks(True, group_rows):
        called += sample_counts(bits, np.ones(len(bits), bool))[: len(called)]
        sites += len(bits)
    return ((sites - called) / max(1, sites)).tolist()


def _gaps(called: Iterable[Block], samples: int) -> Iterator[Block]:
    before = everyone = pack_flags(np.ones((1, samples), bool))
    for sites, bits in called:
        changed = (bits != np.vstack([before, bits[:-1]])).any(axis=1)
        before = bits[-1:]
        if changed.any():
            yield Block(sites[changed], ~bits[changed] & everyone)
