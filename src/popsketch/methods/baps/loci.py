"""The loci that the BAPS score sees within one group of samples.

A base that just one of all the samples has counts as missing, and a locus needs two bases in the
group after that. Loci with the same number of bases share tiles of up to 64. A tile with q bases
has q planes, each a word for every member: the missing calls, then each base but the commonest.
"""

from dataclasses import dataclass, replace

import numpy as np

from popsketch.core.threads import parallel_ranges
from popsketch.kernels.bits import transpose64
from popsketch.kernels.jit import kernel, read_only
from popsketch.kernels.sums import COUNTED_AT_ONCE, count_columns
from popsketch.store.calls import HIGH, LOW, MISSING

FIRST_PLANE, BASES, WIDTH = range(3)  # the columns of `Loci.tiles`

_BLOCKS = 32  # few loci get narrow tiles, to make up this many
_COMMONEST = -1


@dataclass(frozen=True)
class Coding:
    """Where each call goes. It also recodes genomes from outside the group."""

    tiles: np.ndarray  # (tiles, 3)
    locus: np.ndarray  # the kept loci of the calls, ascending
    first_plane: np.ndarray  # of each one's tile
    tile_bit: np.ndarray  # its bit there
    plane_of_code: np.ndarray  # (kept, 4): counted from the tile's first; or _COMMONEST

    def planes(self, bits: np.ndarray, members: np.ndarray, threads: int = 1) -> np.ndarray:
        words = -(-len(members) // 64)
        planes = np.zeros((int(self.tiles[:, BASES].sum()), 64 * words), np.uint64)
        given = read_only(bits), members, self.locus, self.first_plane, self.tile_bit
        parallel_ranges(
            lambda a, b: _recode(*given, self.plane_of_code, a, b, planes), words, threads
        )
        return planes


@dataclass(frozen=True)
class Loci:
    coding: Coding
    tiles: np.ndarray  # all of the coding's, or some
    planes: np.ndarray  # (planes, members rounded up to 64)
    members: int

    @property
    def count(self) -> int:
        return int(self.tiles[:, WIDTH].sum())

    def blocks(self) -> list[np.ndarray]:
        """Runs of tiles, to resample whole: neighbours are inherited and imported together."""
        return np.array_split(self.tiles, max(1, min(_BLOCKS, len(self.tiles))))

    def thinned(self, most: int) -> "Loci":
        """About `most` loci, spread evenly."""
        step = max(1, self.count // most)
        return replace(self, tiles=self.tiles[step // 2 :: step].copy()) if step > 1 else self


def shared_codes(bits: np.ndarray, threads: int = 1) -> np.ndarray:
    """Whether two or more of all the samples have each code, as (4, 64 * tiles)."""
    return code_counts(bits, np.arange(len(bits)), threads) > 1


def loci_of(bits: np.ndarray, members: np.ndarray, shared: np.ndarray, threads: int = 1) -> Loci:
    return counted_loci(bits, members, code_counts(bits, members, threads) * shared, threads)


def counted_loci(bits: np.ndarray, members: np.ndarray, counts: np.ndarray, threads: int) -> Loci:
    """From the members' counts of the codes that are shared."""
    coding = _choose_coding(counts)
    return Loci(coding, coding.tiles, coding.planes(bits, members, threads), len(members))


def code_counts(bits: np.ndarray, members: np.ndarray, threads: int = 1) -> np.ndarray:
    """How many members have each of the four codes, as (4, 64 * tiles)."""
    counts, bits = np.zeros((4, 64 * bits.shape[2]), np.int32), read_only(bits)
    parallel_ranges(lambda a, b: _count_codes(bits, members, a, b, counts), bits.shape[2], threads)
    counts[0] = len(members) - counts.sum(axis=0)
    return counts


@kernel
def _count_codes(
    bits: np.ndarray, members: np.ndarray, start: int, stop: int, counts: np.ndarray
) -> None:
    """Row 0 counts the missing calls."""
    # Eight tiles are a cache line.
    words, rows = np.empty((8, 4, 256), np.uint64), np.arange(256)
    for first in range(0, len(members), COUNTED_AT_ONCE):
        some = min(COUNTED_AT_ONCE, len(members) - first)
        for line in range(start, stop, 8):
            tiles = min(8, stop - line)
            for row in range(some):
                member = members[first + row]
                for at in range(tiles):
                    low, high = bits[member, LOW, line + at], bits[member, HIGH, line + at]
                    words[at, 0, row] = bits[member, MISSING, line + at]
                    words[at, 1, row], words[at, 2, row] = low & ~high, high & ~low
                    words[at, 3, row] = low & high
            for at in range(tiles):
                for code in range(4):
                    cell = code * counts.shape[1] + 64 * (line + at)
                    count_columns(words, 256 * (4 * at + code), rows, 0, some, counts, cell)


def _choose_coding(counts: np.ndarray) -> Coding:
    bases = (counts > 0).sum(axis=0, dtype=np.int8)
    locus = np.flatnonzero(bases > 1)
    bases, plane_of_code = bases[locus], np.empty((len(locus), 4), np.int8)
    _number_planes(counts, locus, plane_of_code)
    width = int(np.clip(len(locus) // _BLOCKS, 1, 64))
    first_plane, tile_bit = np.empty((2, len(locus)), np.int64)
    tiles, planes = [], 0
    for q in (2, 3, 4):
        some = np.flatnonzero(bases == q)
        tile, tile_bit[some] = np.divmod(np.arange(len(some)), width)
        first_plane[some] = planes + q * tile
        widths = np.bincount(tile)
        firsts = planes + q * np.arange(len(widths))
        tiles.append(np.column_stack([firsts, np.full(len(widths), q), widths]))
        planes += q * len(widths)
    return Coding(np.concatenate(tiles), locus, first_plane, tile_bit, plane_of_code)


@kernel
def _number_planes(counts: np.ndarray, locus: np.ndarray, plane_of_code: np.ndarray) -> None:
    for at in range(len(locus)):
        commonest, planes = 0, 0
        for code in range(1, 4):
            if counts[code, locus[at]] > counts[commonest, locus[at]]:
                commonest = code
        for code in range(4):
            kept = code != commonest and counts[code, locus[at]] > 0
            planes += kept
            plane_of_code[at, code] = _COMMONEST if code == commonest else planes * kept


@kernel
def _recode(
    bits: np.ndarray,
    members: np.ndarray,
    locus: np.ndarray,
    first_plane: np.ndarray,
    tile_bit: np.ndarray,
    plane_of_code: np.ndarray,
    start: int,
    stop: int,
    planes: np.ndarray,
) -> None:
    """For each 64 members: turn tiles to a word a locus, sort those into planes, and turn back."""
    block = np.zeros((3, 64), np.uint64)
    for word in range(start, stop):
        some, tile = members[64 * word : 64 * word + 64], -1
        for at in range(len(locus)):
            if locus[at] >> 6 != tile:
                tile = locus[at] >> 6
                for plane in range(3):
                    for row in range(len(some)):
                        block[plane, row] = bits[some[row], plane, tile]
                    transpose64(block[plane])
            bit, cell = locus[at] & 63, 64 * word + tile_bit[at]
            missing, low, high = block[MISSING, bit], block[LOW, bit], block[HIGH, bit]
            planes[first_plane[at], cell] = missing
            codes = ~(missing | low | high), low & ~high, high & ~low, low & high
            for code in range(4):
                if plane_of_code[at, code] != _COMMONEST:
                    planes[first_plane[at] + plane_of_code[at, code], cell] |= codes[code]
        for plane in range(len(planes)):
            transpose64(planes[plane, 64 * word : 64 * word + 64])
