"""report.html: one file that needs no network."""

import json
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from popsketch.core.files import write_text
from popsketch.report.columns import read_records
from popsketch.report.figures.figure import Figure
from popsketch.report.findings import (
    NEW,
    UNSTABLE_BELOW,
    cluster_noun,
    counted,
    findings,
    sample_noun,
)
from popsketch.report.metadata import UserTables
from popsketch.report.page_data import MOST_COLUMNS
from popsketch.report.results import Results, level_title
from popsketch.report.trees import ShownTree

_HERE = Path(__file__).parent
_SCRIPTS = (
    *("data", "widgets", "table", "plot", "saving", "rows", "map", "network", "timeline"),
    *("agreement", "clusters", "search", "samples", "cards", "main"),
)
_TEMPLATES = Environment(
    loader=FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
# Compiled on import, which under `popsketch run` is done long before the report's turn.
_PAGE, _METHODS = map(_TEMPLATES.get_template, ("report.html", "methods.html"))


def write_page(
    path: Path,
    results: Results,
    user_tables: UserTables,
    tree: ShownTree,
    figures: dict[str, Figure],
    data: dict[str, Any],
) -> None:
    page = _PAGE.render(
        about=results.about,
        results=results,
        found=findings(results.folder, results.about, results.columns),
        tiles=_tiles(results),
        carried=[column.title for column in results.metadata[:MOST_COLUMNS]],
        reference=user_tables.reference and user_tables.reference.name,
        metrics=[*read_records(results.folder / "metrics.tsv")],
        tree=tree,
        methods=_METHODS,
        figures=figures,
        data=data,
        noun=sample_noun(results.about),
        unstable_below=UNSTABLE_BELOW,
        counted=counted,
        level_title=level_title,
        data_json=_script_safe_json(data),
        style=_asset("report.css"),
        script="\n".join(_asset(f"{name}.js") for name in _SCRIPTS),
    )
    write_text(path, page)


def _tiles(results: Results) -> list[tuple[int, str, str]]:
    """The numbers at the top: each with its words, and where its link leads."""

    def tile(count: int, noun: str, after: str, link: str) -> tuple[int, str, str]:
        return count, f"{counted(count, noun).partition(' ')[2]} {after}".strip(), link

    noun, is_batch = sample_noun(results.about), results.about["is_batch"]
    tiles = [
        tile(len(results.passed), noun, "placed" if is_batch else "clustered", "#samples-section")
    ]
    if is_batch:
        novel = sum(map(bool, results.columns["novel_at"]))
        tiles.append((novel, "new at some level", "#find=new"))
    elif len(results.levels[0].labels) > 1 or results.leading is not results.strains:
        count = len(results.levels[0].labels)
        tiles.append(tile(count, cluster_noun(results.about), "", "#clusters=level_1"))
    if strains := results.strains:
        count = sum(name.startswith(NEW) or not is_batch for name in strains.labels)
        tiles.append(tile(count, "new " * is_batch + "strain", "", f"#clusters={strains.column}"))
    for snps, clusters in results.thresholds.items():
        within, link = f"within {counted(snps, 'SNP')}", f"#clusters={clusters.column}"
        tiles.append(tile(len(clusters.labels), "outbreak cluster", within, link))
    failed = len(results.names) - len(results.passed)
    return [*tiles, (failed, "failed quality control", "#failed-section" * bool(failed))]


def _script_safe_json(data: dict[str, Any]) -> str:
    """With no `<` left, no name can end the script element or open a comment in it."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def _asset(name: str) -> str:
    return (_HERE / "assets" / name).read_text(encoding="utf-8")
