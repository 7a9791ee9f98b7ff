"""Naming clusters P1, P2, ... and P1.1, P1.2, ..., by falling size or after an earlier run."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from popsketch.methods.flat.points import members_of


@dataclass(frozen=True)
class Naming:
    """An earlier run's names."""

    levels: list[dict[str, str]] = field(default_factory=list)  # sample -> cluster
    retired: list[str] = field(default_factory=list)

    @property
    def used(self) -> set[str]:
        return {name for level in self.levels for name in level.values()}.union(self.retired)


class Overlap:
    """The samples that each earlier cluster of a level shares with each present one."""

    def __init__(self, earlier: dict[str, str], samples: list[str], labels: np.ndarray) -> None:
        pairs = zip(samples, labels.tolist(), strict=True)
        shared = Counter((earlier[sample], label) for sample, label in pairs if sample in earlier)
        self.heirs: dict[str, list[int]] = defaultdict(list)  # most shared first
        self.sources: dict[int, list[str]] = defaultdict(list)
        for name, label in sorted(shared, key=lambda p: (-shared[p], name_order(p[0]), p[1])):
            self.heirs[name].append(label)
            self.sources[label].append(name)

    def carried_on(self, label: int) -> str | None:
        """The earlier cluster that gave most of its samples to this one, if any did."""
        return next((name for name in self.sources[label] if self.heirs[name][0] == label), None)


def name_order(name: str) -> tuple[int, ...]:
    return tuple(map(int, name[1:].split(".")))


def parent_name(name: str) -> str:
    return name.rpartition(".")[0]


def name_clusters(samples: list[str], levels: list[np.ndarray], earlier: Naming) -> list[list[str]]:
    """For each level, the name of each label."""
    last = _last_numbers(earlier.used)
    names: list[list[str]] = []
    for depth, labels in enumerate(levels):
        clusters, named = members_of(labels), {}
        before = earlier.levels[depth] if depth < len(earlier.levels) else {}
        overlap = Overlap(before, samples, labels)
        for label in sorted(
            range(len(clusters)), key=lambda c: (-len(clusters[c]), clusters[c][0])
        ):
            parent = names[-1][levels[depth - 1][clusters[label][0]]] if depth else ""
            name = overlap.carried_on(label)
            if name is None or parent_name(name) != parent:
                last[parent] += 1
                name = f"{parent}.{last[parent]}" if parent else f"P{last[parent]}"
            named[label] = name
        names.append([named[label] for label in range(len(clusters))])
    return names


def _last_numbers(names: Iterable[str]) -> dict[str, int]:
    last: dict[str, int] = defaultdict(int)
    for name in names:
        last[parent_name(name)] = max(last[parent_name(name)], name_order(name)[-1])
    return last
