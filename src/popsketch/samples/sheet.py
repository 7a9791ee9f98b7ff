"""The samples that a sheet lists, and their files."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from popsketch.core.errors import InputError
from popsketch.core.tables import original_text
from popsketch.core.wording import MOST_LISTED, a_few, listed
from popsketch.samples.delimited import NUMBER, Row, Table, held_rows, is_missing, open_table
from popsketch.samples.file_names import COVERAGE_ENDING, Content, content_of, with_coverage
from popsketch.samples.folder import FolderSearch, Samples
from popsketch.samples.header import (
    are_distinct,
    heading,
    is_comment,
    note_title,
    sample_column,
    without_comments,
)
from popsketch.samples.mistakes import TO_FASTQ
from popsketch.samples.names import file_stem, is_tool_stem
from popsketch.samples.reads import group_reads
from popsketch.samples.sheet_layout import (
    Columns,
    cell_content,
    exists,
    find_columns,
    find_layout,
    is_header,
)


def is_sheet(table: Table) -> bool:
    """Whether a table lists files, not numbers. Only its head is read."""
    head = list(_split_at_spaces(table, table.head))
    if not (layout := find_layout(table, head)):
        return False
    rows = [row for row in head if row.line >= layout.first_line and not is_comment(row, table)]
    # A matrix may have file names for its rows or its columns.
    numeric = sum(
        len(row.cells) > 1 and all(NUMBER.fullmatch(c) or is_missing(c) for c in row.cells[1:])
        for row in rows
    )
    if 2 * numeric < len(rows) or not numeric:
        return True
    # But numbers to the right of paths may be names.
    if layout.header:
        headed = sample_column(layout.header.cells) or heading(layout.header.cell(0)) == "path"
        return bool(headed and cell_content(rows[0].cell(0)))
    return all(len(row.cells) == 2 and exists(table, row.cell(0)) for row in rows)


def read_sheet(sheet: Path) -> tuple[Samples, dict[Path, int], bool]:
    """The samples, each file's line, and whether the sheet itself gives the names."""
    with open_table(sheet, spaces=False) as table:
        head = list(_split_at_spaces(table, table.head))
        layout = find_layout(table, head)
        rows = []
        if layout:
            rest = _split_at_spaces(table, islice(table.rows, len(head), None))
            body = (row for part in (head, rest) for row in part if row.line >= layout.first_line)
            repeated = layout.header and layout.header.raw
            rows = held_rows(table, (row for row in body if row.raw != repeated))
            rows = list(without_comments(table, rows))
    if not layout or not rows:
        raise InputError(
            f"{sheet}: lists no assemblies, reads or VCFs. Give the header 'sample,path' and a "
            "row for each sample."
        )
    note_title(sheet, layout.title)
    columns, folder = find_columns(table, layout.header, rows), sheet.absolute().parent
    files = [_row_files(folder, row, columns) for row in rows]
    names = (
        [original_text(row.cell(columns.names)) for row in rows]
        if columns.names is not None
        else None
    )
    problems = [
        f"line {row.line} has no {'sample name' if own else 'path'}. Fill it in or remove the row."
        for at, (row, own) in enumerate(zip(rows, files, strict=True))
        if not own or (names and not names[at])
    ]
    _refuse(sheet, problems)
    lines = {file: row.line for row, own in zip(rows, files, strict=True) for file in own}
    for file, line in lines.items():
        if content_of(file) == Content.MAPPED_READS:
            raise InputError(f"{sheet}, line {line}: {file.name} holds mapped reads. {TO_FASTQ}")
    named = zip(names or _names_from_paths(files), rows, files, strict=True)
    samples = _join_rows(sheet, named, columns)
    return {name: _resolved(sheet, own) for name, own in samples.items()}, lines, bool(names)


def _refuse(sheet: Path, problems: list[str]) -> None:
    if problems:
        raise InputError(f"{sheet}: {listed(problems)}")


def _split_at_spaces(table: Table, rows: Iterable[Row]) -> Iterator[Row]:
    """A line that is no file's path may be a name and its files, parted by spaces."""
    for row in rows:
        text = row.cell(0)
        if " " in text and len(row.cells) == 1 and text[0] != "#" and not exists(table, text):
            name, *words = (word.strip('"') for word in text.split())
            rest = text.split(None, 1)[1]
            if exists(table, rest):
                row = Row(row.line, [name, rest])
            elif is_header([name, *words]) or (
                "/" not in name and any(cell_content(word) is not None for word in words)
            ):
                row = Row(row.line, [name, *words])
        yield row


def _row_files(folder: Path, row: Row, columns: Columns) -> tuple[Path, ...]:
    cells = [row.cell(columns.paths)]
    if columns.reads and (is_missing(cells[0]) or cell_content(cells[0]) == Content.READS):
        cells = [row.cell(at) for at in columns.reads]
    elif len(row.raw) > 2 and cell_content(cells[0]) == Content.CALLS:
        cells += [cell for cell in row.cells if COVERAGE_ENDING in cell][:1]
    return tuple(_path(folder, cell) for cell in cells if not is_missing(cell))


def _path(folder: Path, cell: str) -> Path:
    if "\\" in cell and not os.path.exists(folder / cell) and not re.match(r"\w:|\\", cell):
        cell = cell.replace("\\", "/")
    if not cell.isascii() and not os.path.exists(folder / cell):
        forms = (unicodedata.normalize(form, cell) for form in ("NFC", "NFD"))
        cell = next((form for form in forms if os.path.exists(folder / form)), cell)
    return folder / os.path.expanduser(cell)


def _names_from_paths(files: list[tuple[Path, ...]]) -> list[str]:
    """A file's own name; but for `*/contigs.fa`, that of the nearest folder that tells it apart."""
    paths = [own[0] for own in files]
    names = [file_stem(path.name) if cell_content(path.name) else _bare(path) for path in paths]
    alike = len(names) > 1 and len(set(names)) == 1
    generic = [at for at, name in enumerate(names) if alike or is_tool_stem(name)]
    for up in range(2, min((len(paths[at].parts) for at in generic), default=0)):
        folders = [paths[at].parts[-up] for at in generic]
        if are_distinct(folders):
            for at, folder in zip(generic, folders, strict=True):
                names[at] = folder
            break
    if fastq := [file for own in files for file in own if content_of(file) == Content.READS]:
        name_of = {file: name for name, own in group_reads(fastq).items() for file in own}
        names = [name_of.get(path, name) for path, name in zip(paths, names, strict=True)]
    return names


def _bare(path: Path) -> str:
    return path.name if path.is_dir() else file_stem(path.name)


def _join_rows(
    sheet: Path, named: Iterable[tuple[str, Row, tuple[Path, ...]]], columns: Columns
) -> Samples:
    """Rows may share a name only if they are lanes of one sample's reads."""
    samples: Samples = defaultdict(tuple)
    rows_of = defaultdict(list)
    for name, row, files in named:
        rows_of[name].append(row)
        if len(rows_of[name]) <= MOST_LISTED or content_of(files[0]) == Content.READS:
            samples[name] += files
    problems = []
    for name, rows in rows_of.items():
        files = samples[name]
        if len(set(files)) < len(files) and len(rows) == 1:
            problems.append(f"line {rows[0].line} gives one file twice. Check the mate's name.")
        elif len(rows) > 1 and (
            len(set(files)) < len(files) or set(map(content_of, files)) != {Content.READS}
        ):
            places = [f"line {row.line} ({row.cell(columns.paths)})" for row in rows]
            problems.append(
                f"{' and '.join(places) if len(places) == 2 else a_few(places)} give one sample "
                f"name, {name!r}. Rename or remove one, or add a column headed 'sample'."
            )
    _refuse(sheet, problems)
    return samples


def _resolved(sheet: Path, files: tuple[Path, ...]) -> tuple[Path, ...]:
    """With a VCF's coverage, and with a sample's folder replaced by its files."""
    content = cell_content(files[0].name)
    if content is None and files[0].is_dir():
        return FolderSearch(sheet).one_sample(files[0]) or files
    return with_coverage(files[0]) if content == Content.CALLS and not files[1:] else files
