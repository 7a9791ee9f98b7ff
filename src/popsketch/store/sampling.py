"""Choosing markers by a hash of their id: the same ones for any seed, order or split."""

import numpy as np

from popsketch.kernels.bits import mix64

EVERYTHING = 1 << 32
_SALT = np.uint64(0x6D61726B65727321)


def threshold_for(budget: int, available: int) -> int:
    """The threshold that keeps about `budget` of them."""
    return EVERYTHING if available <= budget else EVERYTHING * budget // available


def _ranks(ids: np.ndarray) -> np.ndarray:
    return mix64(ids ^ _SALT) >> np.uint64(32)


def is_sampled(ids: np.ndarray, threshold: int) -> np.ndarray:
    return _ranks(ids) < threshold


def threshold_over(ids: np.ndarray) -> int:
    """The lowest threshold that keeps all of these."""
    return int(_ranks(ids).max(initial=0)) + 1
