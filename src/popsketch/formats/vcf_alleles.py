"""What a VCF record's REF and ALT say about single bases."""

import re
from functools import lru_cache
from typing import NamedTuple

NO_BASE = 4  # an allele that is called, but is none of A, C, G and T

_LETTERS = re.compile(rb"[A-Z]+")
_CODES = {letter: code for code, letter in enumerate(b"ACGT")}


class Change(NamedTuple):
    offset: int  # from the record's position
    bases: bytes  # the base of each allele, REF first


@lru_cache(maxsize=1 << 16)
def single_base_changes(ref: bytes, alt: bytes) -> tuple[Change, ...]:
    """One change for each position at which an allele of REF's length differs from it."""
    ref, alts = ref.upper(), [] if alt == b"." else alt.upper().split(b",")
    if not _LETTERS.fullmatch(ref):
        raise ValueError(f"REF is {ref.decode(errors='replace')!r}, which is not a sequence")
    aligned = [other for other in alts if len(other) == len(ref) and _LETTERS.fullmatch(other)]
    offsets = [at for at in range(len(ref)) if any(other[at] != ref[at] for other in aligned)]
    if len(ref) == 1 and set(alts) <= {b"*", b"-", ref}:
        offsets = [0]

    def base(allele: bytes, offset: int) -> int:
        # An indel keeps its first base, as it does in a file that gives it a record of its own.
        anchored = offset == 0 and allele[:1] == ref[:1]
        known = allele == ref or allele in aligned or anchored
        return _CODES.get(allele[offset], NO_BASE) if known else NO_BASE

    return tuple(Change(at, bytes(base(allele, at) for allele in (ref, *alts))) for at in offsets)
