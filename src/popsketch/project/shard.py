"""Projecting one shard: a run of the SNP file's row groups, or of every batch's k-mer ranges."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from popsketch.kernels.bits import transpose_bits
from popsketch.kernels.jit import read_only
from popsketch.project.gram import add_gram
from popsketch.project.parts import Part, describe_whole
from popsketch.project.signs import add_signs, add_signs_by_pattern, add_sparse
from popsketch.project.spec import Spec
from popsketch.shards.alleles import count_sites
from popsketch.shards.frequencies import join_batches, kmer_frequencies
from popsketch.shards.lanes import lane_mask, lanes_of
from popsketch.shards.layout import SNPS_FILE
from popsketch.shards.packs import RANGES, KmerShards
from popsketch.shards.sampling import is_sampled
from popsketch.shards.store import Block, IndicatorFile
from popsketch.survey.result import Survey

_JOINED_WORDS = 1 << 24


def project_shard(folder: Path, survey: Survey, spec: Spec, shard: int, shards: int) -> Part:
    whole = describe_whole(spec, survey.k, survey.fitted, shards)
    if survey.kind != "assemblies":
        file = IndicatorFile(folder / SNPS_FILE)
        return Part(
            shard, whole, _project_snps(file, survey, spec, _run(file.groups, shard, shards))
        )
    kmers = _KmerShard(KmerShards(folder), survey, _run(RANGES, shard, shards))
    sums = kmers.gram() if spec.matrix == "none" else kmers.project(spec)
    return Part(shard, whole, sums, kmers.markers())


def add_projection(block: Block, spec: Spec, sums: np.ndarray) -> None:
    """Add a block's rows to int32 `sums` (dimensions, lanes)."""
    add = add_sparse if spec.matrix == "sparse" else add_signs
    add(read_only(block.features), read_only(block.bits), spec.seed, sums)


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
    mask = lane_mask(file.metadata["samples"], set(survey.fitted))
    lanes = lanes_of(file.metadata["samples"], survey.fitted)
    blocks = (filled_variable_sites(file.read(group), mask) for group in groups)
    if spec.matrix == "none":
        gram = np.zeros((len(lanes), len(lanes)), np.int32)
        for block in blocks:
            add_gram(block.bits, lanes, gram)
        return gram
    sums = np.zeros((spec.dimensions, 64 * file.words), np.int32)
    for block in blocks:
        add_projection(block, spec, sums)
    return sums.T[lanes]


class _KmerShard:
    """Constant k-mers stay in, so that a later genome's projection can be compared with these."""

    def __init__(self, shards: KmerShards, survey: Survey, ranges: range) -> None:
        self._batches, self._ranges, self._threshold = (
            shards.batches,
            ranges,
            survey.marker_threshold,
        )
        fitted = set(survey.fitted)
        self._masks = [lane_mask(batch.samples, fitted) for batch in self._batches]
        names = [name for batch in self._batches for name in (batch.samples + [None] * 64)[:64]]
        self._lanes = lanes_of(names, survey.fitted)
        nothing = Block(np.empty(0, np.uint64), np.empty((0, 1), np.uint64))
        self._sampled = [[nothing] for _ in self._batches]

    def project(self, spec: Spec) -> np.ndarray:
        sums = np.zeros((len(self._batches), spec.dimensions, 64), np.int32)
        for batch, batch_sums in enumerate(sums):
            blocks = (self._read(batch, part) for part in self._ranges)
            if spec.matrix == "sign" and self._ranges:
                features, bits = map(np.concatenate, zip(*blocks, strict=True))
                add_signs_by_pattern(features, bits, spec.seed, batch_sums)
            else:
                for block in blocks:
                    add_projection(block, spec, batch_sums)
        return sums[self._lanes // 64, :, self._lanes % 64]

    def gram(self) -> np.ndarray:
        gram = np.zeros((len(self._lanes), len(self._lanes)), np.int32)
        for part in self._ranges:
            blocks = [self._read(batch, part) for batch in range(len(self._batches))]
            for joined in self._joined(blocks, fewest=1):
                add_gram(joined.bits, self._lanes, gram)
        return gram

    def markers(self) -> Block:
        """The sampled k-mers that at least two samples have and at least two lack."""
        blocks = [Block(*map(np.concatenate, zip(*some, strict=True))) for some in self._sampled]
        words = -(-len(self._lanes) // 64)
        kmers, bits = [np.empty(0, np.uint64)], [np.empty((0, words), np.uint64)]
        for joined in self._joined(blocks, fewest=2):
            kmers.append(joined.features)
            bits.append(transpose_bits(transpose_bits(joined.bits)[self._lanes])[: len(kmers[-1])])
        return Block(np.concatenate(kmers), np.concatenate(bits))

    def _read(self, batch: int, part: int) -> Block:
        block = self._batches[batch].read(part, part + 1)
        sampled = np.flatnonzero(is_sampled(block.features, self._threshold))
        self._sampled[batch].append(Block(block.features[sampled], block.bits[sampled]))
        return block

    def _joined(self, blocks: list[Block], fewest: int) -> Iterator[Block]:
        pairs = zip(blocks, self._masks, strict=True)
        kmers, counts = kmer_frequencies(Block(ids, bits & mask) for (ids, bits), mask in pairs)
        kmers = kmers[(counts >= fewest) & (counts <= len(self._lanes) - fewest)]
        step = _JOINED_WORDS // len(blocks)
        for first in range(0, len(kmers), step):
            some = kmers[first : first + step]
            yield Block(some, join_batches(blocks, some))
