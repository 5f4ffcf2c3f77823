"""What a blast does to one body: falloff with distance, and cover."""

from typing import NamedTuple

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.vectors import ZERO, clamp, horizontal, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import line_is_clear
from jetfall.shared.sim.physics.movement import centre_of, eye_of, size_of
from jetfall.shared.sim.state import Body
from jetfall.shared.sim.tuning import Tuning


class Splash(NamedTuple):
    reaches: bool
    push: Vec3  # times the weapon's kick, it is the impulse
    damage: float


@kernel
def distance_to_body(point: Vec3, body: Body, tuning: Tuning) -> float:
    size, offset = size_of(tuning, body.frame), point - body.position
    beside = max(0.0, length(horizontal(offset)) - size.radius)
    return length(Vec3(beside, 0.0, offset.z - clamp(offset.z, 0.0, size.height)))


@kernel
def _splash_from(tuning: Tuning, weapon: int, at: Vec3, body: Body, distance: float) -> Splash:
    nearness = 1.0 - distance / tuning.weapons[weapon].radius
    if nearness <= 0.0:
        return Splash(False, ZERO, 0.0)
    share = tuning.match.splash_edge + (1.0 - tuning.match.splash_edge) * nearness
    push = normalise(centre_of(body, tuning) - at) * nearness
    return Splash(True, push, tuning.weapons[weapon].damage * share)


@kernel
def direct_splash(tuning: Tuning, weapon: int, at: Vec3, body: Body) -> Splash:
    return _splash_from(tuning, weapon, at, body, 0.0)


@kernel
def open_splash(tuning: Tuning, weapon: int, at: Vec3, body: Body) -> Splash:
    """With no cover between."""
    return _splash_from(tuning, weapon, at, body, distance_to_body(at, body, tuning))


@kernel
def splash_on(tuning: Tuning, arena: Arena, weapon: int, at: Vec3, body: Body) -> Splash:
    splash = open_splash(tuning, weapon, at, body)
    if splash.reaches and (
        line_is_clear(arena, at, centre_of(body, tuning))
        or line_is_clear(arena, at, eye_of(body, tuning))
    ):
        return splash
    return Splash(False, ZERO, 0.0)
