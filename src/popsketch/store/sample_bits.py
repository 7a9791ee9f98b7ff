"""Between samples and their bits in a row of words."""

from collections.abc import Collection, Sequence

import numpy as np

from popsketch.kernels.bits import add_where, mix64, popcount, prefetch, transpose_bits
from popsketch.kernels.jit import kernel, read_only

_AHEAD = 16


def pack_flags(flags: np.ndarray) -> np.ndarray:
    """Booleans as words, along the last axis."""
    padded = np.zeros((*flags.shape[:-1], -(-flags.shape[-1] // 64) * 64), bool)
    padded[..., : flags.shape[-1]] = flags
    return np.packbits(padded, axis=-1, bitorder="little").view(np.uint64)


def sample_mask(held: Sequence[str | None], chosen: Collection[str]) -> np.ndarray:
    return pack_flags(np.array([name in chosen for name in held]))


def sample_bits_of(held: Sequence[str | None], samples: Sequence[str]) -> np.ndarray:
    """Which bit each of `samples` has, in rows whose bits stand for `held`."""
    bit_of = {name: at for at, name in enumerate(held)}
    return np.array([bit_of[name] for name in samples], np.int64)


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
def _count_samples(bits: np.ndarray, weights: np.ndarray, counts: np.ndarray) -> None:
    for row in range(len(bits)):
        if weights[row]:
            for word in range(bits.shape[1]):
                if bits[row, word]:
                    add_where(counts, 64 * word, bits[row, word], weights[row])


def sample_counts(bits: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each sample's bit, the summed weights of the rows that have it. Flags count as 0 or 1."""
    counts = np.zeros(64 * bits.shape[1], np.int32)
    _count_samples(read_only(bits), weights.astype(np.int32), counts)
    return counts


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In order of first sight, and each row's place among them. `rows` is overwritten."""
    places, slots = np.empty(len(rows), np.int32), np.zeros(2 << len(rows).bit_length(), np.int32)
    return rows[: _number_rows(rows, slots, places)], places


def selected_samples(rows: np.ndarray, sample_bits: np.ndarray) -> np.ndarray:
    """The rows with only these bits, in this order."""
    return transpose_bits(transpose_bits(rows)[sample_bits])[: len(rows)]


@kernel
def _number_rows(rows: np.ndarray, slots: np.ndarray, numbers: np.ndarray) -> int:
    """Move the distinct rows to the front, and return how many."""
    for row in range(len(rows)):
        hashed = np.uint64(0)
        for word in range(rows.shape[1]):
            hashed += mix64(rows[row, word] + np.uint64(word) * np.uint64(0x9E3779B97F4A7C15))
        numbers[row] = np.int64(hashed) & (len(slots) - 1)
    distinct = 0
    for row in range(len(rows)):
        prefetch(slots, numbers[min(row + _AHEAD, len(rows) - 1)])
        slot = np.int64(numbers[row])
        while slots[slot]:
            unlike = np.uint64(0)
            for word in range(rows.shape[1]):
                unlike |= rows[slots[slot] - 1, word] ^ rows[row, word]
            if not unlike:
                break
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            for word in range(rows.shape[1]):
                rows[distinct, word] = rows[row, word]
            distinct += 1
            slots[slot] = distinct
        numbers[row] = slots[slot] - 1
    return distinct
