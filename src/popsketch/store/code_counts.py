"""How many genomes have each code at each locus. A code is a base XOR the commonest one.

The counts are kept in binary, with a row of words for each digit, so that one operation on a word
adds at 64 loci. Each digit waits until it has two rows to add, and passes one row of carries on.
"""

import numpy as np

from popsketch.core.threads import parallel_ranges
from popsketch.kernels.bits import add_where
from popsketch.kernels.jit import kernel, read_only
from popsketch.store.calls import HIGH, LOW, MISSING

_TILES = 128  # at a time
_SUM = 2  # a digit's rows are the two that wait, and this


def code_counts(bits: np.ndarray, members: np.ndarray, threads: int = 1) -> np.ndarray:
    """Of these rows of `Calls.bits`, as (4, 64 * tiles)."""
    counts, bits = np.zeros((4, 64 * bits.shape[2]), np.int32), read_only(bits)

    def count(start: int, stop: int) -> None:
        for first in range(start, stop, _TILES):
            shape = len(members).bit_length() + 1, 3, 4 * min(_TILES, stop - first)
            _count_codes(bits, members, first, np.zeros(shape, np.uint64), counts)

    parallel_ranges(count, bits.shape[2], threads)
    counts[0] = len(members) - (counts[0] + counts[1] + counts[2] + counts[3])
    return counts


@kernel
def _count_codes(
    bits: np.ndarray, members: np.ndarray, first: int, digits: np.ndarray, counts: np.ndarray
) -> None:
    """Code 0 stands for the missing calls."""
    tiles, count = digits.shape[2] // 4, len(members)
    for at in range(count):
        genome, row = bits[members[at]], digits[0, at & 1]
        for tile in range(tiles):
            cell = np.uint64(first + tile)
            low, high = genome[LOW, cell], genome[HIGH, cell]
            row[tile], row[np.uint64(tiles + tile)] = genome[MISSING, cell], low & ~high
            row[np.uint64(2 * tiles + tile)] = high & ~low
            row[np.uint64(3 * tiles + tile)] = low & high
        for digit in range(len(digits) - 1):
            is_paired = at >> digit & 1
            if not is_paired and at + 1 < count:
                break
            # After the last genome, a row with no partner is added alone.
            partner, rows = np.uint64(-is_paired), digits[digit]
            carries = digits[digit + 1, at >> digit + 1 & 1]
            for word in range(len(carries)):
                a, b, c = rows[0, word], rows[1, word] & partner, rows[_SUM, word]
                rows[_SUM, word], carries[word] = a ^ b ^ c, (a & b) | ((a ^ b) & c)
    for word in range(4 * tiles):
        cell = word // tiles * counts.shape[1] + 64 * (first + word % tiles)
        for digit in range(len(digits) - 1):
            if digits[digit, _SUM, word]:
                add_where(counts, cell, digits[digit, _SUM, word], np.int32(1 << digit))
