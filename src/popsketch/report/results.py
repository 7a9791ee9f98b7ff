"""A finished run or batch, as the report, the figures and the viewer files all need it.

A sample is known by its row in clusters.csv.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from popsketch.report import columns as tables
from popsketch.report.findings import PASSED, counted, read_about
from popsketch.report.labelling import Labelling, cluster_labelling, metadata_labelling
from popsketch.report.metadata import UserTables, shown_columns


@dataclass(frozen=True)
class Results:
    folder: Path
    about: dict[str, Any]  # fit.json, or batch.json
    columns: tables.Columns  # of clusters.csv
    levels: list[Labelling]
    strains: Labelling | None
    thresholds: dict[int, Labelling]  # by their SNPs
    metadata: list[Labelling]  # the only part of the user's tables that may be shown

    @property
    def names(self) -> list[str]:
        return self.columns["sample"]

    @property
    def groupings(self) -> list[Labelling]:
        """From the coarsest to the finest."""
        strains = [self.strains] if self.strains else []
        found = [*self.levels, *strains, *reversed(self.thresholds.values())]
        return [grouping for grouping in found if grouping.labels]

    @property
    def leading(self) -> Labelling | None:
        """The coarsest grouping that tells samples apart."""
        divided = (grouping for grouping in self.groupings if len(grouping.labels) > 1)
        return next(divided, next(iter(self.groupings), None))

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names)}

    @cached_property
    def passed(self) -> np.ndarray:
        return np.flatnonzero([status in PASSED for status in self.columns["status"]])

    @cached_property
    def summary(self) -> dict[str, dict[str, str]]:
        return {row["cluster"]: row for row in tables.read_records(self.folder / "summary.tsv")}

    def rows_of(self, names: list[str]) -> np.ndarray:
        return np.array([self.row_of[name] for name in names], np.int64)


def read_results(folder: Path, user_tables: UserTables) -> Results:
    columns = tables.read_columns(folder / "clusters.csv")

    def labelling(column: str, title: str) -> Labelling:
        return cluster_labelling(column, title, columns[column])

    strain = tables.strain_column(columns)
    return Results(
        folder,
        read_about(folder),
        columns,
        [labelling(level, level_title(level)) for level in tables.level_columns(columns)],
        labelling(strain, "Strain") if strain else None,
        {
            snps: labelling(column, f"Within {counted(snps, 'SNP')}")
            for snps, column in tables.threshold_columns(columns).items()
        },
        [
            metadata_labelling(_unlike(shown.title, columns), shown.cells, shown.is_reference)
            for shown in shown_columns(user_tables, columns["sample"])
        ],
    )


def level_title(column: str) -> str:
    return column.replace("_", " ").capitalize()


def _unlike(title: str, columns: tables.Columns) -> str:
    """A user's column named as one of ours, such as `strain`, must not take its place."""
    return f"{title} (yours)" if title.lower() in (*columns, "id") else title
