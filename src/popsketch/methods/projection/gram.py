"""With no projection: the number of features that each pair of samples shares."""

import numpy as np

from popsketch.kernels.bits import popcount, transpose_bits
from popsketch.kernels.jit import kernel

_CHUNK_ROWS = 1 << 14
_BAND = 16  # samples kept in cache while all the others pass


@kernel
def _add_pairs(samples: np.ndarray, weight: int, gram: np.ndarray) -> None:
    for band in range(0, len(gram), _BAND):
        for other in range(band, len(gram)):
            for one in range(band, min(band + _BAND, other + 1)):
                shared = 0
                for word in range(samples.shape[1]):
                    shared += popcount(samples[one, word] & samples[other, word])
                gram[other, one] += weight * shared


def add_gram(bits: np.ndarray, sample_bits: np.ndarray, gram: np.ndarray, weight: int = 1) -> None:
    """Add to the lower triangle of `gram`, whose samples have these bits."""
    for first in range(0, len(bits), _CHUNK_ROWS):
        _add_pairs(transpose_bits(bits[first : first + _CHUNK_ROWS])[sample_bits], weight, gram)


def mirrored(lower: np.ndarray) -> np.ndarray:
    return lower.astype(np.int64) + np.tril(lower, -1).T
