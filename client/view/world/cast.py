"""All that moves in one frame, worked out in one call: figures, missiles, flags and particles."""

import math

from jetfall.client.core.scene import Figure, Scene
from jetfall.client.view.camera import Camera
from jetfall.client.view.world.kinds import Kind
from jetfall.client.view.world.particles import (
    Effects,
    Lie,
    add_sprite,
    advance_particles,
    chance,
    emit,
    is_in_view,
    stream,
)
from jetfall.client.view.world.posing import Posture, update_posture
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.record import F32, Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_PLAYERS, TEAMS
from jetfall.shared.sim.angles import RADIANS_PER_STEP, heading, signed_angle
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import FRAMES, NOBODY, WEAPONS
from jetfall.shared.sim.collision import trace
from jetfall.shared.sim.vectors import UP, ZERO, clamp, dot, length, lerp, unit
from jetfall.shared.wire.records import Stance

FIGURE_LAYOUT = (4, 4, 4, 2)
FIGURE_FLOATS = sum(FIGURE_LAYOUT)
# A batch for each frame's fine model, then for each one's coarse model, then for each weapon.
BATCHES = 2 * FRAMES + WEAPONS
BATCH_FLOATS = MAX_PLAYERS * FIGURE_FLOATS
MAX_TAGS = 8
SKELETON_HEIGHT_M = 2.3
_EFFECT_RANGE_M = 260.0
_TRAIL_FROM_M = 14.0  # any nearer, and an own shot's trail would hide its target
_WAKE_FROM_M = 10.0  # a camera that follows a player would fly through its wake
_SHADOW_DROP_M = 40.0
_NAMED_WITHIN_M = 45.0
_NAMED_NEAR_AIM = 0.09  # of the view's height
_TAG_WIDTH, _TAG_HEIGHT = 0.09, 0.07
_CHEVRON_SHARE = 0.02
_BEACON_HALF_M = 70.0
_RUSH_SPEED = 24.0


class Tag(Record):
    """A player to name on the screen. Its place runs from -1 to 1, rightward and upward."""

    seat: int
    x: float
    y: float


class Cast(Record):
    viewer: int  # the seat that is seen from the inside, or NOBODY
    team: int  # the viewer's, or NOBODY
    fine_within_m: float
    has_blob_shadows: bool
    has_markers: bool
    time_s: float
    team_colours: Array[Vec3] = array(TEAMS)
    postures: Array[Posture] = array(MAX_PLAYERS)
    counts: Array[int] = array(BATCHES)
    batches: Array[F32] = array(BATCHES * BATCH_FLOATS)
    tag_count: int
    tags: Array[Tag] = array(MAX_TAGS)
    effects: Effects


@kernel
def _enlist(cast: Cast, batch: int, figure: Figure, posture: Posture, scale: float) -> None:
    feet, left, right = figure.position, posture.left_leg, posture.right_leg
    pitch = clamp(signed_angle(figure.pitch) * RADIANS_PER_STEP, -0.9, 0.9)
    shimmer = 0.25 + 0.15 * math.sin(cast.time_s * 14.0) if figure.protected else 0.0
    place = (feet.x, feet.y, feet.z - posture.sink_m * scale, scale)
    attitude = (figure.yaw * RADIANS_PER_STEP, pitch, posture.lean, posture.bank)
    rest = (left.x, right.x, left.y, right.y, float(figure.team), shimmer)
    first = batch * BATCH_FLOATS + cast.counts[batch] * FIGURE_FLOATS
    for index, value in enumerate(place + attitude + rest):
        cast.batches[first + index] = value
    cast.counts[batch] += 1


@kernel
def _burn_jets(cast: Cast, figure: Figure, posture: Posture, elapsed_s: float) -> None:
    effects, facing = cast.effects, heading(figure.yaw)
    flame, bulk = effects.recipes[Kind.FLAME], 1.0 + 0.4 * figure.frame
    pack = figure.position + UP * (1.3 + 0.1 * figure.frame) - facing * (0.3 * bulk)
    thrust = unit(facing * (-0.25 - posture.lean) - UP)
    for side in (-0.16, 0.16):
        half = thrust * (0.5 + 0.25 * chance(effects))
        nozzle = pack + Vec3(-facing.y, facing.x, 0.0) * (side * bulk)
        tint = cast.team_colours[figure.team]
        add_sprite(effects, flame, nozzle + half * 0.8, half, flame.first_radius * bulk, tint, 1.0)
    travel, blown = figure.velocity * elapsed_s, figure.velocity * 0.3 + thrust * 7.0
    stream(effects, Kind.EXHAUST, pack + thrust, travel, blown, elapsed_s)


@kernel
def _leave_ribbon(cast: Cast, kind: int, at: Vec3, velocity: Vec3, elapsed_s: float) -> None:
    """Streaks at a steady beat, each long enough to meet the last."""
    rate = cast.effects.recipes[kind].count
    if int(cast.time_s * rate) != int((cast.time_s - elapsed_s) * rate):
        half = velocity * (0.5 * elapsed_s + 0.9 / rate)
        emit(cast.effects, kind, at - half, ZERO, half)


@kernel
def _leave_trails(cast: Cast, figure: Figure, camera: Camera, elapsed_s: float) -> None:
    effects, speed, travel = cast.effects, length(figure.velocity), figure.velocity * elapsed_s
    if figure.stance & Stance.GROUNDED and figure.stance & Stance.GLIDING and speed > 6.0:
        thrown = figure.velocity * 0.3 + UP * 2.5
        stream(effects, Kind.SPRAY, figure.position, travel, thrown, elapsed_s)
    if speed > _RUSH_SPEED and length(figure.position - camera.eye) > _WAKE_FROM_M:
        waist = figure.position + UP * 1.3
        _leave_ribbon(cast, Kind.WAKE + figure.team, waist, figure.velocity, elapsed_s)


@kernel
def _drop_shadow(effects: Effects, arena: Arena, feet: Vec3) -> None:
    start, end = feet + UP, feet - UP * _SHADOW_DROP_M
    hit = trace(arena, start, end)
    at = lerp(start, end, hit.fraction) + hit.normal * 0.08
    recipe, fade = effects.recipes[Kind.SHADOW], 1.0 - hit.fraction
    add_sprite(effects, recipe, at, hit.normal, 1.0 + hit.fraction, recipe.first_colour, fade)


@kernel
def _has_room(cast: Cast, x: float, y: float) -> bool:
    for index in range(cast.tag_count):
        if abs(cast.tags[index].x - x) < _TAG_WIDTH and abs(cast.tags[index].y - y) < _TAG_HEIGHT:
            return False
    return cast.tag_count < MAX_TAGS


@kernel
def _mark(cast: Cast, figure: Figure, seat: int, arena: Arena, camera: Camera) -> None:
    """A chevron over every head; a name for near friends, and for whoever is aimed at."""
    head = figure.position + UP * 2.9
    offset = head - camera.eye
    half_view_m = dot(offset, camera.forward) * camera.half_height
    if half_view_m < 0.5:
        return
    radius = half_view_m * _CHEVRON_SHARE * clamp(1.15 - half_view_m / 250.0, 0.4, 1.0)
    tint = cast.team_colours[figure.team]
    chevron = cast.effects.recipes[Kind.CHEVRON]
    add_sprite(cast.effects, chevron, head + UP * radius, ZERO, radius, tint, 1.0)
    x, y = dot(offset, camera.right) / half_view_m, dot(offset, camera.up) / half_view_m
    is_aimed_at = math.hypot(x, y - 1.5 / half_view_m) < _NAMED_NEAR_AIM + 1.0 / half_view_m
    is_friend = cast.team in (figure.team, NOBODY)
    is_named = is_aimed_at or (is_friend and length(offset) < _NAMED_WITHIN_M)
    x *= camera.half_height / camera.half_width
    if is_named and _has_room(cast, x, y) and trace(arena, camera.eye, head).fraction == 1.0:
        tag = cast.tags[cast.tag_count]
        tag.seat, tag.x, tag.y = seat, x, y
        cast.tag_count += 1


@kernel
def _stage_figure(
    cast: Cast, scene: Scene, seat: int, arena: Arena, camera: Camera, elapsed_s: float
) -> None:
    figure, posture = scene.figures[seat], cast.postures[seat]
    update_posture(posture, figure, elapsed_s)
    range_m = length(figure.position - camera.eye) * min(1.0, camera.half_height * 1.6)
    if range_m < _EFFECT_RANGE_M:
        _leave_trails(cast, figure, camera, elapsed_s)
    # Players pass through each other, and a body must not be seen from within.
    is_around_eye = length(figure.position + UP * 1.6 - camera.eye) < 1.5
    if is_around_eye or not is_in_view(camera, figure.position + UP, 6.0):
        return
    scale = scene.tuning.frames[figure.frame].height / SKELETON_HEIGHT_M
    is_near = range_m < cast.fine_within_m
    _enlist(cast, figure.frame + (0 if is_near else FRAMES), figure, posture, scale)
    if is_near:
        _enlist(cast, 2 * FRAMES + figure.weapon, figure, posture, scale)
    if figure.stance & Stance.JETTING:
        _burn_jets(cast, figure, posture, elapsed_s)
    if cast.has_blob_shadows and range_m < _EFFECT_RANGE_M:
        _drop_shadow(cast.effects, arena, figure.position)
    if cast.has_markers and seat != scene.seat:
        _mark(cast, figure, seat, arena, camera)


@kernel
def _stage_missiles(cast: Cast, scene: Scene, camera: Camera, elapsed_s: float) -> None:
    effects = cast.effects
    for index in range(scene.missile_count):
        missile = scene.missiles[index]
        recipe, at = effects.recipes[Kind.SHOT + missile.weapon], missile.position
        range_m = length(at - camera.eye)
        fade = clamp(range_m / 3.0 - 0.7, 0.0, 1.0)
        radius = max(recipe.first_radius, range_m * camera.half_height * 0.004)
        axis = missile.velocity * recipe.stretch_s
        add_sprite(effects, recipe, at, axis, radius, recipe.first_colour, fade)
        trail, travel = Kind.TRAIL + missile.weapon, missile.velocity * elapsed_s
        if not _TRAIL_FROM_M < range_m < _EFFECT_RANGE_M:
            continue
        if effects.recipes[trail].lie == Lie.STREAK:
            _leave_ribbon(cast, trail, at, missile.velocity, elapsed_s)
        else:
            stream(effects, trail, at, travel, ZERO, elapsed_s)


@kernel
def _light_bases(cast: Cast, scene: Scene, arena: Arena, camera: Camera) -> None:
    effects, pulse = cast.effects, cast.time_s * 0.6 % 1.0
    beacon, halo = effects.recipes[Kind.BEACON], effects.recipes[Kind.HALO]
    for team in range(TEAMS):
        flag, base, tint = scene.standing.flags[team], arena.bases[team], cast.team_colours[team]
        range_m, half = length(flag.position - camera.eye), UP * _BEACON_HALF_M
        if flag.carrier == NOBODY:
            fade, radius = clamp(range_m / 60.0, 0.2, 1.0), 0.4 + range_m * 0.006
            add_sprite(effects, beacon, flag.position + half + UP * 5.0, half, radius, tint, fade)
        for index in range(base.station_count):
            at = base.stations[index] + UP * (0.2 + 2.6 * pulse)
            add_sprite(effects, halo, at, UP, 2.0, tint, 1.0 - pulse)


@kernel
def _rush_air(effects: Effects, velocity: Vec3, camera: Camera, elapsed_s: float) -> None:
    """Streaks that hang in the air ahead, so that speed is felt far from the ground too."""
    speed = length(velocity)
    rate = effects.recipes[Kind.MOTE].count * clamp(speed / _RUSH_SPEED - 1.0, 0.0, 1.0)
    for _ in range(int(rate * elapsed_s + chance(effects))):
        angle, out_m = chance(effects) * math.tau, 3.0 + 5.0 * chance(effects)
        aside = camera.right * (math.cos(angle) * out_m) + camera.up * (math.sin(angle) * out_m)
        emit(effects, Kind.MOTE, camera.eye + velocity * 0.3 + aside, ZERO, velocity * 0.022)


@entry
def stage_cast(cast: Cast, scene: Scene, arena: Arena, camera: Camera, elapsed_s: float) -> None:
    cast.time_s += elapsed_s
    cast.tag_count = cast.effects.sprite_count = 0
    for batch in range(BATCHES):
        cast.counts[batch] = 0
    advance_particles(cast.effects, camera, elapsed_s)
    for seat in range(scene.seat_limit):
        if seat == cast.viewer:
            _rush_air(cast.effects, scene.figures[seat].velocity, camera, elapsed_s)
        elif scene.figures[seat].shown:
            _stage_figure(cast, scene, seat, arena, camera, elapsed_s)
    _stage_missiles(cast, scene, camera, elapsed_s)
    _light_bases(cast, scene, arena, camera)


@entry
def first_obstacle(arena: Arena, start: Vec3, end: Vec3) -> tuple[float, Vec3]:
    """The share of a path that is clear, and the normal of what ends it."""
    hit = trace(arena, start, end)
    return hit.fraction, hit.normal
