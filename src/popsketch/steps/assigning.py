"""Placing new genomes in the clusters of an earlier run."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from popsketch.core.records import STATE
from popsketch.core.results import install
from popsketch.core.versions import versions
from popsketch.model.assign import assign as assign_into
from popsketch.report.metadata import UserTables
from popsketch.settings.assignment import batch_identity
from popsketch.steps.reporting import report_batch


def assign(settings: dict[str, Any], out: Path, threads: int) -> list[Path]:
    model, queries = Path(settings["model"]), Path(settings["queries"])
    provenance = {"batch": batch_identity(settings), "versions": versions()}
    with TemporaryDirectory(dir=out / STATE) as staged:
        assign_into(
            model, queries, Path(staged), settings["missing_as_reference"], threads, provenance
        )
        report_batch(Path(staged), UserTables.of(settings | {"reference": None}))
        return install(Path(staged), out)
