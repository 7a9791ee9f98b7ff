"""The kernels that count the k-mers of reads, for an odd k, in a table of `kernels.spelling`.

The rows that a read matches lie together, so counting them takes two writes: `steps` holds each
row's count less the one before. Only a k-mer's flanks are hashed, so a new k-mer passes the other
alleles of its site on the way to its slot, and notes them.
"""

import numpy as np

from popsketch.kernels.bases import low_bits, overlay, window
from popsketch.kernels.bits import mix64, prefetch
from popsketch.kernels.jit import inline, kernel
from popsketch.kernels.spelling import (
    TAG_BITS,
    home_slot,
    kmer_at,
    next_slot,
    opposite_strand,
    rows_matched,
    slot_entry,
)

LAST_ROW, KMERS, ALLELES = range(3)  # the cells of a table's `sizes`
BLOCK = 64  # stretches whose memory is fetched together
_AHEAD = 16  # new k-mers whose slots are fetched before they are needed


@inline
def _flanks(kmer: np.uint64, k: int) -> np.uint64:
    return kmer & ~(np.uint64(3) << np.uint64(k - 1))


@inline
def _site_hash(kmer: np.uint64, k: int) -> np.uint64:
    return mix64(min(_flanks(kmer, k), _flanks(opposite_strand(kmer, k), k)))


@inline
def _find(
    kmer: np.uint64, k: int, spelling: np.ndarray, slots: np.ndarray
) -> tuple[int, bool, np.uint64, int, int]:
    """The k-mer's row, and whether it is spelt forward there.

    For a new one, row 0, then its slot, its site's first allele and the number of alleles so far.
    """
    hashed, opposite = _site_hash(kmer, k), opposite_strand(kmer, k)
    slot, first_allele, alleles = home_slot(slots, hashed), 0, 0
    while slots[slot]:
        entry = np.uint64(slots[slot])
        if not (entry ^ hashed) & low_bits(TAG_BITS):
            row = int(np.int64(entry)) >> TAG_BITS
            held = kmer_at(spelling, row, k)
            if (held == kmer) | (held == opposite):
                return row, bool(held == kmer), slot, 0, 0
            if not (_flanks(held ^ kmer, k) and _flanks(held ^ opposite, k)):
                first_allele, alleles = first_allele or row, alleles + 1
        slot = next_slot(slots, slot)
    return 0, True, slot, first_allele, alleles


@inline
def _likely_row(slots: np.ndarray, hashed: np.uint64) -> int:
    """A guess that takes no branch, for fetching memory early."""
    home = home_slot(slots, hashed)
    entry, following = slots[home], slots[next_slot(slots, home)]
    return int(np.int64(following if (entry ^ hashed) & low_bits(TAG_BITS) else entry)) >> TAG_BITS


@kernel
def count_stretches(
    bases: np.ndarray,
    stretches: np.ndarray,
    k: int,
    spelling: np.ndarray,
    starts: np.ndarray,
    slots: np.ndarray,
    steps: np.ndarray,
    alleles: np.ndarray,
    sizes: np.ndarray,
    hashes: np.ndarray,
) -> None:
    """Count every k-mer of the stretches, which are overwritten. Rows grow by at most their bases.

    A stretch is followed as far as one look-up takes it, and its rest then waits for the next
    round, so that the memory for many stretches can be fetched at once. A row of `alleles` is a
    new k-mer's row, the row of its site's first allele, and how many alleles the site had.
    """
    last_row, kmers, noted = sizes[LAST_ROW], sizes[KMERS], sizes[ALLELES]
    waiting = len(stretches)
    while waiting:
        this_round, waiting = waiting, 0
        for turn in range(this_round):
            if not turn % BLOCK:
                block = min(BLOCK, this_round - turn)
                for at in range(block):
                    kmer = kmer_at(bases, stretches[np.uint64(turn + at), 0], k)
                    hashes[at] = _site_hash(kmer, k)
                    prefetch(slots, home_slot(slots, hashes[at]))
                for at in range(block):
                    row = _likely_row(slots, hashes[at])
                    prefetch(spelling, row >> 5)
                    prefetch(starts, row >> 6)
                    reach = stretches[turn + at, 1] - stretches[turn + at, 0] - k
                    for end in (row - reach, row, row + reach):
                        prefetch(steps, end)
            position = int(np.int64(stretches[np.uint64(turn), 0]))
            stop = int(np.int64(stretches[np.uint64(turn), 1]))
            gap, fetched, row = k, position, 0
            while not row and position + k <= stop:
                kmer = kmer_at(bases, position, k)
                row, forward, slot, first_allele, others = _find(kmer, k, spelling, slots)
                if row:
                    more = rows_matched(
                        bases, position + k, stop, spelling, starts, row, k, forward
                    )
                    lowest = row if forward else row - more
                    position += more
                else:
                    lowest, more = last_row + gap, 0
                    last_row, kmers, gap = lowest, kmers + 1, 1
                    slots[slot] = slot_entry(last_row, _site_hash(kmer, k))
                    overlay(spelling, 2 * last_row, kmer)
                    starts[np.uint64(last_row >> 6)] |= np.uint64(1) << np.uint64(last_row & 63)
                    if others:
                        alleles[noted, 0], alleles[noted, 1] = last_row, first_allele
                        alleles[noted, 2] = others
                        noted += 1
                    # New k-mers come in stretches.
                    while fetched < min(position + _AHEAD, stop - k):
                        fetched += 1
                        prefetch(slots, home_slot(slots, _site_hash(kmer_at(bases, fetched, k), k)))
                steps[np.uint64(lowest)] += 1
                steps[np.uint64(lowest + more + 1)] -= 1
                position += 1
            stretches[np.uint64(waiting), 0], stretches[np.uint64(waiting), 1] = position, stop
            waiting += position + k <= stop
    sizes[LAST_ROW], sizes[KMERS], sizes[ALLELES] = last_row, kmers, noted


@kernel
def spell_paths(
    k: int,
    spelling: np.ndarray,
    slots: np.ndarray,
    counts: np.ndarray,
    least: int,
    bases: np.ndarray,
    stops: np.ndarray,
    spelt_counts: np.ndarray,
) -> int:
    """Spell each k-mer with a count of `least` or more once, in paths as long as come easily.

    A path keeps to the rows beside it until their count drops, and then takes the commonest
    k-mer that can follow. Takes the counts out of `counts`, and returns the number of paths.
    """
    paths = written = kmers = 0
    for seed in range(len(counts)):
        if counts[seed] < least:
            continue
        row, forward, kmer = seed, True, kmer_at(spelling, seed, k)
        overlay(bases, 2 * written, kmer)
        written += k
        while True:
            spelt_counts[np.uint64(kmers)] = count = counts[np.uint64(row)]
            counts[np.uint64(row)] = 0
            kmers += 1
            row += 1 if forward else -1
            if counts[np.uint64(row)] >= max(least, count // 2 + 1):
                spelt = (
                    window(spelling, 2 * (row + k - 1)) if forward else ~window(spelling, 2 * row)
                )
                base = spelt & np.uint64(3)
            elif count == 1:  # most likely an error, which leads nowhere
                break
            else:
                row, best, base = 0, least - 1, np.uint64(0)
                for letter in range(4):
                    after = (kmer >> np.uint64(2)) | np.uint64(letter << (2 * k - 2))
                    found, as_spelt = _find(after, k, spelling, slots)[:2]
                    if counts[found] > best:
                        row, forward, best, base = found, as_spelt, counts[found], np.uint64(letter)
                if not row:
                    break
            kmer = (kmer >> np.uint64(2)) | (base << np.uint64(2 * k - 2))
            bases[np.uint64(written >> 5)] |= base << np.uint64(2 * written & 63)
            written += 1
        stops[paths] = written
        paths += 1
    return paths
