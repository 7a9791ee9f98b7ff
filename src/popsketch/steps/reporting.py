"""The report, the figures and the viewer files."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from popsketch.core.quiet import quietly
from popsketch.core.records import STATE
from popsketch.core.results import install
from popsketch.report.metadata import UserTables
from popsketch.report.results import read_results
from popsketch.report.write import write_report


def report(settings: dict[str, Any], out: Path) -> list[Path]:
    tables, tree = UserTables.of(settings), settings["tree"] and Path(settings["tree"])
    with quietly():  # the summary has said what there is to say of the tables
        results = read_results(out, tables)
    with TemporaryDirectory(dir=out / STATE) as staged:
        write_report(Path(staged), results, tables, tree)
        return install(Path(staged), out)


def report_batch(batch: Path, tables: UserTables) -> None:
    """Add them to the staged folder of a batch."""
    write_report(batch, read_results(batch, tables), tables, None)
