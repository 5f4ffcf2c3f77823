"""Projectiles among players: direct hits, explosions and splash damage."""

from typing import NamedTuple

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY, EventKind
from jetfall.shared.sim.events import emit_event
from jetfall.shared.sim.math.vectors import ZERO, clamp, dot, horizontal, length, lerp, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import line_is_clear
from jetfall.shared.sim.physics.movement import centre_of, eye_of, size_of
from jetfall.shared.sim.state import Body, Projectile, World
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.weapons.ballistics import (
    FlightState,
    is_armed,
    remove_projectile,
    step_projectile,
)
from jetfall.shared.sim.weapons.damage import apply_damage, apply_knockback, may_damage
from jetfall.shared.sim.weapons.definitions import is_explosive
from jetfall.shared.sim.weapons.hitboxes import MISS, cylinder_entry, hitbox_at

_BODY_REACH_M = 6.0  # above the size of any body


class DirectHit(NamedTuple):
    """The player that a projectile met within a tick, or NOBODY."""

    seat: int
    fraction: float  # of the projectile's path
    moved_since: Vec3  # by that player, in the rest of the tick


@kernel
def _first_direct_hit(
    world: World, owner: int, start: Vec3, end: Vec3, tick_share: float
) -> DirectHit:
    """Each player moves during the tick too, so the path is taken in that player's frame."""
    hit = DirectHit(NOBODY, MISS, ZERO)
    reach = length(end - start) + world.tuning.movement.top_speed * TICK_S + _BODY_REACH_M
    for seat in range(world.seat_limit):
        now = hitbox_at(world, world.tick, seat)
        apart = now.position - start
        if dot(apart, apart) > reach * reach or now.life == 0 or seat == owner:
            continue
        if not may_damage(world, owner, now.team):
            continue
        before = hitbox_at(world, world.tick - 1, seat)
        feet = before.position if before.life == now.life else now.position
        stride = now.position - feet
        path = end - start - stride * tick_share
        fraction = cylinder_entry(start - feet, path, size_of(world.tuning, now.frame), 0.0)
        if fraction < hit.fraction:
            hit = DirectHit(seat, fraction, stride * (1.0 - fraction * tick_share))
    return hit


@kernel
def distance_to_body(point: Vec3, body: Body, tuning: Tuning) -> float:
    size, offset = size_of(tuning, body.frame), point - body.position
    beside = max(0.0, length(horizontal(offset)) - size.radius)
    return length(Vec3(beside, 0.0, offset.z - clamp(offset.z, 0.0, size.height)))


@kernel
def _splash(
    world: World, arena: Arena, owner: int, projectile: Projectile, seat: int, hit: DirectHit
) -> None:
    tuning, body = world.tuning, world.players[seat].pawn.body
    weapon = tuning.weapons[projectile.weapon]
    distance = 0.0 if seat == hit.seat else distance_to_body(projectile.position, body, tuning)
    if distance >= weapon.radius:
        return
    centre = centre_of(body, tuning)
    if seat == hit.seat:
        centre -= hit.moved_since
    elif not (
        line_is_clear(arena, projectile.position, centre)
        or line_is_clear(arena, projectile.position, eye_of(body, tuning))
    ):
        return
    nearness = 1.0 - distance / weapon.radius
    impulse = (weapon.self_kick if seat == owner else weapon.kick) * nearness
    apply_knockback(world, seat, normalise(centre - projectile.position) * impulse, seat == owner)
    share = tuning.match.splash_edge + (1.0 - tuning.match.splash_edge) * nearness
    apply_damage(world, owner, seat, projectile.weapon, weapon.damage * share, projectile.position)


@kernel
def _explode(
    world: World, arena: Arena, owner: int, projectile: Projectile, hit: DirectHit
) -> None:
    event = emit_event(world, EventKind.BLAST, owner, hit.seat, projectile.weapon)
    event.position, event.shot_tick = projectile.position, projectile.born_tick
    if hit.seat != NOBODY:  # its owner predicted a flight through empty air
        world.players[owner].pawn.pushes += 1
    for seat in range(world.seat_limit):
        player = world.players[seat]
        if player.pawn.alive and (seat == owner or may_damage(world, owner, player.team)):
            _splash(world, arena, owner, projectile, seat, hit)


@kernel
def _advance(world: World, arena: Arena, owner: int, projectile: Projectile) -> bool:
    """Returns whether the projectile is still in flight."""
    weapon, start = world.tuning.weapons[projectile.weapon], projectile.position
    flight, tick_share = step_projectile(projectile, world.tuning, arena, world.tick)
    hit = DirectHit(NOBODY, MISS, ZERO)
    if world.authoritative and is_armed(projectile, world.tuning, world.tick):
        hit = _first_direct_hit(world, owner, start, projectile.position, tick_share)
    if hit.seat != NOBODY:
        projectile.position = lerp(start, projectile.position, hit.fraction)
    elif flight == FlightState.IN_FLIGHT:
        return True
    if is_explosive(projectile.weapon):
        _explode(world, arena, owner, projectile, hit)
    elif hit.seat != NOBODY:
        apply_damage(
            world,
            owner,
            hit.seat,
            projectile.weapon,
            weapon.damage,
            start - projectile.velocity * TICK_S,
        )
    return False


@kernel
def advance_projectiles(world: World, arena: Arena, owner: int) -> None:
    projectiles, index = world.players[owner].projectiles, 0
    while index < projectiles.count:
        if _advance(world, arena, owner, projectiles.items[index]):
            index += 1
        else:
            remove_projectile(projectiles, index)
