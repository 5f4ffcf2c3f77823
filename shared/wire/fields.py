"""The one table of wire fields, and the codec that it drives.

A group of fields costs one bit when none differs from the baseline. Otherwise each follows as a
signed difference. A value outside its range fails the whole datagram.
"""

from typing import Any, NamedTuple

import numpy as np

from jetfall.shared.compiled.code import Code
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import SLOT_BYTES, Array, Record
from jetfall.shared.limits import MAX_PLAYERS, SUBTICKS, TEAMS
from jetfall.shared.sim.angles import QUARTER_TURN, TURN
from jetfall.shared.sim.codes import FRAMES, IMPACT, NOBODY, WEAPONS, Button, Happening
from jetfall.shared.sim.state import (
    COARSE_POSITION_STEPS,
    COARSE_VELOCITY_STEPS,
    ENERGY_STEPS,
    HEALTH_STEPS,
    POSITION_STEPS,
    Event,
    Input,
)
from jetfall.shared.sim.tuning import MAX_AIR_TICKS
from jetfall.shared.sim.vectors import nearest_int
from jetfall.shared.wire.bits import Bits, code_flag, code_signed
from jetfall.shared.wire.records import HEALTH_LEVELS, LOSS_STEPS, Sighting, View

MAX_COORDINATE_M = 2**15
MAX_VIEW_LAG = 127 * SUBTICKS
_HUGE = 2**40


class Field(NamedTuple):
    path: str  # an array or vector stands for each of its items
    low: int
    high: int
    order: int = 0  # of the Golomb code
    steps: float = 0.0  # per unit, for a float


class Group(Code):
    OWN_ENERGY = 0
    OWN_GAIT = 1
    OWN_ARMS = 2
    OWN_LIFE = 3
    LINK = 4
    SCORE = 5
    FLAG_0 = 6
    FLAG_1 = 7
    LOOKS = 8
    KEYS = 9
    AIM = 10
    CLAIM = 11
    EVENT_WHAT = 12
    EVENT_AMOUNT = 13
    EVENT_POSITION = 14
    EVENT_VECTOR = 15


def _place(path: str, order: int, steps: float) -> Field:
    return Field(path, -MAX_COORDINATE_M, MAX_COORDINATE_M, order, steps)


def _flag(team: int) -> list[Field]:
    flag = f"standing.flags.{team}"
    return [
        Field(f"{flag}.state", 0, 2),
        Field(f"{flag}.carrier", NOBODY, MAX_PLAYERS - 1),
        Field(f"{flag}.return_tick", 0, _HUGE),
        _place(f"{flag}.position", 6, COARSE_POSITION_STEPS),
    ]


GROUPS: dict[Group, tuple[type[Record], list[Field]]] = {
    Group.OWN_ENERGY: (View, [Field("pawn.body.energy", 0, 1024, 8, ENERGY_STEPS)]),
    Group.OWN_GAIT: (View, [
        Field("pawn.body.air_ticks", 0, MAX_AIR_TICKS, 1),
        Field("pawn.body.grounded", 0, 1),
        Field("pawn.body.jetting", 0, 1),
        Field("pawn.body.jump_held", 0, 1),
    ]),
    Group.OWN_ARMS: (View, [
        Field("pawn.arms.weapon", 0, WEAPONS - 1),
        Field("pawn.arms.carried", 0, 2**WEAPONS - 1),
        Field("pawn.arms.drawn_tick", 0, _HUGE),
        Field("pawn.arms.spin_ticks", 0, 255),
        Field("pawn.arms.loaded_tick", 0, _HUGE),
        Field("pawn.arms.ammo", 0, 1023),
    ]),
    Group.OWN_LIFE: (View, [
        Field("pawn.body.frame", 0, FRAMES - 1),
        Field("pawn.alive", 0, 1),
        Field("pawn.health", 0, 32, 4, HEALTH_STEPS),
        Field("pawn.life", 0, _HUGE),
        Field("pawn.pushes", 0, _HUGE),
        Field("pawn.respawn_tick", 0, _HUGE),
        Field("pawn.protected_until", 0, _HUGE),
        Field("pawn.spawn_yaw", 0, TURN - 1),
    ]),
    Group.LINK: (View, [Field("uplink_loss", 0, LOSS_STEPS)]),
    Group.SCORE: (View, [
        Field("standing.phase", 0, 2),
        Field("standing.phase_end_tick", 0, _HUGE),
        Field("standing.captures", 0, _HUGE),
    ]),
    Group.FLAG_0: (View, _flag(0)),
    Group.FLAG_1: (View, _flag(1)),
    Group.LOOKS: (Sighting, [
        Field("shown", 0, 1),
        Field("life", 0, _HUGE),
        Field("team", 0, TEAMS - 1),
        Field("frame", 0, FRAMES - 1),
        Field("weapon", 0, WEAPONS - 1),
        Field("health", 0, HEALTH_LEVELS),
        Field("protected", 0, 1),
        Field("marked", 0, 1),
    ]),
    Group.KEYS: (Input, [
        Field("forward", -1, 1),
        Field("right", -1, 1),
        Field("buttons", 0, sum(Button), 2),
        Field("weapon", 0, WEAPONS - 1),
    ]),
    Group.AIM: (Input, [
        Field("yaw", 0, TURN - 1, 8),
        Field("pitch", -QUARTER_TURN, QUARTER_TURN, 7),
    ]),
    Group.CLAIM: (Input, [
        Field("has_muzzle", 0, 1),
        Field("has_target", 0, 1),
        Field("target", 0, MAX_PLAYERS - 1, 3),
        Field("view_lag", 0, MAX_VIEW_LAG, 8),
        _place("muzzle", 16, POSITION_STEPS),
    ]),
    Group.EVENT_WHAT: (Event, [
        Field("kind", 0, max(Happening), 1),
        Field("actor", NOBODY, MAX_PLAYERS - 1, 4),
        Field("target", NOBODY, MAX_PLAYERS - 1, 1),
        Field("detail", 0, IMPACT, 1),
    ]),
    Group.EVENT_AMOUNT: (Event, [
        Field("amount", 0, 32, 5, 256.0),
        Field("shot_tick", 0, _HUGE),
    ]),
    Group.EVENT_POSITION: (Event, [_place("position", 14, COARSE_POSITION_STEPS)]),
    Group.EVENT_VECTOR: (Event, [_place("vector", 11, COARSE_VELOCITY_STEPS)]),
}  # fmt: skip


def slots_of(record: type[Record], path: str) -> range:
    dtype: Any = record.dtype
    offset = 0
    for name in path.split("."):
        if name.isdigit():
            dtype = dtype.base
            offset += int(name) * dtype.itemsize
        else:
            dtype, inner_offset = dtype.fields[name]
            offset += inner_offset
    return range(offset // SLOT_BYTES, (offset + dtype.itemsize - 1) // SLOT_BYTES + 1)


_ROWS = [
    (group, slot, field)
    for group, (record, fields) in GROUPS.items()
    for field in fields
    for slot in slots_of(record, field.path)
]
_FIRST_ROW = np.searchsorted([group for group, _, _ in _ROWS], range(len(Group) + 1))
_SLOT = np.array([slot for _, slot, _ in _ROWS])
_ORDER = np.array([field.order for _, _, field in _ROWS])
_STEPS = np.array([field.steps for _, _, field in _ROWS])
_LOW = np.array([field.low * int(field.steps or 1) for _, _, field in _ROWS])
_HIGH = np.array([field.high * int(field.steps or 1) for _, _, field in _ROWS])


class Slots(NamedTuple):
    """One record's memory, seen both ways."""

    ints: Array[int]
    floats: Array[float]


@kernel
def _whole(slots: Slots, row: int) -> int:
    if _STEPS[row] == 0.0:
        return slots.ints[_SLOT[row]]
    return nearest_int(slots.floats[_SLOT[row]] * _STEPS[row])


@kernel
def group_differs(group: int, record: Slots, baseline: Slots) -> bool:
    for row in range(_FIRST_ROW[group], _FIRST_ROW[group + 1]):
        if _whole(record, row) != _whole(baseline, row):
            return True
    return False


@kernel
def code_group(bits: Bits, group: int, record: Slots, baseline: Slots) -> None:
    """A reader passes a record that starts as a copy of the baseline."""
    if not code_flag(bits, not bits.reading and group_differs(group, record, baseline)):
        return
    for row in range(_FIRST_ROW[group], _FIRST_ROW[group + 1]):
        before = _whole(baseline, row)
        value = before + code_signed(bits, _whole(record, row) - before, _ORDER[row])
        if not bits.reading:
            continue
        if not _LOW[row] <= value <= _HIGH[row]:
            bits.failed = True
        elif _STEPS[row] == 0.0:
            record.ints[_SLOT[row]] = value
        else:
            record.floats[_SLOT[row]] = value / _STEPS[row]
