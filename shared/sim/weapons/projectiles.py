"""Projectiles among players: direct hits, explosions and splash damage.

A shooter sees its own projectile in its own, predicted time, and everybody else `lag` earlier. So
the server flies it that far ahead, and it meets the others where the shooter saw them. Its blast
reaches the shooter at the tick that the shooter predicted, which keeps an impulse jump exact.
"""

from typing import NamedTuple

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import SUBTICKS, TICK_S
from jetfall.shared.sim.enums import NOBODY, EventKind
from jetfall.shared.sim.events import emit_event
from jetfall.shared.sim.math.vectors import ZERO, dot, length, lerp, quantise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.movement import size_of
from jetfall.shared.sim.state import COARSE_POSITION_STEPS, Projectile, World
from jetfall.shared.sim.weapons.ballistics import (
    FlightState,
    flown_tick,
    is_armed,
    remove_projectile,
    step_projectile,
)
from jetfall.shared.sim.weapons.damage import (
    apply_damage,
    apply_knockback,
    apply_own_damage,
    may_damage,
)
from jetfall.shared.sim.weapons.definitions import is_explosive
from jetfall.shared.sim.weapons.hitboxes import MISS, cylinder_entry, hitbox_at
from jetfall.shared.sim.weapons.lag_compensation import padding_at, rewound_feet, was_there
from jetfall.shared.sim.weapons.splash import direct_splash, splash_on

_BODY_REACH_M = 6.0  # above the size of any body


class Stretch(NamedTuple):
    """One tick of a projectile's path."""

    start: Vec3
    end: Vec3
    tick_share: float  # that it spent moving
    time: int  # of the others at its end, in SUBTICKS


class DirectHit(NamedTuple):
    """The player that a projectile met within a tick, or NOBODY."""

    seat: int
    fraction: float  # of the projectile's path
    moved_since: Vec3  # by that player, in the rest of the tick


@kernel
def _first_direct_hit(world: World, owner: int, stretch: Stretch, padding: float) -> DirectHit:
    """Each player moves during the tick too, so the path is taken in that player's frame."""
    start, end, tick_share, time = stretch
    hit = DirectHit(NOBODY, MISS, ZERO)
    reach = length(end - start) + 2 * world.tuning.movement.top_speed * TICK_S + _BODY_REACH_M
    for seat in range(world.seat_limit):
        hitbox = hitbox_at(world, time // SUBTICKS, seat)
        apart = hitbox.position - start
        if dot(apart, apart) > reach * reach or seat == owner or not was_there(world, seat, time):
            continue
        if not may_damage(world, owner, hitbox.team):
            continue
        feet = last = rewound_feet(world, seat, time)
        if was_there(world, seat, time - SUBTICKS):
            feet = rewound_feet(world, seat, time - SUBTICKS)
        path = end - start - (last - feet) * tick_share
        fraction = cylinder_entry(start - feet, path, size_of(world.tuning, hitbox.frame), padding)
        if fraction < hit.fraction:
            hit = DirectHit(seat, fraction, (last - feet) * (1.0 - fraction * tick_share))
    return hit


@kernel
def _splash_others(
    world: World, arena: Arena, owner: int, projectile: Projectile, hit: DirectHit, time: int
) -> None:
    weapon, at = projectile.weapon, projectile.position
    for seat in range(world.seat_limit):
        player = world.players[seat]
        is_target = seat != owner and player.pawn.alive and may_damage(world, owner, player.team)
        if not is_target or not was_there(world, seat, time):
            continue
        body = scratch_copy(player.pawn.body)
        body.position = rewound_feet(world, seat, time)
        if seat == hit.seat:
            body.position -= hit.moved_since
            splash = direct_splash(world.tuning, weapon, at, body)
        else:
            splash = splash_on(world.tuning, arena, weapon, at, body)
        if splash.reaches:
            apply_knockback(world, seat, splash.push * world.tuning.weapons[weapon].kick, False)
            apply_damage(world, owner, seat, weapon, splash.damage, at, projectile.born_tick)


@kernel
def _explode(
    world: World, arena: Arena, owner: int, projectile: Projectile, hit: DirectHit, time: int
) -> None:
    event = emit_event(world, EventKind.BLAST, owner, hit.seat, projectile.weapon)
    projectile.has_burst = True
    event.position, event.shot_tick = projectile.position, projectile.born_tick
    event.age_ticks = projectile.age_ticks
    if world.authoritative:
        _splash_others(world, arena, owner, projectile, hit, time)
    if hit.seat != NOBODY:  # its owner predicted a flight through empty air, and is sent this place
        world.players[owner].pawn.pushes += 1
        projectile.position = quantise(projectile.position, COARSE_POSITION_STEPS)


@kernel
def _fly_one_tick(world: World, arena: Arena, owner: int, projectile: Projectile) -> bool:
    """Returns whether a bullet is spent."""
    tuning, start, weapon = world.tuning, projectile.position, projectile.weapon
    can_hit = world.authoritative and is_armed(projectile, tuning)
    flight, tick_share = step_projectile(projectile, tuning, arena)
    oldest = (world.tick - tuning.match.projectile_rewind) * SUBTICKS
    time = max(flown_tick(projectile) * SUBTICKS - projectile.lag, oldest)
    hit = DirectHit(NOBODY, MISS, ZERO)
    if can_hit:
        range_m = length(start - world.players[owner].pawn.body.position)
        stretch = Stretch(start, projectile.position, tick_share, time)
        hit = _first_direct_hit(world, owner, stretch, padding_at(range_m) * (projectile.lag > 0))
    if hit.seat != NOBODY:
        projectile.position = lerp(start, projectile.position, hit.fraction)
    elif flight == FlightState.IN_FLIGHT:
        return False
    if is_explosive(weapon):
        _explode(world, arena, owner, projectile, hit, time)
    elif hit.seat != NOBODY:
        damage, source = tuning.weapons[weapon].damage, start - projectile.velocity * TICK_S
        apply_damage(world, owner, hit.seat, weapon, damage, source, projectile.born_tick)
    return not is_explosive(weapon)


@kernel
def _splash_owner(world: World, arena: Arena, owner: int, projectile: Projectile) -> None:
    pawn, weapon, at = world.players[owner].pawn, projectile.weapon, projectile.position
    splash = splash_on(world.tuning, arena, weapon, at, pawn.body)
    if pawn.alive and splash.reaches:
        apply_knockback(world, owner, splash.push * world.tuning.weapons[weapon].self_kick, True)
        apply_own_damage(world, owner, weapon, splash.damage, at, projectile.born_tick)


@kernel
def advance_projectiles(world: World, arena: Arena, owner: int, tick: int) -> None:
    """`tick` is the owner's, which is behind the world's while its inputs are repaired."""
    player, index = world.players[owner], 0
    while index < player.projectiles.count:
        projectile, is_gone = player.projectiles.items[index], False
        last_tick = tick + projectile.lag // SUBTICKS
        while flown_tick(projectile) < last_tick and not (projectile.has_burst or is_gone):
            is_gone = _fly_one_tick(world, arena, owner, projectile)
        if projectile.has_burst:
            if flown_tick(projectile) == tick:
                _splash_owner(world, arena, owner, projectile)
            # A repair would have to apply it again.
            is_gone = flown_tick(projectile) <= tick - player.checkpoint.ticks
        if is_gone:
            remove_projectile(player.projectiles, index)
        else:
            index += 1
