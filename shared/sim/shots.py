"""Shots among players: what they strike, and what their blasts do."""

from typing import NamedTuple

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.ballistics import Flight, fly, is_armed, remove_shot
from jetfall.shared.sim.codes import NOBODY, Happening
from jetfall.shared.sim.collision import line_is_clear
from jetfall.shared.sim.damage import harm, kick, may_harm
from jetfall.shared.sim.events import announce
from jetfall.shared.sim.hitboxes import MISS, cylinder_entry, pose_at
from jetfall.shared.sim.movement import centre_of, eye_of, size_of
from jetfall.shared.sim.state import Body, Shot, World
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.vectors import ZERO, clamp, dot, length, lerp, level, unit

_BODY_REACH_M = 6.0  # above the size of any body


class Strike(NamedTuple):
    """The player that a shot met within a tick, or NOBODY."""

    seat: int
    fraction: float  # of the shot's path
    moved_since: Vec3  # by that player, in the rest of the tick


@kernel
def _first_struck(world: World, owner: int, start: Vec3, end: Vec3, tick_share: float) -> Strike:
    """Each player moves during the tick too, so the path is taken in that player's frame."""
    strike = Strike(NOBODY, MISS, ZERO)
    reach = length(end - start) + world.tuning.movement.top_speed * TICK_S + _BODY_REACH_M
    for seat in range(world.seat_limit):
        now = pose_at(world, world.tick, seat)
        apart = now.position - start
        if dot(apart, apart) > reach * reach or now.life == 0 or seat == owner:
            continue
        if not may_harm(world, owner, now.team):
            continue
        before = pose_at(world, world.tick - 1, seat)
        feet = before.position if before.life == now.life else now.position
        stride = now.position - feet
        path = end - start - stride * tick_share
        fraction = cylinder_entry(start - feet, path, size_of(world.tuning, now.frame), 0.0)
        if fraction < strike.fraction:
            strike = Strike(seat, fraction, stride * (1.0 - fraction * tick_share))
    return strike


@kernel
def distance_to_body(point: Vec3, body: Body, tuning: Tuning) -> float:
    size, offset = size_of(tuning, body.frame), point - body.position
    beside = max(0.0, length(level(offset)) - size.radius)
    return length(Vec3(beside, 0.0, offset.z - clamp(offset.z, 0.0, size.height)))


@kernel
def _splash(world: World, arena: Arena, owner: int, shot: Shot, seat: int, strike: Strike) -> None:
    tuning, body = world.tuning, world.players[seat].pawn.body
    weapon = tuning.weapons[shot.weapon]
    distance = 0.0 if seat == strike.seat else distance_to_body(shot.position, body, tuning)
    if distance >= weapon.radius:
        return
    centre = centre_of(body, tuning)
    if seat == strike.seat:
        centre -= strike.moved_since
    elif not (
        line_is_clear(arena, shot.position, centre)
        or line_is_clear(arena, shot.position, eye_of(body, tuning))
    ):
        return
    nearness = 1.0 - distance / weapon.radius
    impulse = (weapon.self_kick if seat == owner else weapon.kick) * nearness
    kick(world, seat, unit(centre - shot.position) * impulse, seat == owner)
    share = tuning.match.splash_edge + (1.0 - tuning.match.splash_edge) * nearness
    harm(world, owner, seat, shot.weapon, weapon.damage * share, shot.position)


@kernel
def _explode(world: World, arena: Arena, owner: int, shot: Shot, strike: Strike) -> None:
    event = announce(world, Happening.BLAST, owner, strike.seat, shot.weapon)
    event.position, event.shot_tick = shot.position, shot.born_tick
    if strike.seat != NOBODY:  # its owner predicted a flight through empty air
        world.players[owner].pawn.pushes += 1
    for seat in range(world.seat_limit):
        player = world.players[seat]
        if player.pawn.alive and (seat == owner or may_harm(world, owner, player.team)):
            _splash(world, arena, owner, shot, seat, strike)


@kernel
def _advance(world: World, arena: Arena, owner: int, shot: Shot) -> bool:
    """Returns whether the shot is still in flight."""
    weapon, start = world.tuning.weapons[shot.weapon], shot.position
    flight, tick_share = fly(shot, world.tuning, arena, world.tick)
    strike = Strike(NOBODY, MISS, ZERO)
    if world.authoritative and is_armed(shot, world.tuning, world.tick):
        strike = _first_struck(world, owner, start, shot.position, tick_share)
    if strike.seat != NOBODY:
        shot.position = lerp(start, shot.position, strike.fraction)
    elif flight == Flight.GOES_ON:
        return True
    if weapon.radius > 0.0:
        _explode(world, arena, owner, shot, strike)
    elif strike.seat != NOBODY:
        harm(world, owner, strike.seat, shot.weapon, weapon.damage, start - shot.velocity * TICK_S)
    return False


@kernel
def advance_shots(world: World, arena: Arena, owner: int) -> None:
    salvo, index = world.players[owner].salvo, 0
    while index < salvo.count:
        if _advance(world, arena, owner, salvo.shots[index]):
            index += 1
        else:
            remove_shot(salvo, index)
