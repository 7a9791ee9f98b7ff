"""All the figures of a run or a batch, and the `figures/` folder."""

from pathlib import Path

import numpy as np

from popsketch.core.files import atomic_path, write_text
from popsketch.core.kinds import KINDS, PRESENCE
from popsketch.methods.flat.points import one_blas_thread
from popsketch.report.figures.figure import Figure
from popsketch.report.figures.heatmaps import MOST_ROWS, distances_figure, values_figure
from popsketch.report.figures.map import map_figure, principal_axes
from popsketch.report.figures.outbreaks import outbreaks_figure
from popsketch.report.figures.rows import Rows
from popsketch.report.figures.sizes import sizes_figure
from popsketch.report.figures.tree import tree_figure
from popsketch.report.networks import Network
from popsketch.report.results import Results
from popsketch.report.trees import ShownTree
from popsketch.store.layout import MATRIX_FILE, SHARDS
from popsketch.store.vector_file import VectorFile

MOST_TIPS = 2000


def draw_figures(
    results: Results,
    own: ShownTree,
    shown: ShownTree,
    networks: dict[int, list[Network]],
    mapped: np.ndarray,
) -> dict[str, Figure]:
    """`shown` is the user's phylogeny if there is one. `mapped` are the samples for the map."""
    figures = [sizes_figure(results)] if results.groupings else []
    rows = Rows.along(results, shown.tree, MOST_TIPS)
    figures += [tree_figure(rows, shown)] if shown.title else []
    figures += [outbreaks_figure(results, snps, some) for snps, some in networks.items() if some]
    if not results.about["is_batch"]:
        rows = rows.fewer(MOST_ROWS) if shown is own else Rows.along(results, own.tree, MOST_ROWS)
        kind = KINDS[results.about["kind"]]
        figures += _from_projection(rows, mapped)
        if kind.is_table:
            matrix = VectorFile(results.folder / SHARDS / MATRIX_FILE)
            figures.append(values_figure(rows, matrix, kind == PRESENCE))
    return {figure.name: figure for figure in figures}


@one_blas_thread()
def _from_projection(rows: Rows, mapped: np.ndarray) -> list[Figure]:
    """The heatmap's samples also fix the map's axes."""
    results = rows.results
    file = VectorFile(results.folder / "projection.parquet")
    centred = file.read([results.names[row] for row in rows.samples])
    centred -= centred[0].copy()  # first, so that identical samples come to exactly zero
    centred -= centred.mean(axis=0)
    gram = centred @ centred.T
    squares = np.maximum(gram.diagonal() + gram.diagonal()[:, None] - 2 * gram, 0)
    axes, shares = principal_axes(centred, gram)
    if len(rows.samples) == len(file.samples):
        by_name = np.argsort(rows.samples)
        mapped, scores = rows.samples[by_name], (centred @ axes.T)[by_name]
    else:
        mapped, scores = _scores(file, results.rows_of(file.samples), mapped, axes)
    return [map_figure(results, mapped, scores, shares), distances_figure(rows, squares)]


def _scores(
    file: VectorFile, held: np.ndarray, wanted: np.ndarray, axes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Those of the wanted samples that the file holds, and their places along the axes."""
    chosen = np.isin(held, wanted)
    parts = [(values @ axes.T)[chosen[some]] for some, values in file.batches()]
    return held[chosen], np.vstack(parts)


def write_figures(folder: Path, figures: dict[str, Figure]) -> None:
    folder.mkdir(exist_ok=True)
    for name, figure in figures.items():
        write_text(folder / f"{name}.svg", figure.svg)
        with atomic_path(folder / f"{name}.png") as partial:
            partial.write_bytes(figure.png())
