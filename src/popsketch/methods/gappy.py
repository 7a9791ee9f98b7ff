"""Undoing what missing calls do to a projection, which takes each for the commonest base."""

import numpy as np

from popsketch.methods.flat.points import members_of, numbered_in_order, spaced
from popsketch.store.calls import MISSING
from popsketch.store.genotypes import Genotypes

_MEASURED = 8  # members of a cluster
_NO_FURTHER = 1.5  # than the members of the larger cluster are from each other


def rejoined(labels: np.ndarray, genotypes: Genotypes) -> np.ndarray:
    """Each cluster joins its nearest larger one, if only missing calls part them."""
    clusters = sorted(members_of(labels), key=len, reverse=True)
    kept, joined = clusters[:1], np.zeros_like(labels)
    for members in clusters[1:]:
        firsts = np.array([larger[0] for larger in kept])
        nearest = int(genotypes.between(members[:1], firsts).argmin())
        if not _differ_by_gaps(
            spaced(members, _MEASURED), spaced(kept[nearest], _MEASURED), genotypes
        ):
            nearest = len(kept)
            kept.append(members)
        joined[members] = nearest
    return numbered_in_order(joined)


def _differ_by_gaps(some: np.ndarray, larger: np.ndarray, genotypes: Genotypes) -> bool:
    apart, missing = np.median(genotypes.between(some, larger)), genotypes.bits[:, MISSING]
    gaps = np.median(np.bitwise_count(missing[some, None] ^ missing[larger]).sum(axis=2))
    within = genotypes.between(larger, larger)[np.triu_indices(len(larger), 1)]
    return bool(len(within) and apart < gaps and apart <= _NO_FURTHER * np.median(within))
