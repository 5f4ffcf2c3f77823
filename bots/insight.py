"""What a bot has in mind, as plain data for a spectator. Asking changes nothing."""

from typing import Any

import numpy as np

from jetfall.bots.codes import Move
from jetfall.bots.hazards import fire_heat, heat_at
from jetfall.bots.mind import Bot
from jetfall.bots.ways import on_floor
from jetfall.shared.compiled.kernel import entry
from jetfall.shared.compiled.memory import scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.state import World
from jetfall.shared.sim.vectors import ZERO

Samples = np.ndarray[tuple[int, int], np.dtype[np.float64]]

HEAT_CELL_M = 4.0
_HEAT_SIDE = 17  # cells
_HOTTEST_CELLS = 32
_FAINTEST_HEAT = 0.02
_STRETCHES = 3
_STRETCH_TICKS = 13
_STEP_UP_M = 2.0


@entry
def _sample_heat(bot: Bot, world: World, arena: Arena, seat: int, samples: Samples) -> None:
    """The heat of standing for a try's length in each cell round the bot.

    A row is x, y, z, the heat, and the part of it that comes from shots in flight.
    """
    here = world.players[seat].pawn.body.position
    body = scratch_copy(world.players[seat].pawn.body)
    body.velocity, body.grounded = ZERO, True
    for cell in range(len(samples)):
        x = (here.x // HEAT_CELL_M + cell % _HEAT_SIDE - _HEAT_SIDE // 2) * HEAT_CELL_M
        y = (here.y // HEAT_CELL_M + cell // _HEAT_SIDE - _HEAT_SIDE // 2) * HEAT_CELL_M
        body.position, heat, fire = on_floor(arena, Vec3(x, y, here.z + _STEP_UP_M)), 0.0, 0.0
        for stretch in range(_STRETCHES):
            tick = world.tick + stretch * _STRETCH_TICKS
            heat += heat_at(bot, body, world.tuning, arena, tick, _STRETCH_TICKS)
            fire += fire_heat(bot, body, world.tuning, tick, _STRETCH_TICKS)
        for column, value in enumerate((x, y, body.position.z, heat, fire)):
            samples[cell, column] = value


def _point(position: Any) -> list[float]:
    return [round(float(part), 1) for part in position]


def _heat(bot: Bot, world: World, arena: Arena, seat: int) -> list[list[float]]:
    """Cells under fire come first, or those beside walls would crowd them out."""
    samples = np.empty((_HEAT_SIDE**2, 5))
    _sample_heat(bot, world, arena, seat, samples)
    cells = [(fire > _FAINTEST_HEAT, heat, place) for *place, heat, fire in samples.tolist()]
    hottest = sorted(cells, reverse=True)[:_HOTTEST_CELLS]
    return [[*_point(place), round(heat, 2)] for _, heat, place in hottest if heat > _FAINTEST_HEAT]


def _move_name(bot: Bot, tick: int) -> str:
    if not bot.footwork.active:
        return ""
    return "escape" if tick < bot.footwork.escape_until else Move(bot.footwork.move).name.lower()


def look_into(bot: Bot, world: World, arena: Arena, seat: int) -> dict[str, Any]:
    """`chosen_candidate` and `chosen_rollout` are indexes. A dead bot's lists are empty."""
    pilot, footwork, pawn = bot.pilot, bot.footwork, world.players[seat].pawn
    alive = bot.active and pawn.alive
    candidates = list(footwork.candidates) if alive and footwork.active else []
    tracks = list(pilot.tracks)[: pilot.track_count * alive]
    waypoints = list(pilot.course.waypoints)[pilot.course.leg : pilot.course.count * alive]
    return {
        "move": _move_name(bot, world.tick) if alive else "",
        "heat": _heat(bot, world, arena, seat) if alive else [],
        "candidates": [[*_point(each.position), round(each.heat, 2)] for each in candidates],
        "chosen_candidate": footwork.chosen,
        "rollouts": [list(map(_point, each.as_numpy()["points"][: each.count])) for each in tracks],
        "chosen_rollout": pilot.chosen_track,
        "route": [_point(each.position) for each in waypoints],
    }
