"""Paired reads from a circular genome, with errors as often as their qualities say."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from popsketch.simulate.population import BASES

READ_LENGTH = 150
_FRAGMENT_MEAN, _FRAGMENT_DEVIATION = 400, 50
_PAIRS_AT_ONCE = 20_000
_USUAL_QUALITY, _NO_CALL_QUALITY = 37, 2
_POORER_QUALITIES = {23: 0.05, 11: 0.02}  # and their shares of the bases
_COMPLEMENT = bytes.maketrans(b"ACGT", b"TGCA")


def paired_reads(
    genome: bytes, depth: float, random: np.random.Generator
) -> Iterator[tuple[bytes, bytes]]:
    """FASTQ text of the first mates and of the second, a batch at a time."""
    circle = genome + genome[: READ_LENGTH - 1]
    forward, backward = (
        sliding_window_view(np.frombuffer(strand, np.uint8), READ_LENGTH)
        for strand in (circle, circle.translate(_COMPLEMENT))
    )
    pairs = round(depth * len(genome) / (2 * READ_LENGTH))
    for first in range(0, pairs, _PAIRS_AT_ONCE):
        count = min(_PAIRS_AT_ONCE, pairs - first)
        starts = random.integers(len(genome), size=count)
        stops = starts + random.normal(_FRAGMENT_MEAN, _FRAGMENT_DEVIATION, count).astype(int)
        left, right = forward[starts], backward[(stops - READ_LENGTH) % len(genome), ::-1]
        swapped = random.random((count, 1)) < 0.5
        yield (
            _sequenced(np.where(swapped, right, left), first, 1, random),
            _sequenced(np.where(swapped, left, right), first, 2, random),
        )


def _sequenced(reads: np.ndarray, first: int, mate: int, random: np.random.Generator) -> bytes:
    letters = reads.ravel()
    unknown = letters == ord("N")
    qualities = np.full(len(letters), _USUAL_QUALITY, np.uint8)
    for quality, share in _POORER_QUALITIES.items():
        qualities[random.integers(len(letters), size=round(share * len(letters)))] = quality
    for quality in (_USUAL_QUALITY, *_POORER_QUALITIES):
        tried = random.integers(
            len(letters), size=random.poisson(len(letters) / 10 ** (quality / 10))
        )
        wrong = tried[(qualities[tried] == quality) & ~unknown[tried]]
        shifts = random.integers(1, 4, len(wrong))
        letters[wrong] = BASES[(np.searchsorted(BASES, letters[wrong]) + shifts) % 4]
    qualities[unknown] = _NO_CALL_QUALITY
    sequences, scores = letters.tobytes(), (qualities + ord("!")).tobytes()
    return b"".join(
        b"@read%d/%d\n%s\n+\n%s\n"
        % (number, mate, sequences[at : at + READ_LENGTH], scores[at : at + READ_LENGTH])
        for number, at in enumerate(range(0, len(letters), READ_LENGTH), first + 1)
    )
