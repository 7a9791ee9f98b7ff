"""The clusters against the user's phylogeny and reference labels."""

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
                if column.startswith("level_") and cluster:
                    members[cluster].append(row["sample"])
        clades = monophyly(Path(settings["tree"]), members)
    described = read_json(staged / DESCRIPTIONS)
    rows = [row | {"monophyletic": _ANSWERS[clades.get(row["cluster"])]} for row in described]
    write_table(table, list(rows[0]), (list(row.values()) for row in rows))


def evaluate(settings: dict[str, Any], clusters: Path, table: Path) -> None:
    from popsketch.evaluate.table import METRICS_HEADER, metrics_rows

    rows = metrics_rows(clusters, Path(settings["reference"])) if settings["reference"] else []
    write_table(table, METRICS_HEADER, rows)
