"""Solves for the direction in which a shot meets a moving target."""

import math

from jetfall.bots.nav.reachability import on_ground
from jetfall.bots.perception.state import KnownEnemy
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.vectors import UP, ZERO, dot, length
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.movement import eye_of
from jetfall.shared.sim.physics.terrain import above_ground, clearance
from jetfall.shared.sim.state import Body
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.weapons.definitions import is_explosive, is_hitscan

NO_SOLUTION = -1.0
_FALLING_SHARE = 0.75  # of gravity: someone in the air may be jetting
_SPLASH_FROM_M = 3.0  # a target this near the ground is shot in the feet
_REFINEMENTS = 3
MID_AIR_M = 4.0  # a target higher than this is out of reach of a splash


@kernel
def fall_m(tuning: Tuning, seconds: float) -> float:
    """How far a target in the air is expected to drop below its present course."""
    return 0.5 * _FALLING_SHARE * tuning.movement.gravity * seconds * seconds


@kernel
def _meeting_time(offset: Vec3, velocity: Vec3, speed: float) -> float:
    """The positive root of |offset + velocity·t| = speed·t."""
    a, b = speed * speed - dot(velocity, velocity), dot(offset, velocity)
    if a <= 0.0:
        return NO_SOLUTION
    return (b + math.sqrt(b * b + a * dot(offset, offset))) / a


@kernel
def _aim_point(
    target: KnownEnemy, tuning: Tuning, arena: Arena, weapon: int, seconds: float
) -> Vec3:
    feet = target.position + target.velocity * seconds
    if not target.grounded:
        feet -= UP * fall_m(tuning, seconds)
    on_terrain = target.grounded and clearance(arena, target.position) < _SPLASH_FROM_M
    feet = on_ground(arena, feet) if on_terrain else above_ground(arena, feet)
    if is_explosive(weapon):
        if target.grounded:
            return feet
        if clearance(arena, feet) < _SPLASH_FROM_M:
            return on_ground(arena, feet)
    return feet + UP * (0.5 * tuning.frames[target.frame].height)


@kernel
def intercept(
    body: Body, target: KnownEnemy, tuning: Tuning, arena: Arena, weapon: int
) -> tuple[Vec3, Vec3, float]:
    """The direction to fire in, where the shot meets the target, and when, or NO_SOLUTION."""
    gun, eye = tuning.weapons[weapon], eye_of(body, tuning)
    point = _aim_point(target, tuning, arena, weapon, 0.0)
    if is_hitscan(weapon):
        return point - eye, point, 0.0 if length(point - eye) < gun.reach else NO_SOLUTION
    inherited, direction = body.velocity * gun.inherit, ZERO
    seconds = _meeting_time(point - eye, target.velocity - inherited, gun.speed)
    for _ in range(_REFINEMENTS):
        if not 0.0 < seconds < gun.lifetime:
            return point - eye, point, NO_SOLUTION
        # A shell that lands before it is armed bounces on, and bursts later.
        point = _aim_point(target, tuning, arena, weapon, max(seconds, gun.arming))
        direction = point - eye - inherited * seconds + UP * (0.5 * gun.gravity * seconds * seconds)
        seconds = length(direction) / gun.speed
    return direction, point, seconds
