"""From a VCF's records, in any order and split in any way, to the SNP shard's rows."""

import hashlib
import logging
from collections.abc import Generator
from itertools import pairwise

import numpy as np

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.formats.vcf import VcfReader
from popsketch.formats.vcf_genotypes import CALLED, HIGH, LOW
from popsketch.sources.snps.spool import Spool
from popsketch.store.indicators import Block
from popsketch.store.sites import UNKNOWN_BASE, Sites, constant_of, features_of, rows_of

log = logging.getLogger(__name__)

_PROGRESS_GENOTYPES = 500_000_000


def contig_origin(name: bytes) -> int:
    """A site's id is this plus its position, so it is the same in every file."""
    return int.from_bytes(hashlib.blake2b(name, digest_size=8).digest(), "little") >> 3


class VcfCalls:
    """Reads the whole file into the spool when it is made."""

    def __init__(self, reader: VcfReader, spool: Spool) -> None:
        self._spool, self.samples = spool, reader.samples
        runs, count = [(np.empty(0, np.int32), np.empty(0, np.int64), np.empty(0, np.uint8))], 0
        step = _PROGRESS_GENOTYPES // len(self.samples)
        for contig, position, reference, planes in reader.records():
            spool.append(planes)
            runs.append((contig, position, reference))
            count += len(planes)
            if count > limits.MAX_VCF_SITES:
                raise InputError(
                    f"{reader.path}: has over {limits.MAX_VCF_SITES:,} sites, the limit. "
                    "Keep the variable sites alone."
                )
            if count % step < len(planes):
                log.info(f"Read {count:,} records.")
        for cause, records in sorted(reader.skipped.items()):
            log.info(f"Skipped {records:,} record(s): {cause}.")
        contig, position, reference = map(np.concatenate, zip(*runs, strict=True))
        origins = np.array([contig_origin(name) for name in reader.contigs], np.uint64)
        site = origins[contig] + position.astype(np.uint64)
        self._order = np.argsort(site, kind="stable")
        ids, first = np.unique(site[self._order], return_index=True)
        self._bounds, self.length = np.append(first, count), len(ids)
        self._seen = np.zeros(len(ids), np.uint8)
        at, names = self._order[first], [name.decode(errors="replace") for name in reader.contigs]
        self._sites = Sites(ids, contig[at], position[at], reference[at], self._seen, names)
        clashes = self._order[reference[self._order] != reference[at].repeat(np.diff(self._bounds))]
        for record in clashes[:1]:
            raise InputError(
                f"{reader.path}: the records at {names[contig[record]]}:{position[record]} differ "
                "in REF. Call every sample against one reference."
            )

    def blocks(self, every_site: bool, group_rows: int) -> Generator[Block, None, None]:
        step = max(1, group_rows // 2)
        for first in range(0, self.length, step):
            sites = slice(first, min(first + step, self.length))
            bounds = self._bounds[first : sites.stop + 1]
            planes = self._read(self._order[bounds[0] : bounds[-1]])
            bases = _merge(planes, bounds[:-1] - bounds[0], self._sites.reference[sites])
            self._seen[sites] = np.packbits(bases.any(axis=2), axis=1, bitorder="little")[:, 0]
            rows = rows_of(self._seen[sites], every_site)
            wanted = np.unpackbits(rows[:, None], axis=1, count=4, bitorder="little").view(bool)
            if wanted.any():
                yield Block(features_of(self._sites.site[sites], rows), bases[wanted])

    def sites(self) -> Sites:
        """Complete once `blocks` has run."""
        return self._sites._replace(constant=constant_of(self._seen))

    def _read(self, records: np.ndarray) -> np.ndarray:
        planes = np.empty((len(records), 3, -(-len(self.samples) // 64)), np.uint64)
        for start, stop in pairwise([0, *np.flatnonzero(np.diff(records) != 1) + 1, len(records)]):
            self._spool.read_into(planes[start:stop], int(records[start]) * planes[0].size)
        return planes


def _merge(planes: np.ndarray, first_records: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Each site's samples by base (sites, 4, words).

    A split record calls the other records' alleles REF or missing, so an ALT call outranks both.
    A sample with two ALT bases, or with a void call, is missing.
    """
    called, low, high = planes[:, CALLED], planes[:, LOW], planes[:, HIGH]
    a, c, g, t = called & ~low & ~high, called & low & ~high, high & ~low, high & low
    bases = np.stack([a, c, g, t, low & ~called], axis=1)
    if len(first_records) == len(planes):
        return bases[:, :4]
    bases = np.bitwise_or.reduceat(bases, first_records)
    bases, void = bases[:, :4], bases[:, 4]
    known = np.flatnonzero(reference != UNKNOWN_BASE)
    references = bases[known, reference[known]]
    bases[known, reference[known]] = 0
    alternative = np.zeros_like(void)
    for base in range(4):
        void |= alternative & bases[:, base]
        alternative |= bases[:, base]
    bases[known, reference[known]] = references & ~alternative[known]
    return bases & ~void[:, None]
