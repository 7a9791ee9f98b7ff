"""The SNP shard, from an alignment or a VCF.

A row is a base at a site, with the feature `4 * site + base` (A C G T = 0..3) and a bit for each
sample that has it. A missing call has no bit. Rows are sorted, and no site spans two row groups.
"""

import logging
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from popsketch.core.errors import InputError
from popsketch.core.threads import prefetched
from popsketch.formats.alignment import AlignmentReader
from popsketch.formats.vcf import VcfReader
from popsketch.samples.signatures import file_format
from popsketch.sources.snps.alignment import AlignmentCalls
from popsketch.sources.snps.spool import open_spool
from popsketch.sources.snps.vcf import VcfCalls
from popsketch.store.indicators import write_indicators
from popsketch.store.layout import SNPS_FILE
from popsketch.store.sites import NEVER_CALLED, VARIABLE, write_sites

log = logging.getLogger(__name__)

_GROUP_WORDS = 1 << 18


def build_snp_shards(
    path: Path,
    folder: Path,
    *,
    exclude: Iterable[str] = (),
    missing_as_reference: bool = False,
    every_site: bool = False,
    threads: int = 1,
) -> None:
    """Write the SNP shard and the table of sites into `folder`.

    `every_site` is for queries: constant sites get rows too, and a failed record is missing.
    """
    found = file_format(path)
    if found in ("table", "parquet", "fastq"):
        raise InputError(f"{path}: is not an alignment, a VCF or a BCF. Give one of those.")
    with open_spool(folder) as spool:
        calls: AlignmentCalls | VcfCalls
        if found in ("vcf", "bcf"):
            reader = VcfReader(
                path,
                found,
                exclude,
                missing_as_reference=missing_as_reference,
                failed_as_missing=every_site,
                threads=threads,
            )
            kind, calls = "vcf", VcfCalls(reader, spool)
            if not missing_as_reference and not every_site:
                _refuse_merged_singles(reader)
        else:
            kind = "alignment"
            calls = AlignmentCalls(AlignmentReader(path, found, exclude, threads), spool)
        words = -(-len(calls.samples) // 64)
        blocks = calls.blocks(every_site, max(1, _GROUP_WORDS // words))
        metadata = {"kind": kind, "samples": calls.samples, "length": calls.length}
        write_indicators(folder / SNPS_FILE, metadata, words, prefetched(blocks, threads))
    sites = calls.sites()
    write_sites(folder, sites)
    variable = np.count_nonzero(sites.constant == VARIABLE)
    uncalled = np.count_nonzero(sites.constant == NEVER_CALLED)
    log.info(
        f"Read {len(calls.samples):,} samples at {len(sites.site):,} sites: {variable:,} variable, "
        f"{len(sites.site) - variable - uncalled:,} constant, {uncalled:,} never called."
    )


def _refuse_merged_singles(reader: VcfReader) -> None:
    if len(reader.samples) > 1 and reader.missing_calls > 100 * reader.reference_calls:
        raise InputError(
            f"{reader.path}: has {reader.missing_calls:,} missing genotypes and "
            f"{reader.reference_calls:,} reference ones. It seems to be merged from single-sample "
            "VCFs, where missing stands for the reference base. If so, give "
            "--missing-as-reference (missing_as_reference: true)."
        )
