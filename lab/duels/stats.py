"""One side's statistics in a duel, updated after every tick from the true state."""

from jetfall.bots.nav.reachability import left_of
from jetfall.bots.perception.clearance import wall_clearance
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import EVENT_RING, TICK_S
from jetfall.shared.sim.enums import EventKind
from jetfall.shared.sim.math.vectors import cross, dot, horizontal, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Body, World
from jetfall.shared.sim.weapons.definitions import WEAPONS

NEAR_WALL_M = 5.0
_CLOSE_M = 60.0
_MOVING_SPEED = 5.0
_IN_LINE_COSINE = 0.7
_TOUCHING_M = 1.0
_ROUNDING_M = 0.002
_BUMP_SPEED = 5.0  # lost against a wall in one tick
_REVERSAL_SPEED = 3.0
_LONGEST_INTERVAL_TICKS = 255


class DuelStats(Record):
    ticks: int  # in which both lived
    jetting_ticks: int
    tailing_ticks: int
    circling_ticks: int
    near_wall_ticks: int
    longest_wall_ticks: int
    wall_bumps: int
    escape_ticks: int
    braking_ticks: int  # of those, in which its momentum still took it toward the wall
    escape_violations: int  # of those, in which it lost more clearance than momentum accounts for
    speed_sum: float
    taken: Array[float] = array(WEAPONS)  # from the enemy, by weapon
    intervals: Array[int] = array(_LONGEST_INTERVAL_TICKS + 1)  # between reversals, by length
    events_read: int
    wall_ticks: int  # of its present stay near a wall
    position: Vec3  # as of the last tick
    velocity: Vec3
    side: int  # the way that it last moved across the line to the enemy
    reversal_tick: int


@kernel
def _moves_along(body: Body, way: Vec3) -> bool:
    speed = length(horizontal(body.velocity))
    return speed > _MOVING_SPEED and dot(body.velocity, way) > _IN_LINE_COSINE * speed


@kernel
def _note_positions(stats: DuelStats, body: Body, enemy: Body) -> None:
    """It tails an enemy who moves away while it follows, and circles one who goes round it too."""
    if length(enemy.position - body.position) > _CLOSE_M:
        return
    toward = normalise(horizontal(enemy.position - body.position))
    left = left_of(toward)
    stats.tailing_ticks += _moves_along(body, toward) and _moves_along(enemy, toward)
    across = left if dot(body.velocity, left) > 0.0 else left * -1.0
    stats.circling_ticks += _moves_along(body, across) and _moves_along(enemy, across * -1.0)


@kernel
def _note_reversal(stats: DuelStats, body: Body, enemy: Body, tick: int) -> None:
    across = cross(normalise(horizontal(enemy.position - body.position)), body.velocity).z
    side = 1 if across > 0.0 else -1
    if abs(across) > _REVERSAL_SPEED and side != stats.side:
        if stats.side:
            stats.intervals[min(tick - stats.reversal_tick, _LONGEST_INTERVAL_TICKS)] += 1
        stats.side, stats.reversal_tick = side, tick


@kernel
def _note_hits(stats: DuelStats, world: World, seat: int) -> None:
    for number in range(stats.events_read, world.events.count):
        event = world.events.ring[number % EVENT_RING]
        if event.kind == EventKind.HIT and event.target == seat and event.actor != seat:
            stats.taken[event.detail] += event.amount
    stats.events_read = world.events.count


@kernel
def _note_walls(stats: DuelStats, body: Body, arena: Arena) -> None:
    clearance_m, away = wall_clearance(arena, body.position, NEAR_WALL_M)
    stats.near_wall_ticks += clearance_m < NEAR_WALL_M
    stats.wall_ticks = stats.wall_ticks + 1 if clearance_m < NEAR_WALL_M else 0
    stats.longest_wall_ticks = max(stats.longest_wall_ticks, stats.wall_ticks)
    stopped = min(dot(body.velocity, away), 0.0) - dot(stats.velocity, away)
    stats.wall_bumps += clearance_m < _TOUCHING_M and stopped > _BUMP_SPEED


@kernel
def _note_escape(stats: DuelStats, body: Body, arena: Arena) -> None:
    before_m = wall_clearance(arena, stats.position, _CLOSE_M)[0] - _ROUNDING_M
    coasting_m = (
        wall_clearance(arena, stats.position + stats.velocity * TICK_S, _CLOSE_M)[0] - _ROUNDING_M
    )
    now_m = wall_clearance(arena, body.position, _CLOSE_M)[0]
    stats.escape_ticks += 1
    stats.braking_ticks += coasting_m <= now_m < before_m
    stats.escape_violations += now_m < min(before_m, coasting_m)


@kernel
def update_duel_stats(
    stats: DuelStats, world: World, arena: Arena, seat: int, escaping: bool
) -> None:
    """The enemy is in the other of the first two seats."""
    _note_hits(stats, world, seat)
    pawn, enemy = world.players[seat].pawn, world.players[1 - seat].pawn
    body = pawn.body
    if pawn.alive and enemy.alive:
        stats.ticks += 1
        stats.jetting_ticks += body.jetting
        stats.speed_sum += length(body.velocity)
        _note_walls(stats, body, arena)
        _note_positions(stats, body, enemy.body)
        _note_reversal(stats, body, enemy.body, world.tick)
        if escaping:
            _note_escape(stats, body, arena)
    stats.position, stats.velocity = body.position, body.velocity
