"""One tick of one body. Server, prediction and the bots' plans all call `move_body`.

Forces act half before the slide and half after it, which keeps the energy of a Glide.
"""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.math.angles import TURN, cosine, heading
from jetfall.shared.sim.math.vectors import (
    UP,
    ZERO,
    clamp,
    clamp_length,
    dot,
    length,
    lerp,
    normalise,
    project_on_plane,
    quantise,
)
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import (
    CONTACT_M,
    BodySize,
    find_contact,
    find_floor,
    is_in_solid,
    trace_body,
)
from jetfall.shared.sim.physics.jets import update_jets
from jetfall.shared.sim.physics.slide_move import STEP_M, clip_velocity, is_glancing, slide_move
from jetfall.shared.sim.state import POSITION_STEPS, VELOCITY_STEPS, Body, Input
from jetfall.shared.sim.tuning import MAX_AIR_TICKS, Tuning

EYE_SHARE = 0.9  # of the body's height
_DIAGONAL = 0.5**0.5
_HOP_SPEED = 1.5  # any slower off a crease, a body would be in the air for a mere flicker
_HOP_MARGIN = 0.9  # a landing can be a little flatter than its launch
_SNAP_SPEED_SHARE = 1.25  # of running speed; anything faster flies off a crest
_SNAP_SLOPE = 2.0


@kernel
def size_of(tuning: Tuning, frame: int) -> BodySize:
    return BodySize(tuning.frames[frame].width * 0.5, tuning.frames[frame].height)


@kernel
def eye_of(body: Body, tuning: Tuning) -> Vec3:
    return body.position + UP * (tuning.frames[body.frame].height * EYE_SHARE)


@kernel
def centre_of(body: Body, tuning: Tuning) -> Vec3:
    return body.position + UP * (tuning.frames[body.frame].height * 0.5)


@kernel
def wish_direction(input: Input) -> Vec3:
    """The level direction that the move keys ask for, or zero."""
    if input.forward == 0 and input.right == 0:
        return ZERO
    ahead = heading(input.yaw)
    forward, right = clamp(input.forward, -1.0, 1.0), clamp(input.right, -1.0, 1.0)
    wish = ahead * forward + Vec3(ahead.y, -ahead.x, 0.0) * right
    return wish * _DIAGONAL if input.forward and input.right else wish


@kernel
def _is_runnable(tuning: Tuning, normal: Vec3) -> bool:
    return normal.z >= cosine(int(tuning.movement.runnable_slope * TURN / 360.0) + 1)


@kernel
def _floor_under(body: Body, arena: Arena, size: BodySize) -> Vec3:
    """The normal of the surface that the body touches and is not leaving, or zero."""
    contact = find_floor(arena, body.position, size, body.velocity)
    body.position = contact.feet
    return contact.normal


@kernel
def _jump(body: Body, tuning: Tuning, floor: Vec3) -> None:
    """A hop so flat that its landing costs no speed adds none, or hopping would be an engine."""
    launch = body.velocity + UP * tuning.frames[body.frame].jump_speed
    is_flat = is_glancing(tuning, dot(launch, floor) * _HOP_MARGIN, dot(launch, launch))
    body.velocity = clamp_length(launch, length(body.velocity)) if is_flat else launch


@kernel
def _run(body: Body, tuning: Tuning, input: Input, wish: Vec3, floor: Vec3) -> None:
    frame = tuning.frames[body.frame]
    speed = frame.run_speed if input.forward > 0 else frame.side_speed
    wanted = normalise(wish * floor.z - UP * dot(wish, floor)) * speed
    change = wanted - project_on_plane(body.velocity, floor)
    body.velocity += clamp_length(change, frame.run_acceleration * TICK_S)


@kernel
def _ground_move(
    body: Body, tuning: Tuning, input: Input, wish: Vec3, floor: Vec3
) -> tuple[Vec3, bool]:
    """Jump, run or glide. Returns the floor that is left, and whether the body runs on it."""
    was_held, body.jump_held = body.jump_held, input.buttons & Button.JUMP != 0
    if floor.z == 0.0 or not _is_runnable(tuning, floor):
        return floor, False
    if not body.jump_held:
        _run(body, tuning, input, wish, floor)
    elif not was_held:
        _jump(body, tuning, floor)
        return ZERO, False
    return floor, not body.jump_held


@kernel
def _accelerate_half_tick(body: Body, acceleration: Vec3, floor: Vec3) -> None:
    body.velocity += acceleration * (TICK_S * 0.5)
    if dot(acceleration, floor) < 0.0:
        body.velocity = project_on_plane(body.velocity, floor)


@kernel
def _slow_rise(body: Body, tuning: Tuning) -> None:
    excess = min(body.velocity.z, tuning.movement.top_rise) - tuning.movement.rise_decay_above
    if excess > 0.0:
        body.velocity -= UP * (excess * tuning.frames[body.frame].rise_decay * TICK_S)


@kernel
def _cap_speed(body: Body, tuning: Tuning, floor: Vec3) -> None:
    rules, velocity = tuning.movement, body.velocity
    if floor.z == 0.0 and velocity.z > rules.top_rise:
        velocity = Vec3(velocity.x, velocity.y, rules.top_rise)
    body.velocity = clamp_length(velocity, rules.top_speed)


@kernel
def _snap_to_ground(
    body: Body, tuning: Tuning, arena: Arena, size: BodySize, on_foot: bool
) -> Vec3:
    """Keep a runner on the ground over a crest, and anyone over a slight crease.

    Returns the floor, or zero if the body takes off.
    """
    speed = length(body.velocity)
    strides = on_foot and speed <= tuning.frames[body.frame].run_speed * _SNAP_SPEED_SHARE
    stride_drop = min(max(speed * TICK_S * _SNAP_SLOPE, STEP_M + CONTACT_M), size.height * 0.5)
    below = body.position - UP * (stride_drop if strides else CONTACT_M + _HOP_SPEED * TICK_S)
    hit = trace_body(arena, body.position, below, size)
    if hit.fraction == 1.0 or not _is_runnable(tuning, hit.normal):
        return ZERO
    if not strides and dot(body.velocity, hit.normal) > _HOP_SPEED:
        return ZERO
    contact = find_contact(arena, lerp(body.position, below, hit.fraction), size)
    body.position = contact.feet
    body.velocity = normalise(project_on_plane(body.velocity, contact.normal)) * speed
    return contact.normal


@kernel
def _back_out(body: Body, arena: Arena, size: BodySize, start: Vec3, floor: Vec3) -> None:
    """In a narrowing gap, each side pushes a body into the other. It gets no farther in."""
    end = Vec3(start.x, start.y, body.position.z)
    fraction = trace_body(arena, start, end, size).fraction
    body.position = quantise(lerp(start, end, fraction), POSITION_STEPS)
    body.velocity = ZERO if floor.z > 0.0 else UP * body.velocity.z


@kernel
def move_body(body: Body, input: Input, tuning: Tuning, arena: Arena) -> float:
    """Returns the damage that an impact did, for the caller to apply."""
    frame, rules = tuning.frames[body.frame], tuning.movement
    size, wish, start = size_of(tuning, body.frame), wish_direction(input), body.position
    floor = _floor_under(body, arena, size) if body.grounded else ZERO
    floor, running = _ground_move(body, tuning, input, wish, floor)
    thrust = update_jets(body, tuning, input.buttons & Button.JET != 0, wish)
    acceleration = thrust - UP * rules.gravity
    on_foot = running and not body.jetting  # feet hold a slope against gravity
    _accelerate_half_tick(body, floor * -1.0 if on_foot else acceleration, floor)
    if floor.z == 0.0:
        _slow_rise(body, tuning)
    _cap_speed(body, tuning, floor)
    impact = slide_move(body, tuning, arena, size)

    may_snap = floor.z > 0.0 and not body.jetting
    floor = _floor_under(body, arena, size)
    if may_snap and floor.z == 0.0:
        floor = _snap_to_ground(body, tuning, arena, size, on_foot)
    impact = max(impact, clip_velocity(body, tuning, floor))
    _accelerate_half_tick(body, floor * -1.0 if on_foot else acceleration, floor)
    _cap_speed(body, tuning, floor)
    if is_in_solid(arena, body.position, size) and not is_in_solid(arena, start, size):
        _back_out(body, arena, size, start, floor)
    body.velocity = quantise(body.velocity, VELOCITY_STEPS)

    hurts = body.air_ticks >= rules.impact_air_ticks and impact > rules.impact_speed
    body.grounded = floor.z > 0.0
    body.air_ticks = 0 if body.grounded else min(body.air_ticks + 1, MAX_AIR_TICKS)
    return impact * frame.impact_damage if hurts else 0.0
