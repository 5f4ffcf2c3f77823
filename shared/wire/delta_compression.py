"""Delta compression of a record against a baseline, driven by the table of wire fields.

A group of fields costs one bit when none differs from the baseline. Otherwise each follows as a
signed difference. A value outside its range fails the whole datagram.
"""

from typing import NamedTuple

import numpy as np

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import Array
from jetfall.shared.sim.math.vectors import nearest_int
from jetfall.shared.wire.bit_stream import BitStream, serialise_bool, serialise_signed
from jetfall.shared.wire.fields import GROUPS, FieldGroup, slots_of

_ROWS = [
    (group, slot, field)
    for group, (record, fields) in GROUPS.items()
    for field in fields
    for slot in slots_of(record, field.path)
]
_FIRST_ROW = np.searchsorted([group for group, _, _ in _ROWS], range(len(FieldGroup) + 1))
_SLOT = np.array([slot for _, slot, _ in _ROWS])
_ORDER = np.array([field.order for _, _, field in _ROWS])
_STEPS = np.array([field.steps for _, _, field in _ROWS])
_LOW = np.array([field.low * int(field.steps or 1) for _, _, field in _ROWS])
_HIGH = np.array([field.high * int(field.steps or 1) for _, _, field in _ROWS])


class RecordSlots(NamedTuple):
    """One record's memory, seen both ways."""

    ints: Array[int]
    floats: Array[float]


@kernel
def _quantised(slots: RecordSlots, row: int) -> int:
    if _STEPS[row] == 0.0:
        return slots.ints[_SLOT[row]]
    return nearest_int(slots.floats[_SLOT[row]] * _STEPS[row])


@kernel
def group_differs(group: int, record: RecordSlots, baseline: RecordSlots) -> bool:
    for row in range(_FIRST_ROW[group], _FIRST_ROW[group + 1]):
        is_identical = record.ints[_SLOT[row]] == baseline.ints[_SLOT[row]]  # as most are
        if not is_identical and _quantised(record, row) != _quantised(baseline, row):
            return True
    return False


@kernel
def serialise_group_delta(
    bits: BitStream, group: int, record: RecordSlots, baseline: RecordSlots
) -> None:
    """A reader passes a record that starts as a copy of the baseline."""
    if not serialise_bool(bits, not bits.reading and group_differs(group, record, baseline)):
        return
    for row in range(_FIRST_ROW[group], _FIRST_ROW[group + 1]):
        before = _quantised(baseline, row)
        value = before + serialise_signed(bits, _quantised(record, row) - before, _ORDER[row])
        if not bits.reading:
            continue
        if not _LOW[row] <= value <= _HIGH[row]:
            bits.failed = True
        elif _STEPS[row] == 0.0:
            record.ints[_SLOT[row]] = value
        else:
            record.floats[_SLOT[row]] = value / _STEPS[row]
