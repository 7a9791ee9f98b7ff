"""The metrics table: every level of a clustering against every column of reference labels."""

import logging
import re
from pathlib import Path

from popsketch.core.errors import InputError
from popsketch.evaluate.metrics import Agreement, compare
from popsketch.samples.labels import read_label_table
from popsketch.samples.names import match_names

log = logging.getLogger(__name__)

METRICS_HEADER = ("level", "reference", *Agreement._fields)
_LEVEL = re.compile(r"level_\d+")


def metrics_rows(clusters_path: Path, labels_path: Path) -> list[tuple]:
    """A row for each level and reference column, scored on the samples that have both."""
    clusters = read_label_table(clusters_path)
    labels = read_label_table(labels_path, clusters.samples)
    pairs = match_names(clusters.samples, labels.samples, labels_path).pairs
    rows = []
    for level, cluster_of in _label_columns(clusters.columns).items():
        for reference, class_of in _label_columns(labels.columns).items():
            both = [s for s, other in pairs.items() if s in cluster_of and other in class_of]
            if both:
                scores = compare([cluster_of[s] for s in both], [class_of[pairs[s]] for s in both])
                rows.append((level, reference, *scores))
    if not rows:
        raise InputError(
            f"{labels_path}: gives no label to any sample that has a cluster in {clusters_path}. "
            "Give labels for the clustered samples."
        )
    if (fewest := min(row[2] for row in rows)) < len(pairs):
        log.info(
            f"{labels_path}: left out {len(pairs) - fewest:,} of {len(pairs):,} samples at most, "
            "which have no cluster or no label. Column n says how many each score counts."
        )
    return rows


def _label_columns(columns: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
    """All columns; but of popsketch's own clusters.csv, only the levels."""
    if "status" in columns and "level_1" in columns:
        return {name: column for name, column in columns.items() if _LEVEL.fullmatch(name)}
    return columns
