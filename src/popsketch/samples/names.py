"""Sample names: taking them from file names, and matching those that other tools rewrote."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from popsketch.core.errors import InputError
from popsketch.core.tables import original_text
from popsketch.core.wording import a_few

log = logging.getLogger(__name__)

FASTA_ENDINGS = (".fa", ".fasta", ".fna", ".fas", ".fsa")
ASSEMBLY_ENDINGS = (*FASTA_ENDINGS, ".gb", ".gbk", ".gbff", ".embl", ".gff", ".gff3")
FASTQ_ENDINGS = (".fastq", ".fq")
MAPPED_ENDINGS = (".bam", ".sam", ".cram")
VCF_ENDINGS = (".vcf", ".gvcf", ".bcf")
SAMPLE_ENDINGS = frozenset((*ASSEMBLY_ENDINGS, *FASTQ_ENDINGS, *MAPPED_ENDINGS, *VCF_ENDINGS))

# What tools call the file that they write for any sample, the one to prefer first.
TOOL_STEMS = (
    *("snps", "contigs", "final.contigs", "assembly", "scaffolds", "consensus", "genomic"),
    *("spades", "skesa", "megahit", "velvet"),
)
_TOOL_STEM = re.compile("|".join([*TOOL_STEMS, r"PROKKA_\d{8}"]))
# What tools add to a sample's name, besides a file's ending.
_ADDED = re.compile(
    r"(?i)([._](contigs|scaffolds|assembly|genomic|consensus|aligned|sorted|dedup|trimmed"
    r"|spades|skesa|shovill|unicycler|velvet|snippy))+$"
)
_PROBES = 200
_ACCESSION = re.compile(r"GC[AF]_\d{9}[._]\d+(?!\d)")
_COMPRESSION = frozenset({"gz", "bgz", "bz2", "xz", "zst", "zstd"})


@dataclass(frozen=True)
class NameMatch:
    pairs: dict[str, str]  # sample -> its name in the other file, sorted by sample
    rewritten: dict[str, str]  # the pairs whose two names differ
    absent: list[str]  # samples that the other file lacks
    extra: list[str]  # names in the other file that are no sample's


def split_ending(file_name: str) -> tuple[str, str]:
    """`x.1.FNA.gz` gives `x.1` and `.fna`."""
    stem, dot, ending = file_name.rpartition(".")
    if dot and ending.lower() in _COMPRESSION:
        stem, dot, ending = stem.rpartition(".")
    return (stem, dot + ending.lower()) if stem else (dot + ending, "")


def file_ending(file_name: str) -> str:
    return split_ending(file_name)[1]


def file_stem(file_name: str) -> str:
    """The name of the sample in a file. `.g.vcf` is one ending."""
    stem, ending = split_ending(file_name)
    return stem.removesuffix(".g") if ending in VCF_ENDINGS else stem


def is_tool_stem(stem: str) -> bool:
    return bool(_TOOL_STEM.fullmatch(stem))


def _as_typed(name: str) -> str:
    return unicodedata.normalize("NFC", original_text(name))


def _less_ending(name: str) -> str:
    """Less a file's folder and endings. Parsnp adds `.ref` to its reference's."""
    name = _as_typed(name)
    if "." not in name:
        return name
    *folders, stem = re.split(r"[/\\]", name.removesuffix(".ref"))
    if file_ending(stem) not in SAMPLE_ENDINGS:
        return name.removesuffix(".ref")
    while (ending := file_ending(stem)) in SAMPLE_ENDINGS:
        stem = file_stem(stem)
        if ending in FASTQ_ENDINGS:
            stem = re.sub(r"(_S\d+_L00\d)?_R?[12](_001)?$", "", stem)
    return folders[-1] if folders and is_tool_stem(stem) else stem


def _underscored(name: str) -> str:
    """Gubbins, PopPUNK and tree builders each turn some punctuation into underscores."""
    return re.sub(r"[^\w-]", "_", _as_typed(name))


def _less_punctuation(name: str) -> str:
    return re.sub(r"\W", "_", _less_ending(name))


def _loosest(name: str) -> str:
    if accession := _ACCESSION.match(stem := _less_ending(name)):
        stem = accession[0]
    return _ADDED.sub("", re.sub(r"\W", "_", stem))


def _less_folder(name: str) -> str:
    return _loosest(re.split(r"[/\\]", name.rstrip("/\\"))[-1])


Form = Callable[[str], str]
# Of the samples' names and of the others. A folder is cut from one side only, since names such as
# A/Texas/1 and B/Ohio/1 hold slashes of their own.
_FORMS: list[tuple[Form, Form]] = [
    *((f, f) for f in (_as_typed, _less_ending, _underscored, _less_punctuation, _loosest)),
    (_loosest, _less_folder),
    (_less_folder, _loosest),
]


def _unique_forms(names: Iterable[str], form: Form) -> dict[str, str]:
    groups = defaultdict(list)
    for name in names:
        groups[form(name)].append(name)
    return {key: group[0] for key, group in groups.items() if len(group) == 1}


class NameFinder:
    """Finds the samples in other lists of names."""

    def __init__(self, samples: Iterable[str]) -> None:
        self.names = frozenset(samples)

    @cached_property
    def _loose_names(self) -> set[str]:
        return {form(name) for name in self.names for form in (_loosest, _less_folder)}

    def in_columns(self, columns: list[list[str]]) -> list[dict[str, str]]:
        """`among` for each column. Loose forms are slow, so they are tried only where needed."""
        exact = [{name: name for name in self.names.intersection(cells)} for cells in columns]
        if any(2 * len(found) > min(len(self.names), len(columns[0])) for found in exact):
            return exact
        step = 1 + len(columns[0]) // (_PROBES * max(1, len(columns[0]) // len(self.names)))
        return [
            self.among(cells)
            if found or not self._loose_names.isdisjoint(map(_less_folder, set(cells[::step])))
            else found
            for cells, found in zip(columns, exact, strict=True)
        ]

    def among(self, others: Collection[str]) -> dict[str, str]:
        """Other name -> sample: exactly, then by ever looser forms, unique on both sides."""
        found = {name: name for name in others if name in self.names}
        absent, extra = set(self.names.difference(found)), set(others).difference(found)
        for our_form, their_form in _FORMS:
            if not absent or not extra:
                break
            ours, theirs = _unique_forms(absent, our_form), _unique_forms(extra, their_form)
            for key in ours.keys() & theirs.keys():
                found[theirs[key]] = ours[key]
                absent.remove(ours[key])
                extra.remove(theirs[key])
        return found


def match_names(samples: Iterable[str], others: Iterable[str], source: Path) -> NameMatch:
    """Pair the names, and report how. No pair at all is an error."""
    finder, others = NameFinder(samples), dict.fromkeys(others)  # in order, which sorts faster
    found = finder.among(others)
    pairs = dict(sorted((sample, other) for other, sample in found.items()))
    absent, extra = finder.names - pairs.keys(), others.keys() - found.keys()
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
