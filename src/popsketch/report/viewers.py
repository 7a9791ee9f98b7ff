"""Files for Microreact, Phandango, GrapeTree and iTOL, whose ids are the tips of one tree."""

import csv
import io
import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from textwrap import fill

import numpy as np

from popsketch.core.files import write_text
from popsketch.core.tables import spreadsheet_safe, write_table
from popsketch.core.trees import Tree
from popsketch.formats.newick import format_newick
from popsketch.report.labelling import NONE, Labelling
from popsketch.report.results import Results
from popsketch.report.trees import ShownTree
from popsketch.report.viewer_names import NOT_PLAIN, UNSAFE, viewer_ids

log = logging.getLogger(__name__)

_PLAIN_FOLDER = "plain_names"
_ITOL_LEGEND_MOST = 60
# In a heading, `:` is Phandango's sign for an option, and `__` is Microreact's.
_UNSAFE_HEADING = re.compile(rf"{UNSAFE.pattern}|:|__+")
_NOT_IN_FILE_NAME = re.compile(r"[^A-Za-z0-9_.-]+|(?<=^.{60}).+")
_LINE_BREAK, _TAG_START = re.compile(r"[^\S ]+"), re.compile(r"<(?=[A-Za-z/!])")
_INSTRUCTIONS = """\
Microreact  Upload microreact.csv and tree.nwk. The id column is "id".
Phandango   Drop phandango.csv and tree.tre on the page.
GrapeTree   Load tree.nwk, then grapetree.tsv. GrapeTree chooses its own colours.
iTOL        Upload tree.nwk, then drop each itol_*.txt on the tree."""


def write_viewers(folder: Path, results: Results, shown: ShownTree) -> None:
    tips = shown.tree.tips
    plain_ids = viewer_ids(tips, NOT_PLAIN)
    ids = plain_ids if [*plain_ids.values()] == [*plain_ids] else viewer_ids(tips, UNSAFE)
    if tips:
        _write_files(folder, results, shown, ids)
    if plain_ids != ids:
        _write_files(folder / _PLAIN_FOLDER, results, shown, plain_ids)
    if renamed := sum(name != changed for name, changed in ids.items()):
        log.info(f"{renamed} name(s) are changed in the viewer files: see viewers/renamed.tsv.")
    write_text(folder / "README.txt", _readme(results, shown, renamed, plain_ids != ids))


def _write_files(folder: Path, results: Results, shown: ShownTree, ids: dict[str, str]) -> None:
    newick = _newick(shown, [ids[tip] for tip in shown.tree.tips])
    write_text(folder / "tree.nwk", newick)
    write_text(folder / "tree.tre", newick)

    samples = np.sort(results.rows_of(shown.tree.tips))
    tips = [ids[results.names[row]] for row in samples.tolist()]
    microreact, phandango, grapetree = {"id": tips}, {"id": tips}, {"ID": tips}
    others = [*filter(None, [results.strains]), *results.thresholds.values(), *results.metadata]
    headings = viewer_ids([own.column for own in (*results.levels, *others)], _UNSAFE_HEADING)
    file_names = viewer_ids([*headings], _NOT_IN_FILE_NAME)

    def add(labelling: Labelling) -> None:
        safe = replace(labelling, labels=[*map(_as_text, labelling.labels)])
        heading = headings[labelling.column]
        labels, colours = safe.labels_of(samples), safe.colours_of(samples)
        microreact.update({heading: labels, f"{heading}__colour": colours})
        phandango.update({heading: labels, f"{heading}:colour": colours})
        grapetree[heading] = labels
        strip = _itol_strip(heading, safe, samples, zip(tips, colours, labels, strict=True))
        write_text(folder / f"itol_{file_names[labelling.column]}.txt", strip)

    for level in results.levels:
        add(level)
    for column, cells in results.columns.items():
        if column.startswith("support_") or column in ("mosaic", "novel_at", "batch_clone"):
            microreact[column] = grapetree[column] = [cells[row] for row in samples.tolist()]
    for labelling in others:
        add(labelling)
    for name, columns in (
        ("microreact.csv", microreact),
        ("phandango.csv", phandango),
        ("grapetree.tsv", grapetree),
    ):
        lines = _lines([columns], zip(*columns.values(), strict=True), name.endswith(".csv"))
        write_text(folder / name, lines)
    renamed = [pair for pair in ids.items() if pair[0] != pair[1]]
    write_table(folder / "renamed.tsv", ("sample", "viewer_id"), renamed)


def _as_text(label: str) -> str:
    """On one line, and neither a formula nor a tag. An MIC such as <0.5 stays as it is."""
    return spreadsheet_safe(_TAG_START.sub("< ", _LINE_BREAK.sub(" ", label)))


def _lines(head: Iterable[Iterable[str]], rows: Iterable[Sequence[str]], commas: bool) -> str:
    """The cells are safe already: checking each again would take most of the time."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="," if commas else "\t", lineterminator="\n")
    writer.writerows(head)
    writer.writerows(rows)
    return text.getvalue()


def _newick(shown: ShownTree, tips: list[str]) -> str:
    if len(tips) == 1:  # viewers know a tree by its opening bracket, which a lone tip lacks
        return format_newick(Tree(tips, [1, -1], [0.0, 0.0]))
    if shown.newick and tips == shown.tree.tips:
        return shown.newick
    return format_newick(replace(shown.tree, tips=tips))


def _itol_strip(
    heading: str, labelling: Labelling, samples: np.ndarray, data: Iterable[tuple[str, str, str]]
) -> str:
    head: list[Sequence[str]] = [
        *(["DATASET_COLORSTRIP"], ["SEPARATOR TAB"], ["DATASET_LABEL", heading]),
        *(["COLOR", "#2a6fbb"], ["COLOR_BRANCHES", "0"]),
    ]
    codes = np.setdiff1d(labelling.codes[samples], [NONE]).tolist()
    if 0 < len(codes) <= _ITOL_LEGEND_MOST:
        head += [
            ("LEGEND_TITLE", heading),
            ("LEGEND_SHAPES", *"1" * len(codes)),
            ("LEGEND_COLORS", *(labelling.colours[code] for code in codes)),
            ("LEGEND_LABELS", *(labelling.labels[code] for code in codes)),
        ]
    return _lines([*head, ["DATA"]], (row for row in data if row[2]), commas=False)


def _readme(results: Results, shown: ShownTree, renamed: int, plain: bool) -> str:
    notes = [f"tree.nwk and tree.tre are the same. {shown.about}"]
    if results.metadata:
        titles = ", ".join(column.title for column in results.metadata)
        notes.append(
            f"These files carry your columns {titles}. Microreact and iTOL are web services, so "
            "upload them only if those columns may leave your lab."
        )
    if failed := len(results.names) - len(results.passed):
        notes.append(f"{failed} sample(s) failed quality control and are left out: see qc.tsv.")
    if renamed:
        notes.append(f"{renamed} name(s) are changed, as listed in renamed.tsv.")
    if plain:
        notes.append(
            "Some names hold a space or one of ( ) [ ] : ; | which not every viewer reads in a "
            f"tree. In {_PLAIN_FOLDER}/ those characters are underscores. Use its files for "
            "GrapeTree, and for another viewer if tips lack their colours."
        )
    title = "The clusters in tree viewers, in the colours of report.html"
    return "\n\n".join([title, _INSTRUCTIONS, *(fill(note, 90) for note in notes)]) + "\n"
