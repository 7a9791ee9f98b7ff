"""New genomes in the terms of a model whose loci are k-mers: their markers and their projection."""

import numpy as np

from popsketch.core.threads import parallel_ranges
from popsketch.kernels.bits import transpose_bits
from popsketch.sources.assemblies.reference import ProjectedKmers
from popsketch.store.calls import LOW, Calls
from popsketch.store.kmer_sums import projected
from popsketch.store.kmers import kmers_of
from popsketch.store.packs import Batch, KmerShards
from popsketch.store.queries import QueryDistances
from popsketch.store.sample_bits import pack_flags
from popsketch.store.sampling import is_sampled, threshold_over
from popsketch.store.sorted_ids import find


def kmer_calls(
    new: KmerShards, model: ProjectedKmers, fitted: Calls, threads: int
) -> tuple[np.ndarray, QueryDistances]:
    threshold = threshold_over(fitted.site)

    def read(batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        kmers, patterns, genomes = kmers_of(batch), batch.patterns(), len(batch.samples)
        sampled = kmers.where(is_sampled(kmers.features, threshold))
        known, loci = find(fitted.site, sampled.features)
        present = np.zeros((len(fitted.site), patterns.shape[1]), np.uint64)
        present[loci] = patterns[sampled.carriers[known]]
        return transpose_bits(present)[:genomes], projected(kmers, patterns, model.spec)[:genomes]

    parts = parallel_ranges(lambda a, b: [*map(read, new.batches[a:b])], len(new.batches), threads)
    present, sums = map(np.concatenate, zip(*(one for some in parts for one in some), strict=True))
    bits = np.zeros((len(present), *fitted.bits.shape[1:]), np.uint64)
    bits[:, LOW, : present.shape[1]] = present ^ pack_flags(fitted.commonest)
    metric, counts = model.metric(new.k), np.array([stats.kmers for stats in new.stats.values()])

    def distances(rows: np.ndarray, *_: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        found = metric.from_outside(sums[rows], counts[rows], np.arange(len(model.sums)))
        return found, found

    return bits, distances
