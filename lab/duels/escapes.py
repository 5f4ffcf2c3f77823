"""The escape sweep: short duels that begin with the bot escaping from a wall or a corner."""

import cmath
import math
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

from jetfall.bots.decision.combat.positioning import ESCAPE_S
from jetfall.bots.state import bot_at
from jetfall.lab.duels import Duel, DuelJob
from jetfall.lab.duels.arena import BLOCK_SIZE_M, BLOCKS, HALF_SIDE_M, place
from jetfall.lab.duels.stats import DuelStats
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Frame
from jetfall.shared.sim.world import teleport

_HEADINGS = 8
_ENEMY_BEARINGS = 11
_ENEMY_M = 45.0
_ENEMY_LIMIT_M = HALF_SIDE_M - 10.0
_CORNER_GAPS_M = (1 + 1j, 1 + 4j, 4 + 1j, 3 + 3j)
_WALL_GAPS_M = (1.0, 2.5, 4.0)
_BLOCK_GAPS_M = (1.0, 3.0)
_DURATION_S = 3.0


class EscapeStart(NamedTuple):
    """East and north of the yard's middle, as complex numbers."""

    at: complex
    heading: complex
    enemy: complex


def _places() -> Iterator[complex]:
    for turn in (1, 1j, -1, -1j):
        yield from (turn * (HALF_SIDE_M * (1 + 1j) - gap) for gap in _CORNER_GAPS_M)
        yield from (turn * (HALF_SIDE_M - gap) for gap in _WALL_GAPS_M)
    half_m = BLOCK_SIZE_M[0] / 2
    for block in BLOCKS:
        yield complex(*block) + half_m + _BLOCK_GAPS_M[0]
        yield complex(*block) - (half_m + _BLOCK_GAPS_M[1]) * (1 + 1j)


def _directions(count: int) -> list[complex]:
    return [cmath.rect(1.0, math.tau * each / count) for each in range(count)]


def _inside(point: complex) -> complex:
    east, north = (max(-_ENEMY_LIMIT_M, min(_ENEMY_LIMIT_M, m)) for m in (point.real, point.imag))
    return complex(east, north)


def escape_starts() -> list[EscapeStart]:
    cases = product(_places(), _directions(_HEADINGS), _directions(_ENEMY_BEARINGS))
    return [EscapeStart(at, heading, _inside(at + _ENEMY_M * way)) for at, heading, way in cases]


def run_escape(
    start: EscapeStart, seed: int, tuning: Mapping[str, float] | None = None
) -> DuelStats:
    """The bot begins at a run, and the chaser is firing at it."""
    duel = Duel(DuelJob(seed=seed, tuning=tuning or {}))
    duel.run(2)  # they spawn, and begin their lives
    for seat, at in enumerate((start.at, start.enemy)):
        teleport(duel.world, duel.arena, seat, Vec3(*place(at.real, at.imag)))
    velocity = start.heading * duel.world.tuning.frames[Frame.STRIDER].run_speed
    duel.world.players[0].pawn.body.velocity = Vec3(velocity.real, velocity.imag, 0.0)
    duel.run(1)
    bot_at(duel.crew.state, 0).decision.combat.escape_until = duel.world.tick + round(
        ESCAPE_S / TICK_S
    )
    duel.run(round(_DURATION_S / TICK_S))
    return duel.duel_state.side_stats[0].clone()


def summarise_escapes(side_stats: list[DuelStats]) -> dict[str, Any]:
    return {
        "starts": len(side_stats),
        "escape_ticks": sum(stats.escape_ticks for stats in side_stats),
        "braking_ticks": sum(stats.braking_ticks for stats in side_stats),
        "escape_violations": sum(stats.escape_violations for stats in side_stats),
        "longest_at_wall_s": max(stats.longest_wall_ticks for stats in side_stats) * TICK_S,
    }
