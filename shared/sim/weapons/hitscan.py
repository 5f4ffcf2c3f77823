"""Hitscan weapons: whom a shot hits, what it costs, and what the hit does."""

from typing import NamedTuple

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_REWIND_TICKS, SUBTICKS
from jetfall.shared.sim.enums import NOBODY, EventKind
from jetfall.shared.sim.events import emit_event
from jetfall.shared.sim.math.angles import heading
from jetfall.shared.sim.math.vectors import dot, length, nearest_int
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import trace
from jetfall.shared.sim.physics.movement import size_of
from jetfall.shared.sim.state import ENERGY_STEPS, Body, Input, World
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.weapons.damage import apply_damage, apply_knockback, may_damage
from jetfall.shared.sim.weapons.definitions import BONUS_FOR, ENERGY_USE, BonusFor, EnergyUse
from jetfall.shared.sim.weapons.hitboxes import MISS, cylinder_entry, hitbox_at
from jetfall.shared.sim.weapons.lag_compensation import (
    padding_at,
    rewound_feet,
    validated_muzzle,
    was_there,
)

_HEAD_SHARE = 0.8  # of the body's height
_BEHIND_COSINE = 0.5


class Ray(NamedTuple):
    start: Vec3
    path: Vec3
    time: int  # at which it meets the others, in SUBTICKS


class HitscanHit(NamedTuple):
    seat: int
    fraction: float
    is_headshot: bool


@kernel
def _trace_player(world: World, shooter: int, ray: Ray, seat: int, padded: bool) -> HitscanHit:
    hitbox = hitbox_at(world, ray.time // SUBTICKS, seat)
    is_target = seat != shooter and may_damage(world, shooter, hitbox.team)
    if not is_target or not was_there(world, seat, ray.time):
        return HitscanHit(seat, MISS, False)
    offset = ray.start - rewound_feet(world, seat, ray.time)
    size = size_of(world.tuning, hitbox.frame)
    fraction = cylinder_entry(offset, ray.path, size, padding_at(length(offset)) * padded)
    return HitscanHit(seat, fraction, offset.z + ray.path.z * fraction >= size.height * _HEAD_SHARE)


@kernel
def _first_hit(world: World, shooter: int, ray: Ray, input: Input) -> HitscanHit:
    """Only the player that the shooter saw hit is padded, so padding never mends a miss."""
    if input.has_target and world.authoritative:
        for padded in (False, True):
            hit = _trace_player(world, shooter, ray, input.target, padded)
            if hit.fraction < 1.0:
                return hit
    first = HitscanHit(NOBODY, 1.0, False)
    for seat in range(world.seat_limit):
        hit = _trace_player(world, shooter, ray, seat, False)
        if hit.fraction < first.fraction:
            first = hit
    return first


@kernel
def _spend_energy(body: Body, tuning: Tuning, weapon: int, is_hit: bool) -> float:
    """Returns the charge of the shot, from 0 to 1."""
    if ENERGY_USE[weapon] == EnergyUse.WHOLE_TANK:
        charge, body.energy = body.energy / tuning.frames[body.frame].energy, 0.0
        return charge
    if is_hit or ENERGY_USE[weapon] == EnergyUse.PER_SHOT:
        left = body.energy - tuning.weapons[weapon].energy
        body.energy = max(0, nearest_int(left * ENERGY_STEPS)) / ENERGY_STEPS
    return 1.0


@kernel
def _earns_bonus(world: World, weapon: int, hit: HitscanHit, aim: Vec3) -> bool:
    if BONUS_FOR[weapon] == BonusFor.BACKSTAB:
        return dot(heading(world.players[hit.seat].yaw), aim) > _BEHIND_COSINE
    return hit.is_headshot and BONUS_FOR[weapon] == BonusFor.HEADSHOT


@kernel
def fire_hitscan(world: World, arena: Arena, seat: int, input: Input, aim: Vec3) -> None:
    """A client's world holds the hitboxes that it drew, at the present tick."""
    weapon = world.players[seat].pawn.arms.weapon
    start = validated_muzzle(world, arena, seat, input)
    path = aim * world.tuning.weapons[weapon].reach
    path *= trace(arena, start, start + path).fraction
    rewinds = world.lag_compensation and world.authoritative
    lag = min(input.view_lag + input.late_ticks * SUBTICKS, MAX_REWIND_TICKS * SUBTICKS)
    ray = Ray(start, path, world.tick * SUBTICKS - max(0, lag) * rewinds)
    hit = _first_hit(world, seat, ray, input)
    event = emit_event(world, EventKind.BEAM, seat, hit.seat, weapon)
    event.position, event.vector = start, start + path * hit.fraction
    event.shot_tick = world.tick - input.late_ticks
    charge = _spend_energy(world.players[seat].pawn.body, world.tuning, weapon, hit.seat != NOBODY)
    if hit.seat == NOBODY:
        return
    values = world.tuning.weapons[weapon]
    if values.kick > 0.0:
        apply_knockback(world, hit.seat, aim * values.kick, False)
    bonus = values.bonus if _earns_bonus(world, weapon, hit, aim) else 1.0
    apply_damage(
        world,
        seat,
        hit.seat,
        weapon,
        values.damage * charge * charge * bonus,
        start,
        world.tick - input.late_ticks,
    )
