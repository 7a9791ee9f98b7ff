"""The sample columns of VCF records, as planes of bits with a bit for each sample.

A called base has its bit in CALLED and its code in LOW and HIGH. Of the others, those with a bit
in LOW are void (heterozygous, or an allele that is no base), and the rest were written as missing.
"""

import numpy as np

from popsketch.kernels.jit import inline, kernel

CALLED, LOW, HIGH = 0, 1, 2
SOUND, WRONG_COUNT, BAD_GENOTYPE, UNKNOWN_ALLELE = range(4)

_TAB, _END, _DOT, _COLON, _SLASH, _BAR, _ZERO, _NINE = b"\t\n.:/|09"
_MISSING, _MIXED, _MALFORMED = -1, -2, -3


@inline
def _genotype(text: np.ndarray, at: int) -> tuple[int, int]:
    """The one allele that a field calls, and where the field ends."""
    allele, first = _MISSING, True
    at += text[at] == _SLASH or text[at] == _BAR  # VCF 4.4 may start with the phasing
    while True:
        this = _MALFORMED
        if text[at] == _DOT:
            this = _MISSING
            at += 1
        while _ZERO <= text[at] <= _NINE and this != _MISSING:
            this = min(10 * max(this, 0) + text[at] - _ZERO, 1 << 30)
            at += 1
        if this == _MALFORMED:
            return this, at
        allele, first = this if first or this == allele else _MIXED, False
        if text[at] != _SLASH and text[at] != _BAR:
            break
        at += 1
    if text[at] == _COLON:
        while text[at] != _TAB and text[at] != _END:
            at += 1
    return (allele if text[at] == _TAB or text[at] == _END else _MALFORMED), at


@kernel
def read_genotypes(
    text: np.ndarray,
    bases: np.ndarray,
    bounds: np.ndarray,
    lanes: np.ndarray,
    missing_as_reference: bool,
    planes: np.ndarray,
) -> tuple[int, int, int, int, int]:
    """Fill `planes` (lines, 3, words); a sample's lane is -1 if it is left out.

    Line i's alleles have the bases `bases[bounds[i]:bounds[i + 1]]`. Returns a fault with its line
    and column, then the counts of reference and of missing calls.
    """
    at = references = missing = 0
    for line in range(len(planes)):
        first, count = bounds[line], bounds[line + 1] - bounds[line]
        called = low = high = np.uint64(0)
        word = 0
        for column in range(len(lanes)):
            allele = np.int64(text[np.uint64(at)]) - _ZERO
            if 0 <= allele <= 9 and text[np.uint64(at + 1)] == _TAB:
                at += 1
            else:
                allele, at = _genotype(text, at)
            if allele == _MALFORMED:
                return BAD_GENOTYPE, line, column, 0, 0
            if allele >= count:
                return UNKNOWN_ALLELE, line, column, 0, 0
            if (text[np.uint64(at)] == _END) != (column == len(lanes) - 1):
                return WRONG_COUNT, line, column, 0, 0
            at += 1
            lane = lanes[column]
            if lane < 0:
                continue
            if lane >> 6 != word:
                planes[line, CALLED, word], planes[line, LOW, word] = called, low
                planes[line, HIGH, word] = high
                called = low = high = np.uint64(0)
                word += 1
            references += allele == 0
            if allele == _MISSING:
                missing += 1
                if not missing_as_reference:
                    continue
                allele = np.int64(0)
            base = np.uint64(bases[np.uint64(first + allele)]) if allele >= 0 else np.uint64(4)
            shift, void = np.uint64(lane & 63), base >> np.uint64(2)
            called |= (void ^ np.uint64(1)) << shift
            low |= ((base & np.uint64(1)) | void) << shift
            high |= ((base >> np.uint64(1)) & np.uint64(1)) << shift
        planes[line, CALLED, word], planes[line, LOW, word] = called, low
        planes[line, HIGH, word] = high
    return SOUND, 0, 0, references, missing
