"""A bot's state as plain data, for the spectator's debug overlay. Reading it changes nothing."""

from typing import Any

import numpy as np

from jetfall.bots.decision.state import MoveStyle
from jetfall.bots.enums import Intention, Manoeuvre
from jetfall.bots.nav.reachability import on_floor
from jetfall.bots.perception.danger import danger_at, fire_danger
from jetfall.bots.perception.state import Perception
from jetfall.bots.state import Bot
from jetfall.bots.wingman.state import Task
from jetfall.shared.compiled.kernel import entry
from jetfall.shared.compiled.memory import scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.vectors import ZERO
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import World
from jetfall.shared.squad import OrderKind

Samples = np.ndarray[tuple[int, int], np.dtype[np.float64]]

DANGER_CELL_M = 4.0
_DANGER_SIDE = 17  # cells
_WORST_CELLS = 32
_FAINTEST_DANGER = 0.02
_STRETCHES = 3
_STRETCH_TICKS = 13
_STEP_UP_M = 2.0


@entry
def _sample_danger(
    perception: Perception,
    style: MoveStyle,
    world: World,
    arena: Arena,
    seat: int,
    samples: Samples,
) -> None:
    """The danger of standing for a rollout's length in each cell round the bot.

    A row is x, y, z, the danger, and the part of it that comes from shots in flight.
    """
    here = world.players[seat].pawn.body.position
    body = scratch_copy(world.players[seat].pawn.body)
    body.velocity, body.grounded = ZERO, True
    for cell in range(len(samples)):
        x = (here.x // DANGER_CELL_M + cell % _DANGER_SIDE - _DANGER_SIDE // 2) * DANGER_CELL_M
        y = (here.y // DANGER_CELL_M + cell // _DANGER_SIDE - _DANGER_SIDE // 2) * DANGER_CELL_M
        body.position, danger, fire = on_floor(arena, Vec3(x, y, here.z + _STEP_UP_M)), 0.0, 0.0
        for stretch in range(_STRETCHES):
            tick = world.tick + stretch * _STRETCH_TICKS
            danger += danger_at(
                perception,
                style.expects_shot,
                style.in_combat,
                body,
                world.tuning,
                arena,
                tick,
                _STRETCH_TICKS,
            )
            fire += fire_danger(perception, body, world.tuning, tick, _STRETCH_TICKS)
        for column, value in enumerate((x, y, body.position.z, danger, fire)):
            samples[cell, column] = value


def _point(position: Any) -> list[float]:
    return [round(float(part), 1) for part in position]


def _danger(bot: Bot, world: World, arena: Arena, seat: int) -> list[list[float]]:
    """Cells under fire come first, or those beside walls would crowd them out."""
    samples = np.empty((_DANGER_SIDE**2, 5))
    _sample_danger(bot.perception, bot.decision.style, world, arena, seat, samples)
    cells = [(fire > _FAINTEST_DANGER, danger, place) for *place, danger, fire in samples.tolist()]
    worst = sorted(cells, reverse=True)[:_WORST_CELLS]
    return [
        [*_point(place), round(danger, 2)]
        for _, danger, place in worst
        if danger > _FAINTEST_DANGER
    ]


def _manoeuvre_name(bot: Bot, tick: int) -> str:
    if not bot.decision.combat.active:
        return ""
    return (
        "escape"
        if tick < bot.decision.combat.escape_until
        else Manoeuvre(bot.decision.combat.manoeuvre).name.lower()
    )


def debug_state(bot: Bot, world: World, arena: Arena, seat: int) -> dict[str, Any]:
    """`chosen_candidate` and `chosen_rollout` are indexes. A dead bot's lists are empty."""
    motion, combat, pawn = bot.motion, bot.decision.combat, world.players[seat].pawn
    alive = bot.profile.active and pawn.alive
    candidates = list(combat.candidates) if alive and combat.active else []
    traces = list(motion.traces)[: motion.trace_count * alive]
    waypoints = list(bot.path.waypoints)[bot.path.leg : bot.path.count * alive]
    return {
        "move": _manoeuvre_name(bot, world.tick) if alive else "",
        "heat": _danger(bot, world, arena, seat) if alive else [],
        "candidates": [[*_point(each.position), round(each.danger, 2)] for each in candidates],
        "chosen_candidate": combat.chosen,
        "rollouts": [list(map(_point, each.as_numpy()["points"][: each.count])) for each in traces],
        "chosen_rollout": motion.chosen_trace,
        "route": [_point(each.position) for each in waypoints],
    }


def task_label(bot: Bot) -> str:
    """A wingman's task or order, or any other bot's intention."""
    wingman = bot.wingman
    if not wingman.following or bot.decision.intention == Intention.RESPAWN:
        return Intention(bot.decision.intention).name.lower()
    if wingman.task == Task.STATION and bot.decision.intention != Intention.WING:
        return Intention(bot.decision.intention).name.lower()
    obeys = wingman.task == Task.OBEY or (
        wingman.task == Task.STATION and wingman.call != OrderKind.FORM_UP
    )
    return (OrderKind(wingman.call) if obeys else Task(wingman.task)).name.lower()
