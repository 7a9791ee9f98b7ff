"""Which assemblies to read, and under which names: from a folder or from a sample sheet."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from popsketch.core.errors import InputError
from popsketch.core.wording import a_few
from popsketch.samples.delimited import NUMBER, is_missing, is_parquet, note_title, open_table
from popsketch.samples.mistakes import NOT_READS
from popsketch.samples.names import (
    ASSEMBLY_ENDINGS,
    FASTA_ENDINGS,
    READ_ENDINGS,
    file_ending,
    split_ending,
)
from popsketch.samples.sheet_layout import find_layout

log = logging.getLogger(__name__)

# Control characters, and what Python makes of a file name that is not UTF-8.
_UNFIT_FOR_A_NAME = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


def assembly_name(path: Path) -> str | None:
    """The file's name less its assembly and compression endings; None if it is no assembly's."""
    stem, ending = split_ending(path.name)
    return stem if ending in ASSEMBLY_ENDINGS else None


def list_assemblies(path: Path) -> dict[str, Path]:
    """Sample name -> absolute path, sorted by name, for a folder or a sheet."""
    return dict(sorted((_from_folder(path) if path.is_dir() else _from_sheet(path)).items()))


def is_sheet(path: Path) -> bool:
    """Whether a table lists files, not numbers. Only its head is read."""
    if is_parquet(path):
        return False
    with open_table(path) as table:
        layout = find_layout(table)
    if layout is None:
        return False
    if layout.paths == 0 and layout.names is not None:
        return True  # the numbers beside the paths, if any, are names
    rows = [row for row in table.head if row.line >= layout.first_line]
    # A matrix may have file names for its rows or its columns.
    return not any(
        len(row.cells) > 1 and all(NUMBER.fullmatch(c) or is_missing(c) for c in row.cells[1:])
        for row in rows
    )


def _refuse(source: Path, problems: list[str]) -> None:
    if problems:
        raise InputError(f"{source}: " + "\n  ".join(problems))


def _name_problems(places: Iterable[tuple[str, str]]) -> list[str]:
    places_of = defaultdict(list)
    for name, place in places:
        places_of[name].append(place)
    problems = []
    for name, found in places_of.items():
        if _UNFIT_FOR_A_NAME.search(name):
            problems.append(
                f"the sample name {name!r} holds a line break, a tab or another character that "
                "cannot be printed. Rename it."
            )
        elif len(found) > 1:
            problems.append(
                f"{' and '.join(found)} give one sample name, {name!r}. Rename or remove one."
            )
    return problems


def _file_problem(file: Path) -> str | None:
    if os.path.isfile(file):
        return None
    if os.path.isdir(file):
        return f"{file} is a folder. Give the assembly's file."
    if os.path.islink(file):
        return f"{file} is a link to {os.readlink(file)}, which does not exist. Mend the link."
    return f"{file} does not exist. Check the path; a relative one starts from the sheet's folder."


def _from_folder(folder: Path) -> dict[str, Path]:
    try:
        entries = sorted(folder.absolute().iterdir())
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror}). Check it.") from error
    files_of = defaultdict(list)
    for file in entries:
        name = assembly_name(file)
        if name and not name.startswith(".") and not os.path.isdir(file):
            files_of[name].append(file)
    chosen = [(name, file) for name, files in files_of.items() for file in _best_format(files)]
    if not chosen:
        if any(file_ending(file.name) in READ_ENDINGS for file in entries):
            raise InputError(f"{folder}: holds sequencing reads. {NOT_READS}")
        raise InputError(
            f"{folder}: holds no file ending in {', '.join(ASSEMBLY_ENDINGS)}, compressed or not. "
            "Subfolders are not searched: for those, or other endings, give a sample sheet."
        )
    problems = [problem for _, file in chosen if (problem := _file_problem(file))]
    _refuse(folder, problems + _name_problems((name, file.name) for name, file in chosen))
    taken = {file for _, file in chosen}
    if ignored := [file.name for file in entries if file not in taken]:
        log.info(f"{folder}: ignored {len(ignored)} other file(s): {a_few(ignored)}.")
    return dict(chosen)


def _best_format(files: list[Path]) -> list[Path]:
    """Of one genome's files, those in the format surest to hold its sequence."""
    for endings in (FASTA_ENDINGS, (".gb", ".gbk", ".gbff"), (".embl",)):
        if found := [file for file in files if file_ending(file.name) in endings]:
            return found
    return files


def _from_sheet(sheet: Path) -> dict[str, Path]:
    with open_table(sheet) as table:
        layout = find_layout(table)
        rows = [row for row in table.rows if row.line >= layout.first_line] if layout else []
    if layout is None or not rows:
        raise InputError(
            f"{sheet}: lists no assemblies. Give the header 'sample,path' and a row for each."
        )
    note_title(sheet, layout.title)
    assemblies, places, problems = {}, [], []
    for row in rows:
        cell = row.cell(layout.paths)
        if file_ending(cell) in READ_ENDINGS:
            raise InputError(f"{sheet}, line {row.line}: {cell} holds reads. {NOT_READS}")
        file = sheet.absolute().parent / os.path.expanduser(cell)
        if layout.names is None:
            name = assembly_name(file) or split_ending(file.name)[0]
        else:
            name = row.cell(layout.names)
        if not cell or not name:
            lacking = "sample name" if cell else "path"
            problems.append(f"line {row.line} has no {lacking}. Fill it in or remove the row.")
            continue
        if problem := _file_problem(file):
            problems.append(f"line {row.line}: {problem}")
        assemblies[name] = file
        places.append((name, f"line {row.line} ({cell})"))
    _refuse(sheet, problems + _name_problems(places))
    return assemblies
