"""A 3D vector that costs nothing in a kernel. x is east, y is north and z is up."""

from __future__ import annotations

import operator
from typing import Any, NamedTuple, Never

from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_constant
from numba.core.typing import typeof
from numba.extending import (
    NativeValue,
    box,
    lower_builtin,
    make_attribute_wrapper,
    models,
    register_model,
    type_callable,
    unbox,
)


class _Axes(NamedTuple):
    x: float
    y: float
    z: float


class _Vec3Class(type):
    """Lets Numba tell this class from the named tuples that it treats in its own way."""


class Vec3(_Axes, metaclass=_Vec3Class):
    """Adds, subtracts, and multiplies by a number on its right, in Python and in kernels."""

    __slots__ = ()

    def __add__(self, other: Vec3) -> Vec3:  # type: ignore[override]
        return Vec3(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: Vec3) -> Vec3:
        return Vec3(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: float) -> Vec3:  # type: ignore[override]
        return Vec3(self.x * factor, self.y * factor, self.z * factor)

    def __rmul__(self, factor: Never) -> Never:  # type: ignore[override]
        raise TypeError("write the number on the right of a Vec3")  # a tuple would repeat itself


class Vec3Type(types.Type):  # type: ignore[misc]
    """Not Numba's named tuple, for which `+` means concatenation."""

    bitwidth = 192


VEC3_TYPE = Vec3Type("Vec3")
_AS_TUPLE = types.NamedUniTuple(types.float64, 3, Vec3)
# The dispatcher reads this before it takes a value for a tuple.
Vec3._numba_type_ = VEC3_TYPE  # type: ignore[attr-defined]
typeof.typeof_impl.register(Vec3)(lambda value, context: VEC3_TYPE)
typeof.typeof_impl.register(_Vec3Class)(lambda value, context: None)


@register_model(Vec3Type)
class _Model(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector_type: Vec3Type) -> None:
        super().__init__(manager, vector_type, [(axis, types.float64) for axis in Vec3._fields])


for _axis in Vec3._fields:
    make_attribute_wrapper(Vec3Type, _axis, _axis)


def _pack(builder: Any, parts: list[Any]) -> Any:
    return cgutils.make_anonymous_struct(builder, parts)


def _parts(builder: Any, vector: Any) -> list[Any]:
    return list(cgutils.unpack_tuple(builder, vector, 3))


def _construct(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    pairs = zip(values, signature.args, strict=True)
    return _pack(builder, [context.cast(builder, *pair, types.float64) for pair in pairs])


def _constant(context: Any, builder: Any, vector_type: Vec3Type, vector: Vec3) -> Any:
    return _pack(builder, [context.get_constant(types.float64, float(part)) for part in vector])


def _box(vector_type: Vec3Type, vector: Any, call: Any) -> Any:
    return call.box(_AS_TUPLE, cgutils.pack_array(call.builder, _parts(call.builder, vector)))


def _unbox(vector_type: Vec3Type, value: Any, call: Any) -> Any:
    native = call.unbox(_AS_TUPLE, value)
    return NativeValue(_pack(call.builder, _parts(call.builder, native.value)), native.is_error)


def _register_operator(operators: tuple[Any, ...], right_type: type, instruction: str) -> None:
    def typer(left: Any, right: Any) -> Vec3Type | None:
        return VEC3_TYPE if left == VEC3_TYPE and isinstance(right, right_type) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if right_type is Vec3Type:
            right = _parts(builder, values[1])
        else:
            right = [context.cast(builder, values[1], signature.args[1], types.float64)] * 3
        pairs = zip(_parts(builder, values[0]), right, strict=True)
        return _pack(builder, [getattr(builder, instruction)(*pair) for pair in pairs])

    for each in operators:
        type_callable(each)(lambda context: typer)
        lower_builtin(each, Vec3Type, right_type)(lower)


type_callable(Vec3)(lambda context: lambda x, y, z: VEC3_TYPE)
lower_builtin(Vec3, types.Number, types.Number, types.Number)(_construct)
lower_constant(Vec3Type)(_constant)
box(Vec3Type)(_box)
unbox(Vec3Type)(_unbox)
_register_operator((operator.add, operator.iadd), Vec3Type, "fadd")
_register_operator((operator.sub, operator.isub), Vec3Type, "fsub")
_register_operator((operator.mul, operator.imul), types.Number, "fmul")
