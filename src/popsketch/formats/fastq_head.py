"""What the start of a FASTQ file says. This loads no numba."""

import codecs
import re
from collections.abc import Sequence
from pathlib import Path

from popsketch.core.files import open_input
from popsketch.samples.names import FASTQ_ENDINGS, file_ending

_HEAD_BYTES = 1024
_MISTAKES = [
    (rb"\Z", "is empty. Copy it again, or leave it out."),
    (
        rb"BAM\x01|CRAM|@(HD|SQ|RG|PG)\t",
        "holds aligned reads (BAM, CRAM or SAM). Convert it with 'samtools fastq'.",
    ),
    (rb"<", "is an HTML or XML page, not reads. Download it again."),
    (rb">", "is FASTA, not FASTQ. Give a sample either one assembly or FASTQ files."),
    (rb"[^@]", "is not FASTQ, which starts with '@'. Check that this is the right file."),
]


def is_read_set(files: Sequence[Path]) -> bool:
    """Whether a sample's files are reads: by their content, or by name if that is no guide."""
    if len(files) > 1:
        return True
    first = _head(files[0])[:1]
    return first == b"@" or (first != b">" and file_ending(files[0].name) in FASTQ_ENDINGS)


def why_not_fastq(path: Path) -> str | None:
    head = _head(path)
    return next((reason for start, reason in _MISTAKES if re.match(start, head)), None)


def first_mate(path: Path) -> tuple[bytes, int] | None:
    """The first read's name and its number in the pair, if its header gives one."""
    match = re.match(rb"(\S+)(?:/|[ \t].*/| )([12])(?::[YN]:|\s)", _head(path))
    return (match[1], int(match[2])) if match else None


def _head(path: Path) -> bytes:
    with open_input(path) as stream:
        return stream.read(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8).lstrip()
