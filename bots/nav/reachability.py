"""Whether a body can go straight from one point to another. Hills are crossed; walls are not."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.angles import cosine, sine
from jetfall.shared.sim.math.vectors import UP, dot, horizontal, length, lerp, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import BodySize, passes_solids, trace_solids
from jetfall.shared.sim.physics.terrain import NO_SOLID, TraceHit, above_ground, height_at

_STRIDE_M = 0.6  # a way runs this far above its floor, clear of kerbs
_PIECE_M = 12.0
_RADIUS_M = 0.55  # under that of any body, so that one against a wall still has ways
_HEIGHT_M = 1.6
_MARGIN_M = 2.4
_VAULT_MARGIN_M = 1.0
_HIGHEST_VAULT_M = 10.5


@kernel
def flat_distance(start: Vec3, end: Vec3) -> float:
    return length(horizontal(end - start))


@kernel
def left_of(direction: Vec3) -> Vec3:
    return Vec3(-direction.y, direction.x, 0.0)


@kernel
def side_toward(direction: Vec3, offset: Vec3) -> Vec3:
    """A direction turned left or right, whichever side of it the offset lies on."""
    left = left_of(direction)
    return left if dot(left, offset) > 0.0 else left * -1.0


@kernel
def rotated(direction: Vec3, angle: int) -> Vec3:
    """A level direction, turned to the left."""
    return direction * cosine(angle) + left_of(direction) * sine(angle)


@kernel
def on_ground(arena: Arena, point: Vec3) -> Vec3:
    return Vec3(point.x, point.y, height_at(arena, point.x, point.y))


@kernel
def on_floor(arena: Arena, point: Vec3) -> Vec3:
    """The floor below a point, or the terrain above it."""
    ground = on_ground(arena, point)
    if point.z <= ground.z:
        return ground
    hit = trace_solids(arena, point, ground, BodySize(0.0, 0.0), TraceHit(1.0, UP, NO_SOLID))
    return lerp(point, ground, hit.fraction)


@kernel
def vault_point(arena: Arena, near: Vec3, far: Vec3) -> tuple[bool, Vec3]:
    """A point on top of the wall beside `near` by which a way to `far` stays straight, if any."""
    size, nothing = BodySize(_RADIUS_M, _HEIGHT_M), TraceHit(1.0, UP, NO_SOLID)
    outward = normalise(horizontal(far - near))
    start = near + UP * _STRIDE_M
    end = start + outward * flat_distance(near, far)
    hit = trace_solids(arena, start, end, size, nothing)
    if hit.solid == NO_SOLID:  # the edge of a roof, perhaps
        start, end, outward = far + UP * _STRIDE_M, start, outward * -1.0
        hit = trace_solids(arena, start, end, size, nothing)
    if hit.solid == NO_SOLID:
        return False, near
    face = lerp(start, end, hit.fraction) + outward * _VAULT_MARGIN_M
    top = Vec3(face.x, face.y, arena.solids[hit.solid].bounds.high.z + _VAULT_MARGIN_M)
    low = top.z - near.z < _HIGHEST_VAULT_M
    return low and is_reachable(arena, near, top) and is_reachable(arena, far, top), top


@kernel
def has_margin(arena: Arena, start: Vec3, end: Vec3) -> bool:
    """A straight flight would get there even if it strayed to one side."""
    size, nothing = BodySize(_MARGIN_M, _HEIGHT_M), TraceHit(1.0, UP, NO_SOLID)
    hit = trace_solids(arena, start + UP * _STRIDE_M, end + UP * _STRIDE_M, size, nothing)
    return hit.fraction == 1.0


@kernel
def is_reachable(arena: Arena, start: Vec3, end: Vec3) -> bool:
    """The line is draped over the terrain, so that it cannot pass under a wall."""
    size, nothing = BodySize(_RADIUS_M, _HEIGHT_M), TraceHit(1.0, UP, NO_SOLID)
    if not passes_solids(arena, start, end, size):
        return True
    pieces = int(flat_distance(start, end) / _PIECE_M) + 1
    before = start + UP * _STRIDE_M
    for piece in range(1, pieces + 1):
        after = above_ground(arena, lerp(start, end, piece / pieces)) + UP * _STRIDE_M
        if trace_solids(arena, before, after, size, nothing).fraction < 1.0:
            return False
        before = after
    return True
