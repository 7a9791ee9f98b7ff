"""How well clusters agree with known classes."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple


class Agreement(NamedTuple):
    n: int
    clusters: int
    classes: int
    purity: float
    homogeneity: float
    completeness: float
    v_measure: float
    ari: float


def compare(clusters: Sequence[Hashable], classes: Sequence[Hashable]) -> Agreement:
    """Score two labellings of the same samples, of which there must be at least one."""
    cells = Counter(zip(clusters, classes, strict=True))
    cluster_sizes, class_sizes = Counter(clusters), Counter(classes)
    n = len(clusters)
    commonest: dict[Hashable, int] = {}
    for (cluster, _), count in cells.items():
        commonest[cluster] = max(count, commonest.get(cluster, 0))
    # Exact sums and integer products, so that the order of the samples changes no digit.
    shared = math.fsum(
        count / n * math.log(count * n / (cluster_sizes[cluster] * class_sizes[label]))
        for (cluster, label), count in cells.items()
    )
    homogeneity = _share(shared, _entropy(class_sizes.values(), n))
    completeness = _share(shared, _entropy(cluster_sizes.values(), n))
    both = homogeneity + completeness
    return Agreement(
        n=n,
        clusters=len(cluster_sizes),
        classes=len(class_sizes),
        purity=sum(commonest.values()) / n,
        homogeneity=homogeneity,
        completeness=completeness,
        v_measure=2 * homogeneity * completeness / both if both else 0.0,
        ari=_adjusted_rand(cells.values(), cluster_sizes.values(), class_sizes.values(), n),
    )


def _entropy(sizes: Iterable[int], n: int) -> float:
    return math.fsum(size / n * math.log(n / size) for size in sizes)


def _share(information: float, entropy: float) -> float:
    return min(1.0, max(0.0, information / entropy)) if entropy else 1.0


def _pairs(sizes: Iterable[int]) -> int:
    return sum(math.comb(size, 2) for size in sizes)


def _adjusted_rand(
    cells: Iterable[int], cluster_sizes: Iterable[int], class_sizes: Iterable[int], n: int
) -> float:
    in_clusters, in_classes, total = _pairs(cluster_sizes), _pairs(class_sizes), math.comb(n, 2)
    by_chance = 2 * in_clusters * in_classes
    room = (in_clusters + in_classes) * total - by_chance
    return (2 * _pairs(cells) * total - by_chance) / room if room else 1.0
