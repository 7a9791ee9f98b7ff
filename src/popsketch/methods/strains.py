"""Choosing the distance that parts strains. docs/strains.md gives the rule and its reasons."""

import math
from dataclasses import dataclass

import numpy as np

from popsketch.methods.neighbours.forest import Forest
from popsketch.methods.neighbours.pairs import UNRELIABLE, Pairs, below_diagonal
from popsketch.methods.neighbours.search import PairSearch
from popsketch.store.genotypes import as_rows

# In SNPs. Most bacterial genomes differ little in length, so these hold across species.
ALWAYS_ONE_STRAIN = 50
_CLONAL = 1_000  # a collection with a lower background may be a single clone
_SPECIES = 5_000  # one with a higher background is not
_WIDEST_CUT = 10_000
_USUAL_LENGTH = 2_000_000  # a shorter genome has fewer SNPs at the same divergence

_CUTS, _GAP = 20, 4  # the cuts that are tried, and the width of a gap in steps between them
_NEARLY_BEST = 0.98
_CLEAN_GAP, _ROUGH_GAP = 0.95, 0.5
_SAMPLE_WORDS, _FEWEST_SAMPLED, _MOST_SAMPLED = 200_000_000, 200, 1_500


@dataclass(frozen=True)
class Scale:
    widest: int  # the greatest distance that may link two genomes of a strain
    divided: bool  # or else all are one strain


def strain_scale(search: PairSearch, genome_length: float | None = None) -> Scale:
    """Half the distance between unrelated genomes, if a gap lies below it. From a sample."""
    share = min(1, genome_length / _USUAL_LENGTH) if genome_length else 1
    rows, clonal = _sample(search), max(int(share * _CLONAL), 2 * ALWAYS_ONE_STRAIN)
    snps = search.overlap.marked(rows, rows, search.genotypes.among(rows)).snps
    stretch = search.overlap.stretch[rows]
    lengths = np.where(snps < UNRELIABLE, snps * np.outer(stretch, stretch), np.nan)
    numbers = as_rows(np.arange(len(rows)))
    pairs, radius = Pairs(numbers, numbers, below_diagonal(snps)), ALWAYS_ONE_STRAIN
    while (background := _background(lengths, radius)) is not None:
        forest = strain_forest(min(int(background / 2), _WIDEST_CUT), stretch)
        forest.add(pairs)
        if background >= 2 * ALWAYS_ONE_STRAIN and _has_gap(forest, background / share):
            return Scale(forest.limit, True)
        # These genomes are one clone. Any that are much further away may still be others.
        radius = int(max(2 * background, clonal))
    return Scale(max(radius, clonal), False)


def strain_forest(widest: int, stretch: np.ndarray) -> Forest:
    """It keeps what `best_cut` needs."""
    steps = [step * widest // _CUTS for step in range(_CUTS + 1)]
    return Forest(len(stretch), widest, stretch, steps, ALWAYS_ONE_STRAIN)


def best_cut(forest: Forest) -> tuple[int, float]:
    """The widest cut that is nearly as clean as any, and how clean it is.

    That is the share of the pairs in its strains that lie well inside the cut themselves. It is 1
    if the cut ends an empty gap, and falls when a few links chain separate groups together.
    """
    scores, cuts = {}, forest.counted[_GAP:].tolist()
    for inside, cut in zip(forest.pair_counts[:-_GAP].tolist(), cuts, strict=True):
        if cut >= ALWAYS_ONE_STRAIN:
            sizes = np.bincount(forest.clusters(cut))
            joined = int((sizes * (sizes - 1)).sum()) // 2
            scores[cut] = inside / joined if joined else None
    # A cut that joins nothing is no evidence, and is taken only if none that does is any good.
    tried = {cut: score for cut, score in scores.items() if score is not None}
    best = max(tried.values(), default=0)
    if best < _ROUGH_GAP and len(tried) < len(scores):
        return max(scores.keys() - tried.keys()), 1.0
    cut = max(cut for cut, score in tried.items() if score >= _NEARLY_BEST * best)
    return cut, tried[cut]


def _has_gap(forest: Forest, background: float) -> bool:
    if background >= _SPECIES:
        return True
    cut, score = best_cut(forest)
    if background >= _CLONAL:
        return score >= _ROUGH_GAP
    sizes = np.bincount(forest.clusters(cut))
    return score >= _CLEAN_GAP and 2 * sizes[sizes > 1].sum() >= sizes.sum()


def _background(lengths: np.ndarray, radius: float) -> float | None:
    """The median distance between genomes, when close relatives count as one. None if all do."""
    background = None
    while len(chosen := _representatives(lengths, radius)) > 1:
        apart = lengths[np.ix_(chosen, chosen)][np.triu_indices(len(chosen), 1)]
        background = float(np.nanmedian(apart)) if np.isfinite(apart).any() else math.inf
        if not 1.1 * radius < background / 2 < _WIDEST_CUT:
            break
        radius = background / 2
    return background and min(background, 2 * _WIDEST_CUT)


def _representatives(lengths: np.ndarray, radius: float) -> list[int]:
    """Genomes of which no two are within the radius, and one is within it of every other."""
    chosen, left = [], np.ones(len(lengths), bool)
    for row in range(len(lengths)):
        if left[row]:
            chosen.append(row)
            left &= ~(lengths[row] <= radius)
    return chosen


def _sample(search: PairSearch) -> np.ndarray:
    count, tiles = len(search.genotypes), search.genotypes.bits.shape[2]
    if search.all_pairs and count <= _MOST_SAMPLED:
        return np.arange(count)
    size = min(max(math.isqrt(_SAMPLE_WORDS // tiles), _FEWEST_SAMPLED), _MOST_SAMPLED, count)
    drawn = np.random.default_rng(0).choice(count, size, replace=False)
    return np.union1d(drawn, search.outliers)
