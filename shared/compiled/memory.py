"""Whole-record operations for kernels, which may not allocate. Python has `Record` methods."""

from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from jetfall.shared.compiled.record import SLOT_BYTES, Array, Record, RecordType

R = TypeVar("R", bound=Record)
_KERNELS_ONLY = "only a kernel can call this"


def copy_into(target: R, source: R) -> None:
    """Overwrite `target`. Plain assignment of a record to a field compiles far more slowly."""
    raise TypeError(_KERNELS_ONLY)


def clear(record: Record) -> None:
    """Set every field to zero."""
    raise TypeError(_KERNELS_ONLY)


def scratch_copy(record: R) -> R:
    """A copy on the stack. It dies with the calling kernel, so it must not be returned."""
    raise TypeError(_KERNELS_ONLY)


def int_slots(record: Record) -> Array[int]:
    """The record's memory as integers, for code that is driven by a table of fields."""
    raise TypeError(_KERNELS_ONLY)


def float_slots(record: Record) -> Array[float]:
    """The record's memory as floats."""
    raise TypeError(_KERNELS_ONLY)


def _copy(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    size = context.get_constant(types.intp, signature.args[0].size)
    cgutils.raw_memmove(builder, values[0], values[1], size, 1)
    return context.get_dummy_value()


def _clear(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    cgutils.memset(builder, values[0], context.get_constant(types.intp, signature.args[0].size), 0)
    return context.get_dummy_value()


def _scratch_copy(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    # Not `alloca_once`, which would also zero the memory at each use.
    with builder.goto_entry_block():
        slots = builder.alloca(ir.IntType(64), signature.args[0].size // SLOT_BYTES)
    copy = builder.bitcast(slots, values[0].type)
    _copy(context, builder, signature, [copy, values[0]])
    return copy


def _slots(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.bitcast(values[0], context.get_value_type(signature.return_type))


type_callable(copy_into)(lambda _: lambda target, source: types.none if target == source else None)
type_callable(clear)(lambda _: lambda record: types.none)
type_callable(scratch_copy)(lambda _: lambda record: record)
type_callable(int_slots)(lambda _: lambda record: types.CPointer(types.int64))
type_callable(float_slots)(lambda _: lambda record: types.CPointer(types.float64))
lower_builtin(copy_into, RecordType, RecordType)(_copy)
lower_builtin(clear, RecordType)(_clear)
lower_builtin(scratch_copy, RecordType)(_scratch_copy)
lower_builtin(int_slots, RecordType)(_slots)
lower_builtin(float_slots, RecordType)(_slots)
