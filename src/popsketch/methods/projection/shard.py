"""Projecting one shard: a run of the SNP file's row groups, or of every batch's k-mer ranges."""

from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from popsketch.kernels.jit import read_only
from popsketch.methods.projection.gram import add_gram
from popsketch.methods.projection.kmers import KmerShard
from popsketch.methods.projection.parts import Part, describe_whole
from popsketch.settings.projection import Spec
from popsketch.store.alleles import count_sites
from popsketch.store.indicators import Block, IndicatorFile
from popsketch.store.kmers import RANGES, has_kmer_loci
from popsketch.store.layout import SNPS_FILE
from popsketch.store.packs import KmerShards
from popsketch.store.sample_bits import sample_bits_of, sample_mask
from popsketch.store.signs import add_projection, add_sparse
from popsketch.store.survey import Survey


def project_shard(folder: Path, survey: Survey, spec: Spec, shard: int, shards: int) -> Part:
    whole = describe_whole(spec, survey.k, survey.fitted, shards)
    if not has_kmer_loci(survey):
        file = IndicatorFile(folder / SNPS_FILE)
        return Part(
            shard, whole, _project_snps(file, survey, spec, _run(file.groups, shard, shards))
        )
    kmers = KmerShard(
        KmerShards.of_folder(folder, only=survey.fitted), survey, _run(RANGES, shard, shards)
    )
    sums = kmers.gram() if spec.matrix == "none" else kmers.project(spec)
    return Part(shard, whole, sums, kmers.markers())


class _Changes(NamedTuple):
    """The sites that vary among some samples. A missing call counts as the commonest base."""

    rarer: Block  # the rows of the other bases
    replaced: np.ndarray  # for each of those, the commonest base's feature
    commonest: np.ndarray  # for each site

    def blocks(self) -> tuple[Block, Block]:
        others = np.bitwise_or.reduceat(self.rarer.bits, self.replaced.searchsorted(self.commonest))
        return self.rarer, Block(self.commonest, ~others)


def _changes(block: Block, mask: np.ndarray) -> _Changes:
    sites = count_sites(block, mask)
    sites = sites.where(sites.variable)
    is_rarer = (sites.rows >= 0) & (np.arange(4) != sites.commonest[:, None])
    rows = sites.rows[is_rarer]
    commonest = sites.site << np.uint64(2) | sites.commonest.astype(np.uint64)
    rarer = Block(block.features[rows], block.bits[rows])
    return _Changes(rarer, commonest[np.nonzero(is_rarer)[0]], commonest)


def _run(count: int, shard: int, shards: int) -> range:
    return range(count * shard // shards, count * (shard + 1) // shards)


def _project_snps(file: IndicatorFile, survey: Survey, spec: Spec, groups: range) -> np.ndarray:
    mask = sample_mask(file.metadata["samples"], set(survey.fitted))
    sample_bits = sample_bits_of(file.metadata["samples"], survey.fitted)
    changes = (_changes(file.read(group), mask) for group in groups)
    if spec.matrix == "none":
        gram = np.zeros((len(sample_bits), len(sample_bits)), np.int32)
        for block in chain.from_iterable(its.blocks() for its in changes):
            add_gram(block.bits, sample_bits, gram)
        return gram
    sums = np.zeros((spec.dimensions, 64 * file.words), np.int32)
    if spec.matrix == "sparse":
        # Every sample starts from the commonest bases, since the other bases' rows are mostly 0.
        start = np.zeros((spec.dimensions, 64), np.int32)
        for rarer, replaced, commonest in changes:
            add_projection(Block(commonest, np.ones((len(commonest), 1), np.uint64)), spec, start)
            add_projection(rarer, spec, sums)
            add_sparse(read_only(replaced), read_only(rarer.bits), spec.seed, -1, sums)
        sums += start[:, :1]
    else:
        for block in chain.from_iterable(its.blocks() for its in changes):
            add_projection(block, spec, sums)
    return sums.T[sample_bits]
