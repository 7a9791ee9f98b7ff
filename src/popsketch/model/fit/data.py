"""Everything that clustering reads about the fitted samples."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from popsketch.core.trees import Tree
from popsketch.methods.defining import MarkerSearch
from popsketch.methods.descent import Descent
from popsketch.methods.trees.snp_tree import snp_tree
from popsketch.settings.projection import Spec
from popsketch.sources.interface import Source
from popsketch.store.calls import Calls
from popsketch.store.distances import Distance
from popsketch.store.genotypes import Genotypes, genotypes_of
from popsketch.store.survey import Survey
from popsketch.store.vector_file import VectorFile

_FINENESS = 8  # real coordinates are rounded to an eighth for grouping near genomes


@dataclass(frozen=True)
class ClusteringInput:
    source: Source
    spec: Spec
    sums: np.ndarray  # the projection before scaling: whole numbers, if of indicators

    @property
    def survey(self) -> Survey:
        return self.source.survey

    @property
    def samples(self) -> list[str]:
        return self.survey.fitted

    @property
    def threads(self) -> int:
        return self.source.threads

    @property
    def calls(self) -> Calls:
        return self.source.calls

    @property
    def points(self) -> np.ndarray:
        """The projection, scaled."""
        return self.sums if self.spec.scale == 1 else self.sums * self.spec.scale

    @cached_property
    def genotypes(self) -> Genotypes:
        """The SNPs; or, where there are none, the k-mers or columns that are scored."""
        return self.source.genotypes or genotypes_of(self.calls, self.threads)

    @cached_property
    def tree(self) -> tuple[Tree, str] | tuple[None, None]:
        """By neighbour joining on `genotypes`, and how it was made. None for real numbers."""
        if not self.survey.kind.has_alleles:
            return None, None
        if self.spec.matrix == "none":
            vectors = np.rint(_FINENESS * self.sums)
        else:
            vectors = np.rint(self.sums) if self.survey.kind.is_table else self.sums
        return snp_tree(self.samples, self.genotypes, vectors)

    @cached_property
    def descent(self) -> Descent | None:
        tree = self.tree[0]
        return Descent(self.calls.bits, tree, self.genotypes) if tree else None

    @cached_property
    def marker_search(self) -> MarkerSearch | None:
        """None unless the loci are SNPs."""
        has_snps = self.source.genotypes and self.metric.unit == "SNPs"
        return MarkerSearch(self.calls) if has_snps else None

    @cached_property
    def metric(self) -> Distance:
        return self.source.metric(self.sums, self.spec)


def load_data(source: Source, projection: Path, spec: Spec) -> ClusteringInput:
    sums = VectorFile(projection).read(source.survey.fitted)
    sums /= spec.scale
    if spec.matrix != "none" and not source.survey.kind.is_table:
        np.rint(sums, out=sums)
    return ClusteringInput(source, spec, sums)
