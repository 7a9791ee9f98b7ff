"""Strings of bits and of bases, packed in uint64 words, for use inside kernels.

Base i of a string is bits 2i and 2i + 1, with A C G T as 0 1 2 3: the first base is lowest.
Every string needs one spare word at its end.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from popsketch.kernels.bits import cell_pointer
from popsketch.kernels.jit import inline


@intrinsic
def leading_zeros(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctlz(args[0], cgutils.false_bit)

    return types.int64(types.uint64), generate


@intrinsic
def _reverse_bytes(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bswap(args[0])

    return types.uint64(types.uint64), generate


@intrinsic
def eight_bytes(_: Any, text: Any, start: Any) -> Any:
    """Bytes start to start + 7 of a uint8 array as one word, the first byte lowest."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = cell_pointer(context, builder, signature.args[0], *args)
        return builder.load(builder.bitcast(first, ir.IntType(64).as_pointer()), align=1)

    return types.uint64(text, types.int64), generate


@inline
def low_bits(count: int) -> np.uint64:
    """A word with its lowest `count` bits set, for a count under 64."""
    return (np.uint64(1) << np.uint64(count)) - np.uint64(1)


@inline
def window(string: np.ndarray, bit: int) -> np.uint64:
    """The 64 bits from this one on."""
    word, shift = np.uint64(bit >> 6), np.uint64(bit & 63)
    above = (string[word + np.uint64(1)] << np.uint64(1)) << (np.uint64(63) - shift)
    return (string[word] >> shift) | above


@inline
def overlay(string: np.ndarray, bit: int, value: np.uint64) -> None:
    """OR a word into the 64 bits from this one on."""
    word, shift = np.uint64(bit >> 6), np.uint64(bit & 63)
    string[word] |= value << shift
    string[word + np.uint64(1)] |= (value >> np.uint64(1)) >> (np.uint64(63) - shift)


@inline
def reverse_complement(word: np.uint64) -> np.uint64:
    """Of all 32 bases in a word."""
    nibbles, pairs = np.uint64(0x0F0F0F0F0F0F0F0F), np.uint64(0x3333333333333333)
    word = _reverse_bytes(~word)
    word = ((word >> np.uint64(4)) & nibbles) | ((word & nibbles) << np.uint64(4))
    return ((word >> np.uint64(2)) & pairs) | ((word & pairs) << np.uint64(2))
