"""The k-mer markers as a SNP file: each k-mer is a site, with base 0 if absent and 1 if present."""

from pathlib import Path

import numpy as np

from popsketch.store.indicators import Block, write_indicators

_GROUP_WORDS = 1 << 18


def write_markers(path: Path, parts: list[Block], samples: list[str]) -> None:
    kmers, bits = map(np.concatenate, zip(*parts, strict=True))
    order, words = np.argsort(kmers), bits.shape[1]
    everyone = np.full(words, ~np.uint64(0))
    everyone[-1] >>= np.uint64(-len(samples) % 64)

    def block(rows: np.ndarray) -> Block:
        features = 4 * kmers[rows, None] + np.arange(2, dtype=np.uint64)
        alleles = np.stack([everyone & ~bits[rows], bits[rows]], axis=1)
        return Block(features.ravel(), alleles.reshape(-1, words))

    step = max(1, _GROUP_WORDS // words)
    blocks = (block(order[first : first + step]) for first in range(0, len(order), step))
    write_indicators(path, {"kind": "assemblies", "samples": samples}, words, blocks)
