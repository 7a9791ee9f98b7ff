"""What exact SNP distances say of the fitted genomes: neighbours, strains, threshold clusters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from popsketch.core.tables import tsv_cells
from popsketch.methods.neighbours.forest import Forest
from popsketch.methods.neighbours.nearest import Nearest
from popsketch.methods.neighbours.pairs import add_to_all
from popsketch.methods.neighbours.search import PairSearch
from popsketch.methods.strains import best_cut, strain_forest, strain_scale
from popsketch.model.fit.names import STRAIN, Naming, name_groups, threshold_column
from popsketch.sources.interface import Source
from popsketch.store.genotypes import Genotypes

_PAIR_HEADER = ("sample", "neighbour", "snps", "sites")
_PIECE_ROWS = 1 << 16


class PairTable(NamedTuple):
    ones: np.ndarray  # rows of genomes
    others: np.ndarray
    snps: np.ndarray
    sites: np.ndarray

    def where(self, chosen: np.ndarray | slice) -> "PairTable":
        return PairTable(*(column[chosen] for column in self))

    def text(self, samples: list[str], **more: Sequence[str]) -> Iterator[str]:
        """As TSV, in pieces. There are ten rows a genome, so each name is quoted only once."""
        names = np.empty(len(samples), object)
        used = np.flatnonzero(np.bincount(np.append(self.ones, self.others)))
        names[used] = tsv_cells(samples[row] for row in used.tolist())
        yield "\t".join([*_PAIR_HEADER, *more]) + "\n"
        for first in range(0, len(self.ones), _PIECE_ROWS):
            some = slice(first, first + _PIECE_ROWS)
            columns = [names[rows[some]].tolist() for rows in (self.ones, self.others)]
            columns += [_numerals(counts[some]) for counts in (self.snps, self.sites)]
            columns += [cells[some] for cells in more.values()]
            yield "\n".join(map("\t".join, zip(*columns, strict=True))) + "\n"


def _numerals(counts: np.ndarray) -> list[str]:
    distinct, places = np.unique(counts, return_inverse=True)
    return np.array([*map(str, distinct.tolist())], object)[places].tolist()


@dataclass(frozen=True)
class Relatives:
    samples: list[str]
    thresholds: list[int]  # ascending
    strain_cut: int  # the greatest distance that links two genomes of a strain
    divided: bool  # whether a gap was found, rather than one clone
    labels: dict[str, np.ndarray]  # for each column, from 0; a genome that is alone has its own
    names: dict[str, list[str]]  # for each column, the name of each label or ""
    neighbours: PairTable
    links: PairTable  # the minimum spanning forest at the largest threshold

    @property
    def columns(self) -> dict[str, list[str]]:
        """Of clusters.csv."""
        return {
            column: [self.names[column][label] for label in labels.tolist()]
            for column, labels in self.labels.items()
        }

    @property
    def nearest_snps(self) -> np.ndarray:
        """Of each genome."""
        first = np.flatnonzero(np.diff(self.neighbours.ones, prepend=-1))
        return self.neighbours.snps[first] if len(first) else np.zeros(1)

    def sizes(self, column: str) -> np.ndarray:
        return np.bincount(self.labels[column])


def relatives_of(source: Source, thresholds: Sequence[int], earlier: Naming) -> Relatives | None:
    if not (genotypes := source.genotypes):
        return None
    survey = source.survey
    length = float(np.median(survey.of_fitted("kmers"))) if survey.k else None
    return find_relatives(genotypes, survey.fitted, thresholds, earlier, length)


def find_relatives(
    genotypes: Genotypes,
    samples: list[str],
    thresholds: Sequence[int],
    earlier: Naming,
    genome_length: float | None = None,
) -> Relatives:
    """The length is known only of assemblies: an alignment may hold any part of a genome."""
    count, thresholds, search = len(samples), sorted(set(thresholds)), PairSearch(genotypes)
    scale = strain_scale(search, genome_length)
    nearest, close = Nearest(count), Forest(count, max(thresholds, default=0))
    related = strain_forest(scale.widest, search.overlap.stretch)
    forests = [close, related] if scale.divided else [close]
    wanted = max(forest.limit for forest in forests)
    for pairs in search.pairs(lambda rows: np.maximum(nearest.reach(rows), wanted)):
        add_to_all([nearest, *forests], pairs, genotypes.threads)
    cut = best_cut(related)[0] if scale.divided else scale.widest
    labels = {STRAIN: related.clusters(cut) if scale.divided else np.zeros(count, np.int64)}
    labels |= {threshold_column(snps): close.clusters(snps) for snps in thresholds}
    names = {column: name_groups(column, samples, its, earlier) for column, its in labels.items()}
    neighbours, links = pair_tables(genotypes, nearest.pairs(np.arange(count)), close.edges())
    return Relatives(samples, thresholds, cut, scale.divided, labels, names, neighbours, links)


def pair_tables(genotypes: Genotypes, *lists: tuple[np.ndarray, ...]) -> list[PairTable]:
    """Add the sites compared to lists of (ones, others, snps). Asking once is quicker."""
    ones, others, snps = map(np.concatenate, zip(*lists, strict=True))
    sites = genotypes.sites_compared(ones, others) if len(ones) else snps
    parts = np.split(sites, np.cumsum([len(pairs[0]) for pairs in lists])[:-1])
    return [PairTable(*(*pairs, its)) for pairs, its in zip(lists, parts, strict=True)]
