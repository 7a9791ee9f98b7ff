"""A column that gives samples their labels: a level, the strains, or a column of metadata."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from popsketch.report import colours
from popsketch.report.scales import CLASSES, DATES, GRADES, scale_of

NONE = -1  # the code of a sample with no label
_NUMBERED = re.compile(r"(?:P|S|T\d+-)(\d+)")


@dataclass(frozen=True)
class Labelling:
    column: str  # its heading in tables
    title: str
    labels: list[str]  # in order: by value where they have one, else P2 before P10
    colours: list[str]
    codes: np.ndarray  # each sample's place in `labels`
    kind: str = CLASSES
    values: tuple[float, ...] = ()  # of the first labels; those after them are stray words

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes[self.codes != NONE], minlength=len(self.labels))

    def largest(self, most: int) -> list[int]:
        """The codes of the commonest labels, commonest first."""
        return np.argsort(-self.sizes, kind="stable")[:most].tolist()

    def labels_of(self, samples: np.ndarray) -> list[str]:
        return np.array([*self.labels, ""], object)[self.codes[samples]].tolist()

    def colours_of(self, samples: np.ndarray) -> list[str]:
        return np.array([*self.colours, colours.NO_LABEL], object)[self.codes[samples]].tolist()


def cluster_labelling(column: str, title: str, cells: Sequence[str]) -> Labelling:
    """A colour follows the cluster's number, so that P7 keeps it from one run to the next."""
    sizes = Counter(filter(None, cells))
    labels = sorted(sizes, key=natural_key)
    rank_of = {name: int(m[1]) - 1 for name in labels if (m := _NUMBERED.fullmatch(name))}
    others = sorted((name for name in labels if name not in rank_of), key=lambda name: -sizes[name])
    rank_of |= {name: at for at, name in enumerate(others, max(rank_of.values(), default=-1) + 1)}
    shades = [colours.class_colour(rank_of[name]) for name in labels]
    return Labelling(column, title, labels, shades, coded(cells, labels))


def metadata_labelling(title: str, cells: Sequence[str], are_labels: bool) -> Labelling:
    sizes = Counter(filter(None, cells))
    kind, value_of = scale_of(title, sizes, are_labels)
    ordered = sorted(value_of, key=lambda text: (value_of[text], text))
    unordered = sorted(sizes.keys() - value_of.keys(), key=natural_key)
    values = tuple(value_of[text] for text in ordered)
    if kind == CLASSES:
        rank_of = {
            text: rank for rank, text in enumerate(sorted(unordered, key=lambda t: -sizes[t]))
        }
        shades = [colours.class_colour(rank_of[text]) for text in unordered]
    else:
        shades = _ordered_colours(kind, np.array(values)) + [colours.NO_LABEL] * len(unordered)
    labels = ordered + unordered
    return Labelling(title, title, labels, shades, coded(cells, labels), kind, values)


def _ordered_colours(kind: str, values: np.ndarray) -> list[str]:
    if kind == GRADES:
        return [colours.GRADE_COLOURS[grade] for grade in values]
    # By rank, so that doubling dilutions are evenly spaced and an outlier flattens nothing.
    ranks = np.unique(values, return_inverse=True)[1]
    stops = colours.EARLY_TO_LATE if kind == DATES else colours.LOW_TO_HIGH
    return colours.shades(stops, ranks / max(ranks[-1], 1))


def coded(cells: Sequence[str], labels: list[str]) -> np.ndarray:
    code_of = {label: code for code, label in enumerate(labels)} | {"": NONE}
    return np.fromiter(map(code_of.__getitem__, cells), np.int64, len(cells))


def natural_key(label: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), label), label
