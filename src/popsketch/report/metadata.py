"""Which columns of the user's tables may be shown. No other code here reads those tables."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from popsketch.core.errors import UsageError
from popsketch.core.quiet import quietly
from popsketch.core.wording import a_few
from popsketch.samples.labels import LabelTable, read_label_table
from popsketch.samples.names import match_names

# A column in which nearly every sample has a value of its own identifies, and does not classify.
_IDENTIFYING_SHARE, _FEWEST_TO_TELL = 0.9, 10


@dataclass(frozen=True)
class UserTables:
    reference: Path | None = None
    metadata: Path | None = None
    columns: Sequence[str] | None = None

    @classmethod
    def of(cls, settings: dict[str, Any]) -> Self:
        reference, metadata = (settings[name] for name in ("reference", "metadata"))
        return cls(reference and Path(reference), metadata and Path(metadata), settings["columns"])


@dataclass(frozen=True)
class ShownColumn:
    title: str
    cells: list[str]  # for each sample, or ""
    is_reference: bool


def check_columns(
    reference: Path | None,
    metadata: Path | None,
    columns: Sequence[str] | None,
    samples: Sequence[str] | None = None,
) -> None:
    """Refuse a mistyped name before any long work."""
    if columns:
        _named(columns, [read_label_table(path, samples) for path in (metadata, reference) if path])


def shown_columns(tables: UserTables, samples: list[str]) -> list[ShownColumn]:
    """The metadata, or with `columns` only those; and a reference that is one column of labels."""
    metadata, reference = (
        read_label_table(path, samples) if path else LabelTable([], {})
        for path in (tables.metadata, tables.reference)
    )
    named = _named(tables.columns or (), [metadata, reference])
    of_metadata = [title for title in named or metadata.columns if title in metadata.columns]
    allowed = reference.columns if _is_one_classification(reference) else named
    # A heading that both tables have means the metadata's.
    of_reference = [t for t in allowed if t in reference.columns and t not in of_metadata]
    shown = []
    for path, table, titles in (
        (tables.metadata, metadata, of_metadata),
        (tables.reference, reference, of_reference),
    ):
        if path and titles:
            with quietly() if table is reference else nullcontext():  # scoring tells of that one
                pairs = match_names(samples, table.samples, path).pairs
            rows = [pairs.get(sample, "") for sample in samples]
            for title in titles:
                cells = [table.columns[title].get(row, "") for row in rows]
                shown.append(ShownColumn(title, cells, table is reference))
    return [column for column in shown if any(column.cells)]


def _is_one_classification(table: LabelTable) -> bool:
    if len(table.columns) != 1:
        return False
    (column,) = table.columns.values()
    distinct = len(set(column.values()))
    return len(column) < _FEWEST_TO_TELL or distinct <= _IDENTIFYING_SHARE * len(column)


def _named(columns: Sequence[str], tables: list[LabelTable]) -> list[str]:
    """The headings that these names mean, in any letter case if that leaves no doubt."""
    titles = list(dict.fromkeys(title for table in tables for title in table.columns))
    if columns and not titles:
        raise UsageError("--columns chooses among the columns of a table. Give --metadata too.")
    named = []
    for name in map(str.strip, columns):
        alike = [name] if name in titles else [t for t in titles if t.casefold() == name.casefold()]
        if len(alike) != 1:
            raise UsageError(
                f"--columns: no table has a column {name!r} beside its sample names. "
                f"Choose from {a_few(titles, 30)}."
            )
        named += alike
    return list(dict.fromkeys(named))
