"""From an alignment's rows to the SNP shard's columns, by way of a spool of tiles."""

import logging
from collections.abc import Generator, Iterator
from itertools import pairwise
from typing import Protocol

import numpy as np

from popsketch.sources.snps.alignment_tiles import (
    MAX_TILE_WORDS,
    STRIP_TILES,
    load_tiles,
    store_tiles,
)
from popsketch.sources.snps.spool import Spool
from popsketch.store.indicators import Block
from popsketch.store.sites import UNKNOWN_BASE, VARIABLE, Sites, constant_of, features_of, rows_of

log = logging.getLogger(__name__)

_STORED_AT_ONCE = 64 * STRIP_TILES
_STRIP_COLUMNS = 64 * STRIP_TILES
_SLAB_WORDS = 1 << 19  # of tiles and rows, held at once in the second pass
_PROGRESS_BASES = 2_000_000_000


class Rows(Protocol):
    """As `popsketch.formats.alignment` reads them."""

    samples: list[str]
    length: int

    def rows(self) -> Iterator[np.ndarray]: ...


class AlignmentCalls:
    """Reads the whole alignment into the spool when it is made."""

    def __init__(self, reader: Rows, spool: Spool) -> None:
        self._spool = spool
        self._strips: list[np.ndarray] = []  # for each batch, its strips' bounds in the spool
        filled = 0
        for count, row in enumerate(reader.rows()):
            if not count:
                batch = np.empty((64, *row.shape), np.uint64)
                seen = np.zeros((5, len(row)), np.uint64)
            batch[filled] = row
            filled = (filled + 1) % 64
            if not filled:
                self._store(batch, seen)
            if (count + 1) % (_PROGRESS_BASES // max(1, reader.length)) == 0:
                log.info(f"Read {count + 1:,} sequences.")
        if filled:
            self._store(batch[:filled], seen)
        self.samples, self.length = reader.samples, reader.length
        self._seen = np.zeros(64 * seen.shape[1], np.uint8)
        for base, columns in enumerate(seen[:4]):
            self._seen |= np.unpackbits(columns.view(np.uint8), bitorder="little") << base
        self._constant, self._called_changes = constant_of(self._seen), seen[4]

    def _store(self, batch: np.ndarray, seen: np.ndarray) -> None:
        tiles = batch.shape[1]
        bounds = np.full(-(-tiles // STRIP_TILES) + 1, self._spool.words)
        block = np.empty((3, 64), np.uint64)
        stored = np.empty(min(tiles, _STORED_AT_ONCE) * MAX_TILE_WORDS, np.uint64)
        for first in range(0, tiles, _STORED_AT_ONCE):
            stop = min(first + _STORED_AT_ONCE, tiles)
            size = store_tiles(batch, first, stop, seen, block, stored, bounds[1:])
            bounds[1:][first // STRIP_TILES : -(-stop // STRIP_TILES)] += self._spool.words
            self._spool.append(stored[:size])
        self._strips.append(bounds)

    def blocks(self, every_site: bool, group_rows: int) -> Generator[Block, None, None]:
        return self._blocks_of(rows_of(self._seen, every_site), group_rows)

    def called_at_constant_sites(self, group_rows: int) -> Generator[Block, None, None]:
        """It leaves out sites whose called samples are sure to be those of the one before."""
        constant = self._constant < VARIABLE
        wanted = np.unpackbits(self._called_changes.view(np.uint8), bitorder="little").view(bool)
        wanted[1:] |= ~constant[:-1]
        if constant.any():
            for features, bits in self._blocks_of(self._seen * (constant & wanted), group_rows):
                yield Block(features >> np.uint64(2), bits)

    def _blocks_of(self, rows: np.ndarray, group_rows: int) -> Generator[Block, None, None]:
        """`rows` has, for each column, a bit for each base that is wanted."""
        strips = np.stack(self._strips)
        batches = len(strips)
        counts = np.bitwise_count(rows)
        strip_rows = np.add.reduceat(counts, np.arange(0, len(rows), _STRIP_COLUMNS), dtype=int)
        work = np.cumsum(np.diff(strips.sum(axis=0)) + batches * strip_rows) // _SLAB_WORDS
        cuts = [0, *(np.flatnonzero(np.diff(work)) + 1), len(work)]
        # The kernel reads up to two words past a tile.
        most = max((strips[:, stop] - strips[:, first]).sum() for first, stop in pairwise(cuts))
        stored = np.empty(most + 2, np.uint64)
        for first, stop in pairwise(cuts):
            if not strip_rows[first:stop].any():
                continue
            sizes = strips[:, stop] - strips[:, first]
            heads = np.cumsum(sizes) - sizes
            for head, size, start in zip(heads, sizes, strips[:, first], strict=True):
                self._spool.read_into(stored[head : head + size], start)
            columns = slice(first * _STRIP_COLUMNS, min(stop * _STRIP_COLUMNS, len(rows)))
            groups = np.cumsum(counts[columns].reshape(-1, 64).sum(axis=1)) // group_rows
            ends = columns.start + 64 * (np.flatnonzero(np.diff(groups)) + 1)
            for start, end in pairwise([columns.start, *ends, columns.stop]):
                features = features_of(np.arange(start, end, dtype=np.uint64), rows[start:end])
                bits = np.empty((len(features), batches), np.uint64)
                load_tiles(stored, heads, rows[start:end].reshape(-1, 64), bits)
                if len(features):
                    yield Block(features, bits)

    def sites(self) -> Sites:
        columns = np.arange(self.length + 1, dtype=np.uint32)
        return Sites(
            site=columns[:-1],
            contig=np.broadcast_to(0, self.length),
            position=columns[1:],
            reference=np.broadcast_to(UNKNOWN_BASE, self.length),
            constant=self._constant[: self.length],
            contigs=[""],
        )
