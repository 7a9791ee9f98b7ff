"""Projecting one shard: a run of the SNP file's row groups, or of every batch's k-mer ranges."""

from pathlib import Path

import numpy as np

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
from popsketch.store.signs import add_projection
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


def filled_variable_sites(block: Block, mask: np.ndarray) -> Block:
    """The sites that vary among the masked samples, with the commonest base for a missing call."""
    sites = count_sites(block, mask)
    sites = sites.where(sites.variable)
    rows = sites.rows[sites.rows >= 0]
    bits, places = block.bits[rows], np.cumsum(sites.rows >= 0).reshape(-1, 4) - 1
    commonest = places[np.arange(len(places)), sites.commonest]
    others = np.zeros((len(places), len(mask)), np.uint64)
    for base in range(4):
        rarer = (sites.rows[:, base] >= 0) & (sites.commonest != base)
        others[rarer] |= bits[places[rarer, base]]
    bits[commonest] = ~others
    return Block(block.features[rows], bits)


def _run(count: int, shard: int, shards: int) -> range:
    return range(count * shard // shards, count * (shard + 1) // shards)


def _project_snps(file: IndicatorFile, survey: Survey, spec: Spec, groups: range) -> np.ndarray:
    mask = sample_mask(file.metadata["samples"], set(survey.fitted))
    sample_bits = sample_bits_of(file.metadata["samples"], survey.fitted)
    blocks = (filled_variable_sites(file.read(group), mask) for group in groups)
    if spec.matrix == "none":
        gram = np.zeros((len(sample_bits), len(sample_bits)), np.int32)
        for block in blocks:
            add_gram(block.bits, sample_bits, gram)
        return gram
    sums = np.zeros((spec.dimensions, 64 * file.words), np.int32)
    for block in blocks:
        add_projection(block, spec, sums)
    return sums.T[sample_bits]
