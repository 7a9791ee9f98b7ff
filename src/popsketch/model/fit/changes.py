"""`changes.tsv`: what became of an earlier run's clusters."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from popsketch.model.fit.names import Naming, Overlap, name_order

CHANGES_HEADER = ("level", "cluster", "change", "size", "previous_size", "from", "into")


def change_rows(
    samples: list[str], levels: list[np.ndarray], names: list[list[str]], earlier: Naming
) -> Iterator[tuple]:
    for depth in range(max(len(levels), len(earlier.levels))):
        before = earlier.levels[depth] if depth < len(earlier.levels) else {}
        previous_size = Counter(before.values())
        if depth < len(levels):
            overlap, named = Overlap(before, samples, levels[depth]), names[depth]
            size = np.bincount(levels[depth]).tolist()
        else:
            overlap, named, size = Overlap({}, [], np.empty(0)), [], []
        label_of = {name: label for label, name in enumerate(named)}
        for name in sorted({*named, *previous_size}, key=name_order):
            into = " ".join(named[heir] for heir in overlap.heirs[name])
            if (label := label_of.get(name)) is None:
                yield depth + 1, name, "retired", 0, previous_size[name], "", into
            else:
                change, sources = _change(overlap, label, name), " ".join(overlap.sources[label])
                yield depth + 1, name, change, size[label], previous_size[name], sources, into


def _change(overlap: Overlap, label: int, name: str) -> str:
    sources = overlap.sources[label]
    if not sources:
        return "new"
    absorbed = [source for source in sources if overlap.heirs[source][0] == label]
    if len(absorbed) > 1:
        return "merged"
    if not absorbed:
        return "split"
    if any(overlap.carried_on(heir) is None for heir in overlap.heirs[absorbed[0]]):
        return "split"
    return "kept" if absorbed[0] == name else "renamed"
