"""Fixed-size records: one declaration serves Python, kernels, numpy and the type checker.

    class Projectile(Record):
        position: Vec3
        born_tick: int

    class ProjectileList(Record):
        items: Array[Projectile] = array(24)

A field is a `bool`, `int`, `float`, `Vec3` or record, or an array of any but `bool`, or of `U8`,
`I16` or `F32`. A record starts as zeros and holds no pointer, so its bytes are its whole state.
It is a ctypes structure, whose fields Python reads far faster than those of a numpy record.
"""

from __future__ import annotations

import ctypes
import inspect
import mmap
import struct
import typing
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np
from llvmlite import binding as llvm
from numba import types
from numba.core import cgutils
from numba.core.datamodel import models, register_default
from numba.extending import NativeValue, unbox
from numpy.typing import NDArray

from jetfall.shared.compiled.vector import VEC3_TYPE, Vec3

Item = TypeVar("Item")
U8 = Annotated[int, "uint8"]
I16 = Annotated[int, "int16"]
F32 = Annotated[float, "float32"]
SLOT_BYTES = 8
_MAPPED_FROM_BYTES = 64 << 10
# A ctypes object begins with the address of its data. The buffer protocol would give the same,
# at several times the cost.
_ADDRESS_OFFSET = object.__basicsize__
_classes: list[type] = []  # kept for good, since compiled code holds their addresses


class Array(Generic[Item]):
    """What an array field offers, in Python and in kernels. Kernels do not check the index."""

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> Item: ...
        def __setitem__(self, index: int, value: Item) -> None: ...
        def __iter__(self) -> Iterator[Item]: ...
        def __len__(self) -> int: ...


class _Length(NamedTuple):
    items: int


def array(length: int) -> Any:
    """Give an array field its length."""
    return _Length(length)


class RecordType(types.Record):  # type: ignore[misc]
    """A record as Numba sees it, known by its class name, which is the same in every process."""

    def __init__(self, name: str, fields: list[tuple[str, dict[str, Any]]], size: int) -> None:
        self.fields = dict(self._normalize_fields(fields))
        self.size, self.bitwidth, self.aligned = size, size * 8, True
        types.Type.__init__(self, name)

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return self.name, ()

    def can_convert_to(self, context: Any, other: Any) -> None:
        """Numba would accept any record that merely starts with the same fields."""


class ArrayFieldType(types.NestedArray):  # type: ignore[misc]
    """A class of our own, so that `field_access` leaves other users of Numba alone."""


register_default(RecordType)(models.RecordModel)
register_default(ArrayFieldType)(models.NestedArrayModel)


@unbox(RecordType)  # type: ignore[untyped-decorator]
def _unbox(record_type: RecordType, record: Any, call: Any) -> Any:
    """It checks the class, since a call may skip the dispatcher."""
    builder, api = call.builder, call.pyapi
    wanted = call.context.get_c_value(builder, api.pyobj.pointee, _class_symbol(record_type))
    failed = builder.icmp_unsigned("!=", api.get_type(record), wanted)
    address = cgutils.alloca_once(builder, call.context.get_value_type(record_type))
    with builder.if_else(failed) as (other, same):
        with other:
            api.err_set_string("PyExc_TypeError", f"the kernel needs a {record_type.name}")
        with same:
            place = cgutils.pointer_add(builder, record, _ADDRESS_OFFSET, address.type)
            builder.store(builder.load(place), address)
    return NativeValue(builder.load(address), failed)


def _class_symbol(record_type: RecordType) -> str:
    """The name by which cached code finds the address of the record's class."""
    return f"jetfall_class_{record_type.name}"


class _Vec3Storage(ctypes.Structure):
    _fields_ = tuple((axis, ctypes.c_double) for axis in Vec3._fields)


class _FieldLayout(NamedTuple):
    ctype: Any
    numba_type: Any
    dtype: np.dtype[Any]


_SCALARS: dict[Any, _FieldLayout] = {
    int: _FieldLayout(ctypes.c_int64, types.int64, np.dtype(np.int64)),
    float: _FieldLayout(ctypes.c_double, types.float64, np.dtype(np.float64)),
    bool: _FieldLayout(ctypes.c_bool, types.boolean, np.dtype(np.bool_)),
    U8: _FieldLayout(ctypes.c_uint8, types.uint8, np.dtype(np.uint8)),
    I16: _FieldLayout(ctypes.c_int16, types.int16, np.dtype(np.int16)),
    F32: _FieldLayout(ctypes.c_float, types.float32, np.dtype(np.float32)),
    Vec3: _FieldLayout(_Vec3Storage, VEC3_TYPE, np.dtype((np.float64, 3))),
}


def _layout_of(annotation: Any, default: Any = None) -> _FieldLayout:
    if typing.get_origin(annotation) is Array:
        item = _layout_of(typing.get_args(annotation)[0])
        shape = (default.items,)
        in_kernels = ArrayFieldType(item.numba_type, shape)
        return _FieldLayout(item.ctype * default.items, in_kernels, np.dtype((item.dtype, shape)))
    if annotation in _SCALARS:
        return _SCALARS[annotation]
    return _FieldLayout(annotation, annotation._numba_type_, annotation.dtype)


def _vec3_property(offset: int) -> property:
    unpack, pack, new = _VEC3_BYTES.unpack_from, _VEC3_BYTES.pack_into, tuple.__new__
    return property(
        lambda record: new(Vec3, unpack(record, offset)),
        lambda record, vector: pack(record, offset, *vector),
    )


_VEC3_BYTES = struct.Struct("3d")


def _opaque_union(c_fields: list[tuple[str, Any]]) -> type:
    """These fields inside a union, which the buffer protocol does not describe.

    Numba hashes each argument's description on every call, and a large record's runs to 20 KB.
    """
    fields = type("Fields", (ctypes.Structure,), {"_fields_": c_fields})
    return type("Opaque", (ctypes.Union,), {"_anonymous_": ("_in",), "_fields_": [("_in", fields)]})


def _new_mapped(cls: Any, **fields: Any) -> Any:
    """Large records are sized for the limits. Mapped pages take no memory until they are used."""
    return cls.from_buffer(mmap.mmap(-1, ctypes.sizeof(cls), access=mmap.ACCESS_COPY))


if TYPE_CHECKING:
    from _ctypes import _PyCStructType as _StructureMeta
else:
    _StructureMeta = type(ctypes.Structure)


class _RecordMeta(_StructureMeta, type):
    def __new__(mcs, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> Any:
        # Without slots, a misspelt field would silently become a new attribute.
        return super().__new__(mcs, name, bases, {**namespace, "__slots__": ()})

    def __init__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> None:
        super().__init__(name, bases, namespace)
        if bases != (ctypes.Structure,):
            cls._lay_out(namespace)

    def _lay_out(cls, namespace: dict[str, Any]) -> None:
        hints = inspect.get_annotations(cls, eval_str=True)
        cls.field_specs = {name: namespace[name] for name in hints if name in namespace}
        layouts = {
            name: _layout_of(hint, cls.field_specs.get(name)) for name, hint in hints.items()
        }
        c_fields, offsets, size = [], {}, 0
        for name, layout in layouts.items():
            # Every field starts a new slot, so that the wire codec can reach it by number.
            padding = -ctypes.sizeof(layout.ctype) % SLOT_BYTES
            c_fields += [(name, layout.ctype), (f"_after_{name}", ctypes.c_uint8 * padding)]
            offsets[name] = size
            size += ctypes.sizeof(layout.ctype) + padding
        cls._anonymous_ = ("_all",)
        cls._fields_ = [("_all", _opaque_union(c_fields))]
        if size >= _MAPPED_FROM_BYTES:
            cls.__new__ = staticmethod(_new_mapped)  # type: ignore[assignment, method-assign]
        for name in (name for name, hint in hints.items() if hint is Vec3):
            setattr(cls, name, _vec3_property(offsets[name]))
        typed = [(n, {"type": layouts[n].numba_type, "offset": offsets[n]}) for n in layouts]
        cls._numba_type_ = RecordType(f"{cls.__module__}.{cls.__name__}", typed, size)
        llvm.add_symbol(_class_symbol(cls._numba_type_), id(cls))
        _classes.append(cls)
        formats = [layout.dtype for layout in layouts.values()]
        described = {"names": list(layouts), "formats": formats, "offsets": list(offsets.values())}
        cls.dtype = np.dtype({**described, "itemsize": size})  # type: ignore[call-overload]


class Record(ctypes.Structure, metaclass=_RecordMeta):
    """Base of all records. Fields may be given by keyword."""

    dtype: ClassVar[np.dtype[Any]]
    field_specs: ClassVar[dict[str, Any]]  # whatever a declaration put after each field's `=`

    def clone(self) -> Self:
        return type(self).from_buffer_copy(self)

    def as_numpy(self) -> NDArray[Any]:
        """A view for work on whole columns, such as `world.as_numpy()["players"]["health"]`."""
        return np.frombuffer(memoryview(self), self.dtype).reshape(())

    def load(self, other: Self | bytes) -> None:
        """Overwrite this record with another's state."""
        memoryview(self).cast("B")[:] = memoryview(other).cast("B")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_buffer_copy, (bytes(self),)
