"""Queries' strains, threshold clusters and neighbours: each alone, and the batch together."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from popsketch.methods.neighbours.forest import Forest, connected
from popsketch.methods.neighbours.nearest import Nearest
from popsketch.methods.neighbours.pairs import UNRELIABLE, Overlap, Pairs, add_to_all, pairs_among
from popsketch.model.contents import Model
from popsketch.model.fit.names import STRAIN, name_order, name_prefix, threshold_column
from popsketch.model.novelty import NEVER_NEW
from popsketch.model.relatives import PairTable, pair_tables
from popsketch.store.genotypes import Genotypes

NEW, VIA = "new-", "via-"

_SMALLEST_CLONE = 3  # of queries that are not novel


@dataclass(frozen=True)
class Batch:
    """Genomes are numbered with the fitted ones first, and then all the queries."""

    own: dict[str, list[list[str]]]  # column -> placed query -> the fitted names that it links to
    together: dict[str, list[str]]  # column -> fitted genome, then placed query -> joint name
    neighbours: PairTable
    fitted_neighbours: PairTable
    links: PairTable
    query_links: tuple[np.ndarray, ...]  # within a strain: placed query, another, and the length

    def names(self, column: str) -> list[str]:
        """A query's own fitted name, or else what the batch makes of it."""
        own = self.own[column]
        joint = self.together[column][len(self.together[column]) - len(own) :]
        return [
            its[0] if its else name if not name or name.startswith(NEW) else VIA + name
            for its, name in zip(own, joint, strict=True)
        ]

    def clones(self, to_fitted: np.ndarray, is_novel: np.ndarray) -> list[str]:
        """Queries that are twice as near to each other as to the fit. A novel one may be alone."""
        ones, others, lengths = self.query_links
        apart = np.minimum(to_fitted[ones], to_fitted[others])
        linked = (2 * lengths <= apart) & (apart > NEVER_NEW)
        clone = connected(len(to_fitted), ones[linked], others[linked])
        sizes = np.bincount(clone)
        named = (sizes >= _SMALLEST_CLONE) | (np.bincount(clone, is_novel) > 0)
        name_of = _new_names(np.flatnonzero(named).tolist(), sizes, "C")
        return [name_of.get(label, "") for label in clone.tolist()]

    def bridges(self) -> list[str]:
        return [
            "; ".join(_joined(names) for names in linked if len(names) > 1)
            for linked in zip(*self.own.values(), strict=True)
        ]


class BatchLinks:
    """Gathers a `Batch`. No distance between two fitted genomes is computed."""

    def __init__(
        self, model: Model, genotypes: Genotypes, queries: list[str], placed: np.ndarray
    ) -> None:
        """`placed` are the rows of `queries` that passed quality control."""
        row_of = {sample: row for row, sample in enumerate(model.samples)}
        self._namesake = np.array([row_of.get(queries[row], -1) for row in placed.tolist()], int)
        self._is_fitted = np.zeros(len(placed), bool)  # a fitted genome, sent again
        self._model, self._genotypes = model, genotypes
        self._fitted, self._rows = np.arange(len(model.samples)), len(model.samples) + placed
        self._overlap, count = Overlap(genotypes.covered, len(model.samples)), len(genotypes)
        self._nearest = Nearest(count)
        self._close = Forest(count, max(model.thresholds, default=0))
        self._related = Forest(count, model.strain_cut or 0, self._overlap.stretch)
        self._cuts = {STRAIN: self._related.limit} if model.groups else {}
        self._cuts |= {threshold_column(snps): snps for snps in model.thresholds}
        self._own: dict[str, list[list[str]]] = {column: [] for column in self._cuts}
        self._labels = {
            column: np.unique(np.array(model.groups[column]), return_inverse=True)
            for column in self._cuts
        }

    def add_to_fitted(self, run: slice) -> tuple[np.ndarray, np.ndarray]:
        """These queries' SNPs from each fitted genome, and the same allowing for missing calls."""
        ones, stretch = self._rows[run], self._overlap.stretch
        pairs = self._overlap.marked(
            ones, self._fitted, self._genotypes.between(ones, self._fitted)
        )
        self._add(pairs)
        namesake = self._namesake[run]
        self._is_fitted[run] = (namesake >= 0) & (pairs.snps[np.arange(len(ones)), namesake] == 0)
        whole = pairs.snps.astype(np.float32) * np.outer(stretch[ones], stretch[self._fitted])
        whole[pairs.snps >= UNRELIABLE] = np.inf
        for column, cut in self._cuts.items():
            names, labels = self._labels[column]
            for lengths in whole if column == STRAIN else pairs.snps:
                near = np.flatnonzero(lengths < cut + 1)
                linked = names[np.flatnonzero(np.bincount(labels[near]))].tolist()
                if len(linked) > 1:  # the nearest genome's goes first
                    linked = names[labels[near[lengths[near].argsort(kind="stable")]]].tolist()
                self._own[column].append([name for name in dict.fromkeys(linked) if name])
        return pairs.snps, whole

    def _add(self, pairs: Pairs) -> None:
        add_to_all([self._nearest, self._close, self._related], pairs, self._genotypes.threads)

    def finished(self) -> Batch:
        nearest_fitted = self._nearest.pairs(self._rows)
        for pairs in pairs_among(self._genotypes, self._overlap, self._rows):
            self._add(pairs)
        together = {
            column: self._together(column, self._related if column == STRAIN else self._close, cut)
            for column, cut in self._cuts.items()
        }
        known = self._add_fitted_links()
        lower, higher, snps = self._close.edges()
        is_new = higher >= len(self._fitted)
        neighbours, fitted_neighbours, new = pair_tables(
            self._genotypes,
            self._nearest.pairs(self._rows),
            nearest_fitted,
            (higher[is_new], lower[is_new], snps[is_new]),
        )
        count = len(self._genotypes)
        kept = np.isin(known.ones * count + known.others, lower * count + higher)
        links = PairTable(*(np.append(a[kept], b) for a, b in zip(known, new, strict=True)))
        links = links.where(np.argsort(links.snps, kind="stable"))
        lower, higher, lengths = self._related.edges()
        ends = (self._rows.searchsorted(end[lower >= len(self._fitted)]) for end in (lower, higher))
        query_links = *ends, lengths[lower >= len(self._fitted)]
        return Batch(self._own, together, neighbours, fitted_neighbours, links, query_links)

    def _add_fitted_links(self) -> PairTable:
        """Those of the clusters that a query has joined."""
        assert self._model.links
        known = self._model.links
        if not self._model.thresholds:
            return known.where(slice(0))
        labels = self._labels[threshold_column(self._model.thresholds[-1])][1]
        touched = self._close.edges()[0]
        known = known.where(np.isin(labels[known.ones], labels[touched[touched < len(labels)]]))
        self._close.add_edges(known.ones, known.others, known.snps)
        return known

    def _together(self, column: str, forest: Forest, cut: int) -> list[str]:
        """Each genome's name if the whole batch were added to the fit."""
        (names, labels), fitted = self._labels[column], len(self._fitted)
        lower, higher, lengths = forest.edges()
        named = np.flatnonzero(names[labels] != "")
        first_member = np.unique(labels, return_index=True)[1]
        ones = np.append(lower[lengths <= cut], named)
        others = np.append(higher[lengths <= cut], first_member[labels[named]])
        group, name_of = connected(len(self._genotypes), ones, others), defaultdict(list)
        for name, member in zip(names.tolist(), first_member.tolist(), strict=True):
            if name:
                name_of[group[member]].append(name)
        joined = {label: _joined(its) for label, its in name_of.items()}
        sizes = np.bincount(np.delete(group, self._rows[self._is_fitted]))
        new = set(group[self._rows].tolist()) - joined.keys()
        new = {label for label in new if column == STRAIN or sizes[label] > 1}
        joined |= _new_names(new, sizes, name_prefix(column))
        return [
            joined.get(label, "")
            for label in [*group[:fitted].tolist(), *group[self._rows].tolist()]
        ]


def _joined(names: list[str]) -> str:
    return "+".join(sorted(names, key=name_order))


def _new_names(labels: Iterable[int], sizes: np.ndarray, prefix: str) -> dict[int, str]:
    ranked = sorted(labels, key=lambda label: (-sizes[label], label))
    return {label: f"{NEW}{prefix}{number}" for number, label in enumerate(ranked, 1)}
