"""Lets one kernel call reach any number of separate records, through a table of their addresses."""

from typing import Any, TypeVar

from numba import types
from numba.extending import lower_builtin, type_callable

from jetfall.shared.compiled.record import Record, RecordType

R = TypeVar("R", bound=Record)


def record_at(address: int, like: R) -> R:
    """The record of this type at `ctypes.addressof` one. The caller must keep that one alive."""
    raise TypeError("only a kernel can call this")


def _record_at(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.inttoptr(values[0], values[1].type)


type_callable(record_at)(lambda _: lambda address, like: like)
lower_builtin(record_at, types.Integer, RecordType)(_record_at)
