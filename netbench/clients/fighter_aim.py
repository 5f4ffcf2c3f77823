"""The load-test player's aim and dodges. Both go by the screen, with no allowance for lag.

It shares no code with the bots, so that a change to them leaves netbench's workload as it is.
"""

from jetfall.client.core.scene import RenderPlayer, Scene
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.math.rng import hash_random
from jetfall.shared.sim.math.vectors import UP, ZERO, cross, dot, horizontal, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.terrain import clearance, height_at
from jetfall.shared.sim.weapons.definitions import is_explosive, is_hitscan
from jetfall.shared.wire.records import MoveFlags

_REFINEMENTS = 6
_ON_GROUND_M = 0.5
_JET_BURST_S = 0.4  # how much longer a target is taken to keep jetting
_AT_BODY_SHARE = 0.5  # of explosives that could go for the ground under the target
_DODGED_SHARE = 0.3
_DODGE_WITHIN_S = 0.7
_DODGE_WITHIN_M = 4.0


@kernel
def _feet_after(scene: Scene, arena: Arena, target: RenderPlayer, seconds: float) -> Vec3:
    feet = target.position + target.velocity * seconds
    is_jetting = target.move_flags & MoveFlags.JETTING != 0
    falling_s = max(0.0, seconds - _JET_BURST_S) if is_jetting else seconds
    height = feet.z - 0.5 * scene.tuning.movement.gravity * falling_s * falling_s
    if clearance(arena, target.position) > _ON_GROUND_M and target.move_flags & MoveFlags.GROUNDED:
        height = feet.z  # on a structure
    return Vec3(feet.x, feet.y, max(height, height_at(arena, feet.x, feet.y)))


@kernel
def aim_at(
    scene: Scene, arena: Arena, target: RenderPlayer, eye: Vec3, sideways: float, upward: float
) -> tuple[Vec3, bool]:
    """The direction to fire in, and whether a shot gets there.

    `sideways` and `upward`, from 0 to 1, choose the point of the body.
    """
    frame, weapon = scene.tuning.frames[target.frame], scene.tuning.weapons[scene.own.arms.weapon]
    way = target.position - eye
    spot = normalise(Vec3(-way.y, way.x, 0.0)) * ((sideways - 0.5) * frame.width)
    spot += UP * (upward * frame.height)
    if is_hitscan(scene.own.arms.weapon):
        return way + spot, length(way + spot) < weapon.reach
    aim, seconds = way, length(way) / weapon.speed
    for _ in range(_REFINEMENTS):
        # A projectile has flown for a tick by the time of the frame in which it is fired.
        feet = _feet_after(scene, arena, target, min(seconds, weapon.lifetime) - TICK_S)
        above_m = feet.z - height_at(arena, feet.x, feet.y)
        is_at_ground = above_m < 0.5 * weapon.radius and upward > _AT_BODY_SHARE
        point = feet - UP * above_m if is_at_ground else feet + spot
        aim = point - eye - scene.own.body.velocity * (weapon.inherit * seconds)
        aim += UP * (0.5 * weapon.gravity * seconds * seconds)
        seconds = length(aim) / weapon.speed
    return aim, seconds < weapon.lifetime


@kernel
def dodge_direction(scene: Scene, seed: int) -> Vec3:
    """Across the path of some of the enemy explosives that are about to arrive, or else zero."""
    body, team = scene.own.body, scene.figures[scene.seat].team
    for index in range(scene.missile_count):
        missile = scene.missiles[index]
        if is_explosive(missile.weapon) and scene.figures[missile.owner].team != team:
            offset, closing = (
                missile.position - body.position - UP,
                missile.velocity - body.velocity,
            )
            seconds = -dot(offset, closing) / dot(closing, closing)
            nearest = offset + closing * seconds
            is_threat = 0.0 < seconds < _DODGE_WITHIN_S and length(nearest) < _DODGE_WITHIN_M
            if is_threat and hash_random(seed, missile.born_tick, missile.owner) < _DODGED_SHARE:
                across = normalise(cross(horizontal(closing), UP))
                return across * (-1.0 if dot(across, nearest) > 0.0 else 1.0)
    return ZERO
