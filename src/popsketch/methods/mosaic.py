"""Genomes that are part one lineage and part another.

A lineage's signature is the loci where its consensus differs from that of every other lineage.
A mosaic carries a good part of two signatures. An old relative of both carries neither.
"""

import numpy as np

from popsketch.methods.flat.points import members_of
from popsketch.store.calls import HIGH, LOW, MISSING, NO_CALL, bits_of_codes, compare_calls
from popsketch.store.code_counts import code_counts

NO_PARENTS = -1
SMALLEST_LINEAGE = 3

_CONSENSUS_MEMBERS, _GUESSED_TILES = 255, 16
_FEWEST_LOCI = 10  # taken from each parent
_LEAST_SHARE, _MOST_SHARE, _LEAST_TOGETHER = 0.2, 0.8, 0.7
_MOST_PRIVATE = 0.3  # bases of neither parent, against the distance between the parents


def mosaic_parents(
    bits: np.ndarray, lineages: list[np.ndarray], asked: np.ndarray, threads: int = 1
) -> np.ndarray:
    """For each asked genome, two of the lineages (each some rows of `bits`), or NO_PARENTS."""
    parents = np.full((len(asked), 2), NO_PARENTS)
    if len(lineages) < 2:
        return parents
    consensus = np.array([_consensus(bits, members) for members in lineages])
    signatures = _signatures(consensus)
    doubtful = np.flatnonzero(~_is_clearly_of_one(signatures, asked, threads))
    shares = _shares(signatures, asked, doubtful, threads)
    pairs = np.argsort(-shares, axis=1, kind="stable")[:, :2]
    first, second = np.take_along_axis(shares, pairs, axis=1).T
    mixed = (second >= _LEAST_SHARE) & (first <= _MOST_SHARE) & (first + second >= _LEAST_TOGETHER)
    for genome, pair in zip(doubtful[mixed], pairs[mixed], strict=True):
        both = consensus[pair]
        apart = compare_calls(both[:1], both[1:])[0].sum()
        if compare_calls(both, asked[genome, None])[0].sum() - apart <= 2 * _MOST_PRIVATE * apart:
            parents[genome] = np.sort(pair)
    return parents


def _shares(signatures: np.ndarray, bits: np.ndarray, rows: np.ndarray, threads: int) -> np.ndarray:
    """(rows, signatures): how much of each a genome has, where it is called."""
    differing, missing = compare_calls(signatures, bits, threads, rows)
    compared = 64 * bits.shape[2] - missing.T
    matching = compared - differing.T
    return np.where(matching >= _FEWEST_LOCI, matching / np.maximum(compared, 1), 0)


def _is_clearly_of_one(signatures: np.ndarray, bits: np.ndarray, threads: int) -> np.ndarray:
    """It tries only the signature that the first few loci suggest."""
    few, clear = slice(max(_GUESSED_TILES, bits.shape[2] // 32)), np.zeros(len(bits), bool)
    guess = _shares(signatures[:, :, few], bits[:, :, few], np.arange(len(bits)), threads).argmax(1)
    for lineage, rows in enumerate(members_of(guess)):
        clear[rows] = _shares(signatures[lineage, None], bits, rows, threads)[:, 0] > _MOST_SHARE
    return clear


def _consensus(bits: np.ndarray, members: np.ndarray) -> np.ndarray:
    counts = code_counts(bits, members[:: -(-len(members) // _CONSENSUS_MEMBERS)].copy())
    # The commonest code, and of equals the first.
    best = ((counts << 2) | np.arange(3, -1, -1, dtype=np.int32)[:, None]).max(axis=0)
    return bits_of_codes(np.where(best > 3, ~best.astype(np.uint8) & 3, NO_CALL)[None])[0]


def _signatures(consensus: np.ndarray) -> np.ndarray:
    """Each consensus, with its call missing wherever another has the same."""
    missing, low, high = (consensus[:, plane] for plane in (MISSING, LOW, HIGH))
    own = np.zeros_like(missing)
    for holders in (~(missing | low | high), low & ~high, high & ~low, low & high):
        repeated = holders[1:] & np.bitwise_or.accumulate(holders[:-1])
        own |= holders & ~np.bitwise_or.reduce(repeated)
    return np.stack([~own, low & own, high & own], axis=1)
