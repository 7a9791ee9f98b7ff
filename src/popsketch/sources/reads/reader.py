"""From a sample's FASTQ files to its solid k-mers, spelt like an assembly, and a verdict."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from popsketch.core.errors import InputError
from popsketch.core.limits import MAX_GENOME_BASES
from popsketch.core.wording import listed
from popsketch.formats.assembly_fasta import Assembly
from popsketch.formats.fastq import FastqReader
from popsketch.formats.fastq_head import first_mate
from popsketch.samples.reads import mate_pairs
from popsketch.sources.reads.counter import KmerCounter, TooManyKmers
from popsketch.sources.reads.coverage import coverage_of, histogram_of
from popsketch.sources.reads.quality import ReadQuality, judge

_SHORTEST_COUNTED = 21  # shorter k-mers recur by chance, which would blur the histogram
_SECOND_ALLELE = 1 / 4  # of the first allele's reads


class ReadSet(NamedTuple):
    assembly: Assembly  # stretches that hold each solid k-mer once; its length is theirs
    quality: ReadQuality


class ReadSetReader:
    def __init__(self, k: int) -> None:
        # An odd k has a middle base. The stretches spell every shorter k-mer too.
        self._k = max(_SHORTEST_COUNTED, k | 1)
        self._fastq = FastqReader(self._k)

    def read(self, files: Sequence[Path]) -> ReadSet:
        counter = KmerCounter(self._k)
        try:
            bases = self._count(sorted(files), counter)
        except TooManyKmers:
            raise _too_large(files) from None
        kmers, sites = counter.finish()
        histogram = histogram_of(kmers.counts)
        coverage = coverage_of(histogram)
        alleles = kmers.counts[sites]
        # A site is in doubt if its second base has much support, even under the cut-off.
        first = alleles.max(axis=1, keepdims=True)
        rivals = (first >= coverage.cutoff) & (alleles >= np.maximum(2, _SECOND_ALLELE * first))
        kmers.counts[sites[rivals]] = coverage.cutoff
        assembly, _ = kmers.take(coverage.cutoff)
        if assembly.length > MAX_GENOME_BASES:
            raise _too_large(files)
        falling = np.sort(alleles, axis=1)[:, ::-1]
        bases_a_kmer = bases / max(counter.counted, 1)
        return ReadSet(
            assembly, judge(coverage, histogram, falling, counter.dropped_alleles, bases_a_kmer)
        )

    def _count(self, files: list[Path], counter: KmerCounter) -> int:
        """Returns the number of bases read, or raises one InputError that lists every bad file."""
        reads, bases, faults = dict.fromkeys(files, 0), 0, []
        for file in reads:
            try:
                for chunk in self._fastq.chunks(file):
                    reads[file] += chunk.reads
                    bases += chunk.length
                    counter.add(chunk.bases, chunk.stretches)
            except InputError as error:
                faults.append(str(error))
        faults = faults or [
            f"{first} has {reads[first]:,} reads and its mate {second} has {reads[second]:,}. "
            "If one is truncated, copy it again. If they are not mates, rename them."
            for first, second in _mates(list(reads))
            if reads[first] != reads[second]
        ]
        if faults:
            raise InputError(listed(faults))
        return bases


def _mates(files: list[Path]) -> list[tuple[Path, Path]]:
    """By the files' names or, since a sheet may list any names, by those of their first reads."""
    pairs = mate_pairs(files)
    others = sorted(set(files).difference(*pairs))
    file_of = {read: file for file in others if (read := first_mate(file))}
    return pairs + [
        (file, file_of[name, 2])
        for (name, mate), file in file_of.items()
        if mate == 1 and (name, 2) in file_of
    ]


def _too_large(files: Sequence[Path]) -> InputError:
    return InputError(
        f"{files[0]}: these reads cover more than about 30,000,000 bases of genome, the limit. "
        "Give the reads of one bacterial isolate, not those of a metagenome or a host."
    )
