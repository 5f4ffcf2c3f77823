"""Collide and slide: moves a body along its velocity for one tick, clipping it at surfaces."""

import math

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import CEILING_M, CELL_M, TICK_S
from jetfall.shared.sim.math.angles import TURN, sine
from jetfall.shared.sim.math.vectors import UP, ZERO, clamp, cross, dot, lerp, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import FLOOR_NORMAL_Z, BodySize, rise_onto, trace_body
from jetfall.shared.sim.physics.terrain import NO_SOLID, TraceHit
from jetfall.shared.sim.state import Body
from jetfall.shared.sim.tuning import Tuning

_MAX_BUMPS = 5
STEP_M = 0.5  # a ledge this low is stepped onto
_LEAST_STEP_M = 1e-3  # or a body that is already up would spend its tick stepping
_EDGE_M = 2.0  # the wall that keeps bodies on the terrain


@kernel
def is_glancing(tuning: Tuning, into: float, speed_squared: float) -> bool:
    """Whether a velocity with this part into a surface meets it at less than the crease angle."""
    crease = sine(int(tuning.movement.crease_angle * TURN / 360.0))
    return into * into < speed_squared * crease * crease


@kernel
def clip_velocity(body: Body, tuning: Tuning, normal: Vec3) -> float:
    """Turn the velocity along a surface. Returns the speed that it had into the surface."""
    velocity = body.velocity
    into = -dot(velocity, normal)
    if into <= 0.0:
        return 0.0
    square = dot(velocity, velocity)
    velocity += normal * into
    # The terrain's triangles stand for a smooth hill, which would cost no speed.
    if normal.z > FLOOR_NORMAL_Z and is_glancing(tuning, into, square):
        velocity *= math.sqrt(square / (square - into * into))
    body.velocity = velocity
    return into


@kernel
def _step_up(body: Body, arena: Arena, size: BodySize, hit: TraceHit) -> bool:
    if hit.solid == NO_SOLID or abs(hit.normal.z) > FLOOR_NORMAL_Z:
        return False
    rise = rise_onto(arena.solids[hit.solid], body.position, size)
    above = body.position + UP * rise
    if not _LEAST_STEP_M < rise <= STEP_M:
        return False
    if trace_body(arena, body.position, above, size).fraction < 1.0:
        return False
    body.position = above
    return True


@kernel
def _keep_on_map(body: Body, arena: Arena) -> None:
    free, velocity = body.position, body.velocity
    held = Vec3(
        clamp(free.x, _EDGE_M, (arena.columns - 1) * CELL_M - _EDGE_M),
        clamp(free.y, _EDGE_M, (arena.rows - 1) * CELL_M - _EDGE_M),
        min(free.z, CEILING_M),
    )
    body.position = held
    body.velocity = Vec3(
        velocity.x if held.x == free.x else 0.0,
        velocity.y if held.y == free.y else 0.0,
        velocity.z if held.z == free.z else 0.0,
    )


@kernel
def slide_move(body: Body, tuning: Tuning, arena: Arena, size: BodySize) -> float:
    """Returns the greatest speed into any surface that was met."""
    impact, left_s, last_normal = 0.0, TICK_S, ZERO
    for _ in range(_MAX_BUMPS):
        end = body.position + body.velocity * left_s
        hit = trace_body(arena, body.position, end, size)
        if hit.fraction == 1.0:
            body.position = end
            break
        body.position = lerp(body.position, end, hit.fraction)
        left_s *= 1.0 - hit.fraction
        if _step_up(body, arena, size, hit):
            continue
        impact = max(impact, clip_velocity(body, tuning, hit.normal))
        if dot(body.velocity, last_normal) < -1e-6:  # wedged between two surfaces
            groove = normalise(cross(last_normal, hit.normal))
            body.velocity = groove * dot(body.velocity, groove)
        last_normal = hit.normal
    _keep_on_map(body, arena)
    return impact
