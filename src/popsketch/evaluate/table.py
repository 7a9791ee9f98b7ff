"""The metrics table: every level of a clustering against every column of reference labels."""

import logging
import re
from collections.abc import Collection
from itertools import compress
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
    clusters = read_label_table(clusters_path, wanted=_scored)
    labels = read_label_table(labels_path, clusters.samples, _scored)
    pairs = match_names(clusters.samples, labels.samples, labels_path).pairs
    references = {
        name: list(map(class_of.get, pairs.values())) for name, class_of in labels.columns.items()
    }
    rows = []
    for level, cluster_of in clusters.columns.items():
        found = list(map(cluster_of.get, pairs))
        for reference, classes in references.items():
            both = list(map(all, zip(found, classes, strict=True)))
            if any(both):
                scores = compare(list(compress(found, both)), list(compress(classes, both)))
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


def _scored(titles: Collection[str]) -> list[str]:
    """All columns; but of popsketch's own clusters.csv, only the levels."""
    is_ours = "status" in titles and "level_1" in titles
    return [title for title in titles if not is_ours or _LEVEL.fullmatch(title)]
