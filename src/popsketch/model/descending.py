"""The cluster that fits each query best under the BAPS model, from level 1 downwards."""

import numpy as np

from popsketch.methods.baps.levels import Level
from popsketch.methods.baps.loci import loci_of, shared_codes
from popsketch.methods.baps.predictive import OUTSIDER
from popsketch.methods.baps.support import NO_SECOND, place
from popsketch.methods.flat.points import members_of, spaced
from popsketch.model.comparing import NO_TWIN, Comparison
from popsketch.model.contents import Model

# Allele frequencies are well known from so many of a group, if every cluster keeps a few.
_MOST_CONSULTED, _FEWEST_OF_A_CLUSTER = 4096, 16


def numbered(cluster_of: list[str]) -> tuple[list[str], np.ndarray]:
    label_of = {name: label for label, name in enumerate(dict.fromkeys(cluster_of))}
    return list(label_of), np.array([label_of[name] for name in cluster_of])


def best_clusters(
    model: Model, levels: list[np.ndarray], bits: np.ndarray, near: Comparison, threads: int
) -> list[Level]:
    """A query that is a fitted genome's twin is judged as that genome was."""
    groups, group = [np.arange(len(model.samples))], np.zeros(len(bits), np.int64)
    shared, support, found = shared_codes(model.calls.bits, threads), np.ones(len(bits)), []
    has_twin, is_format_1 = near.twin != NO_TWIN, not model.supports
    for depth, labels in enumerate(levels):
        cluster, second, sure = labels[near.twin], np.empty_like(group), np.ones(len(bits))
        is_asked = ~has_twin | is_format_1
        for number in np.unique(group[is_asked]):
            asked, members = np.flatnonzero(is_asked & (group == number)), groups[number]
            members = members if is_format_1 else _thinned(members, levels[-1])
            children, local = np.unique(labels[members], return_inverse=True)
            loci = loci_of(model.calls.bits, members, shared, threads)
            own = np.where(has_twin[asked], children.searchsorted(cluster[asked]), OUTSIDER)
            placed = place(loci, local, loci.coding.planes(bits, asked, threads), own, threads)
            cluster[asked], sure[asked] = children[placed.cluster], placed.support
            second[asked] = np.where(placed.second == NO_SECOND, NO_SECOND, children[placed.second])
        if is_format_1:
            support = support * sure
        else:
            member = model.seconds[depth][near.twin[has_twin]]
            second[has_twin] = np.where(member == NO_SECOND, NO_SECOND, labels[member])
            # Refitting moves a query with its nearest genome, however well it fits now.
            like = np.where(has_twin, near.twin, near.nearest)
            support = np.min([support, sure, model.supports[depth][like]], axis=0)
        found.append(Level(cluster, None, support, second))
        groups, group = members_of(labels), cluster
    return found


def _thinned(members: np.ndarray, deepest: np.ndarray) -> np.ndarray:
    if (share := _MOST_CONSULTED / len(members)) >= 1:
        return members
    clusters = members_of(np.unique(deepest[members], return_inverse=True)[1])
    kept = [spaced(its, max(_FEWEST_OF_A_CLUSTER, round(share * len(its)))) for its in clusters]
    return members[np.sort(np.concatenate(kept))]
