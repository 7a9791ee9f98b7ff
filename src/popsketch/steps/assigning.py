"""Placing new genomes in the clusters of an earlier run."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from popsketch.core.records import STATE
from popsketch.core.results import install
from popsketch.model.assign import assign as assign_into


def assign(settings: dict[str, Any], out: Path, threads: int) -> list[Path]:
    model, queries = Path(settings["model"]), Path(settings["queries"])
    with TemporaryDirectory(dir=out / STATE) as staged:
        assign_into(model, queries, Path(staged), settings["missing_as_reference"], threads)
        return install(Path(staged), out)
