"""The parts of a VCF record whose length is not that of REF: gVCF blocks and <DEL>."""

import re
from collections import defaultdict

from popsketch.formats.vcf_alleles import BLOCK, SAME, Part, read_alleles
from popsketch.formats.vcf_genotypes import NO_BASE

_END, _SVLEN = (re.compile(rb"(?:^|;)%s=-?(\d{1,12})" % key) for key in (b"END", b"SVLEN"))


def record_parts(fields: list[bytes]) -> list[tuple[Part, bytes]]:
    """Every part of a record, each with the samples' columns that speak of it."""
    _, position, _, ref, alt, _, _, info, keys, calls = fields
    alleles, end = read_alleles(ref, alt), _END.search(info)
    length = max(1, int(end[1]) - int(position) + 1) if end else len(ref)
    if alleles.needs_length:
        stated = _SVLEN.search(info)
        alleles = read_alleles(ref, alt, int(stated[1]) if stated and not end else length - 1)
    is_block = alleles.only_reference and (alt != b"." or bool(end))
    blocks = {length: calls} if is_block else {}
    if b"LEN" in (names := keys.split(b":")):
        blocks = _by_length(calls, names.index(b"LEN"), length if is_block else 0)
    codes = bytes([SAME] + [NO_BASE] * (len(alleles.parts[0].codes) - 1))
    parts = [(Part(0, length, BLOCK, codes), own) for length, own in blocks.items()]
    if alleles.only_reference and parts:
        return parts
    return parts + [(part, calls) for part in alleles.parts]


def _by_length(calls: bytes, field: int, usual: int) -> dict[int, bytes]:
    """From VCF 4.5 on, each sample's block has its own LEN. The others are written as `.`."""
    columns = calls.split(b"\t")
    with_length: dict[int, list[bytes]] = defaultdict(lambda: [b"."] * len(columns))
    for column, text in enumerate(columns):
        value = b"".join(text.split(b":")[field : field + 1])
        if length := int(value[:12]) if value.isdigit() else usual:
            with_length[length][column] = text
    return {length: b"\t".join(own) for length, own in with_length.items()}
