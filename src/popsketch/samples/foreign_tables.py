"""Tables of the field that look like a sheet or a numeric matrix, and are neither."""

import math
import re
from collections import Counter

from popsketch.core.errors import InputError
from popsketch.samples.delimited import NUMBER, TITLE_ROWS, Row, Table, is_missing
from popsketch.samples.header import heading
from popsketch.samples.sheet_layout import cell_content

DISTANCES = (
    "is a matrix of distances between samples, which popsketch does not cluster. Give the "
    "alignment, VCF or assemblies that it was made from."
)
_PROFILES = (
    "holds allele profiles (MLST or cgMLST), whose numbers are names and not quantities. Give the "
    "assemblies, or an alignment of the alleles. If the numbers are quantities, write them with "
    "a decimal point."
)
_ROARY = (
    "lists gene names, not numbers. Give the gene_presence_absence.Rtab that Roary or Panaroo "
    "wrote beside it."
)
_JUDGED_COLUMNS = 200
_FEWEST_LOCI = 5
# chewBBACA's calls, several alleles as BIGSdb joins them, and mlst's `adk(12)`.
_ALLELE_CALL = re.compile(
    r"INF-\*?\d+|\*\d+|LNF|PLOT[35]|LOTSC|NIPH(EM)?|A[SL]M|PAMA|\d+(; ?\d+)+|\w+\(~?\d+\??\)"
)
_TYPE_HEADING = re.compile(r"(cg|wg|r)?st(mlst)?|sequencetype|clonalcomplex|hc\d+.*")
_LOCUS_HEADING = re.compile(r"(?i)(locus|allele)[_ ]?\d+|.*(protein|cds)\d+(\.fasta)?")


def refuse_foreign_table(table: Table) -> None:
    head = table.head
    width = max(len(row.cells) for row in head)
    at = next(at for at, row in enumerate(head) if len(row.cells) >= width - 1)
    header, rows = head[at], head[at + 1 :]
    for is_foreign, refusal in (
        (_is_roary, _ROARY),
        (_is_distance_matrix, DISTANCES),
        (_is_list_of_pairs, DISTANCES.replace("matrix", "list")),
        (_is_profiles, _PROFILES),
    ):
        if rows and at <= TITLE_ROWS and is_foreign(header, rows):
            raise InputError(f"{table.path}: {refusal}")


def _is_roary(header: Row, rows: list[Row]) -> bool:
    return "nonuniquegenename" in map(heading, header.cells[:3])


def _is_distance_matrix(header: Row, rows: list[Row]) -> bool:
    """Each row's name heads a column, and all the rows have one value there."""
    shift = len(rows[-1].raw) == len(header.raw) + 1  # R's header lacks the first cell
    column_of = {name: at + shift for at, name in enumerate(header.cells) if at + shift}
    if len(rows) < 2 or not all(row.cell(0) in column_of for row in rows):
        return False
    diagonal = {row.cell(column_of[row.cell(0)]) for row in rows}
    values = {cell for row in rows for cell in row.cells[1:_JUDGED_COLUMNS]}
    return len(diagonal) == 1 and not values <= {"0", "1"}


def _is_list_of_pairs(header: Row, rows: list[Row]) -> bool:
    """As `mash dist` and `snp-dists -m` write: two names and then numbers."""
    firsts, seconds = ({row.cell(at) for row in (header, *rows)} for at in (0, 1))
    repeated = bool(firsts & seconds) and min(len(firsts), len(seconds)) <= len(rows)
    return repeated and all(
        len(row.cells) > 2
        and not (NUMBER.fullmatch(row.cell(1)) or is_missing(row.cell(1)))
        and all(NUMBER.fullmatch(cell.partition("/")[0]) for cell in row.cells[2:])
        for row in rows
    )


def _is_profiles(header: Row, rows: list[Row]) -> bool:
    if "/" in rows[0].cell(0) and cell_content(rows[0].cell(0)) is not None:
        return False  # a sheet may have MLST alleles beside its paths
    if any(cell_content(cell) is not None for cell in rows[0].cells[1:_JUDGED_COLUMNS]):
        return False
    titles = header.cells[1:_JUDGED_COLUMNS]
    columns = [[row.cell(at) for row in rows] for at in range(1, len(titles) + 1)]
    loci = [cells for cells in columns if _holds_alleles(cells)]
    if len(loci) < max(_FEWEST_LOCI, len(columns) / 3):
        return False
    spellings = {cell for cells in loci for cell in cells if not is_missing(cell)}
    if spellings <= {"0", "1"}:
        return False
    if any(_ALLELE_CALL.fullmatch(cell) for cell in spellings):
        return True
    if any(NUMBER.fullmatch(c) and not _is_whole(c) for cells in columns[-3:] for c in cells):
        return False
    headings = [heading(cell) for cell in header.cells[:_JUDGED_COLUMNS]]
    return (
        header.cell(0).lstrip("#") == "FILE"
        or headings[:2] == ["id", "isolate"]
        or any(map(_TYPE_HEADING.fullmatch, headings))
        or (all(map(_LOCUS_HEADING.fullmatch, titles)) and not spellings <= {"0", "1", "2"})
        or _repeat_like_names(loci)
    )


def _is_whole(cell: str) -> bool:
    return cell.isdecimal() and len(cell) < 20


def _holds_alleles(cells: list[str]) -> bool:
    filled = [cell for cell in set(cells) if not is_missing(cell) and cell != "-1"]
    return bool(filled) and all(_is_whole(cell) or _ALLELE_CALL.fullmatch(cell) for cell in filled)


def _repeat_like_names(columns: list[list[str]]) -> bool:
    """Two samples' counts differ by 1 about as often as they agree. Allele numbers only agree."""
    pairs = equal = adjacent = 0
    values: set[int] = set()
    for cells in columns:
        counts = Counter(int(cell) for cell in cells if _is_whole(cell) and cell != "0")
        pairs += math.comb(len(cells), 2)
        equal += sum(math.comb(count, 2) for count in counts.values())
        adjacent += sum(count * counts[value + 1] for value, count in counts.items())
        values.update(counts)
    is_coded = len(values) < 10 or math.gcd(*values) > 1  # such as 0, 50 and 100
    return not is_coded and 10 * equal > pairs and equal > 3 * adjacent
