"""Undoing what missing calls do to a projection, which takes each for the commonest base."""

import numpy as np

from popsketch.methods.flat.points import members_of, numbered_in_order, spaced
from popsketch.store.genotypes import Genotypes

_MEASURED = 8  # members of a cluster
_NO_FURTHER = 1.5  # than a cluster's members are from each other
_INFLATED = 3  # squared distance for each SNP, which should give 2


def rejoined(labels: np.ndarray, points: np.ndarray, genotypes: Genotypes) -> np.ndarray:
    """Each cluster joins its nearest larger one, if SNPs, which skip gaps, do not part them.

    `points` is the projection of the SNPs.
    """
    clusters = sorted(members_of(labels), key=len, reverse=True)
    kept, joined = clusters[:1], np.zeros_like(labels)
    for members in clusters[1:]:
        firsts = np.array([larger[0] for larger in kept])
        nearest = int(genotypes.between(members[:1], firsts).argmin())
        both = spaced(members, _MEASURED), spaced(kept[nearest], _MEASURED)
        if not _are_one(*both, points, genotypes):
            nearest = len(kept)
            kept.append(members)
        joined[members] = nearest
    return numbered_in_order(joined)


def _are_one(
    some: np.ndarray, larger: np.ndarray, points: np.ndarray, genotypes: Genotypes
) -> bool:
    apart = np.median(genotypes.between(some, larger))
    projected = np.median(np.square(points[some, None] - points[larger]).sum(axis=2))
    # A diverse cluster is as near to anything as to itself, so both count unless gaps are to blame.
    judges = [larger] if projected > _INFLATED * apart else [larger, some]
    within = (genotypes.among(rows)[np.triu_indices(len(rows), 1)] for rows in judges)
    return all(len(pairs) and apart <= _NO_FURTHER * np.median(pairs) for pairs in within)
