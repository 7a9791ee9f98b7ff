"""What exact SNP distances say of the fitted genomes: neighbours, strains, threshold clusters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from popsketch.methods.neighbours.forest import Forest
from popsketch.methods.neighbours.nearest import Nearest
from popsketch.methods.neighbours.search import PairSearch
from popsketch.methods.strains import best_cut, strain_scale
from popsketch.model.fit.names import STRAIN, Naming, name_groups, threshold_column
from popsketch.store.genotypes import Genotypes

PAIR_HEADER = ("sample", "neighbour", "snps", "sites")

# Rows of genomes, rows of others, and the SNPs between them.
PairList = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Relatives:
    genotypes: Genotypes
    samples: list[str]
    thresholds: list[int]  # ascending
    strain_cut: int  # the greatest distance that links two genomes of a strain
    divided: bool  # whether a gap was found, rather than one clone
    labels: dict[str, np.ndarray]  # for each column, from 0; a genome that is alone has its own
    names: dict[str, list[str]]  # for each column, the name of each label or ""
    neighbours: PairList
    links: PairList  # the minimum spanning forest at the largest threshold

    @property
    def columns(self) -> dict[str, list[str]]:
        """Of clusters.csv."""
        return {
            column: [self.names[column][label] for label in labels.tolist()]
            for column, labels in self.labels.items()
        }

    def neighbour_rows(self) -> Iterator[tuple]:
        return pair_rows(self.genotypes, self.samples, self.neighbours)

    def link_rows(self) -> Iterator[tuple]:
        return pair_rows(self.genotypes, self.samples, self.links)

    def sizes(self, column: str) -> np.ndarray:
        return np.bincount(self.labels[column])


def find_relatives(
    genotypes: Genotypes, samples: list[str], thresholds: Sequence[int], earlier: Naming
) -> Relatives:
    count, thresholds, search = len(samples), sorted(set(thresholds)), PairSearch(genotypes)
    scale = strain_scale(search)
    nearest, close = Nearest(count), Forest(count, max(thresholds, default=0))
    related = Forest(count, scale.widest, search.overlap.stretch)
    forests = [close, related] if scale.divided else [close]
    wanted = max(forest.limit for forest in forests)
    for pairs in search.pairs(lambda rows: np.maximum(nearest.reach(rows), wanted)):
        for keeper in (nearest, *forests):
            keeper.add(pairs)
    cut = best_cut(related)[0] if scale.divided else scale.widest
    labels = {STRAIN: related.clusters(cut) if scale.divided else np.zeros(count, np.int64)}
    labels |= {threshold_column(snps): close.clusters(snps) for snps in thresholds}
    names = {column: name_groups(column, samples, its, earlier) for column, its in labels.items()}
    neighbours, links = nearest.pairs(np.arange(count)), close.edges()
    return Relatives(
        genotypes, samples, thresholds, cut, scale.divided, labels, names, neighbours, links
    )


def pair_rows(genotypes: Genotypes, samples: list[str], pairs: PairList) -> Iterator[tuple]:
    ones, others, snps = pairs
    sites = genotypes.sites_compared(ones, others) if len(ones) else snps
    names = np.array(samples, object)
    return zip(names[ones], names[others], snps.tolist(), sites.tolist(), strict=True)
