"""Sample names: taking them from file names, and matching those that other tools rewrote."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from popsketch.core.errors import InputError
from popsketch.core.tables import original_text
from popsketch.core.wording import a_few

log = logging.getLogger(__name__)

FASTA_ENDINGS = (".fa", ".fasta", ".fna", ".fas", ".fsa")
ASSEMBLY_ENDINGS = (*FASTA_ENDINGS, ".gb", ".gbk", ".gbff", ".embl", ".gff", ".gff3")
READ_ENDINGS = (".fastq", ".fq", ".bam", ".sam", ".cram")
_COMPRESSION = re.compile(r"\.(gz|bgz|bz2|xz|zst|zstd)$", re.IGNORECASE)


@dataclass(frozen=True)
class NameMatch:
    pairs: dict[str, str]  # sample -> its name in the other file, sorted by sample
    rewritten: dict[str, str]  # the pairs whose two names differ
    absent: list[str]  # samples that the other file lacks
    extra: list[str]  # names in the other file that are no sample's


def split_ending(file_name: str) -> tuple[str, str]:
    """`x.1.FNA.gz` gives `x.1` and `.fna`."""
    stem, dot, ending = _COMPRESSION.sub("", file_name).rpartition(".")
    return (stem, dot + ending.lower()) if stem else (dot + ending, "")


def file_ending(file_name: str) -> str:
    return split_ending(file_name)[1]


def _as_typed(name: str) -> str:
    return unicodedata.normalize("NFC", original_text(name))


def _less_ending(name: str) -> str:
    stem, ending = split_ending(_as_typed(name))
    return re.split(r"[/\\]", stem)[-1] if ending in ASSEMBLY_ENDINGS else _as_typed(name)


def _underscored(name: str) -> str:
    """Gubbins, PopPUNK and tree builders each turn some punctuation into underscores."""
    return re.sub(r"[^\w-]", "_", _as_typed(name))


def _loosest(name: str) -> str:
    return re.sub(r"\W", "_", _less_ending(name))


_FORMS: tuple[Callable[[str], str], ...] = (str, _as_typed, _less_ending, _underscored, _loosest)


def _unique_forms(names: Iterable[str], form: Callable[[str], str]) -> dict[str, str]:
    groups = defaultdict(list)
    for name in names:
        groups[form(name)].append(name)
    return {key: group[0] for key, group in groups.items() if len(group) == 1}


def match_names(samples: Iterable[str], others: Iterable[str], source: Path) -> NameMatch:
    """Pair names exactly, then those left by ever looser forms that are unique on both sides."""
    absent, extra = set(samples), set(others)
    pairs = {}
    for form in _FORMS:
        if not absent or not extra:
            break
        ours, theirs = _unique_forms(absent, form), _unique_forms(extra, form)
        for key in ours.keys() & theirs.keys():
            pairs[ours[key]] = theirs[key]
            absent.remove(ours[key])
            extra.remove(theirs[key])
    pairs = dict(sorted(pairs.items()))
    rewritten = {sample: other for sample, other in pairs.items() if sample != other}
    match = NameMatch(pairs, rewritten, sorted(absent), sorted(extra))
    if not pairs:
        raise InputError(
            f"{source}: has no name in common with the samples. It has {a_few(match.extra)}; "
            f"the samples are {a_few(match.absent)}. Use the same names in both."
        )
    _report(match, source)
    return match


def _report(match: NameMatch, source: Path) -> None:
    log.info(f"{source}: has {len(match.pairs)} of {len(match.pairs) + len(match.absent)} samples.")
    if match.rewritten:
        pairs = [f"{sample} as {other}" for sample, other in match.rewritten.items()]
        log.info(f"{source}: {len(pairs)} matched under a rewritten name: {a_few(pairs)}.")
    if match.absent:
        log.warning(f"{source}: lacks {len(match.absent)} sample(s): {a_few(match.absent)}.")
    if match.extra:
        log.info(f"{source}: left out {len(match.extra)} other name(s): {a_few(match.extra)}.")
    unpadded = {name.lstrip("0") for name in match.absent if name.isdigit()} & set(match.extra)
    if unpadded:
        log.warning(
            f"{source}: {len(unpadded)} name(s) seem to have lost their leading zeros in a "
            f"spreadsheet ({a_few(sorted(unpadded))}). Format that column as text."
        )
