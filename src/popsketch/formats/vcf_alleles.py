"""What a VCF record's REF and ALT say about the reference's bases."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from popsketch.core import limits
from popsketch.formats.vcf_genotypes import NO_BASE

# The roles of a record's parts. The first two are single bases, and each allele's code is its
# base there. The others are stretches, and the code is SAME or NO_BASE.
SNP = 0
INVARIANT = 1  # a record with no ALT
BLOCK = 2  # of a gVCF
ALTERED = 3  # some allele deletes or replaces it
UNALTERED = 4  # the rest of an indel's or a substitution's REF
SAME = 0

_LETTERS = re.compile(rb"[A-Z]+")
_CODES = {letter: code for code, letter in enumerate(b"ACGT")}
_ANY_OTHER = {b"<NON_REF>", b"<*>", b"<X>"}
_SYMBOLIC_DELETIONS = (b"<DEL", b"<CN0>")


class Part(NamedTuple):
    offset: int  # from the record's position
    length: int
    role: int
    codes: bytes  # of each allele, REF first


class Alleles(NamedTuple):
    parts: tuple[Part, ...]
    is_plain: bool  # nothing in it but SNPs, so INFO cannot add to it
    has_snp: bool
    only_reference: bool  # so it may be a block
    needs_length: bool  # of a symbolic deletion


@lru_cache(maxsize=1 << 12)
def read_alleles(ref: bytes, alt: bytes, deleted: int = 0) -> Alleles:
    """`deleted` is the length of a symbolic deletion. Bad text is a ValueError."""
    if alt.count(b",") >= limits.MAX_VCF_ALLELES:
        raise ValueError(f"has over {limits.MAX_VCF_ALLELES:,} alleles, the limit")
    ref, alts = ref.upper(), [] if alt == b"." else alt.upper().split(b",")
    if not _LETTERS.fullmatch(ref):
        raise ValueError(f"REF is {ref[:30].decode(errors='replace')!r}, which is not a sequence")
    if b'"' in alt:
        raise ValueError("ALT was quoted by a spreadsheet")
    aligned = [other for other in alts if len(other) == len(ref) and _LETTERS.fullmatch(other)]
    if aligned and len(ref) > limits.MAX_SUBSTITUTION_BASES:
        raise ValueError(f"substitutes over {limits.MAX_SUBSTITUTION_BASES:,} bases, the limit")
    offsets = sorted({at for other in aligned for at in range(len(ref)) if other[at] != ref[at]})
    real = set(alts) - _ANY_OTHER
    if len(ref) == 1 and real <= {b"*", b"-", ref} and (real or not alts):
        offsets = [0]
    lost = [range(0) if a in aligned else _lost_bases(ref, a, deleted) for a in (ref, *alts)]

    def code(allele: bytes, gone: range, offset: int) -> int:
        if offset in gone or not _LETTERS.fullmatch(allele):
            return NO_BASE
        return _CODES.get((allele if len(allele) == len(ref) else ref)[offset], NO_BASE)

    role = SNP if alts else INVARIANT
    parts = [
        Part(at, 1, role, bytes(code(*pair, at) for pair in zip((ref, *alts), lost, strict=True)))
        for at in offsets
    ]
    edges = {0, len(ref), *(edge for gone in lost if gone for edge in (gone.start, gone.stop))}
    if max(edges) > len(offsets):
        for start, stop in pairwise(sorted(edges)):
            codes = bytes(NO_BASE if start in gone else SAME for gone in lost)
            parts.append(Part(start, stop - start, ALTERED if any(codes) else UNALTERED, codes))
    needs_length = any(other.startswith(_SYMBOLIC_DELETIONS) for other in alts)
    is_plain = bool(offsets and real) and len(real) == len(alts) and not needs_length
    return Alleles(tuple(parts), is_plain, bool(offsets), not real, needs_length)


def _lost_bases(ref: bytes, allele: bytes, deleted: int) -> range:
    """The offsets in REF at which an allele of another length has no base of its own."""
    if allele.startswith(_SYMBOLIC_DELETIONS):
        return range(1, 1 + deleted)
    if allele in (b"*", b"-"):
        return range(1 if allele == b"*" else len(ref))
    if not _LETTERS.fullmatch(allele):
        return range(0)
    # Shifted to the left, as `bcftools norm` would write it.
    suffix = _shared_start(ref[:0:-1], allele[:0:-1])
    ref, allele = ref[: len(ref) - suffix], allele[: len(allele) - suffix]
    return range(_shared_start(ref, allele), len(ref))


def _shared_start(one: bytes, other: bytes) -> int:
    shortest = min(len(one), len(other))
    return next((at for at in range(shortest) if one[at] != other[at]), shortest)


def as_stretch(part: Part) -> Part:
    """A part of a record that failed: those who carry its ALT do not have the reference's base."""
    if part.role > INVARIANT:
        return part
    codes = bytes(SAME if code == part.codes[0] else NO_BASE for code in part.codes)
    return part._replace(codes=codes, role=ALTERED if part.role == SNP else UNALTERED)
