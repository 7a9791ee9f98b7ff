"""What two genomes have in common, among their differences from their own anchors."""

from functools import partial

import numpy as np

from popsketch.core.threads import side_by_side
from popsketch.store.calls import HIGH, LOW, MISSING

_MOST_PRODUCTS = 300_000_000  # about a second's
_BLOCK_ROWS = 256


def subtract_shared_changes(
    distances: np.ndarray, bits: np.ndarray, rows: np.ndarray, anchors: np.ndarray, threads: int
) -> None:
    """A change is +1 for the genome's base and -1 for its anchor's; subtract their dot products.

    If that would take long, the changes that most genomes have are left out.
    """
    from scipy.sparse import csr_array

    def changes_of(some: slice) -> tuple[np.ndarray, np.ndarray]:
        return _changes(bits[rows[some]], bits[anchors[some]])

    def subtract(some: slice) -> None:
        distances[some] -= (changes[some] @ transposed).toarray()

    blocks = [slice(first, first + _BLOCK_ROWS) for first in range(0, len(rows), _BLOCK_ROWS)]
    found = side_by_side([partial(changes_of, some) for some in blocks], threads)
    counts, alleles = map(np.concatenate, zip(*found, strict=True))
    genomes, signs = np.arange(len(rows)).repeat(2 * counts), np.tile([1, -1], counts.sum())
    carriers = np.bincount(alleles, minlength=1)
    ascending = np.sort(carriers[carriers > 1])
    most = ascending[(ascending**2).cumsum() <= _MOST_PRODUCTS].max(initial=0)
    kept = ((carriers > 1) & (carriers <= most))[alleles]
    changes = csr_array(
        (signs[kept].astype(np.int32), (genomes[kept], alleles[kept])), (len(rows), len(carriers))
    )
    transposed = changes.T.tocsr()
    side_by_side([partial(subtract, some) for some in blocks], threads)


def _changes(ones: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many sites differ in each pair; and for each of those, its two alleles in turn."""
    unlike = (ones[:, LOW] ^ others[:, LOW]) | (ones[:, HIGH] ^ others[:, HIGH])
    unlike &= ~(ones[:, MISSING] | others[:, MISSING])
    pair, word = np.nonzero(unlike)
    flags = np.unpackbits(unlike[pair, word].view(np.uint8), bitorder="little").view(bool)
    at, bit = np.divmod(np.flatnonzero(flags), 64)
    pair, word, shift = pair[at], word[at], bit.astype(np.uint64)
    codes = [
        (side[pair, LOW, word] >> shift & 1) + 2 * (side[pair, HIGH, word] >> shift & 1)
        for side in (ones, others)
    ]
    alleles = 4 * (64 * word + bit)[:, None] + np.column_stack(codes).astype(np.int64)
    return np.bincount(pair, minlength=len(ones)), alleles.ravel()
