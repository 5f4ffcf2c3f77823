"""Processor instructions for kernels, which Numba has no plain function for."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from jetfall.shared.compiled.record import Record, RecordType

_KERNELS_ONLY = "only a kernel can call this"
_CACHE_LINE_BYTES = 64


def bit_length(value: int) -> int:
    """64 for a negative value."""
    raise TypeError(_KERNELS_ONLY)


def trailing_zeros(value: int) -> int:
    """64 for 0."""
    raise TypeError(_KERNELS_ONLY)


def shift_right(value: int, places: int) -> int:
    """By 0 to 63 places. Unlike `>>`, it fills with zeros."""
    raise TypeError(_KERNELS_ONLY)


def prefetch(record: Record) -> None:
    """Starts to load it into the processor's cache, and does not wait."""
    raise TypeError(_KERNELS_ONLY)


def _bit_length(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.sub(values[0].type(64), builder.ctlz(values[0], cgutils.false_bit))


def _trailing_zeros(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.cttz(values[0], cgutils.false_bit)


def _shift_right(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.lshr(*values)


def _prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    word = cgutils.int32_t
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    start = builder.bitcast(values[0], cgutils.voidptr_t)
    for offset in range(0, signature.args[0].size, _CACHE_LINE_BYTES):
        # To read, into every level of the cache, as data.
        builder.call(function, [builder.gep(start, [word(offset)]), word(0), word(3), word(1)])
    return context.get_dummy_value()


type_callable(bit_length)(lambda _: lambda value: types.int64)
type_callable(trailing_zeros)(lambda _: lambda value: types.int64)
type_callable(shift_right)(lambda _: lambda value, places: types.int64)
type_callable(prefetch)(lambda _: lambda record: types.none)
lower_builtin(bit_length, types.int64)(_bit_length)
lower_builtin(trailing_zeros, types.int64)(_trailing_zeros)
lower_builtin(shift_right, types.int64, types.int64)(_shift_right)
lower_builtin(prefetch, RecordType)(_prefetch)
