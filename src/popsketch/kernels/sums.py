"""Loops whose running totals stay in vector registers, for use inside kernels.

Every array is contiguous, and a position counts cells from its start.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from popsketch.kernels.bits import cell_pointer, spread

ROW_LANES = 32
COUNTED_AT_ONCE = 255  # the most that `count_columns` takes

_I1, _I8, _I32, _I64 = map(ir.IntType, (1, 8, 32, 64))
_INDEX = types.int64


def _cells(context: Any, builder: Any, signature: Any, args: Any) -> Callable[..., Any]:
    def address(argument: int, position: Any, lanes: int = 0) -> Any:
        cell = cell_pointer(context, builder, signature.args[argument], args[argument], position)
        if not lanes:
            return cell
        kind = ir.VectorType(context.get_data_type(signature.args[argument].dtype), lanes)
        return builder.bitcast(cell, kind.as_pointer())

    return address


def _total(builder: Any, kind: Any, start: Any, stop: Any, term: Callable[[Any], Any]) -> Any:
    total = cgutils.alloca_once(builder, kind)
    builder.store(kind(None), total)
    with cgutils.for_range_slice(builder, start, stop, _I64(1)) as (index, _):
        builder.store(builder.add(builder.load(total), term(index)), total)
    return builder.load(total)


def _add_to(builder: Any, pointer: Any, value: Any) -> None:
    builder.store(builder.add(builder.load(pointer, align=1), value), pointer, align=1)


@intrinsic
def count_columns(
    _: Any, words: Any, origin: Any, order: Any, start: Any, stop: Any, counts: Any, at: Any
) -> Any:
    """Add bit i of `words[origin + order[j]]` to int32 `counts[at + i]`, for up to 255 of j."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address, octets = _cells(context, builder, signature, args), ir.VectorType(_I8, 64)

        def term(index: Any) -> Any:
            word = builder.load(address(0, builder.add(args[1], builder.load(address(2, index)))))
            return builder.zext(builder.bitcast(word, ir.VectorType(_I1, 64)), octets)

        total = _total(builder, octets, args[3], args[4], term)
        _add_to(builder, address(5, args[6], 64), builder.zext(total, ir.VectorType(_I32, 64)))
        return context.get_dummy_value()

    return types.void(words, _INDEX, order, _INDEX, _INDEX, counts, _INDEX), generate


@intrinsic
def add_rows(_: Any, table: Any, origin: Any, rows: Any, count: Any, sums: Any, at: Any) -> Any:
    """Add the ROW_LANES int32 at each `table[origin + rows[j]]` to those of int64 `sums[at]`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _cells(context, builder, signature, args)

        def term(index: Any) -> Any:
            position = builder.add(args[1], builder.load(address(2, index)))
            return builder.load(address(0, position, ROW_LANES), align=1)

        total = _total(builder, ir.VectorType(_I32, ROW_LANES), _I64(0), args[3], term)
        wide = builder.sext(total, ir.VectorType(_I64, ROW_LANES))
        _add_to(builder, address(4, args[5], ROW_LANES), wide)
        return context.get_dummy_value()

    return types.void(table, _INDEX, rows, _INDEX, sums, _INDEX), generate


@intrinsic
def add_common_bits(
    _: Any, left: Any, first: Any, right: Any, origin: Any, count: Any, sums: Any, at: Any
) -> Any:
    """For each i under 64, add twice the bits that two columns of words share to `sums[at + i]`.

    The columns are `left[first + 64 j]` and `right[origin + 64 j + i]`, for j under `count`.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address, words = _cells(context, builder, signature, args), ir.VectorType(_I64, 32)
        kind = ir.FunctionType(words, [words])
        popcount = cgutils.get_or_insert_function(builder.module, kind, "llvm.ctpop.v32i64")
        for half in (_I64(0), _I64(32)):

            def term(index: Any, half: Any = half) -> Any:
                step = builder.mul(index, _I64(64))
                word = spread(builder, builder.load(address(0, builder.add(args[1], step))), 32)
                position = builder.add(builder.add(args[3], half), step)
                others = builder.load(address(2, position, 32), align=1)
                return builder.call(popcount, [builder.and_(word, others)])

            total = builder.trunc(
                _total(builder, words, _I64(0), args[4], term), ir.VectorType(_I32, 32)
            )
            _add_to(builder, address(5, builder.add(args[6], half), 32), builder.add(total, total))
        return context.get_dummy_value()

    return types.void(left, _INDEX, right, _INDEX, _INDEX, sums, _INDEX), generate
