"""The tables that tell of a fit."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from popsketch.core.tables import write_table
from popsketch.methods.baps.levels import Level
from popsketch.methods.baps.support import NO_SECOND
from popsketch.methods.flat.pca import Components
from popsketch.model.fit.names import name_order, parent_name
from popsketch.model.fit.result import Fit
from popsketch.store.distances import KMER_UNIT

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


def write_fit_clusters(path: Path, fit: Fit) -> None:
    more = certainty_columns(fit.clustering.levels, fit.names)
    more |= {"mosaic": fit.mosaics} if fit.mosaics else {}
    write_clusters(path, fit.data.survey.status, fit.data.samples, fit.named_labels(), more)


def summary_rows(fit: Fit) -> list[dict[str, object]]:
    """All columns of summary.tsv but the one that needs the user's phylogeny."""
    # Among noisy real numbers every cluster would look diffuse.
    unit, is_numeric, rows = fit.data.metric.unit, not fit.data.survey.kind.has_alleles, []

    def identity(distance: float | None) -> float | None:
        return 1 - distance if distance is not None and unit == KMER_UNIT else None

    for level, (names, descriptions) in enumerate(zip(fit.names, fit.descriptions, strict=True), 1):
        for name, its in sorted(
            zip(names, descriptions, strict=True), key=lambda p: name_order(p[0])
        ):
            rows.append(
                {
                    "cluster": name,
                    "level": level,
                    "parent": parent_name(name),
                    "size": its.size,
                    "within_distance": its.within,
                    "nearest_cluster": None if its.nearest is None else names[its.nearest],
                    "nearest_distance": its.apart,
                    "unit": unit,
                    "within_identity": identity(its.within),
                    "nearest_identity": identity(its.apart),
                    "representative": fit.data.samples[its.representative],
                    "diffuse": "" if is_numeric else "yes" if its.diffuse else "no",
                }
            )
    return rows


def write_components(folder: Path, samples: list[str], components: Components) -> None:
    titles = [f"PC{number + 1}" for number in range(components.scores.shape[1])]
    scores = ([name, *row] for name, row in zip(samples, components.scores.tolist(), strict=True))
    write_table(folder / "components.tsv", ["sample", *titles], scores)
    variances = components.explained_variance.tolist(), components.explained_ratio.tolist()
    rows = zip(titles, *variances, strict=True)
    write_table(folder / "explained_variance.tsv", ["component", "variance", "share"], rows)
