"""The samples and files behind an input: a file, a folder or a sample sheet."""

import logging
import operator
import os
import re
from dataclasses import dataclass
from pathlib import Path

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.core.files import open_input
from popsketch.core.kinds import ALIGNMENT, ASSEMBLIES, MATRIX, VCF, InputKind
from popsketch.core.quiet import quietly
from popsketch.core.wording import a_few, listed
from popsketch.samples.delimited import open_table
from popsketch.samples.file_names import Content, content_of, upstream_result
from popsketch.samples.folder import FolderSearch, Samples
from popsketch.samples.foreign_tables import refuse_foreign_table
from popsketch.samples.names import ASSEMBLY_ENDINGS, file_ending, file_stem, is_tool_stem
from popsketch.samples.reads import group_reads
from popsketch.samples.roster import name_problem, too_many_samples
from popsketch.samples.sheet import is_sheet, read_sheet
from popsketch.samples.signatures import file_format

log = logging.getLogger(__name__)

_FEW = 3  # a folder with no more genomes than this may be something else
_PEEKED_BYTES = 1 << 25
_COMPARED_BASES = 10_000


@dataclass(frozen=True)
class Listing:
    kind: InputKind
    samples: Samples  # sorted by name; empty if one file holds them all
    files: list[Path]  # all that will be read, but for a sheet itself
    named_by_sheet: bool = False


def list_input(path: Path, must_exist: bool = True, to_fit: bool = False) -> Listing:
    """`must_exist` is of a sheet's files. `to_fit` refuses a folder that is no collection."""
    if path.is_dir():
        return _list_folder(path, to_fit)
    if kind := kind_of_file(path):
        if kind != ASSEMBLIES:
            return Listing(kind, {}, [path])
        return _listing(path, group_reads([path.absolute()]) or {file_stem(path.name): (path,)})
    samples, lines, named = read_sheet(path)
    listing = _listing(path, samples, named)
    if must_exist:
        _check_files(path, listing.files, lines)
    return listing


def kind_of_file(path: Path) -> InputKind | None:
    """None for a sample sheet."""
    if path.exists() and not path.is_file():
        raise InputError(
            f"{path}: is a pipe or a device, which can be read only once. Give a file."
        )
    found = file_format(path)
    if found != "table":
        kinds = {"vcf": VCF, "bcf": VCF, "parquet": MATRIX, "fastq": ASSEMBLIES}
        return kinds.get(found, ALIGNMENT)
    with quietly(), open_table(path, spaces=False) as table:
        refuse_foreign_table(table)
        return None if is_sheet(table) else MATRIX


def lone_assembly(path: Path) -> str | None:
    """The sample's name, if this is the file of one assembly and no alignment."""
    is_named_so = file_ending(path.name) in ASSEMBLY_ENDINGS
    return (
        file_stem(path.name) if is_named_so and path.is_file() and not _is_alignment(path) else None
    )


def _listing(source: Path, samples: Samples, named: bool = False) -> Listing:
    if len(samples) > limits.MAX_SAMPLES:
        raise too_many_samples(source)
    if problems := [problem for name in samples if (problem := name_problem(name))]:
        raise InputError(f"{source}: {listed(problems)}")
    samples = dict(sorted(samples.items()))
    calls = [name for name, files in samples.items() if content_of(files[0]) == Content.CALLS]
    if 0 < len(calls) < len(samples):
        raise InputError(
            f"{source}: lists VCFs ({a_few(calls)}) and other genomes "
            f"({a_few(sorted(samples.keys() - set(calls)))}). Give every sample in one form."
        )
    files = [file for own in samples.values() for file in own]
    return Listing(VCF if calls else ASSEMBLIES, samples, files, named)


def _list_folder(folder: Path, to_fit: bool) -> Listing:
    search = FolderSearch(folder)
    samples = search.samples()
    if not samples or (to_fit and len(samples) <= _FEW):
        _refuse_other_folders(folder, samples, search.passed_over)
    listing = _listing(folder, samples)
    _check_files(folder, [file for file in listing.files if file.name in search.broken], {})
    if search.ignored:
        log.info(
            f"{folder}: ignored {len(search.ignored):,} other file(s): {a_few(search.ignored)}."
        )
    return listing


def _refuse_other_folders(folder: Path, samples: Samples, passed_over: list[Path]) -> None:
    """Those of an alignment, of a tool's results, or of a single genome."""
    loose = [own[0] for own in samples.values() if own[0].parent == folder.absolute()]
    if len(loose) < len(samples):
        return
    assemblies = [file for file in loose if content_of(file) == Content.ASSEMBLY]
    whole = next(filter(_is_alignment, assemblies), None)
    if len(samples) < _FEW:
        whole = upstream_result(folder) or whole
    if len(assemblies) == 1:  # a reference, beside the calls
        whole = whole or next((f for f in passed_over if content_of(f) == Content.CALLS), None)
    if whole:
        raise InputError(
            f"{folder}: holds no collection of genomes, but {whole.name} seems to have all the "
            f"samples. Give {folder / whole.name} as the input."
        )
    if not samples:
        raise InputError(
            f"{folder}: holds no assembly ({', '.join(ASSEMBLY_ENDINGS)}), FASTQ or VCF, "
            "compressed or not. For files with other endings, give a sample sheet."
        )
    if all(map(is_tool_stem, samples)) or (len(samples) == 1 and passed_over):
        raise InputError(
            f"{folder}: holds the files of one genome ({a_few([file.name for file in loose])}). "
            "Give the folder above it, with a subfolder for each sample; or, if it has an "
            "alignment or a VCF of all the samples, give that file."
        )


def _is_alignment(file: Path) -> bool:
    """Unlike contigs, its rows have one length and resemble each other."""
    if not file.is_file():
        return False
    with open_input(file) as stream:
        head = stream.read(_PEEKED_BYTES)
    records = head.split(b">")[1 : -1 if len(head) == _PEEKED_BYTES else None]
    rows = [b"".join(record.partition(b"\n")[2].upper().split()) for record in records]
    if len(rows) < 2 or len(set(map(len, rows))) > 1:
        return False
    first = rows[0][:_COMPARED_BASES]
    return any(2 * sum(map(operator.eq, first, row)) > len(first) for row in rows[1:20])


def _check_files(source: Path, files: list[Path], lines: dict[Path, int]) -> None:
    absent = [file for file in files if not os.path.isfile(file)]
    problems = [
        (f"line {lines[file]}: " if file in lines else "") + _file_problem(file)
        for file in sorted(absent, key=lambda file: lines.get(file, 0))
    ]
    if problems:
        raise InputError(f"{source}: {listed(problems)}")


def _file_problem(file: Path) -> str:
    if os.path.isdir(file):
        return f"{file} is a folder with no genome in it. Give the sample's file."
    if os.path.islink(file):
        return f"{file} is a link to {os.readlink(file)}, which does not exist. Mend the link."
    if windows := re.search(r"/([A-Za-z]:[\\/].*|\\\\.*)", str(file)):
        return (
            f"{windows[1]} is a Windows path. Write it as this system does (under WSL, C:\\ is "
            "/mnt/c/), or relative to the sheet."
        )
    return f"{file} does not exist. Check the path; a relative one starts from the sheet's folder."
