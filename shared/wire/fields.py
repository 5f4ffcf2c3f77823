"""The one table of wire fields, in the groups that delta compression sends or skips together."""

from typing import Any, NamedTuple

from jetfall.shared.compiled.enum import KernelEnum
from jetfall.shared.compiled.record import SLOT_BYTES, Record
from jetfall.shared.limits import MAX_PLAYERS, MAX_REWIND_TICKS, SUBTICKS, TEAMS
from jetfall.shared.sim.enums import FRAMES, NOBODY, Button, EventKind, FlagState, Mode
from jetfall.shared.sim.math.angles import QUARTER_TURN, TURN
from jetfall.shared.sim.state import (
    COARSE_POSITION_STEPS,
    COARSE_VELOCITY_STEPS,
    ENERGY_STEPS,
    HEALTH_STEPS,
    MAX_SLACK_SPEED,
    POSITION_STEPS,
    Event,
    Input,
)
from jetfall.shared.sim.tuning import MAX_AIR_TICKS
from jetfall.shared.sim.weapons.definitions import RESPAWN, WEAPONS
from jetfall.shared.wire.records import HEALTH_LEVELS, LOSS_STEPS, LocalState, RemotePlayerState

MAX_COORDINATE_M = 2**15
MAX_VIEW_LAG = 127 * SUBTICKS
_HUGE = 2**40


class WireField(NamedTuple):
    path: str  # an array or vector stands for each of its items
    low: int
    high: int
    order: int = 0  # of the Golomb code
    steps: float = 0.0  # per unit, for a float


class FieldGroup(KernelEnum):
    OWN_ENERGY = 0
    OWN_MOVEMENT = 1
    OWN_WEAPONS = 2
    OWN_LIFE = 3
    LINK = 4
    SCORE = 5
    FLAG_0 = 6
    FLAG_1 = 7
    APPEARANCE = 8
    KEYS = 9
    AIM = 10
    SHOT = 11
    SHOT_VELOCITY = 12
    EVENT_WHAT = 13
    EVENT_AMOUNT = 14
    EVENT_FLIGHT = 15
    EVENT_POSITION = 16
    EVENT_VECTOR = 17


def _position(path: str, order: int, steps: float) -> WireField:
    return WireField(path, -MAX_COORDINATE_M, MAX_COORDINATE_M, order, steps)


def _flag(team: int) -> list[WireField]:
    flag = f"standing.flags.{team}"
    return [
        WireField(f"{flag}.state", 0, max(FlagState)),
        WireField(f"{flag}.carrier", NOBODY, MAX_PLAYERS - 1),
        WireField(f"{flag}.return_tick", 0, _HUGE),
        _position(f"{flag}.position", 6, COARSE_POSITION_STEPS),
    ]


GROUPS: dict[FieldGroup, tuple[type[Record], list[WireField]]] = {
    FieldGroup.OWN_ENERGY: (LocalState, [WireField("pawn.body.energy", 0, 1024, 8, ENERGY_STEPS)]),
    FieldGroup.OWN_MOVEMENT: (LocalState, [
        WireField("pawn.body.air_ticks", 0, MAX_AIR_TICKS, 1),
        WireField("pawn.body.grounded", 0, 1),
        WireField("pawn.body.jetting", 0, 1),
        WireField("pawn.body.jump_held", 0, 1),
    ]),
    FieldGroup.OWN_WEAPONS: (LocalState, [
        WireField("pawn.arms.weapon", 0, WEAPONS - 1),
        WireField("pawn.arms.carried", 0, 2**WEAPONS - 1),
        WireField("pawn.arms.drawn_tick", 0, _HUGE),
        WireField("pawn.arms.spin_ticks", 0, 255),
        WireField("pawn.arms.loaded_tick", 0, _HUGE),
        WireField("pawn.arms.ammo", 0, 1023),
    ]),
    FieldGroup.OWN_LIFE: (LocalState, [
        WireField("pawn.body.frame", 0, FRAMES - 1),
        WireField("pawn.alive", 0, 1),
        WireField("pawn.health", 0, 32, 4, HEALTH_STEPS),
        WireField("pawn.life", 0, _HUGE),
        WireField("pawn.pushes", 0, _HUGE),
        WireField("pawn.respawn_tick", 0, _HUGE),
        WireField("pawn.protected_until", 0, _HUGE),
        WireField("pawn.spawn_yaw", 0, TURN - 1),
        WireField("pawn.slack.speed", 0, MAX_SLACK_SPEED),
        WireField("pawn.slack.from_tick", 0, _HUGE),
        WireField("pawn.slack.until_tick", 0, _HUGE),
    ]),
    FieldGroup.LINK: (LocalState, [WireField("uplink_loss", 0, LOSS_STEPS)]),
    FieldGroup.SCORE: (LocalState, [
        WireField("standing.mode", 0, max(Mode)),
        WireField("standing.phase", 0, 2),
        WireField("standing.phase_end_tick", 0, _HUGE),
        WireField("standing.overtime", 0, 1),
        WireField("standing.scores", 0, _HUGE),
        WireField("standing.score_limit", 0, _HUGE),
        WireField("standing.captures", 0, _HUGE),
    ]),
    FieldGroup.FLAG_0: (LocalState, _flag(0)),
    FieldGroup.FLAG_1: (LocalState, _flag(1)),
    FieldGroup.APPEARANCE: (RemotePlayerState, [
        WireField("shown", 0, 1),
        WireField("life", 0, _HUGE),
        WireField("team", 0, TEAMS - 1),
        WireField("frame", 0, FRAMES - 1),
        WireField("weapon", 0, WEAPONS - 1),
        WireField("health", 0, HEALTH_LEVELS),
        WireField("protected", 0, 1),
        WireField("marked", 0, 1),
    ]),
    FieldGroup.KEYS: (Input, [
        WireField("forward", -1, 1),
        WireField("right", -1, 1),
        WireField("buttons", 0, sum(Button), 2),
        WireField("weapon", 0, WEAPONS - 1),
    ]),
    FieldGroup.AIM: (Input, [
        WireField("yaw", 0, TURN - 1, 8),
        WireField("pitch", -QUARTER_TURN, QUARTER_TURN, 7),
    ]),
    FieldGroup.SHOT: (Input, [
        WireField("has_target", 0, 1),
        WireField("target", 0, MAX_PLAYERS - 1, 3),
        WireField("view_lag", 0, MAX_VIEW_LAG, 8),
        _position("muzzle", 20, POSITION_STEPS),
    ]),
    FieldGroup.SHOT_VELOCITY: (Input, [_position("launch_velocity", 12, COARSE_VELOCITY_STEPS)]),
    FieldGroup.EVENT_WHAT: (Event, [
        WireField("kind", 0, max(EventKind), 1),
        WireField("actor", NOBODY, MAX_PLAYERS - 1, 4),
        WireField("target", NOBODY, MAX_PLAYERS - 1, 1),
        WireField("detail", 0, RESPAWN, 1),
    ]),
    FieldGroup.EVENT_AMOUNT: (Event, [
        WireField("amount", 0, 32, 5, 256.0),
    ]),
    FieldGroup.EVENT_FLIGHT: (Event, [
        WireField("lag", 0, MAX_REWIND_TICKS * SUBTICKS, 8),
        WireField("age_ticks", 0, 1023, 1),
    ]),
    FieldGroup.EVENT_POSITION: (Event, [_position("position", 14, COARSE_POSITION_STEPS)]),
    FieldGroup.EVENT_VECTOR: (Event, [_position("vector", 11, COARSE_VELOCITY_STEPS)]),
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
