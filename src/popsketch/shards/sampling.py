"""Choosing markers by a hash of their id: the same ones for any seed, order or split."""

import numpy as np

from popsketch.kernels.bits import mix64
from popsketch.kernels.jit import kernel, read_only

EVERYTHING = 1 << 32
_SALT = np.uint64(0x6D61726B65727321)


def threshold_for(budget: int, available: int) -> int:
    """The threshold that keeps about `budget` of them."""
    return EVERYTHING if available <= budget else EVERYTHING * budget // available


@kernel
def _below(ids: np.ndarray, threshold: int, result: np.ndarray) -> None:
    for at in range(len(ids)):
        result[at] = np.int64(mix64(ids[at] ^ _SALT) >> np.uint64(32)) < threshold


def is_sampled(ids: np.ndarray, threshold: int) -> np.ndarray:
    result = np.empty(len(ids), bool)
    _below(read_only(ids), threshold, result)
    return result
