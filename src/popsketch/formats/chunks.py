"""Large text files as runs of whole lines, in buffers that kernels can read."""

import codecs
import os
from collections.abc import Generator
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.core.files import open_input

CHUNK_BYTES = 1 << 21
PADDING = 128  # kernels load 64 bytes at a time, and look a few bytes further

# The empty block that ends a BGZF file (SAM specification, section 4.1.2).
_BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")


class Span(NamedTuple):
    buffer: bytearray  # holds PADDING bytes or more after `stop`
    start: int
    stop: int


def padded(text: bytes) -> Span:
    return Span(bytearray(text) + bytes(PADDING), 0, len(text))


def check_bgzip_end(path: Path) -> None:
    """A bgzip file that is cut between two blocks is still sound gzip."""
    with open(path, "rb") as file:
        head = file.read(16)
        if head[:4] != _BGZF_END[:4] or head[12:] != _BGZF_END[12:16]:
            return
        file.seek(max(0, file.seek(0, os.SEEK_END) - len(_BGZF_END)))
        if file.read() != _BGZF_END:
            raise InputError(
                f"{path}: is truncated (it lacks bgzip's end block). Make or copy it again."
            )


def _with_room(buffer: bytearray, kept: int, filled: int) -> bytearray:
    """A new buffer where this one is too small: arrays may still point into it."""
    if len(buffer) >= filled + CHUNK_BYTES + PADDING:
        return buffer
    larger = bytearray(2 * filled + CHUNK_BYTES + PADDING)
    larger[:kept] = memoryview(buffer)[:kept]
    return larger


def line_chunks(path: Path) -> Generator[Span, None, None]:
    """Each span ends in a line feed or a carriage return. Two buffers take turns."""
    with open_input(path) as stream:
        check_bgzip_end(path)
        rest = stream.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
        buffers = [bytearray(), bytearray()]
        for turn in cycle([0, 1]):
            filled, stop = len(rest), 0
            buffer = buffers[turn] = _with_room(buffers[turn], 0, filled)
            buffer[:filled] = rest
            while not stop:
                if filled > limits.MAX_LINE_BYTES:
                    raise InputError(
                        f"{path}: has a line of over {limits.MAX_LINE_BYTES:,} bytes, the limit. "
                        "Check that this is the right file."
                    )
                buffer = buffers[turn] = _with_room(buffer, filled, filled)
                room = memoryview(buffer)[filled : filled + CHUNK_BYTES]
                count = stream.readinto(room)  # type: ignore[attr-defined]
                if not count:
                    buffer[filled] = ord("\n")
                    yield Span(buffer, 0, filled + 1)
                    return
                searched, filled = filled, filled + count
                stop = 1 + buffer.rfind(b"\n", searched, filled)
                stop = stop or 1 + buffer.rfind(b"\r", searched, filled)
            rest = bytes(buffer[stop:filled])
            yield Span(buffer, 0, stop)
