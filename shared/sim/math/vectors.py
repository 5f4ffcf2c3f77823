"""Vector arithmetic and rounding."""

import math

import numpy as np

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3

ZERO = Vec3(0.0, 0.0, 0.0)
UP = Vec3(0.0, 0.0, 1.0)


@kernel
def dot(a: Vec3, b: Vec3) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@kernel
def cross(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@kernel
def length(vector: Vec3) -> float:
    return math.sqrt(dot(vector, vector))


@kernel
def normalise(vector: Vec3) -> Vec3:
    """The direction of a vector, or zero if it has none."""
    size = length(vector)
    return vector * (1.0 / size) if size > 1e-9 else ZERO


@kernel
def horizontal(vector: Vec3) -> Vec3:
    return Vec3(vector.x, vector.y, 0.0)


@kernel
def clamp_length(vector: Vec3, longest: float) -> Vec3:
    if dot(vector, vector) <= longest * longest:
        return vector
    return vector * (longest / length(vector))


@kernel
def project_on_plane(vector: Vec3, normal: Vec3) -> Vec3:
    return vector - normal * dot(vector, normal)


@kernel
def lerp(start: Vec3, end: Vec3, fraction: float) -> Vec3:
    return start + (end - start) * fraction


@kernel
def clamp(value: float, low: float, high: float) -> float:
    return min(high, max(low, value))


@kernel
def nearest_on_segment(start: Vec3, end: Vec3, point: Vec3) -> Vec3:
    path = end - start
    return start + path * clamp(dot(point - start, path) / (dot(path, path) + 1e-12), 0.0, 1.0)


@kernel
def nearest_int(value: float) -> int:
    return math.floor(value + 0.5)


@kernel
def quantise(vector: Vec3, steps_per_unit: float) -> Vec3:
    """With a power of two for the steps, the result is exact and survives the wire."""
    steps = vector * steps_per_unit + Vec3(0.5, 0.5, 0.5)
    return Vec3(np.floor(steps.x), np.floor(steps.y), np.floor(steps.z)) * (1.0 / steps_per_unit)
