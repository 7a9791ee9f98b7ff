"""Streaming a VCF or BCF as runs of single-base records."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple, NoReturn

import numpy as np

from popsketch.core.errors import InputError
from popsketch.core.threads import prefetched
from popsketch.formats import vcf_genotypes as genotypes
from popsketch.formats.chunks import CHUNK_BYTES, check_bgzip_end, line_chunks
from popsketch.formats.vcf_alleles import single_base_changes
from popsketch.samples.roster import Roster

_FIXED_COLUMNS = 9
_PASSING = (b"PASS", b".")
_MAX_POSITION = 1 << 40


class Records(NamedTuple):
    contig: np.ndarray  # indexes the reader's `contigs`
    position: np.ndarray
    reference: np.ndarray
    planes: np.ndarray  # (records, 3, words), as `vcf_genotypes` lays them out


class _Row(NamedTuple):
    line: int
    contig: int
    position: int
    bases: bytes
    genotypes: bytes
    passed: bool


class VcfReader:
    """`failed_as_missing` keeps a record that failed FILTER, with no call, in place of none."""

    def __init__(
        self,
        path: Path,
        file_format: str,
        exclude: Iterable[str] = (),
        *,
        missing_as_reference: bool = False,
        failed_as_missing: bool = False,
        threads: int = 1,
    ) -> None:
        self.path = path
        self.contigs: dict[bytes, int] = {}
        self.skipped: Counter[str] = Counter()
        self.reference_calls = self.missing_calls = 0
        self._missing_as_reference = missing_as_reference
        self._failed_as_missing = failed_as_missing
        self._line = 0
        self._runs = prefetched(
            _bcf_lines(path) if file_format == "bcf" else _text_lines(path), threads
        )
        self._columns = self._read_header()
        roster = Roster(path, exclude)
        kept = np.array(
            [roster.add(name, f"column {at}") for at, name in enumerate(self._columns, 10)]
        )
        roster.finish()
        self.samples = roster.kept
        self._lanes = np.where(kept, np.cumsum(kept) - 1, -1)

    def records(self) -> Iterator[Records]:
        for lines in self._runs:
            if rows := list(self._rows(lines)):
                yield self._decode(rows)

    def _read_header(self) -> list[bytes]:
        for lines in self._runs:
            for at, line in enumerate(lines):
                self._line += 1
                if line.startswith(b"#CHROM"):
                    self._runs = chain([lines[at + 1 :]], self._runs)
                    return self._sample_columns(line)
                if line.strip() and not line.startswith(b"#"):
                    self._refuse("a record comes before the #CHROM line", "Give the whole VCF.")
        raise InputError(f"{self.path}: has no #CHROM line. Give the whole VCF.")

    def _sample_columns(self, line: bytes) -> list[bytes]:
        if b"\t" not in line:
            self._refuse("the columns are not parted by tabs", "Save the VCF with tabs.")
        names = line.rstrip().split(b"\t")[_FIXED_COLUMNS:]
        if not names:
            raise InputError(
                f"{self.path}: has no sample columns, so no genotypes. Give a multi-sample VCF."
            )
        return names

    def _rows(self, lines: list[bytes]) -> Iterator[_Row]:
        for line in lines:
            self._line += 1
            fields = line.rstrip().split(b"\t", _FIXED_COLUMNS)
            if fields[0].startswith(b"#CHROM") and fields[_FIXED_COLUMNS:] != [
                b"\t".join(self._columns)
            ]:
                self._refuse("a second header names other samples", "Merge with bcftools merge.")
            if fields == [b""] or line.startswith(b"#"):
                continue
            if len(fields) <= _FIXED_COLUMNS:
                self._refuse_count(len(fields))
            name, position, _, ref, alt, _, verdict, _, keys, calls = fields
            if not position.isdigit() or (start := int(position)) > _MAX_POSITION:
                self._refuse(f"POS is {position.decode(errors='replace')!r}", "Give a position.")
            try:
                changes = single_base_changes(ref, alt)
            except ValueError as error:
                self._refuse(str(error), "Mend the record.")
            passed = verdict in _PASSING
            if not passed:
                self.skipped["failed FILTER"] += 1
            elif not changes:
                self.skipped["indels or symbolic alleles"] += 1
            if not changes or not (passed or self._failed_as_missing):
                if calls.count(b"\t") + 1 != len(self._columns):
                    self._refuse_count(_FIXED_COLUMNS + calls.count(b"\t") + 1)
                continue
            if keys != b"GT" and not keys.startswith(b"GT:"):
                self._refuse("FORMAT does not start with GT", "Give a VCF with called genotypes.")
            contig = self.contigs.setdefault(name, len(self.contigs))
            for offset, bases in changes:
                yield _Row(self._line, contig, start + offset, bases, calls, passed)

    def _decode(self, rows: list[_Row]) -> Records:
        _, contig, position, alleles, calls, passed = zip(*rows, strict=True)
        bounds = np.cumsum([0, *map(len, alleles)])
        bases = np.frombuffer(b"".join(alleles), np.uint8)
        planes = np.empty((len(rows), 3, -(-len(self.samples) // 64)), np.uint64)
        text = np.frombuffer(b"\n".join([*calls, b"\n"]), np.uint8)
        fault, row, column, references, missing = genotypes.read_genotypes(
            text, bases, bounds, self._lanes, self._missing_as_reference, planes
        )
        if fault:
            self._refuse_genotype(fault, rows[row], column)
        self.reference_calls += references
        self.missing_calls += missing
        planes[~np.array(passed)] = 0
        return Records(np.array(contig, np.int32), np.array(position), bases[bounds[:-1]], planes)

    def _refuse_genotype(self, fault: int, row: _Row, column: int) -> NoReturn:
        self._line, fields = row.line, row.genotypes.decode(errors="replace").split("\t")
        if len(fields) != len(self._columns):
            self._refuse_count(_FIXED_COLUMNS + len(fields))
        cause = "is not a genotype" if fault == genotypes.BAD_GENOTYPE else "is no listed allele"
        sample = self._columns[column].decode()
        self._refuse(f"{fields[column][:20]!r} of sample {sample!r} {cause}", "Mend the record.")

    def _refuse_count(self, found: int) -> NoReturn:
        self._refuse(
            f"has {found:,} columns, but the header has {_FIXED_COLUMNS + len(self._columns):,}",
            "The file may be truncated: make or copy it again.",
        )

    def _refuse(self, cause: str, remedy: str) -> NoReturn:
        raise InputError(f"{self.path}, line {self._line}: {cause}. {remedy}")


def _text_lines(path: Path) -> Generator[list[bytes], None, None]:
    for buffer, start, stop in line_chunks(path):
        yield bytes(memoryview(buffer)[start:stop]).splitlines()


def _bcf_lines(path: Path) -> Generator[list[bytes], None, None]:
    import pysam

    check_bgzip_end(path)
    pysam.set_verbosity(0)
    try:
        # By handle: htslib would read some paths as addresses, and look for an index.
        with open(path, "rb") as handle, pysam.VariantFile(handle) as file:
            lines, size = str(file.header).encode().splitlines(), 0
            for record in file:
                lines.append(str(record).encode())
                size += len(lines[-1])
                if size > CHUNK_BYTES:
                    yield lines
                    lines, size = [], 0
            yield lines
    except (OSError, ValueError, NotImplementedError) as error:
        raise InputError(
            f"{path}: is not a sound BCF ({error}). Make it again with bcftools, or give a VCF."
        ) from error
