"""The tables that tell of a fit."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from popsketch.core.tables import write_table
from popsketch.methods.baps.levels import Level
from popsketch.methods.baps.support import NO_SECOND
from popsketch.methods.flat.pca import Components
from popsketch.model.fit.data import ClusteringInput
from popsketch.model.fit.names import name_order, parent_name
from popsketch.model.fit.result import Fit
from popsketch.model.fit.summary import Description, describe

Columns = dict[str, Sequence[object]]


def certainty_columns(levels: list[Level], names: list[list[str]]) -> Columns:
    columns: Columns = {}
    for number, (level, named) in enumerate(zip(levels, names, strict=True), 1):
        if level.support is not None and level.second is not None:
            columns[f"support_{number}"] = level.support.round(3).tolist()
            seconds = level.second.tolist()
            columns[f"second_{number}"] = ["" if at == NO_SECOND else named[at] for at in seconds]
    return columns


def write_clusters(
    path: Path, status: Mapping[str, str], placed: list[str], levels: list[list[str]], more: Columns
) -> None:
    """A row for each sample in `status`. The other columns cover the `placed` ones."""
    row_of = {sample: row for row, sample in enumerate(placed)}

    def cells(sample: str, columns: Sequence[Sequence[object]]) -> list[object]:
        return [column[row_of[sample]] if sample in row_of else None for column in columns]

    header = ["sample", *(f"level_{number + 1}" for number in range(len(levels))), "status", *more]
    others = list(more.values())
    rows = (
        [name, *cells(name, levels), verdict, *cells(name, others)]
        for name, verdict in status.items()
    )
    write_table(path, header, rows)


def write_fit_clusters(path: Path, fit: Fit, last: Columns | None = None) -> None:
    more = certainty_columns(fit.clustering.levels, fit.names)
    more |= ({"mosaic": fit.mosaics} if fit.mosaics else {}) | (last or {})
    write_clusters(path, fit.data.survey.status, fit.data.samples, fit.named_labels(), more)


def summary_rows(fit: Fit) -> list[dict[str, object]]:
    """The rows of summary.tsv. `monophyletic` waits for the user's phylogeny."""
    levels = zip(fit.names, fit.descriptions, fit.clustering.levels, strict=True)
    return [
        row
        for number, (names, descriptions, level) in enumerate(levels, 1)
        for row in _rows(fit.data, names, descriptions, number, level.stability)
    ]


def cluster_rows(
    data: ClusteringInput, labels: np.ndarray, names: list[str], level: str
) -> list[dict[str, object]]:
    """Rows of summary.tsv for any other labelling, with no `diffuse` or `stability`."""
    return _rows(data, names, describe(labels, data), level, None)


def _rows(
    data: ClusteringInput,
    names: list[str],
    descriptions: list[Description],
    level: int | str,
    stability: np.ndarray | None,
) -> list[dict[str, object]]:
    ranked = sorted(enumerate(descriptions), key=lambda pair: name_order(names[pair[0]]))
    return [
        {
            "cluster": names[label],
            "level": level,
            "parent": parent_name(names[label]),
            "size": its.size,
            "within_distance": its.within,
            "nearest_cluster": None if its.nearest is None else names[its.nearest],
            "nearest_distance": its.apart,
            "unit": data.metric.unit,
            "within_identity": its.within_identity,
            "nearest_identity": its.nearest_identity,
            "representative": data.samples[its.representative],
            "diffuse": {None: "", True: "yes", False: "no"}[its.diffuse],
            "monophyletic": None,
            "stability": None if stability is None else round(float(stability[label]), 3),
        }
        for label, its in ranked
    ]


def write_components(folder: Path, samples: list[str], components: Components) -> None:
    titles = [f"PC{number + 1}" for number in range(components.scores.shape[1])]
    scores = ([name, *row] for name, row in zip(samples, components.scores.tolist(), strict=True))
    write_table(folder / "components.tsv", ["sample", *titles], scores)
    variances = components.explained_variance.tolist(), components.explained_ratio.tolist()
    rows = zip(titles, *variances, strict=True)
    write_table(folder / "explained_variance.tsv", ["component", "variance", "share"], rows)
