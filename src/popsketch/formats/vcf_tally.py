"""What a VCF held and what was set aside, by cause."""

import logging
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from popsketch.core.errors import InputError
from popsketch.core.wording import a_few
from popsketch.formats.vcf_alleles import BLOCK, INVARIANT
from popsketch.formats.vcf_genotypes import CALLED, HIGH, LOW

log = logging.getLogger(__name__)

INDELS, NO_GT, NO_DEPTH, FILTERED = "indels or symbolic alleles", "no GT", "DP=0", "failed FILTER"
_VOID_CAUSES = ("heterozygous", "DP 0 or a failed FT", "an allele that is no base")
_DELETED = "inside the sample's own deletion"
_MOST_FILTERS = 100


@dataclass
class Tally:
    skipped: Counter[str] = field(default_factory=Counter)  # records
    filters: Counter[bytes] = field(default_factory=Counter)
    void: Counter[str] = field(default_factory=Counter)  # genotypes, at SNPs and invariant sites
    genotypes: int = 0
    called: int = 0
    reference: int = 0
    called_invariants: int = 0  # records with no ALT, called in every sample
    blocks: int = 0
    called_blocks: int = 0
    ungenotyped: bool = False  # whether a record lists <NON_REF>, as before GenotypeGVCFs

    @property
    def missing(self) -> int:
        """Genotypes written as `.`."""
        return self.genotypes - self.called - sum(self.void[cause] for cause in _VOID_CAUSES)

    def add_filter(self, verdict: bytes) -> None:
        if len(self.filters) < _MOST_FILTERS or verdict in self.filters:
            self.filters[verdict] += 1

    def add_rows(self, rows: np.ndarray, planes: np.ndarray, samples: int) -> None:
        role, calls = rows["role"], np.bitwise_count(planes[:, CALLED]).sum(axis=1)
        blocks, points = rows["passed"] & (role == BLOCK), role <= INVARIANT
        self.blocks += int(blocks.sum())
        self.called_blocks += int(np.count_nonzero(calls[blocks]))
        self.called_invariants += int(np.count_nonzero(calls[role == INVARIANT] == samples))
        planes, reference = planes[points], rows["reference"][points]
        called, low, high = planes[:, CALLED], planes[:, LOW], planes[:, HIGH]
        self.genotypes += samples * len(planes)
        self.called += _count(called)
        low_of, high_of = (~np.uint64(0) * (reference[:, None] & bit > 0) for bit in (1, 2))
        self.reference += _count(called & ~((low ^ low_of) | (high ^ high_of)))
        for cause, has in zip(_VOID_CAUSES, (low & high, high & ~low, low & ~high), strict=True):
            self.void[cause] += _count(has & ~called)

    def add_deleted(self, calls: np.ndarray) -> None:
        self.void[_DELETED] += _count(calls)

    def add(self, other: "Tally") -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)

    def tell(self) -> None:
        for cause, records in sorted(self.skipped.items()):
            log.info(f"Skipped {records:,} record(s): {self._named(cause)}.")
        for cause, genotypes in sorted((+self.void).items()):
            log.info(f"Read {genotypes:,} genotype(s) as missing: {cause}.")

    def check_called(self, path: Path) -> None:
        if self.called or self.called_blocks:
            return
        if not self.genotypes and not self.blocks and not self.skipped:
            raise InputError(f"{path}: has a header and no record. Check the step that made it.")
        if self.ungenotyped and self.missing:
            raise InputError(
                f"{path}: is a gVCF with no called genotype ({self.causes()}). Run GATK's "
                "GenotypeGVCFs on it, or give the folder of one-sample gVCFs."
            )
        lack = "no genotype is called" if self.genotypes or self.blocks else "no record is left"
        raise InputError(f"{path}: {lack} ({self.causes()}). {self.remedy()}")

    def causes(self) -> str:
        causes = [f"{n:,} record(s): {self._named(cause)}" for cause, n in self.skipped.items()]
        causes += [f"{n:,} genotype(s): {cause}" for cause, n in (+self.void).items()]
        causes += [f"{self.missing:,} genotype(s): written as '.'"] * bool(self.missing)
        uncalled = self.blocks - self.called_blocks
        causes += [f"{uncalled:,} gVCF block(s): not called"] * bool(uncalled)
        return "; ".join(causes)

    def remedy(self) -> str:
        if self.void["heterozygous"] > self.skipped.total():
            return "Call the variants as haploid, and check that the samples are not mixed."
        if self.filters:
            return "If those records are sound, clear FILTER with 'bcftools annotate -x FILTER'."
        return "Give a VCF with called SNPs."

    def _named(self, cause: str) -> str:
        if cause != FILTERED:
            return cause
        values = [value[:40].decode(errors="replace") for value, _ in self.filters.most_common()]
        return f"{cause} ({a_few(values)})"


def _count(words: np.ndarray) -> int:
    return int(np.bitwise_count(words).sum())
