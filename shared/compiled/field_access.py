"""How kernels read and write the fields of records, in place of Numba's way.

Each access tells LLVM which field it is to, as a C compiler's does (type-based alias analysis).
So a write to one field does not make it read all the others again. No index counts from the end.
"""

import operator
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, lower_getattr_generic, lower_setattr_generic
from numba.np.arrayobj import record_getattr, record_setattr

from jetfall.shared.compiled.record import ArrayFieldType, RecordType


def _tag(builder: Any, access: Any, field: str) -> Any:
    module = builder.module
    root = module.add_metadata(["jetfall"])
    kind = module.add_metadata([field, root, cgutils.intp_t(0)])
    access.set_metadata("tbaa", module.add_metadata([kind, kind, cgutils.intp_t(0)]))
    return access


def _load(context: Any, builder: Any, kind: Any, pointer: Any, field: str) -> Any:
    model = context.data_model_manager[kind]
    if isinstance(kind, RecordType):
        return model.load_from_data_pointer(builder, pointer)
    return model.from_data(builder, _tag(builder, builder.load(pointer), field))


def _store(context: Any, builder: Any, kind: Any, value: Any, pointer: Any, field: str) -> None:
    store = builder.store(context.data_model_manager[kind].as_data(builder, value), pointer)
    if not isinstance(kind, RecordType):
        _tag(builder, store, field)


def _field(context: Any, builder: Any, record_type: RecordType, record: Any, name: str) -> Any:
    data_type = context.get_data_type(record_type.typeof(name))
    return cgutils.get_record_member(builder, record, record_type.offset(name), data_type)


def _get_field(context: Any, builder: Any, record_type: RecordType, record: Any, name: str) -> Any:
    kind = record_type.typeof(name)
    if isinstance(kind, ArrayFieldType):
        return record_getattr(context, builder, record_type, record, name)
    pointer = _field(context, builder, record_type, record, name)
    return _load(context, builder, kind, pointer, f"{record_type.name}.{name}")


def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    record_type, given_type = signature.args
    kind = record_type.typeof(name)
    if isinstance(kind, ArrayFieldType):
        record_setattr(context, builder, signature, values, name)
        return
    pointer = _field(context, builder, record_type, values[0], name)
    value = context.cast(builder, values[1], given_type, kind)
    _store(context, builder, kind, value, pointer, f"{record_type.name}.{name}")


def _item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array_type, index_type = signature.args[:2]
    index = context.cast(builder, values[1], index_type, types.intp)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, cgutils.intp_t(array_type.nitems))
    data = context.make_array(array_type)(context, builder, values[0]).data
    return builder.gep(data, [index], inbounds=True)


def _get_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array_type, pointer = signature.args[0], _item(context, builder, signature, values)
    return _load(context, builder, array_type.dtype, pointer, array_type.name)


def _set_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array_type, pointer = signature.args[0], _item(context, builder, signature, values)
    value = context.cast(builder, values[2], signature.args[2], array_type.dtype)
    _store(context, builder, array_type.dtype, value, pointer, array_type.name)
    return context.get_dummy_value()


lower_getattr_generic(RecordType)(_get_field)
lower_setattr_generic(RecordType)(_set_field)
lower_builtin(operator.getitem, ArrayFieldType, types.Integer)(_get_item)
lower_builtin(operator.setitem, ArrayFieldType, types.Integer, types.Any)(_set_item)
