"""dePDDP for ordinary runs: split into small pieces, then join those that no gap parts.

The published rule alone takes any dip for a gap, so it cuts the tails off large clusters; and it
stops where many groups overlap along the first component.
"""

from collections.abc import Iterator

import numpy as np

from popsketch.methods.flat.density import kernel_width, lowest_minimum
from popsketch.methods.flat.pca import leading_eigenvectors
from popsketch.methods.flat.points import (
    all_squares,
    first_twins,
    numbered_in_order,
    one_blas_thread,
    spaced,
)

_PIECES, _SMALL_PIECE = 64, 6  # halving stops at this share of the points, or at this size
_STEPS = 6  # of Lanczos's method, and of two-means
_NEIGHBOURS = 3  # of a piece, that it is tested against
_TESTED = 500  # members of a piece
_CLEAR = 1.5  # times their two radii, between the centres of pieces that need no other test
_FEWEST, _FEW = 3, 20  # points: to show an empty gap; and that need it to be twice as wide
# On the way between two centres: the middles of windows for the peaks, and for the valley.
_WINDOWS, _WIDTH = np.array([0, 1, 0.4, 0.5, 0.6]), 0.4
_SIGNIFICANT = 3.0  # standard errors


@one_blas_thread()
def modes(points: np.ndarray, bandwidth: float) -> np.ndarray:
    """Labels from 0."""
    points = np.asarray(points, np.float64)
    twins, rows = first_twins(points), np.arange(len(points))
    # A few copies of a row are no cluster, and count as one.
    pieces, pending = [], [rows[(twins == rows) | (np.bincount(twins)[twins] > _SMALL_PIECE)]]
    while pending:
        members = pending.pop()
        is_large = len(members) > max(_SMALL_PIECE, len(points) // _PIECES)
        for low, is_dip in _splits(points[members], bandwidth):
            low = low[members.searchsorted(twins[members])]
            sides = sorted((members[low], members[~low]), key=len)
            # A few points lie far apart by chance, unless the density shows a dip too.
            if len(sides[0]) and (
                (is_large and not is_dip)
                or ((is_dip or len(members) > _SMALL_PIECE) and _have_gap(points, *sides))
            ):
                pending += sides
                break
        else:
            pieces.append(members)
    labels, clusters = np.zeros(len(points), np.int64), _joined(points, pieces)
    for label, members in enumerate(clusters):
        labels[members] = label
    # A split can leave a few points on the wrong side: those much nearer another centre move.
    centres = np.array([points[members].mean(axis=0) for members in clusters])
    for members, centre in zip(clusters, centres, strict=True):
        offsets, ways = points[members] - centre, centres - centre
        gains = 2 * offsets @ ways.T - np.einsum("ij,ij->i", ways, ways)
        strays = gains.max(axis=1) > np.einsum("ij,ij->i", offsets, offsets) / 2
        labels[members[strays]] = gains[strays].argmax(axis=1)
    return numbered_in_order(labels[twins])


def _splits(points: np.ndarray, bandwidth: float) -> Iterator[tuple[np.ndarray, bool]]:
    """At the density's lowest dip on the first component, if it has one; then by two-means."""
    some = points[spaced(np.arange(len(points)), _TESTED)]
    mean = some.mean(axis=0)
    some -= mean
    axis = leading_eigenvectors(lambda rows: (rows @ some.T) @ some, len(mean), 1, _STEPS)[0]
    scores = some @ axis
    if len(scores) < 2 or not (width := kernel_width(scores, bandwidth)):
        return
    if (dip := lowest_minimum(scores, width)) is not None:
        yield points @ axis < dip + mean @ axis, True
    threshold = 0.0
    for _ in range(_STEPS):
        low = some @ axis < threshold
        if low.all() or not low.any():
            return
        one, other = low @ some / low.sum(), ~low @ some / (~low).sum()
        axis, threshold = other - one, (other @ other - one @ one) / 2
    yield points @ axis < threshold + mean @ axis, False


def _joined(points: np.ndarray, pieces: list[np.ndarray]) -> list[np.ndarray]:
    """Join near pieces, the nearest first, until a gap parts each from its neighbours."""
    parted: set[tuple[int, ...]] = set()
    centres = np.array([points[members].mean(axis=0) for members in pieces])
    while len(pieces) > 1:
        squares = all_squares(centres - centres[0])
        np.fill_diagonal(squares, np.inf)
        count = min(_NEIGHBOURS, len(pieces) - 1)
        near = np.argpartition(squares, count, axis=1)[:, :count]
        ones, others = np.arange(len(pieces)).repeat(near.shape[1]), near.ravel()
        order, busy = np.argsort(squares[ones, others], kind="stable"), set()
        for one, other in zip(ones[order].tolist(), others[order].tolist(), strict=True):
            if one in busy or other in busy:
                busy.add(one)  # it must not pass over a nearer piece
                continue
            small, large = sorted((pieces[one], pieces[other]), key=lambda m: (len(m), m[0]))
            key = small[0], len(small), large[0], len(large)
            if key in parted or _have_gap(points, small, large):
                parted.add(key)
                continue
            sizes = [len(pieces[one]), len(pieces[other])]
            centres[other] = np.average(centres[[one, other]], axis=0, weights=sizes)
            pieces[one], pieces[other] = small[:0], np.union1d(small, large)
            busy |= {one, other}
        if not busy:
            break
        centres = centres[[len(members) > 0 for members in pieces]]
        pieces = [members for members in pieces if len(members)]
    return pieces


def _have_gap(points: np.ndarray, small: np.ndarray, large: np.ndarray) -> bool:
    """Whether they are far apart, or the line between their centres has a gap or a valley."""
    one, other = points[spaced(small, _TESTED)], points[spaced(large, _TESTED)]
    way = other.mean(axis=0) - one.mean(axis=0)
    (low, radius), (back, other_radius) = _along(one, way), _along(other, -way)
    high = 1 - back
    if np.sqrt(way @ way) > _CLEAR * (radius + other_radius):
        return True
    spread = (low.std() + high.std()) * (1 + _FEW / (len(low) + len(high)))
    if len(low) >= _FEWEST and high.min() - low.max() > spread:
        return True
    first, last = np.median(low), np.median(high)
    middles = first + (last - first) * _WINDOWS
    inside = np.abs(np.append(low, high)[:, None] - middles) < _WIDTH * (last - first) / 2
    weights = np.repeat([len(small) / len(low), len(large) / len(high)], [len(low), len(high)])
    counts, variances = weights @ inside, weights**2 @ inside
    peak, valley = counts[:2].argmin(), 2 + counts[2:].argmin()
    error = np.sqrt(variances[peak] + variances[valley])
    return bool(counts[peak] - counts[valley] > _SIGNIFICANT * error)


def _along(points: np.ndarray, way: np.ndarray) -> tuple[np.ndarray, float]:
    """Each point's share of the way from their centre to another; and the points' radius.

    A point is left out of its own centre: in many dimensions it would draw the line to itself.
    """
    offsets = points - points.mean(axis=0)
    squares, along = np.einsum("ij,ij->i", offsets, offsets), offsets @ way
    pull = 1 / max(len(points) - 1, 1)
    length = np.maximum(way @ way + 2 * pull * along + pull**2 * squares, 1e-300)
    return (1 + pull) * (along + pull * squares) / length, np.sqrt(squares.max())
