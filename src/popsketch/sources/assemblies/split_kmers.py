"""Split k-mers: a k-mer of odd length is a site, its two flanks, and a base, the middle one.

Of the two strands, the one whose flanks are the lesser number is read. A site's id is those
flanks times an odd number, so that ranges of ids are equally full, and the flanks can be had back.
A feature is 4 x site + base, as in every SNP shard.
"""

import math
from collections.abc import Iterator

import numpy as np

from popsketch.kernels.bases import low_bits, reverse_complement, window
from popsketch.kernels.jit import inline, kernel
from popsketch.store.packs import Batch

_SCRAMBLE = 0xD6E8FEB86659FD93
_POSITIONS_AT_ONCE = 1 << 16


def flank_length(k: int) -> int:
    """An even k has no middle base, so the (k - 1)-mers within its k-mers are split."""
    return (k - 1) // 2


def site_ids(k: int, part: int = 0, parts: int = 1) -> range:
    """One of so many equal ranges of ids."""
    ids = 16 ** flank_length(k)
    return range(ids * part // parts, ids * (part + 1) // parts)


def chance_of_a_match(kmers: float, k: int) -> float:
    """That a genome of so many k-mers has a given site by chance, as if its bases were random."""
    return 1 - math.exp(-2 * kmers / len(site_ids(k)))


def flanks_of(site: np.ndarray, k: int) -> tuple[list[str], list[str]]:
    """Left and right, on the strand on which the site's bases are read."""
    length = flank_length(k)
    flanks = site.astype(np.uint64) * np.uint64(pow(_SCRAMBLE, -1, 1 << 64))
    bases = (flanks[:, None] >> np.arange(0, 4 * length, 2, dtype=np.uint64)) & np.uint64(3)
    letters = np.frombuffer(b"ACGT", np.uint8)[bases].view(f"S{length}").astype(str)
    return letters[:, 0].tolist(), letters[:, 1].tolist()


def split_kmers_of(batch: Batch, sites: range) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Features in this range of sites, and their patterns. The arrays hold until the next."""
    spelling = batch.spelling()
    features, patterns = np.empty(0, np.uint64), np.empty(0, np.int32)
    for first, stop, start, end in spelling.pieces(_POSITIONS_AT_ONCE):
        if (room := end - start + stop - first + 1) > len(features):
            features, patterns = np.empty(2 * room, np.uint64), np.empty(2 * room, np.int32)
        count = _split(
            *spelling, first, stop, start, batch.k, sites.start, len(sites), features, patterns
        )
        yield features[:count], patterns[:count]


@inline
def _base_lowest(kmer: np.uint64, flank: int) -> np.uint64:
    """4 x flanks + the middle base."""
    left, right = kmer & low_bits(2 * flank), kmer & ~low_bits(2 * flank + 2)
    return right | (left << np.uint64(2)) | ((kmer >> np.uint64(2 * flank)) & np.uint64(3))


@kernel
def _split(
    bases: np.ndarray,
    lengths: np.ndarray,
    carriers: np.ndarray,
    first_run: int,
    stop_run: int,
    start: int,
    k: int,
    first_site: int,
    sites: int,
    features: np.ndarray,
    patterns: np.ndarray,
) -> int:
    flank, one_more, two = (k - 1) // 2, 1 - k % 2, np.uint64(2)
    whole, ids, unused = low_bits(4 * flank + 2), low_bits(4 * flank), np.uint64(62 - 4 * flank)
    count = np.uint64(0)
    for run in range(first_run, stop_run):
        pattern = carriers[run]
        for position in range(start, start + lengths[run] + one_more if pattern else start):
            kmer = window(bases, 2 * position) & whole
            other = reverse_complement(kmer) >> unused
            # The base decides between the strands only where the flanks are a palindrome.
            lesser = min(_base_lowest(kmer, flank), _base_lowest(other, flank))
            site = ((lesser >> two) * np.uint64(_SCRAMBLE)) & ids
            features[count], patterns[count] = (site << two) | (lesser & np.uint64(3)), pattern
            count += np.uint64(site - np.uint64(first_site) < np.uint64(sites))
        start += lengths[run]
    return int(np.int64(count))
