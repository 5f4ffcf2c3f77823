"""Procedural animation: turns a player's motion into the angles of its joints."""

import math

from jetfall.client.core.scene import RenderPlayer
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import Record
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.angles import heading
from jetfall.shared.sim.math.vectors import clamp, dot, horizontal, length
from jetfall.shared.wire.records import MoveFlags

_EASING_S = 0.08
_STRIDE_RADIANS_PER_M = 1.15
_LEG_BONE_M = 0.56


class Posture(Record):
    """Angles are in radians. A leg is its hip's angle, its knee's, and nothing."""

    stride: float
    lean: float
    bank: float
    sink_m: float
    left_leg: Vec3
    right_leg: Vec3


@kernel
def _running_leg(phase: float, effort: float, rest: float) -> Vec3:
    hip = 0.16 + rest * (1.0 - effort) + effort * (0.15 + 0.8 * math.sin(phase))
    return Vec3(hip, -0.3 - effort * (0.15 + 1.2 * max(0.0, math.cos(phase + 0.5))), 0.0)


@kernel
def _height_of(leg: Vec3) -> float:
    return _LEG_BONE_M * (math.cos(leg.x) + math.cos(leg.x + leg.y))


@kernel
def update_posture(posture: Posture, player: RenderPlayer, elapsed_s: float) -> None:
    facing, speed = heading(player.yaw), length(horizontal(player.velocity))
    ahead = dot(player.velocity, facing)
    leftward = facing.x * player.velocity.y - facing.y * player.velocity.x
    is_grounded = player.move_flags & MoveFlags.GROUNDED != 0
    lean, bank = clamp(ahead * 0.014, -0.2, 0.5), clamp(-leftward * 0.014, -0.35, 0.35)
    if is_grounded and player.move_flags & MoveFlags.GLIDING:
        left, right, lean = Vec3(1.05, -1.3, 0.0), Vec3(0.55, -1.2, 0.0), 0.55
    elif is_grounded:
        posture.stride += math.copysign(min(speed, 13.0), ahead) * _STRIDE_RADIANS_PER_M * elapsed_s
        effort = min(1.0, speed / 6.0)
        left = _running_leg(posture.stride, effort, 0.16)
        right = _running_leg(posture.stride + math.pi, effort, -0.16)
    elif player.move_flags & MoveFlags.JETTING:
        left, right = Vec3(0.25 - lean, -0.75, 0.0), Vec3(-0.1 - lean, -0.3, 0.0)
    else:
        left, right = Vec3(0.8, -1.25, 0.0), Vec3(0.1, -0.7, 0.0)
    share = 1.0 - math.exp(-elapsed_s / _EASING_S)
    posture.lean += (lean - posture.lean) * share
    posture.bank += (bank - posture.bank) * share
    posture.left_leg += (left - posture.left_leg) * min(1.0, 2.0 * share)
    posture.right_leg += (right - posture.right_leg) * min(1.0, 2.0 * share)
    longer_m = max(_height_of(posture.left_leg), _height_of(posture.right_leg))
    sink_m = 2.0 * _LEG_BONE_M - longer_m if is_grounded else 0.0
    posture.sink_m += (sink_m - posture.sink_m) * share
