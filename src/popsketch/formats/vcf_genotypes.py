"""The sample columns of VCF records, as planes of bits with a bit for each sample.

A sample's code is a base (A C G T = 0..3) or a reason for having none. LOW and HIGH hold the
code's two lowest bits, and CALLED is set for a base.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from popsketch.kernels.jit import inline, kernel

CALLED, LOW, HIGH = 0, 1, 2
# Written as `.`; an allele such as `*` or N; DP 0 or a failed FT; two alleles.
MISSING, NO_BASE, FAILED, HETEROZYGOUS = 4, 5, 6, 7
SOUND, WRONG_COUNT, BAD_GENOTYPE, UNKNOWN_ALLELE = range(4)

_TAB, _END, _DOT, _COLON, _SLASH, _BAR, _ZERO, _NINE, _COMMA = b"\t\n.:/|09,"
_P, _A, _S = b"PAS"
_MALFORMED = -1
_DEPTH, _FILTER, _ALLELE_DEPTHS = 1, 2, 3
_CHECKS = {b"DP": _DEPTH, b"MIN_DP": _DEPTH, b"FT": _FILTER, b"AD": _ALLELE_DEPTHS}
_CHECKS[b"LAD"] = _ALLELE_DEPTHS


@lru_cache(maxsize=1 << 10)
def field_checks(keys: bytes) -> int | None:
    """Two bits for each FORMAT key after GT, which say how it is checked. None without GT."""
    first, *others = keys.split(b":", 32)
    if first != b"GT":
        if b"GT" in others:
            raise ValueError("FORMAT has GT, but not first")
        return None
    return sum(_CHECKS.get(key, 0) << 2 * at for at, key in enumerate(others[:31]))


@inline
def _byte(text: np.ndarray, at: int) -> int:
    return text[np.uint64(at)]  # unsigned, so that numba does not test for a negative index


@inline
def _ends_value(byte: int) -> bool:
    return (byte == _COLON) | (byte == _TAB) | (byte == _END)


@inline
def _allele(text: np.ndarray, at: int) -> tuple[int, int]:
    """The one allele that GT calls, or minus the code for none; and where GT ends."""
    allele, first = -MISSING, True
    at += _byte(text, at) == _SLASH or _byte(text, at) == _BAR  # VCF 4.4 may start with these
    while True:
        this = _MALFORMED
        if _byte(text, at) == _DOT:
            this = -MISSING
            at += 1
        while _ZERO <= _byte(text, at) <= _NINE and this != -MISSING:
            this = min(10 * max(this, 0) + _byte(text, at) - _ZERO, 1 << 30)
            at += 1
        if this == _MALFORMED:
            return this, at
        allele, first = this if first or this == allele else -HETEROZYGOUS, False
        if _byte(text, at) != _SLASH and _byte(text, at) != _BAR:
            return (allele if _ends_value(_byte(text, at)) else _MALFORMED), at
        at += 1


@inline
def _fails(text: np.ndarray, at: int, checks: int) -> tuple[bool, int]:
    """Whether the values after GT mark the call as unseen or failed, and where they end."""
    failed = has_depth = no_allele_depth = False
    while checks and _byte(text, at) == _COLON:
        check, checks = checks & 3, checks >> 2
        start = at = at + 1
        zero = False
        while _byte(text, at) == _ZERO or _byte(text, at) == _COMMA or _byte(text, at) == _DOT:
            zero |= _byte(text, at) == _ZERO
            at += 1
        more = not _ends_value(_byte(text, at))
        while not _ends_value(_byte(text, at)):
            at += 1
        if check == _DEPTH:
            failed |= zero and not more
            has_depth |= more
        elif check == _ALLELE_DEPTHS:
            no_allele_depth = zero and not more
        elif check == _FILTER and more:
            failed |= not (
                at - start == 4
                and _byte(text, start) == _P
                and _byte(text, start + 1) == _A
                and _byte(text, start + 2) == _byte(text, start + 3) == _S
            )
    while _byte(text, at) != _TAB and _byte(text, at) != _END:
        at += 1
    return failed or (no_allele_depth and not has_depth), at


@kernel
def read_genotypes(
    text: np.ndarray,
    codes: np.ndarray,
    bounds: np.ndarray,
    checks: np.ndarray,
    sample_bits: np.ndarray,
    planes: np.ndarray,
) -> tuple[int, int, int]:
    """Fill `planes` (lines, 3, words). A column's entry in `sample_bits` is -1 to leave it out.

    Line i's alleles have the codes `codes[bounds[i]:bounds[i + 1]]`. Returns a fault, with its
    line and column.
    """
    at = 0
    for line in range(len(planes)):
        first, count = bounds[line], bounds[line + 1] - bounds[line]
        called = low = high = np.uint64(0)
        word = 0
        for column in range(len(sample_bits)):
            allele: Any = np.int64(_byte(text, at)) - _ZERO
            if 0 <= allele <= 9 and _byte(text, at + 1) == _TAB and allele < count:
                at += 1
            else:
                allele, at = _allele(text, at)
                if allele == _MALFORMED or allele >= count:
                    return (UNKNOWN_ALLELE if allele > 0 else BAD_GENOTYPE), line, column
                if _byte(text, at) == _COLON:
                    failed, at = _fails(text, at, checks[line])
                    allele = -FAILED if failed else allele
            if (_byte(text, at) == _END) != (column == len(sample_bits) - 1):
                return WRONG_COUNT, line, column
            at += 1
            bit = sample_bits[column]
            if bit < 0:
                continue
            if bit >> 6 != word:
                planes[line, CALLED, word], planes[line, LOW, word] = called, low
                planes[line, HIGH, word] = high
                called = low = high = np.uint64(0)
                word += 1
            code = (
                np.uint64(codes[np.uint64(first + allele)]) if allele >= 0 else np.uint64(-allele)
            )
            shift, one = np.uint64(bit & 63), np.uint64(1)
            called |= ((code >> np.uint64(2)) ^ one) << shift
            low |= (code & one) << shift
            high |= ((code >> one) & one) << shift
        planes[line, CALLED, word], planes[line, LOW, word] = called, low
        planes[line, HIGH, word] = high
    return SOUND, 0, 0
