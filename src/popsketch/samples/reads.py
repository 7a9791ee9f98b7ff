"""Joining FASTQ files into samples by their names: mates, lanes and nanopore's batches."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from popsketch.core.errors import InputError
from popsketch.core.files import open_input
from popsketch.core.wording import a_few, listed
from popsketch.samples.names import split_ending

log = logging.getLogger(__name__)

_PEEKED_BYTES = 1 << 16
_LONGEST_MATE = 1000  # bases; longer reads do not come in pairs

# What read trimmers add to a file's name.
_TRIMMED = r"(?:[._-](?:val_[12]|trim(?:med)?|clean(?:ed)?|filtered|fastp|paired))*"
_ORPHANS = r"[._-](?:unpaired(?:_[12])?|singletons?)"
_LANE = r"(?:_L(?P<lane>00\d))?"
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # MinKNOW: flow cell, verdict, barcode or alias, run and batch.
        r"(?P<sample>[a-z]{3}\d+)_pass(?:_[0-9a-f]{8}){1,2}_(?P<batch>\d+)",
        r"[a-z]{3}\d+_pass_(?P<sample>.+?)(?:_[0-9a-f]{8}){1,2}_(?P<batch>\d+)",
        r"(?P<sample>fastq_runid_[0-9a-f]+)_(?P<batch>\d+(?:_\d+)?)",
        # bcl2fastq and BCL Convert.
        rf"(?P<sample>.+?)(?P<number>_S\d+)?{_LANE}_(?:R(?P<mate>[12])|(?P<barcodes>I[12]))"
        rf"_(?P<batch>0\d\d){_TRIMMED}",
        rf"(?P<sample>.+?){_LANE}(?P<orphans>(?:[._-]R?[12](?:_001)?)?{_ORPHANS}|[._-][12]U)",
        rf"(?P<sample>.+?){_LANE}[._-](?:R|read)(?P<mate>[12]){_TRIMMED}",
        rf"(?P<sample>.+?){_LANE}[._-](?P<mate>[12])P",
        rf"(?P<sample>.+?){_LANE}(?P<bare>[._-])(?P<mate>[12]){_TRIMMED}",
        rf"(?P<sample>.+?){_LANE}[._-]R(?P<mate>[12])(?P<rest>[._-].+)",
        rf"(?P<sample>.+?){_LANE}",
    )
]


class _ReadFile(NamedTuple):
    sample: str
    number: str = ""  # Illumina's row in its sample sheet, such as `_S12`
    lane: str = ""
    batch: str = ""
    mate: str = ""
    orphans: str = ""  # the mark of a file of reads whose mates a trimmer dropped
    barcodes: str = ""  # the mark of a file of index reads
    bare: str = ""  # what stands before a mate's number that has no R
    rest: str = ""  # after the mate's mark


def group_reads(files: Iterable[Path]) -> dict[str, tuple[Path, ...]]:
    """Sample name -> its FASTQ files. Logs how they were joined."""
    parsed = _parse_together(sorted(files))
    unused = [file for file, parts in parsed.items() if _is_no_sample(parts)]
    if unused:
        names = a_few([file.name for file in unused])
        log.info(f"Ignored {len(unused)} file(s) of barcodes or undetermined reads: {names}.")
    parsed = {file: parts for file, parts in parsed.items() if not _is_no_sample(parts)}
    _refuse_repeats(parsed)
    samples = defaultdict(list)
    for file, parts in parsed.items():
        samples[parts.sample].append(file)
    _tell_joining(samples)
    return {name: tuple(samples[name]) for name in sorted(samples)}


def mate_pairs(files: Iterable[Path]) -> list[tuple[Path, Path]]:
    """Those of one sample's files that are named as first and second mates."""
    mates: dict[tuple[Path, _ReadFile], dict[str, Path]] = defaultdict(dict)
    for file in files:
        parts = _parse(file)
        if parts.mate:
            mates[file.parent, parts._replace(mate="")][parts.mate] = file
    return [(pair["1"], pair["2"]) for pair in mates.values() if len(pair) == 2]


def _stem(file: Path) -> str:
    return split_ending(file.name)[0]


def _parse(file: Path) -> _ReadFile:
    for pattern in _PATTERNS:
        if match := pattern.fullmatch(_stem(file)):
            return _ReadFile(**match.groupdict(""))
    return _ReadFile(_stem(file))


def _parse_together(files: list[Path]) -> dict[Path, _ReadFile]:
    """Some marks mean one thing or another according to the files beside them."""
    parsed = {file: _parse(file) for file in files}
    paired = {file for pair in mate_pairs(files) for file in pair}
    series = {
        m[1] for file in files if (m := re.fullmatch(r"(.+[._-])(0|[3-9]|\d\d+)", _stem(file)))
    }
    numbers = Counter(name for name, _ in {(p.sample, p.number) for p in parsed.values()})
    for file, parts in parsed.items():
        # `x_1` and `x_2` are two samples beside `x_3`, or if their reads are long.
        numbered = parts.bare and (parts.sample + parts.bare in series or _has_long_reads(file))
        if numbered or (parts.rest and file not in paired):
            parsed[file] = _ReadFile(_stem(file))
        elif parts.rest:
            parsed[file] = parts._replace(sample=parts.sample + parts.rest)
        elif numbers[parts.sample] > 1:
            parsed[file] = parts._replace(sample=parts.sample + parts.number)
    return parsed


def _has_long_reads(file: Path) -> bool:
    try:
        with open_input(file) as stream:
            head = stream.read(_PEEKED_BYTES)
    except InputError:  # it is reported with the other bad files, when they are counted
        return False
    return max(map(len, head.split(b"\n"))) > _LONGEST_MATE


def _is_no_sample(parts: _ReadFile) -> bool:
    return bool(parts.barcodes) or (parts.sample, parts.number) == ("Undetermined", "_S0")


def _refuse_repeats(parsed: dict[Path, _ReadFile]) -> None:
    """Raw and trimmed reads, or a file and its compressed copy, must not be counted together."""
    alike = defaultdict(list)
    for file, parts in parsed.items():
        # Batches of two nanopore runs share their numbers, and differ in the rest of the name.
        run = _stem(file) if parts.batch and not parts.mate else ""
        alike[parts._replace(bare="", batch=parts.batch.lstrip("0") or "1"), run].append(file)
    problems = [
        f"{' and '.join(map(str, files))} are named as the same reads of sample {parts.sample!r}."
        for (parts, _), files in alike.items()
        if len(files) > 1
    ]
    if problems:
        raise InputError(
            f"{listed(problems)}\nRemove one, or give a sample sheet that names each file's sample."
        )


def _tell_joining(samples: dict[str, list[Path]]) -> None:
    forms: dict[str, list[str]] = defaultdict(list)
    lone = []
    for name, files in samples.items():
        pairs = mate_pairs(files)
        forms[_form(len(pairs), len(files) - 2 * len(pairs))].append(name)
        unpaired = set(files).difference(*pairs)
        lone += [f.name for f in sorted(unpaired) if _parse(f).mate and _stem(f) != name]
    for form, names in forms.items():
        example = a_few([file.name for file in samples[names[0]]], 4)
        log.info(f"Reads: {len(names):,} sample(s) of {form}, such as {names[0]} ({example}).")
    if lone:
        log.warning(
            f"{len(lone):,} file(s) are named as a mate and have no partner, so they are read as "
            f"single reads: {a_few(lone)}."
        )


def _form(pairs: int, singles: int) -> str:
    kinds: Sequence[tuple[int, str]] = ((pairs, "pair(s) of files"), (singles, "single file(s)"))
    return " and ".join(f"{count} {kind}" for count, kind in kinds if count)
