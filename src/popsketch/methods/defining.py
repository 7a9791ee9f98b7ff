"""The SNPs by which a cluster can be told from all other genomes.

A clade has SNPs of its own, each of which marks it *alone*. What is left of a lineage once other
clusters are cut out of it has none. It gets a few SNPs that mark it *together*: its members have
all of these bases, and other genomes lack at least one.
"""

from typing import NamedTuple

import numpy as np

from popsketch.methods.flat.points import spaced
from popsketch.store.calls import HIGH, LOW, MISSING, NO_CALL, Calls
from popsketch.store.code_counts import code_counts
from popsketch.store.sample_bits import sample_counts

MOST_SNPS = 100  # of a cluster
_WRONG_SHARE = 0.05  # of the members that may lack a base; as many other genomes may have it
_CALLED_SHARE = 0.8
_MOST_CANDIDATES = 500
_MOST_TOGETHER, _SMALLEST_TOGETHER = 30, 5
_COMPARED_MEMBERS, _COMPARED_OTHERS = 256, 24
_BLOCK = 256  # genomes at a time, so that memory stays small


class Markers(NamedTuple):
    locus: np.ndarray  # indexes `Calls.site`
    base: np.ndarray
    sensitivity: np.ndarray  # the share of the members with a call that have the base
    specificity: np.ndarray  # the share of the other genomes with a call that lack it
    alone: bool


class MarkerSearch:
    """A *code* is a base XOR the locus's commonest base, as `Calls` holds it."""

    def __init__(self, calls: Calls) -> None:
        self._calls, self._bits = calls, np.ascontiguousarray(calls.bits)
        self._carriers = code_counts(calls.bits, np.arange(len(calls.bits)))[:, : len(calls.site)]
        self._called = self._carriers.sum(axis=0)
        alleles = np.flatnonzero((self._carriers >= 2) & (self._carriers < self._called))
        totals = self._carriers.take(alleles)
        # The narrowest type that holds them sorts quickest.
        order = np.argsort(totals.astype(np.min_scalar_type(len(calls.bits))), kind="stable")
        self._code, self._locus = np.divmod(alleles[order], max(1, len(calls.site)))
        self._totals = totals[order]
        self._found: dict[bytes, Markers | None] = {}  # a strain is often a cluster too

    def markers(self, members: np.ndarray) -> Markers | None:
        if not 2 <= len(members) < len(self._bits):
            return None
        if (key := members.tobytes()) not in self._found:
            self._found[key] = self._alone(members) or self._together(members)
        return self._found[key]

    def _alone(self, members: np.ndarray) -> Markers | None:
        size = len(members)
        # Such a base has about as many carriers in all as the cluster has members.
        fewest, most = (_CALLED_SHARE - _WRONG_SHARE) * size, (1 + _WRONG_SHARE) * size
        near = slice(*self._totals.searchsorted(np.array([fewest, most + 1], self._totals.dtype)))
        loci, codes = self._locus[near], self._code[near]
        carried = (self._codes_at(spaced(members, 3), loci) == codes).any(axis=0)
        loci, codes = loci[carried], codes[carried]
        likeliest = _best(np.abs(self._carriers[codes, loci] - size), loci, _MOST_CANDIDATES)
        loci, codes = loci[likeliest], codes[likeliest]
        have, called = self._tally(members, loci, codes)
        lacking, strangers = called - have, self._carriers[codes, loci] - have
        others, others_called = len(self._bits) - size, self._called[loci] - called
        good = (
            (called >= _CALLED_SHARE * size)
            & (others_called >= _CALLED_SHARE * others)
            & (lacking <= _WRONG_SHARE * called)
            & (strangers <= _WRONG_SHARE * np.minimum(size, others_called))
        )
        wrong = lacking + strangers
        if not good.any():
            return None
        if not wrong[good].min():
            good &= wrong == 0
        kept = np.flatnonzero(good)
        kept = kept[_best((wrong * size + size - called)[kept], loci[kept], MOST_SNPS)]
        return self._described(loci[kept], codes[kept], have[kept], called[kept], alone=True)

    def _together(self, members: np.ndarray) -> Markers | None:
        """Greedily: of the bases that all members share, the one that most other genomes lack."""
        if len(members) < _SMALLEST_TOGETHER:
            return None
        shared, low, high = _shared_codes(self._bits[spaced(members, _COMPARED_MEMBERS)])
        outside = np.ones(len(self._bits), bool)
        outside[members] = False
        alike, chosen = np.flatnonzero(outside), list[tuple[int, int]]()
        allowed = _WRONG_SHARE * min(len(members), len(alike))
        while len(alike) and len(chosen) < _MOST_TOGETHER:
            some = self._bits[spaced(alike, _COMPARED_OTHERS)]
            unlike = ((some[:, LOW] ^ low) | (some[:, HIGH] ^ high)) & ~some[:, MISSING] & shared
            lacking = sample_counts(unlike, np.ones(len(some), bool))
            locus, steps = int(lacking.argmax()), _MOST_TOGETHER - len(chosen)
            # No later SNP will rule out more genomes than this one.
            if steps * lacking[locus] / len(some) * len(alike) <= max(0, len(alike) - allowed - 1):
                break
            tile, bit = divmod(locus, 64)
            code = (int(low[tile]) >> bit & 1) | (int(high[tile]) >> bit & 1) << 1
            chosen.append((locus, code))
            alike = alike[np.isin(self._codes_at(alike, np.array([locus]))[:, 0], (code, NO_CALL))]
        if len(alike) > allowed:
            return None
        loci, codes = np.array(sorted(chosen)).T
        return self._described(loci, codes, *self._tally(members, loci, codes), alone=False)

    def _codes_at(self, genomes: np.ndarray, loci: np.ndarray) -> np.ndarray:
        flat, plane_bytes = self._bits.view(np.uint8).ravel(), 8 * self._bits.shape[2]
        at, shift = 3 * plane_bytes * genomes[:, None] + (loci >> 3), (loci & 7).astype(np.uint8)
        missing, low, high = (
            flat[plane * plane_bytes :].take(at) >> shift & 1 for plane in (MISSING, LOW, HIGH)
        )
        return missing * NO_CALL | low | high << 1

    def _tally(
        self, members: np.ndarray, loci: np.ndarray, codes: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The members that have each code, and those that have a call."""
        have, called = np.zeros((2, len(loci)), np.int64)
        for first in range(0, len(members), _BLOCK):
            seen = self._codes_at(members[first : first + _BLOCK], loci)
            have += (seen == codes).sum(axis=0)
            called += (seen != NO_CALL).sum(axis=0)
        return have, called

    def _described(
        self, loci: np.ndarray, codes: np.ndarray, have: np.ndarray, called: np.ndarray, alone: bool
    ) -> Markers:
        false_share = (self._carriers[codes, loci] - have) / (self._called[loci] - called)
        base = codes ^ self._calls.commonest[loci]
        return Markers(loci, base, have / called, 1 - false_share, alone)


def _shared_codes(bits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The well-called loci at which these genomes agree, and the two planes of their code."""
    ones = np.bitwise_or.reduce(bits, axis=0)
    zeros = ~np.bitwise_and.reduce(bits | bits[:, MISSING, None], axis=0)
    gaps = np.bitwise_or.reduce(spaced(bits, 8)[:, MISSING], axis=0)
    mixed = ones & zeros
    return ~(mixed[LOW] | mixed[HIGH] | gaps), ones[LOW], ones[HIGH]


def _best(faults: np.ndarray, loci: np.ndarray, most: int) -> np.ndarray:
    """Those with the fewest faults, best first. Of equals, some from all along the genome."""
    order = np.lexsort((loci, faults))
    if len(order) <= most:
        return order
    ranked, last = faults[order], faults[order[most - 1]]
    better = order[ranked < last]
    return np.concatenate([better, spaced(order[ranked == last], most - len(better))])
