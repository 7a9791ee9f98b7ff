"""Strings of bits and of bases, packed in uint64 words, for use inside kernels.

Base i of a string is bits 2i and 2i + 1, with A C G T as 0 1 2 3: the first base is lowest.
Every string needs one spare word at its end.
"""

from functools import reduce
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


def _all(kind: Any, value: int) -> Any:
    return kind([value] * kind.count)


@intrinsic
def pack_letters(_: Any, text: Any, start: Any) -> Any:
    """Pack 32 bytes of a uint8 array as bases, and count the A, C, G and T that they start with.

    Letters may be in either case. The bases past the count mean nothing.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        i8, i32, i64 = map(ir.IntType, (8, 32, 64))
        singles, fours = ir.VectorType(i8, 32), ir.VectorType(i32, 8)
        first = cell_pointer(context, builder, signature.args[0], *args)
        letters = builder.load(builder.bitcast(first, singles.as_pointer()), align=1)
        upper = builder.and_(letters, _all(singles, ~0x20))
        matches = [builder.icmp_unsigned("==", upper, _all(singles, base)) for base in b"ACGT"]
        is_base = builder.zext(builder.bitcast(reduce(builder.or_, matches), i32), i64)
        count = builder.cttz(builder.not_(is_base), cgutils.true_bit)

        def shifted(vector: Any, *shifts: int) -> list[Any]:
            return [builder.lshr(vector, _all(fours, shift)) for shift in shifts]

        # In ASCII, bits 1 and 2 of these letters XOR bits 2 and 3 give 0 1 2 3.
        codes = builder.xor(*shifted(builder.bitcast(letters, fours), 1, 2))
        codes = builder.and_(codes, _all(fours, 0x03030303))
        packed = reduce(builder.or_, shifted(codes, 0, 6, 12, 18))
        word = builder.bitcast(builder.trunc(packed, ir.VectorType(i8, 8)), i64)
        return context.make_tuple(builder, signature.return_type, [word, count])

    return types.Tuple([types.uint64, types.int64])(text, types.int64), generate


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
