"""snippy's `.aligned.fa`: the reference, with N, n or - wherever a sample has no sound call."""

from pathlib import Path

import numpy as np

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.core.files import open_input
from popsketch.samples.text import past_limit

_IS_BASE = np.isin(np.arange(256), list(b"ACGTacgt"))


def covered_sites(
    path: Path, contigs: list[str], contig: np.ndarray, position: np.ndarray
) -> np.ndarray:
    """Whether the sample was seen at each site. `contig` indexes `contigs`."""
    with open_input(path) as stream:
        text = stream.read(2 * limits.MAX_GENOME_BASES)
        if stream.read(1):
            raise past_limit(path, limits.MAX_GENOME_BASES, "bases")
    sequences = {}
    for record in text.split(b">", limits.MAX_TEXT_LINES)[1:]:
        title, _, lines = record.partition(b"\n")
        name = b"".join(title.split()[:1]).decode(errors="replace")
        sequences[name] = lines.replace(b"\n", b"").replace(b"\r", b"")
    ordered = [sequences.get(name, b"") for name in contigs]
    lengths = np.array([len(sequence) for sequence in ordered])
    for at in np.flatnonzero(position > lengths[contig])[:1]:
        raise InputError(
            f"{path}: does not reach {contigs[contig[at]]}:{position[at]}, where there is a SNP. "
            "Check that it is whole, and that every sample has the same reference."
        )
    letters = np.frombuffer(b"".join(ordered), np.uint8)
    return _IS_BASE[letters[(np.cumsum(lengths) - lengths)[contig] + position - 1]]
