"""Reads as pairs of letters and qualities, their files, and k-mers counted the plain way."""

from collections import Counter

import numpy as np
from genomes import reverse_complement


def reads_of(genome, depth, seed=0, length=100, errors=0.0, quality="I"):
    """From both strands of a circular genome. Errors are substitutions that no quality marks."""
    random, circle = np.random.default_rng(seed), genome + genome[:length]
    reads = []
    for start in random.integers(len(genome), size=round(depth * len(genome) / length)).tolist():
        read = circle[start : start + length]
        for _ in range(random.binomial(length, errors) if errors else 0):
            at = random.integers(length)
            wrong = "ACGT".replace(read[at], "")[random.integers(3)]
            read = read[:at] + wrong + read[at + 1 :]
        reads.append(
            (reverse_complement(read) if random.random() < 0.5 else read, quality * length)
        )
    return reads


def fastq(reads):
    return "".join(f"@r{n}\n{letters}\n+\n{scores}\n" for n, (letters, scores) in enumerate(reads))


def kmer_counts(sequences, k=21):
    counts = Counter()
    for sequence in sequences:
        opposite, end = reverse_complement(sequence), len(sequence)
        counts.update(
            min(sequence[at : at + k], opposite[end - at - k : end - at])
            for at in range(end - k + 1)
        )
    return counts


def spelt(bases, runs):
    """The runs of a packed string, as text."""
    words = bases[: int(runs[:, 1].max(initial=0)) // 32 + 1]
    codes = (words[:, None] >> np.arange(0, 64, 2, dtype=np.uint64)) & np.uint64(3)
    text = np.frombuffer(b"ACGT", np.uint8)[codes].tobytes().decode()
    return [text[start:stop] for start, stop in runs.tolist()]
