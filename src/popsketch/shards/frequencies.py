"""K-mers across batches: how many samples have each, and which."""

from collections.abc import Iterable, Sequence

import numpy as np

from popsketch.shards.store import Block

_PENDING_ROWS = 1 << 22


def kmer_frequencies(blocks: Iterable[Block]) -> tuple[np.ndarray, np.ndarray]:
    """The distinct k-mers, ascending, and the number of samples with each."""
    kmers, counts = [np.empty(0, np.uint64)], [np.empty(0, np.int32)]

    def fold() -> None:
        distinct, inverse = np.unique(np.concatenate(kmers), return_inverse=True)
        totals = np.bincount(inverse, np.concatenate(counts), len(distinct)).astype(np.int32)
        kmers[:], counts[:] = [distinct[totals > 0]], [totals[totals > 0]]

    for block in blocks:
        kmers.append(block.features)
        counts.append(np.bitwise_count(block.bits[:, 0]))
        if sum(map(len, kmers[1:])) > max(_PENDING_ROWS, len(kmers[0])):
            fold()
    fold()
    return kmers[0], counts[0]


def find(sorted_ids: np.ndarray, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of `ids` are among the sorted ones, and where those are."""
    if not len(sorted_ids):
        return np.zeros(len(ids), bool), np.empty(0, np.int64)
    at = np.searchsorted(sorted_ids, ids).clip(max=len(sorted_ids) - 1)
    found = sorted_ids[at] == ids
    return found, at[found]


def join_batches(blocks: Sequence[Block], kmers: np.ndarray) -> np.ndarray:
    """A row for each of these sorted k-mers, with a word for each batch."""
    bits = np.zeros((len(kmers), len(blocks)), np.uint64)
    for word, block in enumerate(blocks):
        found, rows = find(kmers, block.features)
        bits[rows, word] = block.bits[found, 0]
    return bits
