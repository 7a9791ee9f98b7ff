"""Where a sample sheet keeps its names and paths, with or without a header."""

import logging
import os
import re
from dataclasses import dataclass

from popsketch.samples.choice import choose
from popsketch.samples.delimited import TITLE_ROWS, Row, Table, is_missing
from popsketch.samples.file_names import CONTENT_OF_ENDING, COVERAGE_ENDING, Content
from popsketch.samples.header import (
    SURE_HEADINGS,
    are_distinct,
    are_row_numbers,
    column_label,
    heading,
    heading_evidence,
    sample_column,
)
from popsketch.samples.names import FASTA_ENDINGS, file_ending

log = logging.getLogger(__name__)

_PATH_HEADINGS = (
    *("path", "paths", "filepath", "assemblypath", "fastapath", "fasta", "file", "files"),
    *("filename", "assembly", "contigs", "vcf", "folder", "fastq", "fastq1", "r1", "reads"),
)
_TRIED_ROWS = 20  # whose files are looked for


@dataclass(frozen=True)
class Layout:
    header: Row | None
    title: list[Row]
    first_line: int


@dataclass(frozen=True)
class Columns:
    paths: int
    reads: list[int]  # every column with a FASTQ file in it
    names: int | None  # None: samples are named after their files


def cell_content(cell: str) -> Content | None:
    return CONTENT_OF_ENDING.get(file_ending(cell)) if "." in cell else None


def exists(table: Table, cell: str) -> bool:
    return bool(cell) and os.path.exists(table.path.parent / os.path.expanduser(cell))


def is_header(cells: list[str]) -> bool:
    """Whether they head both names and paths."""
    has_paths = any(heading_evidence(cell, _PATH_HEADINGS) for cell in cells[:50])
    return has_paths and sample_column(cells[:50]) is not None and not any(map(cell_content, cells))


def find_layout(table: Table, head: list[Row]) -> Layout | None:
    """None if neither a heading, nor the files' endings, nor the files show a column of paths."""
    top = next((at for at, row in enumerate(head[: TITLE_ROWS + 1]) if is_header(row.cells)), 0)
    first = next((at for at in range(top, len(head)) if _file_columns(head[at])), None)
    if first is None:
        found = (at for at, row in enumerate(head[:_TRIED_ROWS]) if _lists_a_path(table, row))
        first = next(found, len(head))
    example = head[first] if first < len(head) else None
    for at in reversed(range(first)):
        if any(heading_evidence(cell, _PATH_HEADINGS) for cell in head[at].cells[:50]) or (
            example and len(head[at].cells) > 1 and sample_column(head[at].cells) is not None
        ):
            return Layout(_aligned(head[at], example), head[:at], head[at].line + 1)
    if example is None:
        return None
    while first and _is_entry(table, head[first - 1], example):
        first -= 1
    if first and 1 < len(head[first - 1].cells) >= len(example.cells):
        log.info(f"{table.path}: took line {head[first - 1].line} as the header.")
        return Layout(head[first - 1], head[: first - 1], head[first].line)
    return Layout(None, head[:first], head[first].line)


def _file_columns(row: Row) -> list[int]:
    return [at for at, cell in enumerate(row.cells) if cell_content(cell) is not None]


def _lists_a_path(table: Table, row: Row) -> bool:
    return (
        0 < len(row.cells) < 3 and "/" in row.cells[-1].strip("/") and exists(table, row.cells[-1])
    )


def _aligned(header: Row, example: Row | None) -> Row:
    """R's write.table gives its row numbers no heading."""
    short = example and len(example.raw) == len(header.raw) + 1 and example.cell(0) == "1"
    return Row(header.line, ["", *header.raw]) if short else header


def _is_entry(table: Table, row: Row, example: Row) -> bool:
    """Whether a row with no usual ending is a sample's all the same, and no title."""
    column = (_file_columns(example) or [len(example.cells) - 1])[-1]
    cell, folder = row.cell(column), os.path.dirname(example.cell(column))
    ours, theirs = (re.sub(r"\d+", "0", one.cell(0)) for one in (row, example))
    named_alike = "0" in ours and ours == theirs
    return named_alike or (bool(folder) and os.path.dirname(cell) == folder) or exists(table, cell)


def find_columns(table: Table, header: Row | None, rows: list[Row]) -> Columns:
    width = max(len(row.raw) for row in [header or rows[0], *rows])
    columns = [[row.cell(at) for row in rows] for at in range(width)]
    titles = [header.cell(at) if header else "" for at in range(width)]
    # Only a column that may hold a FASTQ file is searched through: a sheet can be long.
    reads = [
        at
        for at, cells in enumerate(columns)
        if any(mark in " ".join(cells).lower() for mark in (".fq", ".fastq"))
        and any(cell_content(cell) == Content.READS for cell in cells)
    ]
    paths = _paths_column(table, header, columns, titles, reads)
    others = [at for at in range(width) if at != paths and at not in reads]
    return Columns(paths, reads, _names_column(table, header, columns, titles, others, paths))


def _paths_column(
    table: Table, header: Row | None, columns: list[list[str]], titles: list[str], reads: list[int]
) -> int:
    evidence = {}
    for at, cells in enumerate(columns):
        filled = [cell for cell in cells if not is_missing(cell)]
        tried = filled[:_TRIED_ROWS]
        contents = [content for cell in tried if (content := cell_content(cell)) is not None]
        headed = heading_evidence(titles[at], _PATH_HEADINGS)
        found = any(exists(table, cell) for cell in tried if contents or headed or "/" in cell)
        if (contents or headed or found) and at not in reads[1:]:
            evidence[at] = (
                bool(filled) and not tried[0].endswith(COVERAGE_ENDING),
                at in reads or 2 * len(set(filled)) > len(filled),  # not the reference's
                found and bool(contents or headed),
                max(contents, default=-1),
                headed,
                any(file_ending(cell) in FASTA_ENDINGS for cell in tried),
                at > 0 or len(columns) > 2,  # of two columns, names come first
                not heading_evidence(titles[at]),
            )
    remedy = "Head the right one 'path'."
    return choose(table.path, "the paths", evidence, remedy, lambda at: column_label(header, at))


def _names_column(
    table: Table,
    header: Row | None,
    columns: list[list[str]],
    titles: list[str],
    others: list[int],
    paths: int,
) -> int | None:
    """Names are headed as such, or are part of the paths, or stand to the left of them."""
    evidence = {}
    for at in others:
        cells, headed = columns[at], heading_evidence(titles[at])
        tried = zip(cells[:_TRIED_ROWS], columns[paths], strict=False)
        numbered = are_row_numbers(cells)
        in_paths = not numbered and all(cell and cell in path for cell, path in tried if path)
        if header and not titles[at] and numbered:
            continue
        is_pair = not header and len(columns) == 2
        if headed or (any(cells) and (at < paths or in_paths or is_pair)):
            sure = heading(titles[at]) in SURE_HEADINGS
            evidence[at] = sure, are_distinct(cells), headed, in_paths, not numbered
    if not evidence:
        return None
    remedy = "Head the right one 'sample'."
    what = "the samples' names"
    return choose(table.path, what, evidence, remedy, lambda at: column_label(header, at))
