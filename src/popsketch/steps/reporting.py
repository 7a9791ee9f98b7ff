"""The report and the viewer files."""

from pathlib import Path
from typing import Any

from popsketch.report.page import write_report
from popsketch.report.viewers import write_viewers


def report(settings: dict[str, Any], out: Path) -> list[Path]:
    tree, reference = (settings[name] and Path(settings[name]) for name in ("tree", "reference"))
    write_report(out, reference, tree)
    write_viewers(out, tree)
    return [path for path in (out / "viewers").rglob("*") if path.is_file()]
