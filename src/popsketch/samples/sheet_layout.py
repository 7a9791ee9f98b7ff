"""Where a sample sheet keeps its names and paths, with or without a header."""

import os
from dataclasses import dataclass

from popsketch.samples.delimited import Row, Table, heading, sample_column
from popsketch.samples.names import ASSEMBLY_ENDINGS, FASTA_ENDINGS, READ_ENDINGS, file_ending

_PATH_HEADINGS = (
    *("path", "paths", "filepath", "assemblypath", "fastapath", "fasta", "file", "files"),
    *("filename", "assembly", "contigs"),
)


@dataclass(frozen=True)
class Layout:
    paths: int
    names: int | None  # None: samples are named after their files
    first_line: int
    title: list[Row]


def find_layout(table: Table) -> Layout | None:
    """None if neither a heading nor the files' endings show a column of paths."""
    head = table.head
    first = next((at for at, row in enumerate(head) if _file_columns(row)), len(head))
    example = head[first] if first < len(head) else None
    for at in reversed(range(first)):
        if columns := _headed_columns(head[at], example):
            return Layout(*columns, head[at].line + 1, head[:at])
    if example is None:
        return None
    paths = _file_columns(example)[0]
    while first and _is_entry(table, head[first - 1], example, paths):
        first -= 1
    names = 0 if paths else 1 if len(example.cells) == 2 else None
    return Layout(paths, names, head[first].line, head[:first])


def _is_entry(table: Table, row: Row, example: Row, paths: int) -> bool:
    """Whether a row with no usual ending is a sample's all the same, and no title."""
    cell, folder = row.cell(paths), os.path.dirname(example.cell(paths))
    beside_example = bool(folder) and os.path.dirname(cell) == folder
    return beside_example or os.path.isfile(table.path.parent / cell)


def _file_columns(row: Row) -> list[int]:
    """The columns that name sequence files, the likeliest to be the assemblies' paths first."""
    endings = [file_ending(cell) for cell in row.cells]
    found = [at for at, ending in enumerate(endings) if ending in ASSEMBLY_ENDINGS + READ_ENDINGS]
    # The first column comes late because sample names may end like files.
    return sorted(
        found,
        key=lambda at: (endings[at] in READ_ENDINGS, at == 0, endings[at] not in FASTA_ENDINGS),
    )


def _headed_columns(row: Row, example: Row | None) -> tuple[int, int | None] | None:
    """The columns of paths and of names, if `row` is a header."""
    header, files = row.cells, _file_columns(example) if example else []
    if example and len(example.raw) == len(row.raw) + 1 and example.cell(0) == "1":
        header = ["", *header]  # R's write.table gives its row numbers no heading
    headings = [heading(cell) for cell in header]
    headed = [headings.index(name) for name in _PATH_HEADINGS if name in headings]
    names = sample_column(header)
    if not headed and (names is None or not files or len(header) < 2):
        return None
    paths = ([at for at in headed if at in files] or files or headed)[0]
    if names is None or names == paths:
        names = next((at for at in range(paths) if header[at : at + 1] != [""]), None)
    return paths, names
