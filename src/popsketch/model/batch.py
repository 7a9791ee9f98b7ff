"""Queries' strains, threshold clusters and neighbours: each alone, and the batch together."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from popsketch.methods.neighbours.forest import Forest, connected
from popsketch.methods.neighbours.nearest import Nearest
from popsketch.methods.neighbours.pairs import UNRELIABLE, Keeper, Overlap, Pairs, add_to_all
from popsketch.methods.neighbours.queries import query_pairs
from popsketch.model.contents import Model
from popsketch.model.fit.names import STRAIN, name_order, name_prefix, threshold_column
from popsketch.model.matches import LinkedClusters, NearestMatch, whole_lengths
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
    """Searches for the pairs that have a query, and gathers a `Batch` from them."""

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
        self._nearest, self._nearest_fitted = Nearest(count), Nearest(count)
        self._best = NearestMatch(count)
        self._close = Forest(count, max(model.thresholds, default=0))
        self._related = Forest(count, model.strain_cut or 0, self._overlap.stretch)
        cuts = {STRAIN: self._related.limit} if model.groups else {}
        cuts |= {threshold_column(snps): snps for snps in model.thresholds}
        self._linked = {c: LinkedClusters(model.groups[c], cut) for c, cut in cuts.items()}
        for pairs in query_pairs(genotypes, self._overlap, len(row_of), self._rows, self._reach):
            keepers: list[Keeper] = [self._nearest, self._close, self._related]
            if pairs.others[0] < len(row_of):
                keepers.append(self._nearest_fitted)
                self._add_matches(pairs)
            add_to_all(keepers, pairs, genotypes.threads)

    def _reach(self, rows: np.ndarray) -> np.ndarray:
        best = np.minimum(self._best.length(rows), UNRELIABLE).astype(np.int64)
        needed = np.maximum(self._nearest_fitted.reach(rows), best)
        return np.maximum(needed, max(self._close.limit, self._related.limit))

    def _add_matches(self, pairs: Pairs) -> None:
        ones, others, snps = pairs
        whole = whole_lengths(pairs, self._overlap.stretch)
        self._best.add(ones, others, whole)
        for column, linked in self._linked.items():
            linked.add(ones, others, whole if column == STRAIN else snps)
        namesake = self._namesake[queries := self._rows.searchsorted(ones)]
        column = others.searchsorted(namesake).clip(max=len(others) - 1)
        is_same = (others[column] == namesake) & (snps[np.arange(len(ones)), column] == 0)
        self._is_fitted[queries[is_same]] = True

    def nearest_fitted(self) -> np.ndarray:
        """Of each placed query, allowing for missing calls if it overlaps any enough."""
        ones, others, _ = self._nearest_fitted.pairs(self._rows)
        fewest_snps = others[ones.searchsorted(self._rows)]
        is_apart = self._best.length(self._rows) == np.inf
        return np.where(is_apart, fewest_snps, self._best.genome(self._rows))

    def distances(self, query: int, fitted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A placed query's SNPs from these genomes, and the same allowing for missing calls."""
        ones = self._rows[query, None]
        pairs = self._overlap.marked(ones, fitted, self._genotypes.between(ones, fitted))
        return pairs.snps[0] & ~UNRELIABLE, whole_lengths(pairs, self._overlap.stretch)[0]

    def finished(self) -> Batch:
        together = {
            column: self._together(column, self._related if column == STRAIN else self._close)
            for column in self._linked
        }
        known = self._add_fitted_links()
        lower, higher, snps = self._close.edges()
        is_new = higher >= len(self._fitted)
        neighbours, fitted_neighbours, new = pair_tables(
            self._genotypes,
            self._nearest.pairs(self._rows),
            self._nearest_fitted.pairs(self._rows),
            (higher[is_new], lower[is_new], snps[is_new]),
        )
        count = len(self._genotypes)
        kept = np.isin(known.ones * count + known.others, lower * count + higher)
        links = PairTable(*(np.append(a[kept], b) for a, b in zip(known, new, strict=True)))
        links = links.where(np.argsort(links.snps, kind="stable"))
        lower, higher, lengths = self._related.edges()
        ends = (self._rows.searchsorted(end[lower >= len(self._fitted)]) for end in (lower, higher))
        query_links = *ends, lengths[lower >= len(self._fitted)]
        own = {column: linked.of(self._rows) for column, linked in self._linked.items()}
        return Batch(own, together, neighbours, fitted_neighbours, links, query_links)

    def _add_fitted_links(self) -> PairTable:
        """Those of the clusters that a query has joined."""
        assert self._model.links
        known = self._model.links
        if not self._model.thresholds:
            return known.where(slice(0))
        labels = self._linked[threshold_column(self._model.thresholds[-1])].labels
        touched = self._close.edges()[0]
        known = known.where(np.isin(labels[known.ones], labels[touched[touched < len(labels)]]))
        self._close.add_edges(known.ones, known.others, known.snps)
        return known

    def _together(self, column: str, forest: Forest) -> list[str]:
        """Each genome's name if the whole batch were added to the fit."""
        linked, fitted = self._linked[column], len(self._fitted)
        names, labels, cut = linked.names, linked.labels, linked.cut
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
