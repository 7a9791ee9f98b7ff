"""One-sample VCFs, merged: each is read as a query would be, at the sites of them all."""

import logging
import re
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from popsketch.core.errors import InputError
from popsketch.core.quiet import quietly
from popsketch.core.wording import a_few, listed
from popsketch.formats.coverage import covered_sites
from popsketch.formats.vcf import ROW, VcfReader
from popsketch.formats.vcf_alleles import ALTERED, SNP
from popsketch.formats.vcf_tally import Tally
from popsketch.samples.file_names import upstream_result
from popsketch.samples.listing import Listing
from popsketch.samples.roster import Roster
from popsketch.sources.snps.alignment import AlignmentCalls
from popsketch.sources.snps.spool import Spool
from popsketch.sources.snps.vcf import lacks_reference_calls, masked_sites
from popsketch.sources.snps.vcf_bases import SiteBases, lists_coverage
from popsketch.sources.snps.vcf_sites import sites_of, united, with_the_models, with_those_of
from popsketch.store.indicators import Block
from popsketch.store.sample_bits import pack_flags
from popsketch.store.sites import Sites
from popsketch.store.sorted_ids import find

log = logging.getLogger(__name__)

_NOBODY, _THE_SAMPLE = np.zeros(1, np.uint64), np.ones(1, np.uint64)
_PROGRESS_FILES = 1000


class _Sample(NamedTuple):
    files: tuple[Path, ...]  # its VCF, and any alignment that shows its coverage
    first_word: int  # in the spool: its rows, then their planes
    rows: int
    tally: Tally
    lists_coverage: bool
    contigs: frozenset[bytes]


class MergedCalls:
    """Has the methods of `VcfCalls`."""

    seems_merged = False

    def __init__(
        self,
        source: Path,
        listing: Listing,
        exclude: Iterable[str],
        spools: tuple[Spool, Spool],
        missing_as_reference: bool,
        known: Sites | None,
    ) -> None:
        self._spool, self._missing_as_reference = spools[0], missing_as_reference
        self._is_query = known is not None
        self.tally = Tally()
        self._sites = self.masked = sites_of(np.empty(0, ROW), [], source)
        roster = Roster(source, exclude)
        named = zip(_names(listing), listing.samples.values(), strict=True)
        kept = [files for name, files in named if roster.add(name.encode(), str(files[0]))]
        roster.finish()
        self.samples, self._held = roster.kept, self._read_all(kept)
        if not any(files[1:] for files in kept):
            self.tally.check_called(source)
        self._check_contigs()
        if known:
            self._sites = with_the_models(source, self._sites, known)
        elif not missing_as_reference:
            self._check_coverage(source)
        self.length = len(self._sites.site)
        self._columns = AlignmentCalls(self, spools[1])

    def blocks(self, every_site: bool, group_rows: int) -> Generator[Block, None, None]:
        for features, bits in self._columns.blocks(every_site, group_rows):
            site = self._sites.site[features >> np.uint64(2)]
            yield Block(site << np.uint64(2) | features & np.uint64(3), bits)

    def called_at_constant_sites(self, group_rows: int) -> Generator[Block, None, None]:
        for columns, bits in self._columns.called_at_constant_sites(group_rows):
            yield Block(self._sites.site[columns], bits)

    def sites(self) -> Sites:
        return self._sites._replace(constant=self._columns.sites().constant)

    def rows(self) -> Iterator[np.ndarray]:
        """As an alignment's, with a column for each site."""
        for sample in self._held:
            has = self._bases(sample) if self.length else np.zeros((1, 4), bool)
            a, c, g, t = pack_flags(has.T)
            yield np.stack([a | c | g | t, c | t, g | t], axis=1)

    def _bases(self, sample: _Sample) -> np.ndarray:
        rows, planes = np.empty(sample.rows, ROW), np.empty((sample.rows, 3, 1), np.uint64)
        self._spool.read_into(rows.view(np.uint64), sample.first_word)
        self._spool.read_into(planes, sample.first_word + rows.nbytes // 8)
        vcf, *alignment = sample.files
        presumed = (self._is_query or self._missing_as_reference) and not sample.lists_coverage
        if presumed and not alignment and not sample.tally.called:
            log.warning(f"{vcf}: has no called SNP, so nothing shows that the sample was read.")
            presumed = False
        unlisted = _THE_SAMPLE if presumed or alignment else _NOBODY
        # In one sample's own file, `.` is never a way to write the reference base.
        bases = SiteBases(rows, planes.__getitem__, self._sites, _NOBODY, unlisted)
        has = bases.at(np.arange(self.length), self.tally)[:, :, 0] > 0
        if alignment:
            sites = self._sites
            has[~covered_sites(alignment[0], sites.contigs, sites.contig, sites.position)] = False
        return has

    def _read_all(self, kept: list[tuple[Path, ...]]) -> list[_Sample]:
        held, problems = [], []
        for count, files in enumerate(kept, 1):
            try:
                held.append(self._read(files))
            except InputError as error:
                problems.append(str(error))
            if count % _PROGRESS_FILES == 0:
                log.info(f"Read {count:,} files.")
        if problems:
            raise InputError(listed(problems))
        return held

    def _read(self, files: tuple[Path, ...]) -> _Sample:
        with quietly():
            reader = VcfReader(files[0])
        if len(reader.samples) > 1:
            raise InputError(
                f"{reader.path}: has {len(reader.samples):,} samples, and a VCF in a folder or a "
                "sheet must have one. Give it alone, or join the files with bcftools."
            )
        runs = [(np.empty(0, ROW), np.empty((0, 3, 1), np.uint64)), *reader.rows()]
        rows, planes = (
            np.concatenate(parts, dtype=parts[0].dtype) for parts in zip(*runs, strict=True)
        )
        own = sites_of(rows[rows["role"] == SNP], reader.contigs, reader.path)
        found, at = find(self._sites.site, own.site)
        if not found.all() or (self._sites.reference[at] != own.reference).any() or not len(at):
            self._sites = with_those_of(reader.path, own, self._sites)
        # A failed record with no ALT speaks of this sample's coverage, not of the site.
        if len(failed := rows[rows["masks"] & (rows["role"] == ALTERED)]):
            self.masked = united([self.masked, masked_sites(failed, reader)])
        first_word = self._spool.words
        self._spool.append(rows.view(np.uint64))
        self._spool.append(planes)
        self.tally.add(reader.tally)
        contigs = frozenset(reader.declared_contigs.union(reader.contigs))
        covered = lists_coverage(rows, reader.tally)
        return _Sample(files, first_word, len(rows), reader.tally, covered, contigs)

    def _check_contigs(self) -> None:
        first, *others = sorted(self._held, key=lambda sample: -len(sample.contigs))
        seen = set(first.contigs)
        for sample in others:
            if sample.contigs and seen.isdisjoint(sample.contigs):
                ours, theirs = (
                    a_few(sorted(name.decode(errors="replace") for name in one.contigs))
                    for one in (sample, first)
                )
                raise InputError(
                    f"{sample.files[0]}: its contigs ({ours}) are none of those of "
                    f"{first.files[0]} ({theirs}). Call every sample against one reference."
                )
            seen |= sample.contigs

    def _check_coverage(self, source: Path) -> None:
        sites = len(self._sites.site)
        bare = [
            str(sample.files[0])
            for sample in self._held
            if not (sample.files[1:] or sample.lists_coverage or sample.tally.blocks)
            and lacks_reference_calls(sites - sample.tally.genotypes, sample.tally.reference)
            and sample.rows
        ]
        if bare:
            whole = upstream_result(source) if source.is_dir() else None
            raise InputError(
                f"{source}: {len(bare):,} of {len(self._held):,} single-sample VCFs "
                f"({a_few(bare, 3)}) list variants alone, with no gVCF blocks and no snippy "
                ".aligned.fa, so a site that one lacks may be the reference base or unseen. "
                + (f"Give {whole} as the input; or, to" if whole else "To")
                + " read it as the reference base, give --missing-as-reference "
                "(missing_as_reference: true)."
            )


def _names(listing: Listing) -> list[str]:
    """The files' or the sheet's names; but S1 for S1.filtered.vcf, if that is its column's name."""
    names = list(listing.samples)
    if listing.named_by_sheet:
        return names
    columns = []
    for name, (vcf, *_) in listing.samples.items():
        try:
            with quietly():
                columns.append(VcfReader(vcf).samples[0])
        except InputError:  # it is reported with the other bad files
            columns.append(name)
        if not re.match(rf"{re.escape(columns[-1])}([._-]|$)", name):
            return names
    return columns if len(set(columns)) > 1 or len(names) == 1 else names
