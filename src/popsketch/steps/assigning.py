"""Placing new genomes in the clusters of an earlier run."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from popsketch.core.quiet import quietly
from popsketch.core.records import STATE
from popsketch.core.results import install
from popsketch.core.versions import versions
from popsketch.model.assign import assign as assign_into
from popsketch.report.metadata import UserTables, check_columns
from popsketch.samples.labels import check_label_table
from popsketch.settings.assignment import batch_identity
from popsketch.steps.reporting import report_batch


def assign(settings: dict[str, Any], out: Path, threads: int) -> list[Path]:
    model, queries = Path(settings["model"]), Path(settings["queries"])
    provenance: dict[str, object] = {"batch": batch_identity(settings), "versions": versions()}
    tables = UserTables.of(settings | {"reference": None})
    with quietly():  # a bad table stops the work before it starts
        if tables.metadata:
            check_label_table(tables.metadata)
        check_columns(None, tables.metadata, tables.columns)
    with TemporaryDirectory(dir=out / STATE) as staged:
        assign_into(
            model, queries, Path(staged), settings["missing_as_reference"], threads, provenance
        )
        report_batch(Path(staged), tables)
        return install(Path(staged), out)
