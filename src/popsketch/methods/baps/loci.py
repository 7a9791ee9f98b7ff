"""The loci that the BAPS score sees within one group of samples.

A base that just one of all the samples has counts as missing, and a locus needs two bases in the
group after that. Loci with the same number of bases share tiles of up to 64. A tile with q bases
has q planes, each a word for every member: the missing calls, then each base but the commonest.
"""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from popsketch.core.threads import parallel_ranges
from popsketch.kernels.bits import prefetch, transpose64
from popsketch.kernels.jit import kernel, read_only
from popsketch.store.calls import HIGH, LOW, MISSING
from popsketch.store.code_counts import code_counts

FIRST_PLANE, BASES, WIDTH = range(3)  # the columns of `Loci.tiles`

_BLOCKS = 32  # few loci get narrow tiles, to make up this many
_TILE_CELLS = 4 * 64
_NOWHERE = 3 * _TILE_CELLS  # the cell for the commonest base


@dataclass(frozen=True)
class Coding:
    """Where each call goes. It also recodes genomes from outside the group."""

    tiles: np.ndarray  # (tiles, 3)
    locus: np.ndarray  # the kept loci of the calls, ascending
    # Three tiles are filled at a time, one for each number of bases. These are cells in those.
    cells: np.ndarray  # (kept, 5): for each code, and for the missing calls
    ended_tile: np.ndarray  # of which each locus is the last, or -1

    def planes(self, bits: np.ndarray, members: np.ndarray, threads: int = 1) -> np.ndarray:
        words = -(-len(members) // 64)
        planes = np.empty((int(self.tiles[:, BASES].sum()), 64 * words), np.uint64)
        given = read_only(bits), members, self.tiles, self.locus, self.cells, self.ended_tile

        def recode(start: int, stop: int) -> None:
            scratch = np.empty((3, 64), np.uint64), np.zeros(_NOWHERE + 64, np.uint64)
            _recode(*given, start, stop, *scratch, planes)

        parallel_ranges(recode, words, threads)
        return planes


@dataclass(frozen=True)
class Loci:
    coding: Coding
    tiles: np.ndarray  # all of the coding's, or some
    planes: np.ndarray  # (planes, members rounded up to 64, by repeating the last)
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


def _choose_coding(counts: np.ndarray) -> Coding:
    bases = reduce(np.add, (counts > 0).view(np.int8))
    locus = np.flatnonzero(bases > 1)
    bases, width = bases[locus], int(np.clip(len(locus) // _BLOCKS, 1, 64))
    first_cell, ended_tile = np.full((2, len(locus)), -1)
    tiles, planes = list[np.ndarray](), 0
    for q in (2, 3, 4):
        some = np.flatnonzero(bases == q)
        first_cell[some] = _TILE_CELLS * (q - 2) + np.arange(len(some)) % width
        widths = np.minimum(width, np.arange(len(some), 0, -width))
        ended_tile[some[widths.cumsum() - 1]] = sum(map(len, tiles)) + np.arange(len(widths))
        firsts = planes + q * np.arange(len(widths))
        tiles.append(np.column_stack([firsts, np.full(len(widths), q), widths]))
        planes += q * len(widths)
    cells = np.empty((len(locus), 5), np.uint16)
    _number_cells(counts, locus, first_cell, cells)
    return Coding(np.concatenate(tiles), locus, cells, ended_tile)


@kernel
def _number_cells(
    counts: np.ndarray, locus: np.ndarray, first_cell: np.ndarray, cells: np.ndarray
) -> None:
    for at in range(len(locus)):
        commonest, planes = 0, 0
        for code in range(1, 4):
            if counts[code, locus[at]] > counts[commonest, locus[at]]:
                commonest = code
        for code in range(4):
            kept = code != commonest and counts[code, locus[at]] > 0
            planes += kept
            cells[at, code] = _NOWHERE if code == commonest else first_cell[at] + 64 * planes * kept
        cells[at, 4] = first_cell[at]


@kernel
def _recode(
    bits: np.ndarray,
    members: np.ndarray,
    tiles: np.ndarray,
    locus: np.ndarray,
    cells: np.ndarray,
    ended_tile: np.ndarray,
    start: int,
    stop: int,
    block: np.ndarray,
    filling: np.ndarray,
    planes: np.ndarray,
) -> None:
    """For each 64 members: turn tiles to a word a locus, sort those into planes, and turn back."""
    for word in range(start, stop):
        held = -1
        for at in range(len(locus)):
            if locus[at] >> 6 != held:
                held = locus[at] >> 6
                for row in range(64):
                    genome = bits[members[min(64 * word + row, len(members) - 1)]]
                    for plane in range(3):
                        block[plane, row] = genome[plane, np.uint64(held)]
                        if not held & 7:
                            prefetch(genome, plane * bits.shape[2] + held + 16)
                for plane in range(3):
                    transpose64(block, 64 * plane)
            bit = locus[at] & 63
            missing, low, high = block[MISSING, bit], block[LOW, bit], block[HIGH, bit]
            filling[cells[at, 4]] = missing
            filling[cells[at, 0]] |= ~(missing | low | high)
            filling[cells[at, 1]] |= low & ~high
            filling[cells[at, 2]] |= high & ~low
            filling[cells[at, 3]] |= low & high
            tile = ended_tile[at]
            if tile >= 0:
                for plane in range(tiles[tile, BASES]):
                    first = _TILE_CELLS * (tiles[tile, BASES] - 2) + 64 * plane
                    transpose64(filling, first)
                    words = planes[tiles[tile, FIRST_PLANE] + plane]
                    for member in range(64):
                        words[np.uint64(64 * word + member)] = filling[np.uint64(first + member)]
                        filling[np.uint64(first + member)] = 0
