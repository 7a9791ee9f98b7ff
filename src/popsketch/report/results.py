"""A finished run's clusters and dendrogram, as the report and the viewer files both need them."""

from dataclasses import dataclass
from pathlib import Path

from popsketch.core.tables import read_own_table
from popsketch.core.trees import Tree
from popsketch.formats.newick import parse_newick
from popsketch.report.colours import colours_of


@dataclass(frozen=True)
class Results:
    rows: list[dict[str, str]]  # of clusters.csv
    fitted: list[dict[str, str]]  # those of the rows that have a cluster
    colours: dict[str, dict[str, str]]  # level_N -> cluster -> colour

    @property
    def levels(self) -> list[str]:
        return list(self.colours)

    @property
    def fitted_names(self) -> list[str]:
        return [row["sample"] for row in self.fitted]


def read_results(run: Path) -> Results:
    rows = read_own_table(run / "clusters.csv")
    fitted = [row for row in rows if row["level_1"]]
    levels = [column for column, cell in fitted[0].items() if column.startswith("level_") and cell]
    colours = {level: colours_of(row[level] for row in fitted) for level in levels}
    return Results(rows, fitted, colours)


def read_dendrogram(run: Path) -> Tree:
    return parse_newick((run / "dendrogram.nwk").read_bytes().decode())
