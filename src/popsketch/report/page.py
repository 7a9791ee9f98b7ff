"""report.html: one file that needs no network."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from popsketch.core.files import read_json, write_text
from popsketch.core.quiet import quietly
from popsketch.core.tables import read_own_table
from popsketch.formats.phylogeny import read_phylogeny
from popsketch.report.figures import figure_data, level_title
from popsketch.report.metadata import UserTables, shown_columns
from popsketch.report.results import Results, read_results

_HERE = Path(__file__).parent
_SCRIPTS = ("data", "widgets", "plot", "map", "tree", "heatmaps", "agreement", "tables", "main")


def write_report(run: Path, reference: Path | None, tree: Path | None) -> None:
    results, fit = read_results(run), read_json(run / "fit.json")
    summary = read_own_table(run / "summary.tsv")
    with quietly():
        names = [row["sample"] for row in results.rows]
        references = {c.title: c.cells for c in shown_columns(UserTables(reference), names)}
        on_phylogeny = len(read_phylogeny(tree, results.fitted_names)[0].tips) if tree else 0
    data = figure_data(run, fit["kind"], results, summary, references)
    templates = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"thousands": "{:,}".format, "level_title": level_title}
    page = templates.get_template("report.html").render(
        fit=fit,
        samples=len(results.rows),
        fitted=len(results.fitted),
        levels=_level_facts(results, summary, fit),
        mosaics=sum(bool(row.get("mosaic")) for row in results.fitted),
        failed=_failed_samples(run, results),
        metrics=read_own_table(run / "metrics.tsv"),
        reference=reference and reference.name,
        phylogeny=tree and tree.name,
        on_phylogeny=on_phylogeny,
        data=data,
        data_json=_script_safe_json(data),
        style=_text(_HERE / "assets" / "report.css"),
        plotly=_text(_plotly_script()),
        script="\n".join(_text(_HERE / "assets" / f"{name}.js") for name in _SCRIPTS),
    )
    write_text(run / "report.html", page)


def _level_facts(
    results: Results, summary: list[dict[str, str]], fit: dict[str, Any]
) -> list[dict[str, Any]]:
    facts = []
    for (level, clusters), fitted in zip(results.colours.items(), fit["levels"], strict=True):
        rows = [row for row in summary if row["cluster"] in clusters]
        facts.append(
            {
                "name": level,
                "clusters": len(rows),
                "diffuse": [row["cluster"] for row in rows if row["diffuse"] == "yes"],
                "monophyletic": sum(row["monophyletic"] == "yes" for row in rows),
                "baps_score": fitted["baps_score"],
            }
        )
    return facts


def _failed_samples(run: Path, results: Results) -> list[dict[str, str]]:
    if len(results.fitted) == len(results.rows):
        return []
    fitted = set(results.fitted_names)
    return [row for row in read_own_table(run / "qc.tsv") if row["sample"] not in fitted]


def _script_safe_json(data: dict[str, Any]) -> str:
    """With no `<` left, no name can end the script element or open a comment in it."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def _plotly_script() -> Path:
    """Found without importing plotly, whose Python side is slow to load and not needed."""
    package = find_spec("plotly")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'plotly'")
    return Path(package.origin).parent / "package_data" / "plotly.min.js"


def _text(path: Path) -> str:
    return path.read_bytes().decode()
