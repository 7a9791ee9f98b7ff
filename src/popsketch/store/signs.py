"""The random matrices. A feature's row is a hash of the seed and its id, and is never stored.

sparse: one bucket, the hash's top half scaled to r, with the sign of the hash's lowest bit.
sign: entry j is +1 if bit j % 64 of a further hash for j // 64 is set, and else -1. So a
projection's first columns are those of any narrower one with the same seed.
"""

import numpy as np

from popsketch.kernels.bits import add_where, mix64, popcount, trailing_zeros, transpose64
from popsketch.kernels.jit import inline, kernel, read_only
from popsketch.kernels.sums import COUNTED_AT_ONCE, add_common_bits, count_columns
from popsketch.settings.projection import Spec
from popsketch.store.indicators import Block

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FEW_BITS = 6  # of a word, which are quicker added one by one
_COMMON_PATTERN = 12  # rows
_CHUNK = 32  # words of features multiplied at a time: 64 dimensions of them stay in cache


def add_projection(block: Block, spec: Spec, sums: np.ndarray) -> None:
    """Add a block's rows to int32 `sums` (dimensions, sample bits)."""
    features, bits = map(read_only, block)
    if spec.matrix == "sparse":
        add_sparse(features, bits, spec.seed, 1, sums)
    else:
        add_signs(features, bits, spec.seed, sums)


@inline
def _hash(feature: np.uint64, seed: int) -> np.uint64:
    return mix64(mix64(feature) ^ mix64(np.uint64(seed) + _GOLDEN))


@inline
def _bucket(hashed: np.uint64, dimensions: int) -> np.int64:
    return np.int64(((hashed >> np.uint64(32)) * np.uint64(dimensions)) >> np.uint64(32))


@inline
def _sign(bits: np.uint64) -> np.int32:
    return np.int32(2 * np.int64(bits & np.uint64(1)) - 1)


@inline
def _sign_word(hashed: np.uint64, word: int) -> np.uint64:
    return mix64(hashed + np.uint64(word + 1) * _GOLDEN)


@kernel
def add_sparse(
    features: np.ndarray, bits: np.ndarray, seed: int, times: int, sums: np.ndarray
) -> None:
    """Add the rows' projection so many times to `sums` (dimensions, sample bits), of int32."""
    dimensions, width = sums.shape
    for row in range(len(features)):
        hashed = _hash(features[row], seed)
        bucket, change = _bucket(hashed, dimensions), np.int32(times * _sign(hashed))
        start = bucket * width
        for word in range(bits.shape[1]):
            left = bits[row, word]
            if popcount(left) > _FEW_BITS:
                add_where(sums, start + 64 * word, left, change)
                continue
            while left:
                sums[bucket, 64 * word + trailing_zeros(left)] += change
                left &= left - np.uint64(1)


def add_signs(features: np.ndarray, bits: np.ndarray, seed: int, sums: np.ndarray) -> None:
    """As `add_sparse`. With both sides as bits, a product is 2 |signs & sample| - |sample|."""
    hashes, signs = np.zeros(64 * _CHUNK, np.uint64), np.empty((_CHUNK, 64), np.uint64)
    samples = np.empty((sums.shape[1] // 64, _CHUNK, 64), np.uint64)
    totals = np.zeros(sums.shape[1], np.int32)
    _add_shared_bits(features, bits, seed, hashes, signs, samples, totals, sums)
    sums -= totals


@kernel
def _add_shared_bits(
    features: np.ndarray,
    bits: np.ndarray,
    seed: int,
    hashes: np.ndarray,
    signs: np.ndarray,
    samples: np.ndarray,
    totals: np.ndarray,
    sums: np.ndarray,
) -> None:
    dimensions, width = sums.shape
    for first in range(0, len(features), 64 * _CHUNK):
        rows = min(64 * _CHUNK, len(features) - first)
        for row in range(rows):
            hashes[row] = _hash(features[first + row], seed)
        for word in range(width // 64):
            for part in range(_CHUNK):
                block = samples[word, part]
                for at in range(64):
                    row = 64 * part + at
                    block[at] = bits[first + row, word] if row < rows else np.uint64(0)
                transpose64(block, 0)
                for at in range(64):
                    totals[64 * word + at] += popcount(block[at])
        for group in range(-(-dimensions // 64)):
            for part in range(_CHUNK):
                for at in range(64):
                    signs[part, at] = _sign_word(hashes[64 * part + at], group)
                transpose64(signs, 64 * part)
            for word in range(width // 64):
                for at in range(min(64, dimensions - 64 * group)):
                    start = (64 * group + at) * width + 64 * word
                    add_common_bits(signs, at, samples, 64 * _CHUNK * word, _CHUNK, sums, start)


def add_signs_by_pattern(
    features: np.ndarray, bits: np.ndarray, seed: int, sums: np.ndarray
) -> None:
    """As `add_signs`, for rows of one word. Most k-mers share their word with many others."""
    order = np.argsort(bits[:, 0])
    features, words = features[order], bits[order, 0]
    starts = np.flatnonzero(np.append(True, words[1:] != words[:-1]))[: len(words)]
    sizes = np.diff(np.append(starts, len(words)))
    common = sizes >= _COMMON_PATTERN
    positive, rows = np.empty(-(-len(sums) // 64) * 64, np.int32), np.arange(COUNTED_AT_ONCE)
    scratch = positive, rows, *np.empty((2, COUNTED_AT_ONCE), np.uint64)
    _add_patterns(features, words, starts[common], sizes[common], seed, *scratch, sums)
    rare = np.repeat(~common, sizes)
    add_signs(read_only(features[rare]), read_only(words[rare, None]), seed, sums)


@kernel
def _add_patterns(
    features: np.ndarray,
    words: np.ndarray,
    starts: np.ndarray,
    sizes: np.ndarray,
    seed: int,
    positive: np.ndarray,
    rows: np.ndarray,
    hashes: np.ndarray,
    signs: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Sum the signs of each run of rows first, and then add them to its samples once."""
    groups = -(-len(sums) // 64)
    for run in range(len(starts)):
        for at in range(len(positive)):
            positive[at] = 0
        stop = starts[run] + sizes[run]
        for first in range(starts[run], stop, COUNTED_AT_ONCE):
            count = min(COUNTED_AT_ONCE, stop - first)
            for row in range(count):
                hashes[row] = _hash(features[first + row], seed)
            for group in range(groups):
                for row in range(count):
                    signs[row] = _sign_word(hashes[row], group)
                count_columns(signs, 0, rows, 0, count, positive, 64 * group)
        for at in range(len(sums)):
            add_where(sums, 64 * at, words[starts[run]], np.int32(2 * positive[at] - sizes[run]))


@kernel
def fill_matrix_rows(first: int, sparse: bool, seed: int, rows: np.ndarray) -> None:
    """Write out the rows of features `first` onwards, for multiplying real numbers."""
    for row in range(len(rows)):
        hashed = _hash(np.uint64(first + row), seed)
        for column in range(rows.shape[1]):
            if sparse:
                rows[row, column] = _sign(hashed) * (column == _bucket(hashed, rows.shape[1]))
            else:
                word = _sign_word(hashed, column >> 6)
                rows[row, column] = _sign(word >> np.uint64(column & 63))
