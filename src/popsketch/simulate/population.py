"""A population's core genomes. Only founders are held: a sample is made from its index.

A call is 0 for the reference base, 1 or 2 for another allele, or MISSING.
"""

from dataclasses import replace
from enum import IntEnum

import numpy as np

from popsketch.core.errors import UsageError
from popsketch.settings.recipe import PRESETS, Recipe

MISSING = 3
BASES = np.frombuffer(b"ACGT", np.uint8)

_SMALLEST_GROUP = 5
# Floors in SNPs, which keep the groups of a short or clonal genome distinct.
_LINEAGE_SNPS, _SUBLINEAGE_SNPS, _PRIVATE_SNPS = 100, 3, 2
# A sublineage's founder has had longer to gather imports than a sample has.
_FOUNDER_IMPORT_FACTOR, _MAX_FOUNDER_IMPORTS = 15, 0.1
_IMPORT_LENGTH, _GAP_LENGTH = 3_000, 500
# How alike the samples' missing shares are: the concentration of a beta distribution.
_MISSING_EVENNESS = 250
_MAX_FOUNDER_CALLS = 1_000_000_000


class Stream(IntEnum):
    """Independent random streams, so that asking for one format changes no other."""

    POPULATION, CALLS, GAPS, GENES, DRAFT, READS = range(6)


class Population:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.preset = PRESETS[recipe.preset]
        if recipe.import_rate is not None:
            self.preset = replace(self.preset, import_rate=recipe.import_rate)
        if recipe.missing_share is not None:
            self.preset = replace(self.preset, missing_share=recipe.missing_share)
        random = self.random(Stream.POPULATION)

        sizes = _group_sizes(recipe)
        # A group is a sublineage, numbered across all lineages.
        self.groups = [(i, j) for i, row in enumerate(sizes) for j in range(len(row))]
        members = np.repeat(np.arange(len(self.groups)), np.concatenate(sizes))
        self.group_of = random.permutation(members)

        counts = self._site_counts()
        self.sites = sum(counts)
        if self.sites * len(self.groups) > _MAX_FOUNDER_CALLS:
            raise UsageError(
                f"{len(self.groups):,} sublineages of {self.sites:,} sites are too many to hold. "
                "Ask for fewer lineages, sublineages or sites."
            )
        self.reference = random.integers(4, size=recipe.genome_length, dtype=np.uint8)
        self.positions = np.sort(random.choice(recipe.genome_length, self.sites, replace=False))
        self.letters = self._letters(random)
        self._letter_rows = 4 * np.arange(self.sites)
        self._shared, branch, self._private = np.split(
            random.permutation(self.sites), np.cumsum(counts[:2])
        )
        self._lineages = self._found_lineages(random)
        self._founders = self._found_sublineages(branch, random)
        owned = random.multinomial(len(self._private), np.full(recipe.samples, 1 / recipe.samples))
        self._private_bounds = np.concatenate([[0], np.cumsum(owned)])
        if len(self.groups) == 1:
            self._frequencies = random.beta(0.5, 2, len(self._shared))

    def random(self, stream: Stream, index: int = 0) -> np.random.Generator:
        return np.random.default_rng([int(stream), index, self.recipe.seed])

    def calls(self, index: int) -> np.ndarray:
        """A sample's calls at the variable sites."""
        random, group = self.random(Stream.CALLS, index), self.group_of[index]
        calls = self._founders[group].copy()
        if len(self.groups) == 1:
            # No structure, yet plenty of common alleles for a method to be misled by.
            calls[self._shared] = random.random(len(self._shared)) < self._frequencies
        self._import(calls, self.groups[group][0], self.preset.import_rate, random)
        calls[self._private[self._private_bounds[index] : self._private_bounds[index + 1]]] = 1
        shortfall = _PRIVATE_SNPS - len(self._private) / self.recipe.samples
        if shortfall > 0 and len(self._private):
            # With more samples than sites to go round, mutations recur.
            calls[random.choice(self._private, random.poisson(shortfall))] = 1
        for start, end in np.searchsorted(self.positions, self._gaps(index)):
            calls[start:end] = MISSING
        return calls

    def snps(self, index: int) -> np.ndarray:
        """A sample's letters at the variable sites."""
        return self.letters.ravel()[self._letter_rows + self.calls(index)]

    def genome(self, index: int) -> np.ndarray:
        """A sample's letters along the whole core genome."""
        genome = np.frombuffer(bytearray(self.reference).translate(b"ACGT" * 64), np.uint8)
        genome[self.positions] = self.snps(index)
        for start, end in self._gaps(index):
            genome[start:end] = ord("N")
        return genome

    def _spectrum(self) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of lineages that an allele can be in, and the chance of each."""
        carriers = np.arange(1.0, max(self.recipe.lineages, 2))
        weights = carriers**-self.preset.spectrum_exponent
        return carriers, weights / weights.sum()

    def _site_counts(self) -> list[int]:
        """How many sites tell apart lineages, sublineages and single samples."""
        recipe, preset, length = self.recipe, self.preset, self.recipe.genome_length
        lineages = max(recipe.lineages, 2)
        carriers, chances = self._spectrum()
        differing = chances @ (2 * carriers * (lineages - carriers)) / (lineages * (lineages - 1))
        shared = max(preset.lineage_divergence * length, _LINEAGE_SNPS) / differing
        branch = max(preset.sublineage_divergence * length, _SUBLINEAGE_SNPS) * len(self.groups)
        if len(self.groups) == 1:
            branch = 0
        elif recipe.lineages == 1:
            shared = 0
        private = min(
            max(preset.private_divergence * length, _PRIVATE_SNPS) * recipe.samples,
            (shared + branch) * preset.max_private_share / (1 - preset.max_private_share),
        )
        wanted = np.array([shared, branch, private])
        return _apportion(recipe.sites or min(round(wanted.sum()), length), wanted).tolist()

    def _letters(self, random: np.random.Generator) -> np.ndarray:
        """The letter for each call at each site."""
        first = random.integers(3, size=self.sites)
        second = (first + random.integers(1, 3, size=self.sites)) % 3
        steps = np.column_stack([np.zeros_like(first), first + 1, second + 1])
        alleles = BASES[(self.reference[self.positions, None] + steps) % 4]
        return np.column_stack([alleles, np.full(self.sites, ord("N"), np.uint8)])

    def _found_lineages(self, random: np.random.Generator) -> np.ndarray:
        count, sites = self.recipe.lineages, self._shared
        lineages = np.zeros((count, self.sites), np.uint8)
        if count > 1:
            numbers, chances = self._spectrum()
            carriers = random.choice(numbers, len(sites), p=chances)
            lineages[:, sites] = random.permuted(np.arange(count)[:, None] < carriers, axis=0)
            drawn = random.random(len(sites)) < self.preset.third_allele_share
            third = sites[drawn & (carriers < count - 1)]
            holders = random.integers(count, size=len(third))
            lineages[holders, third] = np.where(lineages[holders, third], 1, 2)
        return lineages

    def _found_sublineages(self, sites: np.ndarray, random: np.random.Generator) -> np.ndarray:
        founders = self._lineages[[lineage for lineage, _ in self.groups]]
        share = min(_FOUNDER_IMPORT_FACTOR * self.preset.import_rate, _MAX_FOUNDER_IMPORTS)
        for group, own in enumerate(np.array_split(sites, len(founders))):
            self._import(founders[group], self.groups[group][0], share, random)
            founders[group, own] = 1
        return founders

    def _import(
        self, calls: np.ndarray, lineage: int, share: float, random: np.random.Generator
    ) -> None:
        count = self.recipe.lineages
        if count > 1:
            segments = np.searchsorted(self.positions, self._runs(share, _IMPORT_LENGTH, random))
            for start, end in segments:
                donor = (lineage + random.integers(1, count)) % count
                calls[start:end] = self._lineages[donor, start:end]

    def _gaps(self, index: int) -> np.ndarray:
        mean = self.preset.missing_share
        if mean == 0:
            return np.empty((0, 2), int)
        random = self.random(Stream.GAPS, index)
        share = random.beta(_MISSING_EVENNESS * mean, _MISSING_EVENNESS * (1 - mean))
        return self._runs(share, _GAP_LENGTH, random)

    def _runs(self, share: float, typical: int, random: np.random.Generator) -> np.ndarray:
        """Rows of start and end that cover about `share` of the genome, overlaps allowed for."""
        length = self.recipe.genome_length
        typical = min(typical, length // 200)
        count = random.poisson(-np.log1p(-share) * length / typical)
        starts = random.integers(length, size=count)
        return np.column_stack([starts, starts + random.geometric(1 / typical, count)])


def _group_sizes(recipe: Recipe) -> list[np.ndarray]:
    """The sizes of each lineage's sublineages."""
    smallest = _SMALLEST_GROUP * min(recipe.sublineages, 2)
    return [
        _uneven(size, min(recipe.sublineages, max(size // _SMALLEST_GROUP, 1)), _SMALLEST_GROUP)
        for size in _uneven(recipe.samples, recipe.lineages, smallest)
    ]


def _uneven(total: int, parts: int, smallest: int) -> np.ndarray:
    """Falling sizes: each part gets `smallest` if that can be had, and the rest by Zipf's law."""
    smallest = min(smallest, total // parts)
    return smallest + _apportion(total - smallest * parts, 1 / np.arange(1, parts + 1))


def _apportion(total: int, weights: np.ndarray) -> np.ndarray:
    exact = total * weights / weights.sum()
    shares = exact.astype(int)
    shares[np.argsort(shares - exact, kind="stable")[: total - shares.sum()]] += 1
    return shares
