"""Angles as integers, 65,536 to the turn. Yaw 0 faces east and grows to the left; pitch, upward.

Predicted code takes its sines from here, because those of libm differ between machines.
"""

import math

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.vectors import nearest_int

TURN = 65536
HALF_TURN = TURN // 2
QUARTER_TURN = TURN // 4
RADIANS_PER_STEP = math.tau / TURN


@kernel
def signed_angle(angle: int) -> int:
    """The same angle within half a turn of zero."""
    return ((angle + HALF_TURN) & (TURN - 1)) - HALF_TURN


@kernel
def sine(angle: int) -> float:
    """The Taylor series to x**11, on the quarter turn either side of zero. Error under 1e-7."""
    angle = signed_angle(angle)
    if angle > QUARTER_TURN:
        angle = HALF_TURN - angle
    elif angle < -QUARTER_TURN:
        angle = -HALF_TURN - angle
    x = angle * RADIANS_PER_STEP
    square = x * x
    tail = -1 / 5040 + square * (1 / 362880 - square * (1 / 39916800))
    return x * (1.0 + square * (-1 / 6 + square * (1 / 120 + square * tail)))


@kernel
def cosine(angle: int) -> float:
    return sine(angle + QUARTER_TURN)


@kernel
def heading(yaw: int) -> Vec3:
    return Vec3(cosine(yaw), sine(yaw), 0.0)


@kernel
def look_direction(yaw: int, pitch: int) -> Vec3:
    reach = cosine(pitch)
    return Vec3(cosine(yaw) * reach, sine(yaw) * reach, sine(pitch))


@kernel
def yaw_of(direction: Vec3) -> int:
    """For making inputs. It uses libm, so the simulation must not call it."""
    return nearest_int(math.atan2(direction.y, direction.x) / RADIANS_PER_STEP) & (TURN - 1)


@kernel
def pitch_of(direction: Vec3) -> int:
    """For making inputs. It uses libm, so the simulation must not call it."""
    reach = math.sqrt(direction.x * direction.x + direction.y * direction.y)
    return nearest_int(math.atan2(direction.z, reach) / RADIANS_PER_STEP)
