"""Tiles of 64 samples by 64 columns, turned from rows into columns and stored briefly.

A stored tile starts with four words that hold a bit for each column: whether its samples differ,
the low and the high bit of their base if they do not, and whether its called samples differ from
those of the column before. Then come, column by column, a word of called samples if those
changed, and words of low and high bits if the samples differ. So a constant column and a run of
missing calls cost almost nothing.
"""

import numpy as np

from popsketch.formats.alignment import CALLED, HIGH, LOW
from popsketch.kernels.bits import popcount, trailing_zeros, transpose64
from popsketch.kernels.jit import inline, kernel

MAX_TILE_WORDS = 4 + 3 * 64
STRIP_TILES = 8  # a batch's stored tiles can be found at every so many

_ZERO, _ONE = np.uint64(0), np.uint64(1)


@inline
def _everyone_if(bit: np.uint64) -> np.uint64:
    return _ZERO - (bit & _ONE)


@kernel
def store_tiles(
    batch: np.ndarray,
    first: int,
    stop: int,
    seen: np.ndarray,
    block: np.ndarray,
    stored: np.ndarray,
    strip_ends: np.ndarray,
) -> int:
    """Store tiles of `batch` (samples, tiles, 3), and mark each column's bases in `seen`.

    Its fifth row marks the columns whose called samples may differ from those of the one before.
    """
    called, low, high = block[CALLED], block[LOW], block[HIGH]
    size = 0
    for tile in range(first, stop):
        a = c = g = t = _ZERO
        for sample in range(len(batch), 64):
            called[sample] = low[sample] = high[sample] = _ZERO
        for sample in range(len(batch)):
            called[sample] = batch[sample, tile, CALLED]
            low[sample], high[sample] = batch[sample, tile, LOW], batch[sample, tile, HIGH]
        for sample in range(64):
            a |= called[sample] & ~low[sample] & ~high[sample]
            c |= low[sample] & ~high[sample]
            g |= high[sample] & ~low[sample]
            t |= low[sample] & high[sample]
        for base, columns in enumerate((a, c, g, t)):
            seen[base, tile] |= columns
        for plane in range(3):
            transpose64(block, 64 * plane)
        mixed = ((a | c) & (g | t)) | ((a | g) & (c | t))
        head, size = size, size + 4
        changed = before = _ZERO
        for column in range(64):
            # Always written, and kept by moving on: these branches could not be predicted.
            change = called[column] != before
            stored[size] = before = called[column]
            size += change
            changed |= np.uint64(change) << np.uint64(column)
            stored[size], stored[size + 1] = low[column], high[column]
            size += 2 * np.int64((mixed >> np.uint64(column)) & _ONE)
        stored[head], stored[head + 1], stored[head + 2] = mixed, c | t, g | t
        stored[head + 3] = changed
        seen[4, tile] |= changed | _ONE
        strip_ends[tile // STRIP_TILES] = size
    return size


@kernel
def load_tiles(stored: np.ndarray, heads: np.ndarray, rows: np.ndarray, bits: np.ndarray) -> None:
    """Fill `bits` with a row for each base marked in `rows` (tiles, 64).

    `heads` points at each batch's first tile in `stored`, and is moved on.
    """
    first_row = 0
    for tile in range(len(rows)):
        wanted = _ZERO
        for column in range(64):
            wanted |= np.uint64(rows[tile, column] != 0) << np.uint64(column)
        row = first_row
        for batch in range(len(heads)):
            head = heads[batch]
            mixed, changed = stored[head], stored[head + 3]
            heads[batch] = head + 4 + popcount(changed) + 2 * popcount(mixed)
            row, left, called, at = first_row, wanted | changed | mixed, _ZERO, head + 4
            while left:
                column = trailing_zeros(left)
                shift = np.uint64(column)
                left &= left - _ONE
                change = _everyone_if(changed >> shift)
                called = (stored[at] & change) | (called & ~change)
                at += np.int64(change & _ONE)
                differ = _everyone_if(mixed >> shift)
                low = (stored[at] & differ) | (_everyone_if(stored[head + 1] >> shift) & ~differ)
                high = stored[at + 1] & differ
                high |= _everyone_if(stored[head + 2] >> shift) & ~differ
                at += np.int64(differ & np.uint64(2))
                bases = np.uint64(rows[tile, column])
                while bases:
                    flips = ~np.uint64(trailing_zeros(bases))
                    same = (low ^ _everyone_if(flips)) & (high ^ _everyone_if(flips >> _ONE))
                    bits[row, batch] = called & same
                    row += 1
                    bases &= bases - _ONE
        first_row = row
