"""Names by falling size, or after an earlier run.

Levels have P1 and P1.1, strains S1, and the clusters at 5 SNPs T5-1.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from popsketch.methods.flat.points import members_of

STRAIN = "strain"


@dataclass(frozen=True)
class Naming:
    """An earlier run's names."""

    levels: list[dict[str, str]] = field(default_factory=list)  # sample -> cluster
    retired: list[str] = field(default_factory=list)
    # Column -> sample -> strain or threshold cluster, which is "" for a genome that was alone.
    groups: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def columns(self) -> dict[str, dict[str, str]]:
        return {level_column(at): its for at, its in enumerate(self.levels, 1)} | self.groups

    @cached_property
    def used(self) -> set[str]:
        return set(self.retired).union(*(its.values() for its in self.columns.values())) - {""}


def level_column(level: int) -> str:
    return f"level_{level}"


def threshold_column(snps: int) -> str:
    return f"snps_{snps}"


def name_prefix(column: str) -> str:
    """Of a strain or a threshold cluster."""
    return "S" if column == STRAIN else f"T{column.removeprefix('snps_')}-"


class Overlap:
    """The samples that each earlier cluster of a level shares with each present one."""

    def __init__(self, earlier: dict[str, str], samples: list[str], labels: np.ndarray) -> None:
        pairs = zip(samples, labels.tolist(), strict=True) if earlier else ()
        shared = Counter((earlier[sample], label) for sample, label in pairs if earlier.get(sample))
        self.heirs: dict[str, list[int]] = defaultdict(list)  # most shared first
        self.sources: dict[int, list[str]] = defaultdict(list)
        for name, label in sorted(shared, key=lambda p: (-shared[p], name_order(p[0]), p[1])):
            self.heirs[name].append(label)
            self.sources[label].append(name)

    def carried_on(self, label: int) -> str | None:
        """The earlier cluster that gave most of its samples to this one, if any did."""
        return next((name for name in self.sources[label] if self.heirs[name][0] == label), None)


def name_order(name: str) -> tuple[int, ...]:
    return tuple(map(int, re.split("[.-]", name[1:])))


def parent_name(name: str) -> str:
    return name.rpartition(".")[0]


def name_clusters(samples: list[str], levels: list[np.ndarray], earlier: Naming) -> list[list[str]]:
    """For each level, the name of each label."""
    last = _last_numbers(name for name in earlier.used if name[0] == "P")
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


def name_groups(column: str, samples: list[str], labels: np.ndarray, earlier: Naming) -> list[str]:
    """The name of each label. A lone genome is a strain, but no threshold cluster."""
    prefix, sizes = name_prefix(column), np.bincount(labels)
    last = max(
        (name_order(name)[-1] for name in earlier.used if name.startswith(prefix)), default=0
    )
    overlap, names = Overlap(earlier.groups.get(column, {}), samples, labels), [""] * len(sizes)
    for label in np.argsort(-sizes, kind="stable").tolist():
        if sizes[label] == 1 and column != STRAIN:
            break
        if (name := overlap.carried_on(label)) is None:
            last += 1
            name = f"{prefix}{last}"
        names[label] = name
    return names


def _last_numbers(names: Iterable[str]) -> dict[str, int]:
    last: dict[str, int] = defaultdict(int)
    for name in names:
        last[parent_name(name)] = max(last[parent_name(name)], name_order(name)[-1])
    return last
