"""dePDDP's split rule: the lowest local minimum of a Gaussian kernel density on a line."""

from dataclasses import dataclass

import numpy as np

# Lengths are in kernel widths.
_STEPS = 32  # grid points in one width
_REACH = 12  # where the kernel is cut off, at 5e-32 of its peak
_EMPTY_GAP = 16  # the density in the middle of such a gap is nothing, so the widest gap wins
# A dip of less than this share of the density is an artefact of the grid.
_LEAST_DIP = 1e-4

_OFFSETS = np.arange(-_REACH * _STEPS, _REACH * _STEPS + 1) / _STEPS
_KERNEL = np.exp(-0.5 * _OFFSETS**2) / np.sqrt(2 * np.pi)


@dataclass(frozen=True)
class Density:
    grid: np.ndarray
    values: np.ndarray


def kernel_width(scores: np.ndarray, bandwidth: float) -> float:
    """The Gaussian's standard deviation: `bandwidth` times the normal reference rule."""
    return float(bandwidth * scores.std(ddof=1) * (4 / (3 * len(scores))) ** 0.2)


def kernel_density(scores: np.ndarray, width: float, margin: int = 0) -> Density:
    """On a grid over the scores and `margin` widths each side, by linear binning in O(n)."""
    step = width / _STEPS
    start = scores.min() - margin * width
    position = (scores - start) / step
    below = position.astype(np.int64)
    above_share = position - below
    size = below.max() + 2 + margin * _STEPS
    mass = np.bincount(below, 1 - above_share, size) + np.bincount(below + 1, above_share, size)
    values = np.convolve(mass, _KERNEL)[_REACH * _STEPS :][:size] / (len(scores) * width)
    return Density(start + step * np.arange(size), values)


def lowest_minimum(scores: np.ndarray, width: float) -> float | None:
    """Where to split, or None if the density has one mode."""
    ordered = np.sort(scores)
    gaps = np.diff(ordered)
    if gaps.max() > _EMPTY_GAP * width:
        return float(ordered[gaps.argmax()] + gaps.max() / 2)
    density = kernel_density(scores, width)
    values = density.values
    rim = np.minimum(np.maximum.accumulate(values), np.maximum.accumulate(values[::-1])[::-1])
    dips = 1 + np.flatnonzero((values[1:-1] <= values[:-2]) & (values[1:-1] <= values[2:]))
    dips = dips[values[dips] < rim[dips] * (1 - _LEAST_DIP)]
    return float(density.grid[dips[values[dips].argmin()]]) if len(dips) else None
