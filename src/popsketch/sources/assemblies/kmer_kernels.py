"""The kernels that add a genome to the k-mer table.

The table spells its k-mers out in one packed string, `spelling`, in order of first sight and
overlapping as they did in that genome. A k-mer's row is the position where it starts, and the
bits of `starts` say which positions are rows. Related genomes spell long stretches alike, so
after one look-up a genome is compared with the string 32 bases at a time, on either strand.
A genome is thus recorded as a list of intervals of rows.

`slots` is the hash index, with linear probing: a slot holds a row above TAG_BITS of the hash.
"""

import numpy as np

from popsketch.kernels.bases import leading_zeros, low_bits, overlay, reverse_complement, window
from popsketch.kernels.bits import prefetch, trailing_zeros
from popsketch.kernels.jit import inline, kernel

TAG_BITS = 6
FIRST_ROW = 64  # leaves room to look back, and keeps 0 for an empty slot
PIECE_KMERS = 1 << 14

_AHEAD = 12  # slots that are fetched before they are needed
# A look-up waits on memory twice. So several pieces of the genome take turns, each one
# fetching what its next look-up needs while the others work.
_PIECES = 12
_SPREAD = np.uint64(0x9E3779B97F4A7C15)


@inline
def _opposite(kmer: np.uint64, k: int) -> np.uint64:
    return reverse_complement(kmer) >> np.uint64(64 - 2 * k)


@inline
def _kmer_at(string: np.ndarray, position: int, k: int) -> np.uint64:
    return window(string, 2 * position) & low_bits(2 * k)


@inline
def _hash(kmer: np.uint64, k: int) -> np.uint64:
    lesser = min(kmer, _opposite(kmer, k))
    return ((lesser ^ (lesser >> np.uint64(23))) * _SPREAD) >> np.uint64(30)


@inline
def _home(slots: np.ndarray, hashed: np.uint64) -> np.uint64:
    return (hashed >> np.uint64(TAG_BITS)) & np.uint64(len(slots) - 1)


@inline
def _after(slots: np.ndarray, slot: np.uint64) -> np.uint64:
    return (slot + np.uint64(1)) & np.uint64(len(slots) - 1)


@inline
def _entry(row: int, hashed: np.uint64) -> np.uint32:
    return np.uint32((np.uint64(row) << np.uint64(TAG_BITS)) | (hashed & low_bits(TAG_BITS)))


@inline
def _fetch_slot(slots: np.ndarray, string: np.ndarray, position: int, k: int) -> np.uint64:
    hashed = _hash(_kmer_at(string, position, k), k)
    prefetch(slots, np.int64(_home(slots, hashed)))
    return hashed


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
        steps = min(trailing_zeros(spelt ^ window(genome, 2 * base)) >> 1, rows, stop - base)
        if steps < 32:
            return base + steps - first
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
    last_row: int,
    intervals: np.ndarray,
) -> tuple[int, int, int]:
    """Add the genome's new k-mers, and write (first row, stop row) for all that it has.

    Returns the last row, the number of intervals and the number of new k-mers. The last row
    grows by at most the genome's length, and k for every PIECE_KMERS.
    """
    positions, stops = np.zeros(_PIECES, np.int64), np.zeros(_PIECES, np.int64)
    hashes = np.zeros(_PIECES, np.uint64)
    run, taken, count, added, last_added, busy = 0, 0, 0, 0, -k, True
    while busy:
        busy = False
        for piece in range(_PIECES):
            row = np.int64(slots[_home(slots, hashes[piece])]) >> TAG_BITS
            prefetch(spelling, row >> 5)
            prefetch(starts, row >> 6)
        for piece in range(_PIECES):
            position, stop, hashed = positions[piece], stops[piece], hashes[piece]
            fetched = position
            while position + k <= stop:
                kmer = _kmer_at(genome, position, k)
                slot, row, held = _home(slots, hashed), 0, kmer
                while slots[slot]:
                    entry = np.uint64(slots[slot])
                    if not (entry ^ hashed) & low_bits(TAG_BITS):
                        held = _kmer_at(spelling, np.int64(entry) >> TAG_BITS, k)
                        if (held == kmer) | (held == _opposite(kmer, k)):
                            row = np.int64(entry) >> TAG_BITS
                            break
                    slot = _after(slots, slot)
                steps, first = 0, row
                if row:
                    forward = held == kmer
                    steps = _follow(genome, position + k, stop, spelling, starts, row, k, forward)
                    first = row if forward else row - steps
                else:
                    gap = position - last_added
                    first = last_row = last_row + (gap if 0 < gap < k else k)
                    last_added, added = position, added + 1
                    slots[slot] = _entry(first, hashed)
                    overlay(spelling, 2 * first, kmer)
                    starts[np.uint64(first >> 6)] |= np.uint64(1) << np.uint64(first & 63)
                    # New k-mers come in stretches.
                    fetched = max(fetched, position)
                    while fetched < min(position + _AHEAD, stop - k):
                        fetched += 1
                        _fetch_slot(slots, genome, fetched, k)
                if not count or intervals[np.uint64(count - 1), 1] != first:
                    intervals[np.uint64(count), 0] = first
                    count += 1
                intervals[np.uint64(count - 1), 1] = first + steps + 1
                position += steps + 1
                # The turn lasts while a new k-mer could still overlap the last one added.
                if not 0 < position - last_added < k:
                    break
                hashed = _hash(_kmer_at(genome, position, k), k)
            while position + k > stop and run < len(runs):
                position = max(taken, np.int64(runs[run, 0]))
                stop = min(position + PIECE_KMERS + k - 1, np.int64(runs[run, 1]))
                taken = position + PIECE_KMERS
                if stop == runs[run, 1]:
                    run, taken = run + 1, 0
            positions[piece], stops[piece] = position, stop
            busy |= position + k <= stop
            hashes[piece] = _fetch_slot(slots, genome, position, k)
    return last_row, count, added


@kernel
def index_rows(
    spelling: np.ndarray, starts: np.ndarray, last_row: int, k: int, slots: np.ndarray
) -> None:
    """Fill empty slots with the rows so far."""
    for row in range(FIRST_ROW, last_row + 1):
        _fetch_slot(slots, spelling, row + 2 * _AHEAD, k)
        if window(starts, row) & np.uint64(1):
            hashed = _hash(_kmer_at(spelling, row, k), k)
            slot = _home(slots, hashed)
            while slots[slot]:
                slot = _after(slots, slot)
            slots[slot] = _entry(row, hashed)
