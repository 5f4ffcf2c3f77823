"""Enumerations that are plain integers inside kernels, so they index, combine and store freely.

One limit: Numba cannot index a tuple with a member written in place, as `sizes[Frame.RANGER]`.
"""

from enum import EnumType, IntEnum
from typing import Any

from numba import types
from numba.core.datamodel import models, register_default
from numba.core.typing.typeof import typeof_impl


class _KernelEnumMeta(EnumType):
    pass


class KernelEnum(IntEnum, metaclass=_KernelEnumMeta):
    @property
    def label(self) -> str:
        return self.name.replace("_", " ").title()


class _KernelEnumClassType(types.IntEnumClass):  # type: ignore[misc]
    @property
    def member_type(self) -> Any:
        return types.int64


register_default(_KernelEnumClassType)(models.OpaqueModel)
typeof_impl.register(_KernelEnumMeta)(
    lambda enum_class, context: _KernelEnumClassType(enum_class, types.int64)
)
typeof_impl.register(KernelEnum)(lambda member, context: types.int64)
