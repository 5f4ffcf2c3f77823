"""Lag compensation: where the shooter saw the others, and where it believed itself to be."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import SUBTICKS, TICK_S
from jetfall.shared.sim.math.vectors import length, lerp
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import line_is_clear
from jetfall.shared.sim.physics.movement import eye_of
from jetfall.shared.sim.state import Input, PredictionSlack, World
from jetfall.shared.sim.weapons.hitboxes import extrapolation_tolerance, hitbox_at

MUZZLE_SLACK_M = 0.3  # what a repeated input or two can cost
_SLACK_SHARE = 1.5  # of a push, since it also changes what the ground does to a body
_PADDING_SHARE = 2.0  # of the extrapolation tolerance, which holds at whole ticks and without loss


@kernel
def was_there(world: World, seat: int, time: int) -> bool:
    """Whether the player was in its present life at this time, in SUBTICKS."""
    life = hitbox_at(world, world.tick, seat).life
    return life != 0 and hitbox_at(world, time // SUBTICKS, seat).life == life


@kernel
def rewound_feet(world: World, seat: int, time: int) -> Vec3:
    tick, between = time // SUBTICKS, (time % SUBTICKS) / SUBTICKS
    before, after = hitbox_at(world, tick, seat), hitbox_at(world, min(tick + 1, world.tick), seat)
    return lerp(before.position, after.position, between)


@kernel
def padding_at(range_m: float) -> float:
    """A rewound hitbox grows by as much as the shooter's picture of it may be wrong."""
    return extrapolation_tolerance(range_m) * _PADDING_SHARE


@kernel
def _unknown_speed(slack: PredictionSlack, tick: int) -> float:
    return slack.speed * _SLACK_SHARE if tick <= slack.until_tick else 0.0


@kernel
def validated_muzzle(world: World, arena: Arena, seat: int, input: Input) -> Vec3:
    """Where the shooter believed itself to be, if it could honestly have believed that.

    A client that replays an input comes to the same verdict as the server.
    """
    pawn, tick = world.players[seat].pawn, world.tick - input.late_ticks
    eye = eye_of(pawn.body, world.tuning)
    if not input.has_muzzle:
        return eye
    unaware_ticks = min(tick - pawn.slack.from_tick, input.view_lag // SUBTICKS)
    slack_m = MUZZLE_SLACK_M + _unknown_speed(pawn.slack, tick) * unaware_ticks * TICK_S
    plausible = length(input.muzzle - eye) <= slack_m and line_is_clear(arena, eye, input.muzzle)
    return input.muzzle if plausible else eye


@kernel
def validated_velocity(world: World, seat: int, input: Input, true: Vec3, inherit: float) -> Vec3:
    """The same for a projectile's velocity, which takes on the shooter's."""
    slack = _unknown_speed(world.players[seat].pawn.slack, world.tick - input.late_ticks) * inherit
    plausible = input.has_muzzle and length(input.launch_velocity - true) <= slack
    return input.launch_velocity if plausible else true
