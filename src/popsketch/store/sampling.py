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
def _ranks(ids: np.ndarray) -> np.ndarray:
    ranks = np.empty(len(ids), np.uint32)
    for at in range(len(ids)):
        ranks[at] = mix64(ids[at] ^ _SALT) >> np.uint64(32)
    return ranks


def is_sampled(ids: np.ndarray, threshold: int) -> np.ndarray:
    return _ranks(read_only(ids)) < threshold


def threshold_over(ids: np.ndarray) -> int:
    """The lowest threshold that keeps all of these."""
    return int(_ranks(read_only(ids)).max(initial=0)) + 1
