"""Checking that the user's tables and tree are of the run's samples."""

from pathlib import Path
from typing import Any

from popsketch.core.quiet import quietly
from popsketch.formats.newick import read_tree
from popsketch.report.metadata import check_columns
from popsketch.samples.labels import read_label_table
from popsketch.samples.names import match_names
from popsketch.store.survey import read_survey


def match_names_in(settings: dict[str, Any], verdicts: Path) -> None:
    survey = read_survey(verdicts)
    paths = (settings[name] for name in ("reference", "metadata", "tree"))
    reference, metadata, tree = (path and Path(path) for path in paths)
    with quietly():
        for table in filter(None, (reference, metadata)):
            match_names(survey.status, read_label_table(table, survey.status).samples, table)
        check_columns(reference, metadata, settings["columns"], list(survey.status))
        if tree:
            match_names(survey.fitted, read_tree(tree).tips, tree)
