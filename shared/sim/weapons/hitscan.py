"""The Lance and the Shock Lance: rays, judged against what the shooter saw."""

from typing import NamedTuple

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_REWIND_TICKS, SUBTICKS, TICK_S
from jetfall.shared.sim.enums import NOBODY, EventKind, Weapon
from jetfall.shared.sim.events import emit_event
from jetfall.shared.sim.math.angles import heading
from jetfall.shared.sim.math.vectors import dot, length, lerp, nearest_int
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import line_is_clear, trace
from jetfall.shared.sim.physics.movement import eye_of, size_of
from jetfall.shared.sim.state import ENERGY_STEPS, Input, World
from jetfall.shared.sim.weapons.damage import apply_damage, apply_knockback, may_damage
from jetfall.shared.sim.weapons.hitboxes import (
    MISS,
    cylinder_entry,
    extrapolation_tolerance,
    hitbox_at,
)

_HEAD_SHARE = 0.8  # of the body's height
_BEHIND_COSINE = 0.5
_MUZZLE_SLACK_M = 0.3  # what a stand-in input or two can cost
_PADDING_SHARE = 2.0  # of the drawing tolerance, which holds at whole ticks and without loss


class Ray(NamedTuple):
    start: Vec3
    path: Vec3
    view_lag: int


class HitscanHit(NamedTuple):
    seat: int
    fraction: float
    is_headshot: bool


@kernel
def validated_muzzle(world: World, arena: Arena, seat: int, input: Input) -> Vec3:
    """Where the shooter believed itself to be, if it could honestly have believed that."""
    player = world.players[seat]
    eye = eye_of(player.pawn.body, world.tuning)
    if not input.has_muzzle or not world.authoritative:
        return eye
    slack_m = _MUZZLE_SLACK_M + length(player.pawn.body.velocity) * input.late_ticks * TICK_S * 1.5
    if world.tick <= player.prediction_slack.until_tick:
        unaware_ticks = min(
            world.tick - player.prediction_slack.from_tick, input.view_lag // SUBTICKS
        )
        slack_m += player.prediction_slack.speed * unaware_ticks * TICK_S * 1.5
    plausible = length(input.muzzle - eye) <= slack_m and line_is_clear(arena, eye, input.muzzle)
    return input.muzzle if plausible else eye


@kernel
def _trace_rewound(world: World, shooter: int, ray: Ray, seat: int, padded: bool) -> HitscanHit:
    seen = world.tick * SUBTICKS - ray.view_lag
    tick, between = seen // SUBTICKS, (seen % SUBTICKS) / SUBTICKS
    before, after = hitbox_at(world, tick, seat), hitbox_at(world, min(tick + 1, world.tick), seat)
    now = hitbox_at(world, world.tick, seat)
    is_same_life = now.life != 0 and before.life == now.life
    if seat == shooter or not is_same_life or not may_damage(world, shooter, now.team):
        return HitscanHit(seat, MISS, False)
    offset = ray.start - lerp(before.position, after.position, between)
    size = size_of(world.tuning, before.frame)
    padding = extrapolation_tolerance(length(offset)) * _PADDING_SHARE if padded else 0.0
    fraction = cylinder_entry(offset, ray.path, size, padding)
    return HitscanHit(seat, fraction, offset.z + ray.path.z * fraction >= size.height * _HEAD_SHARE)


@kernel
def first_rewound_hit(world: World, shooter: int, ray: Ray, input: Input) -> HitscanHit:
    """Only the player that the shooter saw hit is padded, so padding never mends a miss."""
    if input.has_target and world.authoritative:
        exact = _trace_rewound(world, shooter, ray, input.target, False)
        hit = (
            exact
            if exact.fraction < 1.0
            else _trace_rewound(world, shooter, ray, input.target, True)
        )
        if hit.fraction < 1.0:
            return hit
    first = HitscanHit(NOBODY, 1.0, False)
    for seat in range(world.seat_limit):
        hit = _trace_rewound(world, shooter, ray, seat, False)
        if hit.fraction < first.fraction:
            first = hit
    return first


@kernel
def _apply_lance(world: World, seat: int, hit: HitscanHit, start: Vec3) -> None:
    body, lance = world.players[seat].pawn.body, world.tuning.weapons[Weapon.LANCE]
    charge = body.energy / world.tuning.frames[body.frame].energy
    body.energy = 0.0
    if hit.seat != NOBODY:
        damage = lance.damage * charge * charge * (lance.bonus if hit.is_headshot else 1.0)
        apply_damage(world, seat, hit.seat, Weapon.LANCE, damage, start)


@kernel
def _apply_shock(world: World, seat: int, victim: int, start: Vec3, aim: Vec3) -> None:
    body, shock = world.players[seat].pawn.body, world.tuning.weapons[Weapon.SHOCK]
    body.energy = max(0, nearest_int((body.energy - shock.energy) * ENERGY_STEPS)) / ENERGY_STEPS
    from_behind = dot(heading(world.players[victim].yaw), aim) > _BEHIND_COSINE
    apply_knockback(world, victim, aim * shock.kick, False)
    damage = shock.damage * (shock.bonus if from_behind else 1.0)
    apply_damage(world, seat, victim, Weapon.SHOCK, damage, start)


@kernel
def fire_hitscan(world: World, arena: Arena, seat: int, input: Input, aim: Vec3) -> None:
    """A client's world holds the poses that it drew, at the present tick, so it never rewinds."""
    weapon = world.players[seat].pawn.arms.weapon
    start = validated_muzzle(world, arena, seat, input)
    path = aim * world.tuning.weapons[weapon].reach
    path *= trace(arena, start, start + path).fraction
    rewinds = world.lag_compensation and world.authoritative
    view_lag = max(0, min(input.view_lag, MAX_REWIND_TICKS * SUBTICKS)) if rewinds else 0
    hit = first_rewound_hit(world, seat, Ray(start, path, view_lag), input)
    event = emit_event(world, EventKind.BEAM, seat, hit.seat, weapon)
    event.position, event.vector = start, start + path * hit.fraction
    if weapon == Weapon.LANCE:
        _apply_lance(world, seat, hit, start)
    elif hit.seat != NOBODY:
        _apply_shock(world, seat, hit.seat, start, aim)
