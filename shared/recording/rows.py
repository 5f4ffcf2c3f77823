"""The tables of a recording, under the format's own names. docs/recordings.md explains them.

The names are frozen, since files must open in every later release: never rename or remove a
column or a word, and give a new column a `default`. A file is read by the names in its own head.
"""

from typing import Any, Literal, NamedTuple

from jetfall.shared.compiled.enum import KernelEnum
from jetfall.shared.compiled.record import Array, Record
from jetfall.shared.sim.weapons.definitions import Weapon, WeaponKind

SEATS = 128
TEAM_COUNT = 2
NO_SEAT = -1
MAX_TICK = 2**40
METRE_STEPS = 64
SPEED_STEPS = 16
TURN_STEPS = 8192
SHARE_STEPS = 128
DAMAGE_STEPS = 4096
MAX_WORDS = 62  # in one list; `carried` has a bit for each weapon

# The number written for a word is its place here.
FRAMES = ("strider", "ranger", "bulwark")
WEAPONS = tuple(weapon.name.lower() for weapon in Weapon)
WEAPON_KINDS = {weapon.name.lower(): weapon.definition.kind.name.lower() for weapon in Weapon}
WITH_AMMO = tuple(int(each) for each in Weapon if each.definition.kind != WeaponKind.HITSCAN)
CAUSES = (*WEAPONS, "impact", "respawn")
PHASES = ("warm_up", "playing", "over")
FLAG_STATES = ("home", "carried", "dropped", "absent")
DROPS = ("thrown", "killed", "out_of_area", "left")
# Each kind of event, with the words that its `detail` chooses from.
EVENTS: dict[str, tuple[str, ...]] = {
    "shot": WEAPONS,
    "beam": WEAPONS,
    "blast": WEAPONS,
    "hit": CAUSES,
    "kill": CAUSES,
    "flag_taken": FLAG_STATES,
    "flag_dropped": DROPS,
    "flag_returned": (),
    "flag_captured": (),
    "spot": (),
    "refit": FRAMES,
    "spawn": FRAMES,
}
KINDS = tuple(EVENTS)


class PlayerStatus(KernelEnum):
    """Bits of `PlayerRow.status`."""

    ALIVE = 1
    PROTECTED = 2
    MARKED = 4
    GROUNDED = 8
    JETTING = 16
    GLIDING = 32
    FIRING = 64
    ZOOMING = 128


class ColumnSpec(NamedTuple):
    """Whole numbers from `low` to `high`, `steps` to the unit, stored as `order`-th differences."""

    low: int
    high: int
    steps: int = 1
    order: Literal[1, 2] = 1
    words: tuple[str, ...] = ()
    # Read from a file without this column, which else is refused: a number, or a column to copy.
    default: int | str | None = None


class ColumnGroup(NamedTuple):
    """An array field, stored as one column for each item."""

    names: tuple[str, ...]
    spec: ColumnSpec

    @property
    def items(self) -> int:
        return len(self.names)


def column(low: int = 0, high: int = 2**40, steps: int = 1, default: int | None = None) -> Any:
    return ColumnSpec(low, high, steps, default=default)


def one_of(words: tuple[str, ...], default: int | None = None) -> Any:
    return ColumnSpec(0, len(words) - 1, words=words, default=default)


_TICK: Any = ColumnSpec(0, MAX_TICK, order=2)
_METRES: Any = ColumnSpec(-(2**31), 2**31, METRE_STEPS, order=2)
_STILL_METRES: Any = _METRES._replace(order=1)
_SPEED: Any = ColumnSpec(-(2**31), 2**31, SPEED_STEPS)
_SEAT: Any = ColumnSpec(0, SEATS - 1)
_SEAT_OR_NONE: Any = ColumnSpec(NO_SEAT, SEATS - 1)
_TEAM: Any = ColumnSpec(0, TEAM_COUNT - 1)
_COUNT: Any = ColumnSpec(-(2**40), 2**40)
_AMMO: Any = ColumnGroup(
    tuple(f"ammo_{WEAPONS[weapon]}" for weapon in WITH_AMMO), _COUNT._replace(default=0)
)


class PlayerRow(Record):
    """A seated player, after a tick."""

    tick: int = _TICK
    seat: int = _SEAT
    team: int = _TEAM
    status: int = column()
    life: int = _COUNT
    respawn_tick: int = column(0, MAX_TICK)  # 0 while alive
    frame: int = one_of(FRAMES)
    weapon: int = one_of(WEAPONS)
    carried: int = column(0, 2**MAX_WORDS - 1)
    ammo: Array[int] = _AMMO
    health: int = column(0, SHARE_STEPS, SHARE_STEPS)
    energy: int = column(0, SHARE_STEPS, SHARE_STEPS)
    yaw: int = column(0, TURN_STEPS, TURN_STEPS)
    pitch: int = column(-TURN_STEPS, TURN_STEPS, TURN_STEPS)
    x: int = _METRES
    y: int = _METRES
    z: int = _METRES
    vx: int = _SPEED
    vy: int = _SPEED
    vz: int = _SPEED
    score: int = _COUNT
    kills: int = _COUNT
    deaths: int = _COUNT
    assists: int = _COUNT
    captures: int = _COUNT
    returns: int = _COUNT


class ProjectileRow(Record):
    """A projectile in flight, after a tick."""

    tick: int = _TICK
    owner: int = _SEAT
    born_tick: int = column(0, MAX_TICK)
    weapon: int = one_of(WEAPONS)
    x: int = _METRES
    y: int = _METRES
    z: int = _METRES
    vx: int = _SPEED
    vy: int = _SPEED
    vz: int = _SPEED


class TeamRow(Record):
    """A team's score and flag, and the phase of the match, after a tick."""

    tick: int = _TICK
    team: int = _TEAM
    phase: int = one_of(PHASES)
    phase_end_tick: int = column(0, MAX_TICK)
    captures: int = _COUNT
    flag: int = one_of(FLAG_STATES)
    carrier: int = _SEAT_OR_NONE
    return_tick: int = column(0, MAX_TICK)
    x: int = _METRES
    y: int = _METRES
    z: int = _METRES
    score: int = _COUNT._replace(default="captures")
    score_limit: int = _COUNT._replace(default=0)
    overtime: int = column(0, 1, default=0)


class EventRow(Record):
    tick: int = column(0, MAX_TICK)
    kind: int = one_of(KINDS)
    actor: int = _SEAT_OR_NONE
    target: int = _SEAT_OR_NONE
    detail: int = column(0, MAX_WORDS - 1)
    amount: int = column(0, 2**31, DAMAGE_STEPS)
    age_ticks: int = _COUNT
    x: int = _STILL_METRES
    y: int = _STILL_METRES
    z: int = _STILL_METRES
    vx: int = _SPEED
    vy: int = _SPEED
    vz: int = _SPEED


TABLES: dict[str, type[Record]] = {
    "players": PlayerRow,
    "shots": ProjectileRow,
    "teams": TeamRow,
    "events": EventRow,
}


def _columns_of(row: type[Record]) -> dict[str, ColumnSpec]:
    columns: dict[str, ColumnSpec] = {}
    for name, spec in row.field_specs.items():
        is_group = isinstance(spec, ColumnGroup)
        columns |= dict.fromkeys(spec.names, spec.spec) if is_group else {name: spec}
    return columns


COLUMNS = {table: _columns_of(row) for table, row in TABLES.items()}
# Rows are sorted by these and then by tick, so that neighbours differ little.
SORTED_BY = {
    "players": ("seat",),
    "shots": ("owner", "born_tick"),
    "teams": ("team",),
    "events": ("kind", "actor"),
}
