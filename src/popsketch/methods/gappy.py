"""Undoing what missing calls do to a projection, which takes each for the commonest base."""

import numpy as np

from popsketch.methods.flat.points import members_of, numbered_in_order, spaced
from popsketch.store.genotypes import Genotypes

_MEASURED = 8  # members of a cluster
_NO_FURTHER = 1.5  # than the members of the larger cluster are from each other


def rejoined(labels: np.ndarray, genotypes: Genotypes) -> np.ndarray:
    """Each cluster joins its nearest larger one, if SNPs, which skip gaps, do not part them."""
    clusters = sorted(members_of(labels), key=len, reverse=True)
    kept, joined = clusters[:1], np.zeros_like(labels)
    for members in clusters[1:]:
        some, firsts = spaced(members, _MEASURED), np.array([larger[0] for larger in kept])
        nearest = int(genotypes.between(some[:1], firsts).argmin())
        larger = spaced(kept[nearest], _MEASURED)
        within = genotypes.between(larger, larger)[np.triu_indices(len(larger), 1)]
        if not len(within) or np.median(genotypes.between(some, larger)) > _NO_FURTHER * np.median(
            within
        ):
            nearest = len(kept)
            kept.append(members)
        joined[members] = nearest
    return numbered_in_order(joined)
