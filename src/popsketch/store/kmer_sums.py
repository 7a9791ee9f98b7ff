"""The random projection of a batch's k-mers.

Constant k-mers stay in, so that a later genome's projection can be compared with these.
"""

import numpy as np

from popsketch.settings.projection import Spec
from popsketch.store.kmers import Kmers
from popsketch.store.signs import add_projection, add_signs_by_pattern


def projected(kmers: Kmers, patterns: np.ndarray, spec: Spec) -> np.ndarray:
    """A row of int32 sums for each bit of a pattern."""
    sums = np.zeros((patterns.shape[1], spec.dimensions, 64), np.int32)
    for block, own in zip(kmers.by_word(patterns), sums, strict=True):
        if spec.matrix == "sign":
            add_signs_by_pattern(block.features, block.bits, spec.seed, own)
        else:
            add_projection(block, spec, own)
    return np.concatenate(sums.transpose(0, 2, 1))
