"""Streaming a VCF or BCF as rows: a single base or a stretch, and what each sample has there."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NoReturn

import numpy as np

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.core.threads import prefetched
from popsketch.formats import vcf_genotypes as genotypes
from popsketch.formats.vcf_alleles import (
    BLOCK,
    INVARIANT,
    Alleles,
    Part,
    as_stretch,
    read_alleles,
)
from popsketch.formats.vcf_blocks import record_parts
from popsketch.formats.vcf_tally import FILTERED, INDELS, NO_DEPTH, NO_GT, Tally
from popsketch.formats.vcf_text import vcf_lines
from popsketch.samples.mistakes import FROM_A_SPREADSHEET
from popsketch.samples.roster import Roster, too_many_samples
from popsketch.samples.text import past_limit

ROW = np.dtype(
    [
        ("site", np.uint64),  # of its first base: the contig's origin plus the position
        ("length", np.uint32),
        ("contig", np.int32),  # indexes the reader's `contigs`
        ("role", np.uint8),  # see `vcf_alleles`
        ("reference", np.uint8),  # the base, of a SNP or an invariant site
        ("passed", np.bool_),
        ("masks", np.bool_),  # it is a single base of a record that did not pass
    ],
    align=True,
)

_FIXED_COLUMNS = 9
_PASSING = (b"PASS", b".")
_MAX_LENGTH = (1 << 32) - 1
_GENOTYPES_AT_ONCE = 1 << 22
_NO_DEPTH = re.compile(rb"(?:^|;)DP=0(?:;|$)")
_CONTIG_LINE = re.compile(rb"##contig=<(?:.*,)?ID=([^,>]+)")
_PASSED, _MASKS = 1, 2

# The line, contig, position, part, verdict, checks of `field_checks`, and the samples' columns.
_Row = tuple[int, int, int, Part, int, int, bytes]


def contig_origin(name: bytes) -> int:
    """A site's id is this plus its position, so it is the same in every file."""
    return int.from_bytes(hashlib.blake2b(name, digest_size=8).digest(), "little") >> 3


class VcfReader:
    """Reads the header when it is made."""

    def __init__(self, path: Path, exclude: Iterable[str] = (), threads: int = 1) -> None:
        self.path = path
        self.contigs: dict[bytes, int] = {}
        self.declared_contigs: set[bytes] = set()
        self.tally = Tally()
        self._origins: list[int] = []
        self._line = 0
        self._runs: Iterator[list[bytes]] = prefetched(vcf_lines(path), threads)
        self._columns = self._read_header()
        roster = Roster(path, exclude)
        kept = np.array(
            [roster.add(name, f"column {at}") for at, name in enumerate(self._columns, 10)]
        )
        roster.finish()
        self.samples = roster.kept
        self._sample_bits = np.where(kept, np.cumsum(kept) - 1, -1)

    def rows(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Runs of ROW, each with its planes (rows, 3, words) as `vcf_genotypes` lays them out."""
        count = 0
        for lines in self._runs:
            parsed = self._parse(lines)
            while rows := list(islice(parsed, 1 + _GENOTYPES_AT_ONCE // len(self._columns))):
                if (count := count + len(rows)) > limits.MAX_VCF_SITES:
                    remedy = "Keep the variable sites alone."
                    raise past_limit(self.path, limits.MAX_VCF_SITES, "sites", remedy)
                yield self._decode(rows)
            if self._line - count > limits.MAX_TEXT_LINES:
                raise past_limit(self.path, limits.MAX_TEXT_LINES, "lines that are no record")

    def _read_header(self) -> list[bytes]:
        for lines in self._runs:
            for at, line in enumerate(lines):
                self._line += 1
                if line.startswith(b"#CHROM"):
                    self._runs = chain([lines[at + 1 :]], self._runs)
                    return self._sample_columns(line)
                if line.startswith(b'"#'):
                    raise InputError(f"{self.path}, line {self._line}: {FROM_A_SPREADSHEET}")
                if line.strip() and not line.startswith(b"#"):
                    self._refuse("a record comes before the #CHROM line", "Give the whole VCF.")
                if contig := _CONTIG_LINE.match(line):
                    self.declared_contigs.add(contig[1])
            if self._line > limits.MAX_TEXT_LINES:
                raise past_limit(self.path, limits.MAX_TEXT_LINES, "lines in its header")
        raise InputError(f"{self.path}: has no #CHROM line. Give the whole VCF.")

    def _sample_columns(self, line: bytes) -> list[bytes]:
        if b"\t" not in line:
            self._refuse("the columns are not parted by tabs", "Save the VCF with tabs.")
        if line.count(b"\t") > 2 * limits.MAX_SAMPLES:
            raise too_many_samples(self.path)
        names = line.rstrip().split(b"\t")[_FIXED_COLUMNS:]
        if not names:
            raise InputError(
                f"{self.path}: has no sample columns, so no genotypes. Give a VCF that has them."
            )
        return names

    def _parse(self, lines: list[bytes]) -> Iterator[_Row]:
        contigs = self.contigs
        for line in lines:
            self._line += 1
            fields = line.rstrip().split(b"\t", _FIXED_COLUMNS)
            if len(fields) <= _FIXED_COLUMNS or fields[0].startswith(b"#"):
                self._check_no_record(fields)
                continue
            name, position, _, ref, alt, _, verdict, info, keys, calls = fields
            if not position.isdigit() or len(position) > 12:
                self._refuse(
                    f"POS is {position[:30].decode(errors='replace')!r}", "Give a position."
                )
            try:
                alleles, checks = read_alleles(ref, alt), genotypes.field_checks(keys)
            except ValueError as error:
                self._refuse(str(error), "Mend the record.")
            contig, start = contigs.setdefault(name, len(contigs)), int(position)
            if (
                alleles.is_plain
                and checks is not None
                and verdict in _PASSING
                and info.find(b"DP=0") < 0
            ):
                for part in alleles.parts:
                    yield self._line, contig, start, part, _PASSED, checks, calls
            else:
                yield from self._unusual(fields, alleles, contig, start, checks)

    def _unusual(
        self, fields: list[bytes], alleles: Alleles, contig: int, start: int, checks: int | None
    ) -> Iterator[_Row]:
        """A record that is more than SNPs, or that does not pass."""
        _, _, _, _, alt, _, verdict, info, _, calls = fields
        self.tally.ungenotyped |= alt.endswith(b"<NON_REF>")
        parts = record_parts(fields)
        cause = None
        if checks is None:
            cause, absent = NO_GT, b"\t".join([b"."] * (calls.count(b"\t") + 1))
            parts = [(part, absent) for part, _ in parts]
        elif verdict not in _PASSING:
            cause = FILTERED
            self.tally.add_filter(verdict)
        elif b"DP=0" in info and _NO_DEPTH.search(info):
            cause = NO_DEPTH
        if cause or not (alleles.has_snp or parts[0][0].role == BLOCK):
            self.tally.skipped[cause or INDELS] += 1
        for part, own in parts:
            flags = _MASKS * (part.role <= INVARIANT) if cause else _PASSED
            part = as_stretch(part) if cause else part
            yield self._line, contig, start, part, flags, checks or 0, own

    def _check_no_record(self, fields: list[bytes]) -> None:
        if fields[0].startswith(b"#CHROM"):
            if fields[_FIXED_COLUMNS:] != [b"\t".join(self._columns)]:
                self._refuse("a second header names other samples", "Give the folder of VCFs.")
        elif fields != [b""] and not fields[0].startswith(b"#"):
            self._refuse_count(len(fields))

    def _decode(self, parsed: list[_Row]) -> tuple[np.ndarray, np.ndarray]:
        _, contig, position, parts, verdicts, checks, calls = zip(*parsed, strict=True)
        offset, length, role, alleles = zip(*parts, strict=True)
        bounds = np.cumsum([0, *map(len, alleles)])
        codes = np.frombuffer(b"".join(alleles), np.uint8)
        planes = np.empty((len(parsed), 3, -(-len(self.samples) // 64)), np.uint64)
        text = np.frombuffer(b"\n".join([*calls, b"\n"]), np.uint8)
        fault, row, column = genotypes.read_genotypes(
            text, codes, bounds, np.array(checks), self._sample_bits, planes
        )
        if fault:
            self._refuse_genotype(fault, parsed[row], column)
        self._origins += map(contig_origin, islice(self.contigs, len(self._origins), None))
        rows, verdict = np.zeros(len(parsed), ROW), np.frombuffer(bytes(verdicts), np.uint8)
        rows["contig"], rows["role"] = contig, np.frombuffer(bytes(role), np.uint8)
        rows["site"] = np.array(self._origins)[rows["contig"]] + np.add(position, offset)
        rows["length"] = np.minimum(length, _MAX_LENGTH)
        rows["reference"] = np.minimum(codes[bounds[:-1]], genotypes.MISSING)
        rows["passed"], rows["masks"] = verdict == _PASSED, verdict == _MASKS
        self.tally.add_rows(rows, planes, len(self.samples))
        return rows, planes

    def _refuse_genotype(self, fault: int, row: _Row, column: int) -> NoReturn:
        self._line, calls = row[0], row[-1]
        if calls.count(b"\t") + 1 != len(self._columns):
            self._refuse_count(_FIXED_COLUMNS + calls.count(b"\t") + 1)
        text = calls.split(b"\t")[column][:20].decode(errors="replace")
        cause = "is not a genotype" if fault == genotypes.BAD_GENOTYPE else "is no listed allele"
        if text.startswith('"') or re.match(r"\d+-[A-Z][a-z]{2}", text):
            cause += ": a spreadsheet has changed it"
        sample = self._columns[column].decode()
        self._refuse(f"{text!r} of sample {sample!r} {cause}", "Mend the record.")

    def _refuse_count(self, found: int) -> NoReturn:
        self._refuse(
            f"has {found:,} columns, but the header has {_FIXED_COLUMNS + len(self._columns):,}",
            "The file may be truncated: make or copy it again.",
        )

    def _refuse(self, cause: str, remedy: str) -> NoReturn:
        raise InputError(f"{self.path}, line {self._line}: {cause}. {remedy}")
