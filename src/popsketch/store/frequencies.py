"""K-mers across batches: how many samples have each, and which."""

from collections.abc import Iterator, Sequence

import numpy as np

from popsketch.kernels.bits import mix64, popcount
from popsketch.kernels.jit import kernel, read_only
from popsketch.store.indicators import Block

_JOINED_WORDS = 1 << 24
_EMPTY = -1


class Census:
    """Numbers k-mers in order of first sight, and counts the samples that have each."""

    def __init__(self) -> None:
        self._kmers, self._counts = np.empty(0, np.uint64), np.empty(0, np.int32)
        self._slots, self._held = np.empty(0, np.int32), 0

    @property
    def kmers(self) -> np.ndarray:
        return self._kmers[: self._held]

    @property
    def counts(self) -> np.ndarray:
        return self._counts[: self._held]

    def add(self, block: Block) -> np.ndarray:
        """Count a block of one word, and return the number of each row's k-mer."""
        if (needed := self._held + len(block.features)) > len(self._kmers):
            self._grow(1 << needed.bit_length())
        numbers = self._number(block.features)
        _count(numbers, read_only(block.bits), self._counts)
        return numbers

    def _number(self, kmers: np.ndarray) -> np.ndarray:
        numbers = np.empty(len(kmers), np.int32)
        self._held = _look_up(read_only(kmers), self._slots, self._kmers, self._held, numbers)
        return numbers

    def _grow(self, room: int) -> None:
        known = self.kmers
        self._counts = np.pad(self.counts, (0, room - self._held))
        self._kmers, self._held = np.empty(room, np.uint64), 0
        self._slots = np.full(2 * room, _EMPTY, np.int32)
        self._number(known)


@kernel
def _look_up(
    asked: np.ndarray, slots: np.ndarray, kmers: np.ndarray, held: int, numbers: np.ndarray
) -> int:
    """Append the new ones to `kmers`, and return how many that then holds."""
    number = -1
    for row in range(len(asked)):
        # The blocks of one batch list their k-mers in one order, so most need no hashing.
        kmer, number = asked[row], number + 1
        if number == held or kmers[number] != kmer:
            slot = np.int64(mix64(kmer)) & (len(slots) - 1)
            while slots[slot] != _EMPTY and kmers[slots[slot]] != kmer:
                slot = (slot + 1) & (len(slots) - 1)
            if slots[slot] == _EMPTY:
                slots[slot], kmers[held] = held, kmer
                held += 1
            number = slots[slot]
        numbers[row] = number
    return held


@kernel
def _count(numbers: np.ndarray, bits: np.ndarray, counts: np.ndarray) -> None:
    """In numpy this takes eight times as long."""
    for row in range(len(numbers)):
        counts[numbers[row]] += popcount(bits[row, 0])


def join_batches(blocks: Sequence[Block], fewest: int, most: int) -> Iterator[Block]:
    """The k-mers that so many samples have, with the word of each block in turn."""
    census = Census()
    numbers = [census.add(block) for block in blocks]
    chosen = np.flatnonzero((census.counts >= fewest) & (census.counts <= most))
    step = _JOINED_WORDS // len(blocks)
    for first in range(0, len(chosen), step):
        some = chosen[first : first + step]
        row_of = np.full(len(census.kmers), _EMPTY, np.int32)
        row_of[some] = np.arange(len(some))
        bits = np.zeros((len(some), len(blocks)), np.uint64)
        for word, block in enumerate(blocks):
            _place_words(numbers[word], read_only(block.bits), row_of, word, bits)
        yield Block(census.kmers[some], bits)


@kernel
def _place_words(
    numbers: np.ndarray, words: np.ndarray, row_of: np.ndarray, word: int, bits: np.ndarray
) -> None:
    for at in range(len(numbers)):
        if row_of[numbers[at]] != _EMPTY:
            bits[row_of[numbers[at]], word] = words[at, 0]
