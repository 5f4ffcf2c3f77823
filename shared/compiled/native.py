"""Lets kernels call a C library: its functions by address, and views of memory to hand them."""

import ctypes
import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, cast

from llvmlite import binding as llvm
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from jetfall.shared.compiled.record import Array, Record, RecordType

Function = TypeVar("Function", bound=Callable[..., Any])
CInt = Annotated[int, "int32"]  # a plain `int` is 64 bits wide, as is a pointer or a size
SYMBOL_PREFIX = "jetfall_"
_C_TYPES = {int: types.int64, CInt: types.int32}
_KERNELS_ONLY = "only a kernel can call this"


def address_in_libc(name: str) -> int:
    """Not on Windows."""
    return ctypes.cast(getattr(ctypes.CDLL(None), name), ctypes.c_void_p).value or 0


def c_function(address_for: Callable[[str], int]) -> Callable[[Function], Function]:
    """Declares the C function that has the name and annotations of the decorated one.

    Cached code knows it by name, so its address may differ from one process to the next.
    """

    def declare(stub: Function) -> Function:
        hints = inspect.get_annotations(stub, eval_str=True)
        signature = _C_TYPES[hints.pop("return")](*(_C_TYPES[hint] for hint in hints.values()))
        llvm.add_symbol(SYMBOL_PREFIX + stub.__name__, address_for(stub.__name__))
        return cast(Function, types.ExternalFunction(SYMBOL_PREFIX + stub.__name__, signature))

    return declare


def address_of(memory: Record | Array[int] | bytes) -> int:
    raise TypeError(_KERNELS_ONLY)


def first_bytes(record: Record, count: int) -> bytes:
    """A view, without a copy. It never reaches past the record's end."""
    raise TypeError(_KERNELS_ONLY)


_BYTES = types.Bytes(types.uint8, 1, "C", readonly=True)


def _address_of_record(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.ptrtoint(values[0], cgutils.intp_t)


def _address_of_buffer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    buffer = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.ptrtoint(buffer.data, cgutils.intp_t)


def _first_bytes(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    record, count = values
    size, one = cgutils.intp_t(signature.args[0].size), cgutils.intp_t(1)
    count = builder.select(builder.icmp_unsigned("<", count, size), count, size)
    view = context.make_array(_BYTES)(context, builder)
    data = builder.bitcast(record, view.data.type)
    context.populate_array(
        view, data=data, shape=[count], strides=[one], itemsize=one, meminfo=None
    )
    return view._getvalue()


type_callable(address_of)(lambda _: lambda memory: types.int64)
type_callable(first_bytes)(lambda _: lambda record, count: _BYTES)
lower_builtin(address_of, RecordType)(_address_of_record)
lower_builtin(address_of, types.Buffer)(_address_of_buffer)
lower_builtin(first_bytes, RecordType, types.int64)(_first_bytes)
