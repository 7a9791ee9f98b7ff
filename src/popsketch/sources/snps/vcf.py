"""From one VCF's records, in any order and split in any way, to the SNP shard's rows."""

import logging
from collections.abc import Generator
from itertools import pairwise

import numpy as np

from popsketch.formats.vcf import ROW, VcfReader
from popsketch.formats.vcf_alleles import INVARIANT
from popsketch.formats.vcf_genotypes import CALLED
from popsketch.sources.snps.spool import Spool
from popsketch.sources.snps.vcf_bases import SiteBases, lists_coverage
from popsketch.sources.snps.vcf_sites import sites_of, with_the_models
from popsketch.store.indicators import Block
from popsketch.store.sample_bits import pack_flags, sample_counts
from popsketch.store.sites import UNKNOWN_BASE, VARIABLE, Sites, constant_of, features_of, rows_of

log = logging.getLogger(__name__)

_PROGRESS_GENOTYPES = 500_000_000


def lacks_reference_calls(missing: int, reference: int) -> bool:
    """As files of variants alone do, merged or not."""
    return missing > 100 * reference


def masked_sites(rows: np.ndarray, reader: VcfReader) -> Sites:
    masks = rows[rows["masks"]]
    masks["reference"] = UNKNOWN_BASE
    return sites_of(masks, reader.contigs, reader.path)


class VcfCalls:
    """Reads the whole file into the spool when it is made. Queries have their model's `known`."""

    def __init__(
        self, reader: VcfReader, spool: Spool, missing_as_reference: bool, known: Sites | None
    ) -> None:
        self._spool, self.samples, self.tally = spool, reader.samples, reader.tally
        self._words = -(-len(self.samples) // 64)
        runs, count = [np.empty(0, ROW)], 0
        called = np.zeros(64 * self._words, np.int64)
        step = _PROGRESS_GENOTYPES // len(self.samples)
        for rows, planes in reader.rows():
            spool.append(planes)
            runs.append(rows)
            count += len(rows)
            if known:
                called += sample_counts(planes[:, CALLED], rows["role"] <= INVARIANT)
            if count % step < len(rows):
                log.info(f"Read {count:,} records.")
        self.tally.check_called(reader.path)
        rows = np.concatenate(runs)
        points = rows[rows["role"] <= INVARIANT]
        self.masked = masked_sites(rows, reader)
        self._sites = sites_of(points, reader.contigs, reader.path)
        self.seems_merged = (
            len(self.samples) > 1
            and not self.tally.blocks
            and lacks_reference_calls(self.tally.missing, self.tally.reference)
        )
        everyone = np.ones(len(self.samples), bool)
        unlisted = everyone & (known is not None and not lists_coverage(rows, self.tally))
        if known:
            self._sites = with_the_models(reader.path, self._sites, known)
            if len(self.samples) > 1 and not missing_as_reference:
                # That no record names a site says nothing of a sample that most records lack.
                fewest = 1 if self.seems_merged else len(points) / 2
                unlisted &= called[: len(self.samples)] >= fewest
        masks = pack_flags(everyone & missing_as_reference), pack_flags(unlisted)
        self._bases = SiteBases(rows, self._read, self._sites, *masks)
        self.length = len(self._sites.site)
        self._seen = np.zeros(self.length, np.uint8)

    def blocks(self, every_site: bool, group_rows: int) -> Generator[Block, None, None]:
        for chosen in _runs(np.arange(self.length), group_rows):
            bases = self._bases.at(chosen, self.tally)
            seen = np.packbits(bases.any(axis=2), axis=1, bitorder="little")[:, 0]
            self._seen[chosen] = seen
            rows = rows_of(seen, every_site)
            wanted = np.unpackbits(rows[:, None], axis=1, count=4, bitorder="little").view(bool)
            if wanted.any():
                yield Block(features_of(self._sites.site[chosen], rows), bases[wanted])

    def called_at_constant_sites(self, group_rows: int) -> Generator[Block, None, None]:
        """Like `sites`, this needs `blocks` to have run."""
        for chosen in _runs(np.flatnonzero(constant_of(self._seen) < VARIABLE), group_rows):
            called = np.bitwise_or.reduce(self._bases.at(chosen), axis=1)
            yield Block(self._sites.site[chosen], called)

    def sites(self) -> Sites:
        return self._sites._replace(constant=constant_of(self._seen))

    def _read(self, rows: np.ndarray) -> np.ndarray:
        planes = np.empty((len(rows), 3, self._words), np.uint64)
        cuts = [0, *np.flatnonzero(np.diff(rows) != 1) + 1, len(rows)] if len(rows) else []
        for start, stop in pairwise(cuts):
            self._spool.read_into(planes[start:stop], int(rows[start]) * 3 * self._words)
        return planes


def _runs(sites: np.ndarray, group_rows: int) -> list[np.ndarray]:
    step = max(1, group_rows // 2)
    return [sites[first : first + step] for first in range(0, len(sites), step)]
