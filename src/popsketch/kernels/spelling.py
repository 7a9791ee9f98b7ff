"""Tables that spell their k-mers out, for use inside kernels.

`spelling` is one packed string of the k-mers in order of first sight, overlapping as they did
then. A k-mer's row is the position where it starts, and the bits of `starts` say which positions
are rows. After one look-up, a sequence is compared with the string 32 bases at a time, on either
strand.

`slots` is the hash index, with linear probing: a slot holds a row above TAG_BITS of the hash.
"""

import numpy as np

from popsketch.kernels.bases import leading_zeros, low_bits, reverse_complement, window
from popsketch.kernels.bits import trailing_zeros
from popsketch.kernels.jit import inline

TAG_BITS = 6
FIRST_ROW = 64  # leaves room to look back, and keeps 0 for an empty slot


@inline
def kmer_at(string: np.ndarray, position: int, k: int) -> np.uint64:
    return window(string, 2 * position) & low_bits(2 * k)


@inline
def opposite_strand(kmer: np.uint64, k: int) -> np.uint64:
    return reverse_complement(kmer) >> np.uint64(64 - 2 * k)


@inline
def home_slot(slots: np.ndarray, hashed: np.uint64) -> np.uint64:
    return (hashed >> np.uint64(TAG_BITS)) & np.uint64(len(slots) - 1)


@inline
def next_slot(slots: np.ndarray, slot: np.uint64) -> np.uint64:
    return (slot + np.uint64(1)) & np.uint64(len(slots) - 1)


@inline
def slot_entry(row: int, hashed: np.uint64) -> np.uint32:
    return np.uint32((np.uint64(row) << np.uint64(TAG_BITS)) | (hashed & low_bits(TAG_BITS)))


@inline
def rows_matched(
    bases: np.ndarray,
    base: int,
    stop: int,
    spelling: np.ndarray,
    starts: np.ndarray,
    row: int,
    k: int,
    forward: bool,
) -> int:
    """How many of the rows next to `row` the bases from `base` go on to spell."""
    first = base
    while True:
        if forward:
            spelt = window(spelling, 2 * (row + k))
            rows = min(trailing_zeros(~window(starts, row + 1)), 32)
        else:
            spelt = reverse_complement(window(spelling, 2 * (row - 32)))
            rows = leading_zeros(~(window(starts, row - 32) << np.uint64(32)))
        matched = min(trailing_zeros(spelt ^ window(bases, 2 * base)) >> 1, rows, stop - base)
        if matched < 32:
            return base + matched - first
        row += 32 if forward else -32
        base += 32
