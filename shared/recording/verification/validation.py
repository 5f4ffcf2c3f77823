"""Refuses keyframes, inputs and commands that no server wrote. Kernels do not check indexes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import (
    MAX_PLAYERS,
    MAX_PROJECTILES_PER_PLAYER,
    MAX_REPAIR_TICKS,
    MAX_REWIND_TICKS,
    SUBTICKS,
    TEAMS,
)
from jetfall.shared.recording.rows import MAX_TICK
from jetfall.shared.sim.enums import FRAMES, NOBODY, FlagState, Mode, Phase
from jetfall.shared.sim.match import Command
from jetfall.shared.sim.state import PlayerStats, World
from jetfall.shared.sim.tuning_vars import changes_in, make_tuning
from jetfall.shared.sim.weapons.definitions import WEAPONS

_MAX_REAL = 1e7  # far above any position, speed or total of damage
_SEAT = (NOBODY, MAX_PLAYERS - 1)
# By the name of a field, wherever it occurs.
_RANGES: dict[str, tuple[float, float]] = {
    "seat_limit": (0, MAX_PLAYERS),
    "seat": (0, MAX_PLAYERS - 1),
    "carrier": _SEAT,
    "dropper": _SEAT,
    "leader": _SEAT,
    "target": _SEAT,
    "team": (0, TEAMS - 1),
    "frame": (0, FRAMES - 1),
    "weapon": (0, WEAPONS - 1),
    "weapons": (0, 2**WEAPONS - 1),
    "carried": (0, 2**WEAPONS - 1),
    "mode": (0, len(Mode) - 1),
    "end_tick": (0, MAX_TICK),
    "phase": (0, len(Phase) - 1),
    "state": (0, len(FlagState) - 1),
    "late_ticks": (0, MAX_REPAIR_TICKS),
    "lag": (0, MAX_REWIND_TICKS * SUBTICKS),
    "forward": (-1, 1),
    "right": (-1, 1),
}


def read_keyframe(data: bytes | memoryview) -> World:
    if len(data) != World.dtype.itemsize:
        raise BadInputError("a keyframe has the wrong size")
    world = World.from_buffer_copy(data)
    check_records(world.as_numpy(), "a keyframe")
    in_flight = world.as_numpy()["players"]["projectiles"]["count"]
    _check(in_flight, (0, MAX_PROJECTILES_PER_PLAYER), "a keyframe")
    make_tuning(changes_in(world.tuning))
    for flag in world.match_state.flags:
        if (flag.state == FlagState.CARRIED) != (flag.carrier != NOBODY):
            raise BadInputError("a keyframe has a flag that is carried by nobody")
    return world


def check_records(records: NDArray[Any], what: str) -> None:
    for name, values in _leaves("", records):
        limit = _MAX_REAL if values.dtype.kind == "f" else MAX_TICK
        _check(values, _RANGES.get(name, (-limit, limit)), what)


def check_command(command: Command) -> None:
    for name, value in command._asdict().items():
        if name == "tally":
            _check_stats(value or {})
        elif name != "changes":  # which `make_tuning` checks
            _check(np.array(value, float), _RANGES.get(name, (-_MAX_REAL, _MAX_REAL)), "a command")


def _check_stats(tally: dict[str, float]) -> None:
    if not tally.keys() <= PlayerStats.__annotations__.keys():
        raise BadInputError("a command is damaged")
    _check(np.array([0, *tally.values()]), (-_MAX_REAL, _MAX_REAL), "a command")
    if any(
        PlayerStats.__annotations__[name] is int and type(tally[name]) is not int for name in tally
    ):
        raise BadInputError("a command is damaged")


def _leaves(name: str, values: NDArray[Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    if values.dtype.names is None:
        yield name, values
        return
    for field in values.dtype.names:
        yield from _leaves(field, values[field])
        if _RANGES.get(field) == _SEAT and f"has_{field}" in values.dtype.names:
            yield "seat", values[field][values[f"has_{field}"]]  # where it may not be NOBODY


def _check(values: NDArray[Any], allowed: tuple[float, float], what: str) -> None:
    if not np.all((values >= allowed[0]) & (values <= allowed[1])):
        raise BadInputError(f"{what} holds an impossible value")
