"""Tests on 64 bytes of text at once. Bit i of the answer speaks of byte start + i.

The text must hold all 64 bytes, so callers pad its end.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from popsketch.kernels.bits import cell_pointer, spread

_BYTES = ir.VectorType(ir.IntType(8), 64)


def _comparison(operator: str, forced_bits: int = 0) -> Any:
    @intrinsic
    def compare(_: Any, text: Any, start: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            first = cell_pointer(context, builder, signature.args[0], args[0], args[1])
            window = builder.load(builder.bitcast(first, _BYTES.as_pointer()), align=1)
            window = builder.or_(window, _BYTES([forced_bits] * 64))
            answers = builder.icmp_unsigned(operator, window, spread(builder, args[2], 64))
            return builder.bitcast(answers, ir.IntType(64))

        return types.uint64(text, types.int64, types.uint8), generate

    return compare


bytes_equal = _comparison("==")
bytes_up_to = _comparison("<=")
letters_equal = _comparison("==", forced_bits=0x20)  # either case, given the lower
