"""The clusters against the user's phylogeny, metadata and reference labels."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from popsketch.core.files import read_json
from popsketch.core.tables import read_own_table, write_table
from popsketch.evaluate.monophyly import monophyly

DESCRIPTIONS = ".descriptions.json"  # in the staged fit: the summary, but for what is added here

_ANSWERS = {True: "yes", False: "no", None: ""}


def summary(settings: dict[str, Any], clusters: Path, staged: Path, table: Path) -> None:
    clades = {}
    if settings["tree"]:
        members = defaultdict(list)
        for row in read_own_table(clusters):
            for column, cluster in row.items():
                if (column.startswith("level_") or column == "strain") and cluster:
                    members[cluster].append(row["sample"])
        clades = monophyly(Path(settings["tree"]), members)
    described = read_json(staged / DESCRIPTIONS)
    rows = [row | {"monophyletic": _ANSWERS[clades.get(row["cluster"])]} for row in described]
    briefs = _metadata_in_brief(settings, clusters.parent, [row["cluster"] for row in rows])
    cells = zip(rows, *briefs.values(), strict=True)
    write_table(table, [*rows[0], *briefs], ([*row.values(), *more] for row, *more in cells))


def _metadata_in_brief(
    settings: dict[str, Any], out: Path, clusters: list[str]
) -> dict[str, list[str]]:
    if not (settings["metadata"] or settings["reference"]):
        return {}
    from popsketch.report.briefs import summary_columns
    from popsketch.report.metadata import UserTables
    from popsketch.report.results import read_results

    results = read_results(out, UserTables.of(settings))
    groupings = [*results.levels, *filter(None, [results.strains])]
    return summary_columns(groupings, results.metadata, clusters)


def evaluate(settings: dict[str, Any], clusters: Path, table: Path) -> None:
    from popsketch.evaluate.table import METRICS_HEADER, metrics_rows

    rows = metrics_rows(clusters, Path(settings["reference"])) if settings["reference"] else []
    write_table(table, METRICS_HEADER, rows)
