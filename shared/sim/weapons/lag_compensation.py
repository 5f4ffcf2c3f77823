"""Lag compensation: a hitscan shot is tested against hitboxes rewound to what the shooter saw."""

from typing import NamedTuple

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import SUBTICKS, TICK_S
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.math.vectors import length, lerp
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import line_is_clear
from jetfall.shared.sim.physics.movement import eye_of, size_of
from jetfall.shared.sim.state import Input, World
from jetfall.shared.sim.weapons.damage import may_damage
from jetfall.shared.sim.weapons.hitboxes import (
    MISS,
    cylinder_entry,
    extrapolation_tolerance,
    hitbox_at,
)

_HEAD_SHARE = 0.8  # of the body's height
_MUZZLE_SLACK_M = 0.3  # what a repeated input or two can cost
_PADDING_SHARE = 2.0  # of the extrapolation tolerance, which holds at whole ticks and without loss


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
