"""FASTA text to packed bases, a chunk at a time."""

from typing import NamedTuple

import numpy as np

from popsketch.core.limits import MAX_GENOME_BASES, MIN_K
from popsketch.kernels.bases import low_bits, overlay, pack_letters
from popsketch.kernels.jit import inline, kernel

CHUNK_BYTES = 1 << 18

# What a byte means outside a header; 0 to 3 are the bases.
_AMBIGUOUS, _GAP, _SPACE, _HEADER, _FOREIGN = range(4, 9)
_MEANINGS = np.full(256, _FOREIGN, np.uint8)
for _meaning, _letters in enumerate(
    [b"A", b"C", b"G", b"TU", b"NRYSWKMBDHVX?", b"-.", b" \t\r\n", b">"]
):
    _MEANINGS[list(_letters + _letters.lower())] = _meaning

_LINE_FEED, _RETURN = b"\n\r"

# Cells of the state that passes from one chunk to the next.
_BASES, _UNKNOWN, _RUNS, _RUN_START, _LINES, _IN_HEADER, _RECORDS, _CONTIGS, _RECORD_START = range(
    9
)


class Assembly(NamedTuple):
    bases: np.ndarray  # every A, C, G and T in order, packed as in kernels.bases
    runs: np.ndarray  # int32 (start, stop) of each unbroken stretch long enough for a k-mer
    length: int  # letters, ambiguous ones included and gaps left out
    contigs: int  # records with a letter


@inline
def _end_run(runs: np.ndarray, state: np.ndarray, bases: int) -> None:
    if bases - state[_RUN_START] >= MIN_K:
        runs[state[_RUNS], 0], runs[state[_RUNS], 1] = state[_RUN_START], bases
        state[_RUNS] += 1
    state[_RUN_START] = bases


@kernel
def _pack(
    text: np.ndarray,
    meanings: np.ndarray,
    packed: np.ndarray,
    runs: np.ndarray,
    state: np.ndarray,
) -> int:
    """Return where the first foreign byte is, or the text's length."""
    at, size, bases = 0, len(text), state[_BASES]
    while at < size:
        if not state[_IN_HEADER]:
            while at + 32 < size:
                codes, count = pack_letters(text, at)
                if count < 32:
                    overlay(packed, 2 * bases, codes & low_bits(2 * count))
                    at, bases = at + count, bases + count
                    break
                overlay(packed, 2 * bases, codes)
                at, bases = at + 32, bases + 32
        byte = text[at]
        meaning = meanings[byte]
        if (byte == _LINE_FEED) | (byte == _RETURN):
            state[_LINES] += byte == _LINE_FEED
            state[_IN_HEADER] = False
        elif state[_IN_HEADER] or meaning == _SPACE:
            pass
        elif meaning < _AMBIGUOUS:
            overlay(packed, 2 * bases, np.uint64(meaning))
            bases += 1
        elif meaning == _FOREIGN:
            break
        else:
            _end_run(runs, state, bases)
            state[_UNKNOWN] += meaning == _AMBIGUOUS
            if meaning == _HEADER:
                state[_IN_HEADER] = True
                state[_RECORDS] += 1
                state[_CONTIGS] += bases + state[_UNKNOWN] > state[_RECORD_START]
                state[_RECORD_START] = bases + state[_UNKNOWN]
        at += 1
    state[_BASES] = bases
    return at


class FastaPacker:
    """Takes one file's text after another, into the same buffers."""

    def __init__(self) -> None:
        # Room for one chunk past the limit. Pages that no genome reaches cost nothing.
        room = MAX_GENOME_BASES + CHUNK_BYTES
        self._packed = np.zeros(room // 32 + 4, np.uint64)
        self._runs = np.empty((room // MIN_K + 1, 2), np.int32)
        self._state = np.zeros(9, np.int64)

    def restart(self) -> None:
        self._packed[: self._state[_BASES] // 32 + 1] = 0
        self._state[:] = 0

    def feed(self, chunk: bytes) -> int | None:
        """Take at most CHUNK_BYTES; stop at a byte that is not of DNA, and return it."""
        text = np.frombuffer(chunk, np.uint8)
        stop = _pack(text, _MEANINGS, self._packed, self._runs, self._state)
        return chunk[stop] if stop < len(chunk) else None

    @property
    def length(self) -> int:
        return int(self._state[_BASES] + self._state[_UNKNOWN])

    @property
    def line(self) -> int:
        return int(self._state[_LINES]) + 1

    @property
    def record(self) -> int:
        return int(self._state[_RECORDS])

    @property
    def record_is_empty(self) -> bool:
        return self.length == int(self._state[_RECORD_START])

    def finish(self) -> Assembly:
        """The arrays hold until the next restart."""
        self.feed(b"\n>")
        runs = self._runs[: self._state[_RUNS]]
        return Assembly(self._packed, runs, self.length, int(self._state[_CONTIGS]))
