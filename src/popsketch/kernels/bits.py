"""Operations on 64-bit words, for use inside kernels.

A matrix of bits is an array of uint64 with a row of words for each of its rows: bit i of word j
is column 64 j + i. The intrinsics are portable LLVM, which picks instructions for the CPU.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from popsketch.kernels.jit import inline, kernel, read_only

_I32 = ir.IntType(32)
_ZERO = np.uint64(0)


def cell_pointer(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    """In an intrinsic, the address of a contiguous array's cell, counted from its start."""
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [index])


def spread(builder: Any, value: Any, lanes: int) -> Any:
    """In an intrinsic, a vector with this value in every lane."""
    empty = ir.VectorType(value.type, lanes)(None)
    first = builder.insert_element(empty, value, _I32(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(_I32, lanes)(None))


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.uint64), generate


@intrinsic
def trailing_zeros(_: Any, word: Any) -> Any:
    """The index of the lowest set bit, or 64."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.uint64), generate


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cell = cell_pointer(context, builder, signature.args[0], *args)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_close, is_data = _I32(0), _I32(3), _I32(1)
        address = builder.bitcast(cell, cgutils.voidptr_t)
        builder.call(function, [address, for_reading, keep_close, is_data])
        return context.get_dummy_value()

    return types.void(array, types.int64), generate


@intrinsic
def add_where(_: Any, cells: Any, start: Any, word: Any, value: Any) -> Any:
    """Add `value` to cell start + i of a contiguous integer array, for each set bit i."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = ir.VectorType(args[3].type, 64)
        first = cell_pointer(context, builder, signature.args[0], args[0], args[1])
        pointer = builder.bitcast(first, lanes.as_pointer())
        mask = builder.bitcast(args[2], ir.VectorType(ir.IntType(1), 64))
        added = builder.select(mask, spread(builder, args[3], 64), lanes(None))
        builder.store(builder.add(builder.load(pointer, align=1), added), pointer, align=1)
        return context.get_dummy_value()

    return types.void(cells, types.int64, types.uint64, cells.dtype), generate


@intrinsic
def under_limits(_: Any, values: Any, limits: Any, start: Any, least_limit: Any) -> Any:
    """A bit for each of up to 64 int32 from `start`: set if it may be under its limit.

    A limit counts as at least `least_limit`. Of the last few values, every one may be.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word, lanes = ir.IntType(64), ir.VectorType(_I32, 64)
        count = context.make_array(signature.args[0])(context, builder, args[0]).nitems
        left = builder.sub(count, args[2])
        found = cgutils.alloca_once(builder, word)
        with builder.if_else(builder.icmp_signed("<", left, word(64))) as (last_few, whole):
            with last_few:
                builder.store(builder.not_(builder.shl(word(-1), left)), found)
            with whole:
                cells = (
                    cell_pointer(context, builder, signature.args[at], args[at], args[2])
                    for at in (0, 1)
                )
                a, b = (
                    builder.load(builder.bitcast(c, lanes.as_pointer()), align=1) for c in cells
                )
                under = (builder.icmp_signed("<", a, c) for c in (b, spread(builder, args[3], 64)))
                builder.store(builder.bitcast(builder.or_(*under), word), found)
        return builder.load(found)

    return types.uint64(values, limits, types.int64, types.int32), generate


@inline
def mix64(value: np.uint64) -> np.uint64:
    """SplitMix64's finaliser: a bijection in which each input bit affects every output bit.

    It also serves outside kernels, for arrays.
    """
    value = np.uint64(value)
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@intrinsic
def transpose64(_: Any, words: Any, start: Any) -> Any:
    """Transpose in place the 64 words from this cell of a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        half = ir.VectorType(ir.IntType(64), 32)
        first = cell_pointer(context, builder, signature.args[0], *args)
        first = builder.bitcast(first, half.as_pointer())
        places = first, builder.gep(first, [_I32(1)])
        halves, rows = [builder.load(place, align=8) for place in places], list(range(64))

        def regrouped(wanted: list[int]) -> list[Any]:
            lanes = [rows.index(row) for row in wanted]
            masks = (ir.VectorType(_I32, 32)(part) for part in (lanes[:32], lanes[32:]))
            return [builder.shuffle_vector(*halves, mask) for mask in masks]

        # Each round swaps the two quadrants off the diagonal, in every square of twice its size.
        for size in (32, 16, 8, 4, 2, 1):
            above = [row for row in range(64) if not row & size]
            paired = above + [row + size for row in above]
            (upper, lower), rows = regrouped(paired), paired
            shift, low_bits = half([size] * 32), half([sum(1 << bit for bit in above)] * 32)
            unlike = builder.and_(builder.xor(builder.lshr(upper, shift), lower), low_bits)
            halves = [builder.xor(upper, builder.shl(unlike, shift)), builder.xor(lower, unlike)]
        for value, place in zip(regrouped(list(range(64))), places, strict=True):
            builder.store(value, place, align=8)
        return context.get_dummy_value()

    return types.void(words, types.int64), generate


@kernel
def _transpose(
    matrix: np.ndarray, starts: np.ndarray, first: int, block: np.ndarray, result: np.ndarray
) -> None:
    rows, words = matrix.shape
    # Eight tiles at a time each way, so that both sides use whole cache lines.
    for first_row in range(0, rows, 512):
        for word in range(words):
            for top in range(first_row, min(first_row + 512, rows), 64):
                for row in range(64):
                    block[row] = matrix[np.uint64(top + row), word] if top + row < rows else _ZERO
                transpose64(block, 0)
                for row in range(64):
                    start = starts[np.uint64(64 * word + row)]
                    if start >= 0:
                        result[np.uint64(start + first + (top >> 6))] = block[row]


def transpose_into(matrix: np.ndarray, starts: np.ndarray, first: int, result: np.ndarray) -> None:
    """Column i goes to `result` from cell `starts[i] + first` on, unless that start is -1."""
    _transpose(read_only(matrix), starts, first, np.empty(64, np.uint64), result.reshape(-1))


def transpose_bits(matrix: np.ndarray) -> np.ndarray:
    """From (rows, words) to (64 * words, ceil(rows / 64))."""
    result = np.empty((64 * matrix.shape[1], -(-len(matrix) // 64)), np.uint64)
    transpose_into(matrix, np.arange(len(result)) * result.shape[1], 0, result)
    return result
