"""Single linkage on exact SNP distances, at one distance."""

import numpy as np

from popsketch.methods.neighbours.forest import Forest
from popsketch.methods.neighbours.search import PairSearch
from popsketch.store.genotypes import Genotypes


def linked_within(genotypes: Genotypes, snps: int) -> np.ndarray:
    """Labels from 0, in order of first appearance."""
    forest = Forest(len(genotypes), snps)
    for pairs in PairSearch(genotypes).pairs(lambda rows: np.full(len(rows), forest.limit)):
        forest.add(pairs)
    return forest.clusters(snps)
