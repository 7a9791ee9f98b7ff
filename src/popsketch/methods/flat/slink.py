"""Single linkage in linear memory: Sibson's SLINK, fed one sample's distances at a time."""

from collections.abc import Iterable

import numpy as np

from popsketch.kernels.jit import kernel


def single_links(rows: Iterable[tuple[int, np.ndarray]], count: int) -> np.ndarray:
    """Links [sample, sample, height] from each sample's squared distances to all later ones.

    The samples come last first.
    """
    joins, level = np.arange(count), np.full(count, np.inf)
    reach = np.empty(count)
    for sample, squares in rows:
        reach[sample + 1 :] = squares
        _insert(sample, reach, joins, level)
    return np.column_stack([np.arange(count), joins, np.sqrt(level)])[1:]


@kernel
def _insert(new: int, reach: np.ndarray, joins: np.ndarray, level: np.ndarray) -> None:
    """At `level[i]`, sample i stops being the newest of its cluster, and `joins[i]` is."""
    for old in range(len(joins) - 1, new, -1):
        target = joins[old]
        reach[target] = min(reach[target], max(level[old], reach[old]))
        if level[old] >= reach[old]:
            level[old], joins[old] = reach[old], new
    for old in range(new + 1, len(joins)):
        if level[old] >= level[joins[old]]:
            joins[old] = new
