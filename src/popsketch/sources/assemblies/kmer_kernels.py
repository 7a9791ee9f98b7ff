"""The kernels of the k-mer table.

The table spells its k-mers out in one packed string, `spelling`, in order of first sight and
overlapping as they did in that genome. A k-mer's row is the position where it starts, and the
bits of `starts` say which positions are rows. Related genomes spell long stretches alike, so
after one look-up a genome is compared with the string 32 bases at a time, on either strand.

`slots` is the hash index, with linear probing: a slot holds a row above TAG_BITS of the hash.
"""

import numpy as np

from popsketch.kernels.bases import leading_zeros, low_bits, overlay, reverse_complement, window
from popsketch.kernels.bits import mix64, prefetch, trailing_zeros, transpose64
from popsketch.kernels.jit import inline, kernel

TAG_BITS = 6
FIRST_ROW = 64  # leaves room to look back, and keeps 0 for an empty slot
_AHEAD = 16  # slots that are fetched before they are needed


@inline
def _opposite(kmer: np.uint64, k: int) -> np.uint64:
    return reverse_complement(kmer) >> np.uint64(64 - 2 * k)


@inline
def _kmer_at(string: np.ndarray, position: int, k: int) -> np.uint64:
    return window(string, 2 * position) & low_bits(2 * k)


@inline
def _feature(kmer: np.uint64, k: int) -> np.uint64:
    # Features have their first base highest: read so, a k-mer is its other strand's complement.
    return max(kmer, _opposite(kmer, k)) ^ low_bits(2 * k)


@inline
def _range(feature: np.uint64, ranges: int) -> np.uint8:
    # Inverted, so that the range says nothing of other hashes of the same k-mer.
    return np.uint8(((mix64(~feature) >> np.uint64(32)) * np.uint64(ranges)) >> np.uint64(32))


@inline
def _hash(kmer: np.uint64, k: int) -> np.uint64:
    return mix64(_feature(kmer, k))


@inline
def _home(slots: np.ndarray, hashed: np.uint64) -> int:
    return int(np.int64(hashed >> np.uint64(TAG_BITS))) & (len(slots) - 1)


@inline
def _entry(row: int, hashed: np.uint64) -> np.uint32:
    return np.uint32((np.uint64(row) << np.uint64(TAG_BITS)) | (hashed & low_bits(TAG_BITS)))


@inline
def _prefetch_slot(slots: np.ndarray, string: np.ndarray, position: int, k: int) -> None:
    prefetch(slots, _home(slots, _hash(_kmer_at(string, position, k), k)))


@inline
def _follow(
    genome: np.ndarray,
    base: int,
    stop: int,
    spelling: np.ndarray,
    starts: np.ndarray,
    row: int,
    k: int,
    forward: bool,
    seen: np.ndarray,
) -> int:
    """Mark the rows next to `row` that the bases from `base` go on to spell; say how many."""
    first = base
    while True:
        if forward:
            spelt = window(spelling, 2 * (row + k))
            rows = min(trailing_zeros(~window(starts, row + 1)), 32)
        else:
            spelt = reverse_complement(window(spelling, 2 * (row - 32)))
            rows = leading_zeros(~(window(starts, row - 32) << np.uint64(32)))
        steps = min(trailing_zeros(spelt ^ window(genome, 2 * base)) >> 1, rows, stop - base)
        if steps < 32:
            overlay(seen, row + 1 if forward else row - steps, low_bits(steps))
            return base + steps - first
        overlay(seen, row + 1 if forward else row - 32, low_bits(32))
        row += 32 if forward else -32
        base += 32


@kernel
def add_genome(
    genome: np.ndarray,
    runs: np.ndarray,
    k: int,
    spelling: np.ndarray,
    starts: np.ndarray,
    slots: np.ndarray,
    ranges: np.ndarray,
    range_sizes: np.ndarray,
    last_row: int,
    seen: np.ndarray,
) -> int:
    """Add the genome's new k-mers, set the bit in `seen` of each row it has, return the last row.

    The last row grows by at most the genome's length.
    """
    last_added, fetched = -k, 0
    for run in range(len(runs)):
        position, stop = int(np.int64(runs[run, 0])), int(np.int64(runs[run, 1]))
        while position + k <= stop:
            kmer = _kmer_at(genome, position, k)
            hashed = _hash(kmer, k)
            slot, row, held = _home(slots, hashed), 0, kmer
            while slots[np.uint64(slot)]:
                entry = np.uint64(slots[np.uint64(slot)])
                if not (entry ^ hashed) & low_bits(TAG_BITS):
                    held = _kmer_at(spelling, np.int64(entry) >> TAG_BITS, k)
                    if held == kmer or held == _opposite(kmer, k):
                        row = int(np.int64(entry)) >> TAG_BITS
                        break
                slot = (slot + 1) & (len(slots) - 1)
            if row:
                position += _follow(
                    genome, position + k, stop, spelling, starts, row, k, held == kmer, seen
                )
                # Most paths part at one base, and meet again with the k-mer just past it.
                _prefetch_slot(slots, genome, min(position + k + 1, stop), k)
            else:
                row = last_row = last_row + min(position - last_added, k)
                last_added = position
                slots[np.uint64(slot)] = _entry(row, hashed)
                overlay(spelling, 2 * row, kmer)
                starts[np.uint64(row >> 6)] |= np.uint64(1) << np.uint64(row & 63)
                ranges[np.uint64(row)] = part = _range(_feature(kmer, k), len(range_sizes))
                range_sizes[part] += 1
                # New k-mers come in stretches.
                fetched = max(fetched, position)
                while fetched < min(position + _AHEAD, stop - k):
                    fetched += 1
                    _prefetch_slot(slots, genome, fetched, k)
            seen[np.uint64(row >> 6)] |= np.uint64(1) << np.uint64(row & 63)
            position += 1
    return last_row


@kernel
def index_rows(
    spelling: np.ndarray, starts: np.ndarray, last_row: int, k: int, slots: np.ndarray
) -> None:
    """Fill empty slots with the rows so far."""
    for row in range(FIRST_ROW, last_row + 1):
        _prefetch_slot(slots, spelling, row + _AHEAD, k)
        if window(starts, row) & np.uint64(1):
            hashed = _hash(_kmer_at(spelling, row, k), k)
            slot = _home(slots, hashed)
            while slots[slot]:
                slot = (slot + 1) & (len(slots) - 1)
            slots[slot] = _entry(row, hashed)


@kernel
def gather_rows(
    spelling: np.ndarray,
    k: int,
    ranges: np.ndarray,
    seen: np.ndarray,
    lane_bounds: np.ndarray,
    cursors: np.ndarray,
    tile: np.ndarray,
    features: np.ndarray,
    words: np.ndarray,
) -> None:
    """Write each k-mer that a lane has at its range's cursor, unless that cursor is negative."""
    lanes = len(lane_bounds) - 1
    for word in range(lane_bounds[lanes] - lane_bounds[lanes - 1]):
        present = np.uint64(0)
        for lane in range(64):
            tile[lane] = 0
            if lane < lanes and lane_bounds[lane] + word < lane_bounds[lane + 1]:
                tile[lane] = seen[np.uint64(lane_bounds[lane] + word)]
                present |= tile[lane]
                prefetch(seen, lane_bounds[lane] + word + _AHEAD)
        if present:
            transpose64(tile)
        while present:
            offset = trailing_zeros(present)
            present &= present - np.uint64(1)
            part = ranges[np.uint64(64 * word + offset)]
            at = cursors[part]
            if at >= 0:
                features[np.uint64(at)] = _feature(_kmer_at(spelling, 64 * word + offset, k), k)
                words[np.uint64(at)] = tile[np.uint64(offset)]
                cursors[part] = at + 1
                # Too many streams for the CPU to foresee.
                prefetch(features, at + _AHEAD)
                prefetch(words, at + _AHEAD)
