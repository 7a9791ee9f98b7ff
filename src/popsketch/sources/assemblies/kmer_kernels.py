"""The kernels that add a genome to the k-mer table, whose layout `kernels.spelling` explains.

Related genomes spell long stretches alike, so a genome is recorded as intervals of rows.
"""

import numpy as np

from popsketch.kernels.bases import low_bits, overlay, window
from popsketch.kernels.bits import prefetch
from popsketch.kernels.jit import inline, kernel
from popsketch.kernels.spelling import (
    FIRST_ROW,
    TAG_BITS,
    home_slot,
    kmer_at,
    next_slot,
    opposite_strand,
    rows_matched,
    slot_entry,
)

PIECE_KMERS = 1 << 14

_AHEAD = 12  # slots that are fetched before they are needed
# A look-up waits on memory twice. So several pieces of the genome take turns, each one
# fetching what its next look-up needs while the others work.
_PIECES = 12
_SPREAD = np.uint64(0x9E3779B97F4A7C15)


@inline
def _hash(kmer: np.uint64, k: int) -> np.uint64:
    lesser = min(kmer, opposite_strand(kmer, k))
    return ((lesser ^ (lesser >> np.uint64(23))) * _SPREAD) >> np.uint64(30)


@inline
def _fetch_slot(slots: np.ndarray, string: np.ndarray, position: int, k: int) -> np.uint64:
    hashed = _hash(kmer_at(string, position, k), k)
    prefetch(slots, np.int64(home_slot(slots, hashed)))
    return hashed


def idle_pieces() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each piece's position, its end, and the hash of its next k-mer."""
    return np.zeros(_PIECES, np.int64), np.zeros(_PIECES, np.int64), np.zeros(_PIECES, np.uint64)


@kernel
def add_genome(
    genome: np.ndarray,
    runs: np.ndarray,
    k: int,
    spelling: np.ndarray,
    starts: np.ndarray,
    slots: np.ndarray,
    last_row: int,
    pieces: tuple[np.ndarray, np.ndarray, np.ndarray],
    intervals: np.ndarray,
) -> tuple[int, int, int]:
    """Add the genome's new k-mers, and write (first row, stop row) for all that it has.

    Returns the last row, the number of intervals and the number of new k-mers. The last row
    grows by at most the genome's length, and k for every PIECE_KMERS.
    """
    positions, stops, hashes = pieces
    run, taken, count, added, last_added, busy = 0, 0, 0, 0, -k, True
    while busy:
        busy = False
        for piece in range(_PIECES):
            row = int(np.int64(slots[home_slot(slots, hashes[piece])])) >> TAG_BITS
            prefetch(spelling, row >> 5)
            prefetch(starts, row >> 6)
        for piece in range(_PIECES):
            position, stop, hashed = positions[piece], stops[piece], hashes[piece]
            fetched = position
            while position + k <= stop:
                kmer = kmer_at(genome, position, k)
                slot, row, held = home_slot(slots, hashed), 0, kmer
                while slots[slot]:
                    entry = np.uint64(slots[slot])
                    if not (entry ^ hashed) & low_bits(TAG_BITS):
                        held = kmer_at(spelling, np.int64(entry) >> TAG_BITS, k)
                        if (held == kmer) | (held == opposite_strand(kmer, k)):
                            row = int(np.int64(entry)) >> TAG_BITS
                            break
                    slot = next_slot(slots, slot)
                steps, first = 0, row
                if row:
                    forward = held == kmer
                    steps = rows_matched(
                        genome, position + k, stop, spelling, starts, row, k, forward
                    )
                    first = row if forward else row - steps
                else:
                    gap = position - last_added
                    first = last_row = last_row + (gap if 0 < gap < k else k)
                    last_added, added = position, added + 1
                    slots[slot] = slot_entry(first, hashed)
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
                hashed = _hash(kmer_at(genome, position, k), k)
            while position + k > stop and run < len(runs):
                position = max(taken, int(np.int64(runs[run, 0])))
                stop = min(position + PIECE_KMERS + k - 1, int(np.int64(runs[run, 1])))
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
            hashed = _hash(kmer_at(spelling, row, k), k)
            slot = home_slot(slots, hashed)
            while slots[slot]:
                slot = next_slot(slots, slot)
            slots[slot] = slot_entry(row, hashed)
