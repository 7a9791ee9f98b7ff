"""The map: samples placed by the principal components of their projection."""

import numpy as np

from popsketch.methods.flat.pca import leading_eigenvectors
from popsketch.methods.flat.points import one_blas_thread
from popsketch.report.colours import LINE, SOFT
from popsketch.report.figures.figure import MARGIN, TOP, WIDTH, Figure, draw_key
from popsketch.report.figures.shapes import Dot, Group, Lines, Shape, Text
from popsketch.report.findings import counted, sample_noun
from popsketch.report.results import Results

_COMPONENTS = 6
_LEFT, _HEIGHT, _PADDING = 34, 520, 0.05
_STEPS = 100_000  # across each axis, for the page
_MOST_POINTS = 4000


@one_blas_thread()
def principal_axes(centred: np.ndarray, gram: np.ndarray) -> tuple[np.ndarray, list[float]]:
    """At least two axes, and each one's share of the variance. `gram` is centred @ centred.T."""
    count = min(_COMPONENTS, len(gram))
    axes = leading_eigenvectors(lambda rows: rows @ gram, len(gram), count, 20 * count) @ centred
    squares = np.einsum("ij,ij->i", axes, axes)
    real = squares > 1e-12 * gram.trace()
    axes = axes[real] / np.sqrt(squares[real])[:, None]
    axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
    flat = max(0, 2 - len(axes))
    return np.pad(axes, ((0, flat), (0, 0))), [*squares[real] / gram.trace(), *[0.0] * flat]


def map_figure(
    results: Results, mapped: np.ndarray, scores: np.ndarray, shares: list[float]
) -> Figure:
    colouring, low, high = results.leading or results.levels[0], scores.min(0), scores.max(0)
    spans = np.where(high > low, high - low, 1)
    places = 0.5 + (1 - 2 * _PADDING) * (scores - (low + high) / 2) / spans
    width = WIDTH - MARGIN - _LEFT
    points = places[:, :2] * (width, -_HEIGHT) + (_LEFT, TOP + _HEIGHT)
    drawn = _thinned(points, colouring.codes[mapped])
    radius = 4.5 if len(mapped) < _MOST_POINTS else 3.5
    coloured = zip(points[drawn].tolist(), colouring.colours_of(mapped[drawn]), strict=True)
    titles = [f"PC{at} ({share:.1%} of the variance)" for at, share in enumerate(shares, 1)]
    right, bottom = _LEFT + width, TOP + _HEIGHT
    key, height = draw_key(colouring, mapped, bottom + 30)
    shapes: list[Shape] = [
        Lines([(_LEFT, TOP, right, TOP, right, bottom, _LEFT, bottom, _LEFT, TOP)], LINE),
        Group("across", [Text(_LEFT + width / 2, bottom + 14, titles[0], 12, "middle", SOFT)]),
        Group("up", [Text(20, TOP + _HEIGHT / 2, titles[1], 12, "middle", SOFT, upwards=True)]),
        Group("points", [Dot(x, y, radius, colour) for (x, y), colour in coloured]),
        key,
    ]
    noun = sample_noun(results.about)
    subtitle = f"{counted(len(mapped), noun)}, by the principal components of their projection."
    layout = {
        "rows": mapped,
        "box": [_LEFT, TOP, width, _HEIGHT],
        "axes": titles,
        "steps": _STEPS,
        "places": np.rint(places.T * _STEPS).astype(int).tolist(),
        "radius": radius,
    }
    return Figure("map", "Map", subtitle, height + 6, shapes, layout)


def _thinned(points: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """One point of each label in each cell of the finest grid that leaves few enough."""
    cell, kept = 0.5, np.arange(len(points))
    while len(kept) > _MOST_POINTS:
        cell *= 1.5
        x, y = (points[kept] // cell).astype(np.int64).T
        keys = (codes[kept] * (cell < 8) * 2048 + x) * 2048 + y
        kept = kept[np.sort(np.unique(keys, return_index=True)[1])]
    return kept
