"""Between samples and their bits in a row of words."""

from collections.abc import Collection, Sequence

import numpy as np

from popsketch.kernels.bits import add_where, popcount
from popsketch.kernels.jit import kernel, read_only


def pack_flags(flags: np.ndarray) -> np.ndarray:
    """Booleans as words, along the last axis."""
    padded = np.zeros((*flags.shape[:-1], -(-flags.shape[-1] // 64) * 64), bool)
    padded[..., : flags.shape[-1]] = flags
    return np.packbits(padded, axis=-1, bitorder="little").view(np.uint64)


def sample_mask(lanes: Sequence[str | None], chosen: Collection[str]) -> np.ndarray:
    return pack_flags(np.array([name in chosen for name in lanes]))


def sample_bits_of(lanes: Sequence[str | None], samples: Sequence[str]) -> np.ndarray:
    lane = {name: at for at, name in enumerate(lanes)}
    return np.array([lane[name] for name in samples], np.int64)


@kernel
def _count_rows(bits: np.ndarray, mask: np.ndarray, counts: np.ndarray) -> None:
    for row in range(len(bits)):
        count = 0
        for word in range(len(mask)):
            count += popcount(bits[row, word] & mask[word])
        counts[row] = count


def row_counts(bits: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """How many of the masked samples have each row."""
    counts = np.empty(len(bits), np.int64)
    _count_rows(read_only(bits), mask, counts)
    return counts


@kernel
def _count_lanes(bits: np.ndarray, chosen: np.ndarray, counts: np.ndarray) -> None:
    for row in range(len(bits)):
        if chosen[row]:
            for word in range(bits.shape[1]):
                add_where(counts, 64 * word, bits[row, word], np.int32(1))


def sample_counts(bits: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """How many of the chosen rows each lane has."""
    counts = np.zeros(64 * bits.shape[1], np.int32)
    _count_lanes(read_only(bits), chosen, counts)
    return counts
