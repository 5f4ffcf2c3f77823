"""What one side did in a duel, gathered after every tick. Unlike a bot, this sees everything."""

from jetfall.bots.walls import room_at
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import EVENT_RING
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import WEAPONS, Happening
from jetfall.shared.sim.state import Body, World
from jetfall.shared.sim.vectors import cross, dot, length, level, unit

NEAR_WALL_M = 5.0
_CLOSE_M = 60.0
_MOVING_SPEED = 5.0
_IN_LINE_COSINE = 0.7
_TOUCHING_M = 1.0
_BUMP_SPEED = 5.0  # lost against a wall in one tick
_REVERSAL_SPEED = 3.0
_LONGEST_INTERVAL_TICKS = 255


class Scorecard(Record):
    ticks: int  # in which both lived
    jetting_ticks: int
    tailing_ticks: int
    circling_ticks: int
    near_wall_ticks: int
    wall_bumps: int
    speed_sum: float
    taken: Array[float] = array(WEAPONS)  # from the enemy, by weapon
    intervals: Array[int] = array(_LONGEST_INTERVAL_TICKS + 1)  # between reversals, by length
    events_read: int
    velocity: Vec3  # as of the last tick
    side: int  # the way that it last moved across the line to the enemy
    reversal_tick: int


@kernel
def _heads_along(body: Body, way: Vec3) -> bool:
    speed = length(level(body.velocity))
    return speed > _MOVING_SPEED and dot(body.velocity, way) > _IN_LINE_COSINE * speed


@kernel
def _note_positions(card: Scorecard, body: Body, enemy: Body) -> None:
    """It tails an enemy who moves away while it follows, and circles one who goes round it too."""
    if length(enemy.position - body.position) > _CLOSE_M:
        return
    toward = unit(level(enemy.position - body.position))
    left = Vec3(-toward.y, toward.x, 0.0)
    card.tailing_ticks += _heads_along(body, toward) and _heads_along(enemy, toward)
    across = left if dot(body.velocity, left) > 0.0 else left * -1.0
    card.circling_ticks += _heads_along(body, across) and _heads_along(enemy, across * -1.0)


@kernel
def _note_reversal(card: Scorecard, body: Body, enemy: Body, tick: int) -> None:
    across = cross(unit(level(enemy.position - body.position)), body.velocity).z
    side = 1 if across > 0.0 else -1
    if abs(across) > _REVERSAL_SPEED and side != card.side:
        if card.side:
            card.intervals[min(tick - card.reversal_tick, _LONGEST_INTERVAL_TICKS)] += 1
        card.side, card.reversal_tick = side, tick


@kernel
def _note_hits(card: Scorecard, world: World, seat: int) -> None:
    for number in range(card.events_read, world.events.count):
        event = world.events.ring[number % EVENT_RING]
        if event.kind == Happening.HIT and event.target == seat and event.actor != seat:
            card.taken[event.detail] += event.amount
    card.events_read = world.events.count


@kernel
def keep_score(card: Scorecard, world: World, arena: Arena, seat: int) -> None:
    """The enemy is in the other of the first two seats."""
    _note_hits(card, world, seat)
    pawn, enemy = world.players[seat].pawn, world.players[1 - seat].pawn
    if not (pawn.alive and enemy.alive):
        return
    body = pawn.body
    room_m, away = room_at(arena, body.position, NEAR_WALL_M)
    card.ticks += 1
    card.jetting_ticks += body.jetting
    card.near_wall_ticks += room_m < NEAR_WALL_M
    card.speed_sum += length(body.velocity)
    stopped = min(dot(body.velocity, away), 0.0) - dot(card.velocity, away)
    card.wall_bumps += room_m < _TOUCHING_M and stopped > _BUMP_SPEED
    card.velocity = body.velocity
    _note_positions(card, body, enemy.body)
    _note_reversal(card, body, enemy.body, world.tick)
