"""Draft assemblies: core genomes with accessory genes put in, broken into contigs."""

import numpy as np

from popsketch.simulate.population import BASES, Population, Stream

_GENE_LENGTH = 900
_GENE_FREQUENCY = 1 / 3
# The chance that a gene is gained or lost on the way to a sublineage, and to a sample.
_SUBLINEAGE_TURNOVER, _SAMPLE_TURNOVER = 0.02, 0.001
_CONTIG_LENGTH = 13_000
# Contigs from a de Bruijn graph share their ends.
_CONTIG_OVERLAP = 55
_COMPLEMENT = bytes.maketrans(b"ACGT", b"TGCA")


class Drafts:
    def __init__(self, population: Population) -> None:
        self.population = population
        random, length = population.random(Stream.GENES), population.recipe.genome_length
        gene_length = min(_GENE_LENGTH, length // 200)
        count = round(population.preset.accessory_share * length / _GENE_FREQUENCY / gene_length)
        self._genes = BASES[random.integers(4, size=(count, gene_length), dtype=np.uint8)]
        self._loci = np.sort(random.integers(length, size=count))
        by_lineage = random.random((population.recipe.lineages, count)) < _GENE_FREQUENCY
        self._present = by_lineage[[lineage for lineage, _ in population.groups]]
        self._present ^= random.random(self._present.shape) < _SUBLINEAGE_TURNOVER

    def chromosome(self, index: int) -> bytes:
        """A sample's whole genome, of which its contigs are pieces."""
        return self._with_genes(index, self.population.random(Stream.DRAFT, index))

    def contigs(self, index: int) -> list[bytes]:
        """A sample's contigs, in random order and on random strands."""
        random = self.population.random(Stream.DRAFT, index)
        genome = self._with_genes(index, random)
        breaks = random.integers(len(genome), size=1 + random.poisson(len(genome) / _CONTIG_LENGTH))
        bounds = np.unique([0, *breaks, len(genome)])
        contigs = []
        for piece in random.permutation(len(bounds) - 1):
            contig = genome[bounds[piece] : bounds[piece + 1] + _CONTIG_OVERLAP]
            contigs.append(contig.translate(_COMPLEMENT)[::-1] if random.random() < 0.5 else contig)
        return contigs

    def _with_genes(self, index: int, random: np.random.Generator) -> bytes:
        changed = random.random(len(self._genes)) < _SAMPLE_TURNOVER
        genes = np.flatnonzero(self._present[self.population.group_of[index]] ^ changed)
        core, pieces, start = self.population.genome(index), [], 0
        for gene, locus in zip(genes.tolist(), self._loci[genes].tolist(), strict=True):
            pieces += [core[start:locus].data, self._genes[gene].data]
            start = locus
        return b"".join([*pieces, core[start:].data])
