"""One frame's instance batches, built in one call: players, projectiles, flags and particles."""

import math

from jetfall.client.core.scene import RenderPlayer, Scene
from jetfall.client.view.camera import Camera
from jetfall.client.view.world.animation import Posture, update_posture
from jetfall.client.view.world.effect_kinds import EffectKind
from jetfall.client.view.world.particles import (
    Orientation,
    ParticleSystem,
    add_sprite,
    advance_particles,
    emit,
    is_in_view,
    next_random,
    stream,
)
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.record import F32, Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_PLAYERS, TEAMS
from jetfall.shared.sim.enums import FRAMES, NOBODY, FlagState
from jetfall.shared.sim.math.angles import RADIANS_PER_STEP, heading, signed_angle
from jetfall.shared.sim.math.vectors import UP, ZERO, clamp, dot, length, lerp, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import trace
from jetfall.shared.sim.weapons.definitions import WEAPONS
from jetfall.shared.wire.records import MoveFlags

PLAYER_LAYOUT = (4, 4, 4, 2)
PLAYER_FLOATS = sum(PLAYER_LAYOUT)
# A batch for each frame's fine model, then for each one's coarse model, then for each weapon.
BATCHES = 2 * FRAMES + WEAPONS
BATCH_FLOATS = MAX_PLAYERS * PLAYER_FLOATS
MAX_TAGS = 8
SKELETON_HEIGHT_M = 2.3
_EFFECT_RANGE_M = 260.0
_TRAIL_FROM_M = 14.0  # any nearer, and an own projectile's trail would hide its target
_WAKE_FROM_M = 10.0  # a camera that follows a player would fly through its wake
_SHADOW_DROP_M = 40.0
_NAMED_WITHIN_M = 45.0
_NAMED_NEAR_AIM = 0.09  # of the view's height
_TAG_WIDTH, _TAG_HEIGHT = 0.09, 0.07
_CHEVRON_SHARE = 0.02
_BEACON_HALF_M = 70.0
_STREAK_SPEED = 24.0


class NameTag(Record):
    """A player to name on the screen. Its place runs from -1 to 1, rightward and upward."""

    seat: int
    x: float
    y: float


class Instances(Record):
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
    tags: Array[NameTag] = array(MAX_TAGS)
    effects: ParticleSystem


@kernel
def _add_instance(
    instances: Instances, batch: int, player: RenderPlayer, posture: Posture, scale: float
) -> None:
    feet, left, right = player.position, posture.left_leg, posture.right_leg
    pitch = clamp(signed_angle(player.pitch) * RADIANS_PER_STEP, -0.9, 0.9)
    shimmer = 0.25 + 0.15 * math.sin(instances.time_s * 14.0) if player.protected else 0.0
    place = (feet.x, feet.y, feet.z - posture.sink_m * scale, scale)
    attitude = (player.yaw * RADIANS_PER_STEP, pitch, posture.lean, posture.bank)
    rest = (left.x, right.x, left.y, right.y, float(player.team), shimmer)
    first = batch * BATCH_FLOATS + instances.counts[batch] * PLAYER_FLOATS
    for index, value in enumerate(place + attitude + rest):
        instances.batches[first + index] = value
    instances.counts[batch] += 1


@kernel
def _add_jet_flames(
    instances: Instances, player: RenderPlayer, posture: Posture, elapsed_s: float
) -> None:
    effects, facing = instances.effects, heading(player.yaw)
    flame, bulk = effects.definitions[EffectKind.FLAME], 1.0 + 0.4 * player.frame
    pack = player.position + UP * (1.3 + 0.1 * player.frame) - facing * (0.3 * bulk)
    thrust = normalise(facing * (-0.25 - posture.lean) - UP)
    for side in (-0.16, 0.16):
        half = thrust * (0.5 + 0.25 * next_random(effects))
        nozzle = pack + Vec3(-facing.y, facing.x, 0.0) * (side * bulk)
        tint = instances.team_colours[player.team]
        add_sprite(effects, flame, nozzle + half * 0.8, half, flame.first_radius * bulk, tint, 1.0)
    travel, blown = player.velocity * elapsed_s, player.velocity * 0.3 + thrust * 7.0
    stream(effects, EffectKind.EXHAUST, pack + thrust, travel, blown, elapsed_s)


@kernel
def _add_ribbon(
    instances: Instances, kind: int, at: Vec3, velocity: Vec3, elapsed_s: float
) -> None:
    """Streaks at a steady beat, each long enough to meet the last."""
    rate = instances.effects.definitions[kind].count
    if int(instances.time_s * rate) != int((instances.time_s - elapsed_s) * rate):
        half = velocity * (0.5 * elapsed_s + 0.9 / rate)
        emit(instances.effects, kind, at - half, ZERO, half)


@kernel
def _add_trails(
    instances: Instances, player: RenderPlayer, camera: Camera, elapsed_s: float
) -> None:
    effects, speed, travel = instances.effects, length(player.velocity), player.velocity * elapsed_s
    if (
        player.move_flags & MoveFlags.GROUNDED
        and player.move_flags & MoveFlags.GLIDING
        and speed > 6.0
    ):
        thrown = player.velocity * 0.3 + UP * 2.5
        stream(effects, EffectKind.SPRAY, player.position, travel, thrown, elapsed_s)
    if speed > _STREAK_SPEED and length(player.position - camera.eye) > _WAKE_FROM_M:
        waist = player.position + UP * 1.3
        _add_ribbon(instances, EffectKind.WAKE + player.team, waist, player.velocity, elapsed_s)


@kernel
def _add_blob_shadow(effects: ParticleSystem, arena: Arena, feet: Vec3) -> None:
    start, end = feet + UP, feet - UP * _SHADOW_DROP_M
    hit = trace(arena, start, end)
    at = lerp(start, end, hit.fraction) + hit.normal * 0.08
    effect, fade = effects.definitions[EffectKind.SHADOW], 1.0 - hit.fraction
    add_sprite(effects, effect, at, hit.normal, 1.0 + hit.fraction, effect.first_colour, fade)


@kernel
def _has_room(instances: Instances, x: float, y: float) -> bool:
    for index in range(instances.tag_count):
        if (
            abs(instances.tags[index].x - x) < _TAG_WIDTH
            and abs(instances.tags[index].y - y) < _TAG_HEIGHT
        ):
            return False
    return instances.tag_count < MAX_TAGS


@kernel
def _add_marker(
    instances: Instances, player: RenderPlayer, seat: int, arena: Arena, camera: Camera
) -> None:
    """A chevron over a friend, a diamond over a foe. Names near friends, and who is aimed at."""
    head = player.position + UP * 2.9
    offset = head - camera.eye
    half_view_m = dot(offset, camera.forward) * camera.half_height
    if half_view_m < 0.5:
        return
    radius = half_view_m * _CHEVRON_SHARE * clamp(1.15 - half_view_m / 250.0, 0.4, 1.0)
    tint = instances.team_colours[player.team]
    is_ours = player.team == max(0, instances.team)  # to a spectator, the first team is
    shape = instances.effects.definitions[EffectKind.CHEVRON if is_ours else EffectKind.FOE_DIAMOND]
    add_sprite(instances.effects, shape, head + UP * radius, ZERO, radius, tint, 1.0)
    x, y = dot(offset, camera.right) / half_view_m, dot(offset, camera.up) / half_view_m
    is_aimed_at = math.hypot(x, y - 1.5 / half_view_m) < _NAMED_NEAR_AIM + 1.0 / half_view_m
    is_friend = instances.team in (player.team, NOBODY)
    is_named = is_aimed_at or (is_friend and length(offset) < _NAMED_WITHIN_M)
    x *= camera.half_height / camera.half_width
    if is_named and _has_room(instances, x, y) and trace(arena, camera.eye, head).fraction == 1.0:
        tag = instances.tags[instances.tag_count]
        tag.seat, tag.x, tag.y = seat, x, y
        instances.tag_count += 1


@kernel
def _add_player(
    instances: Instances, scene: Scene, seat: int, arena: Arena, camera: Camera, elapsed_s: float
) -> None:
    player, posture = scene.figures[seat], instances.postures[seat]
    update_posture(posture, player, elapsed_s)
    range_m = length(player.position - camera.eye) * min(1.0, camera.half_height * 1.6)
    if range_m < _EFFECT_RANGE_M:
        _add_trails(instances, player, camera, elapsed_s)
    # Players pass through each other, and a body must not be seen from within.
    is_around_eye = length(player.position + UP * 1.6 - camera.eye) < 1.5
    if is_around_eye or not is_in_view(camera, player.position + UP, 6.0):
        return
    scale = scene.tuning.frames[player.frame].height / SKELETON_HEIGHT_M
    is_near = range_m < instances.fine_within_m
    _add_instance(instances, player.frame + (0 if is_near else FRAMES), player, posture, scale)
    if is_near:
        _add_instance(instances, 2 * FRAMES + player.weapon, player, posture, scale)
    if player.move_flags & MoveFlags.JETTING:
        _add_jet_flames(instances, player, posture, elapsed_s)
    if instances.has_blob_shadows and range_m < _EFFECT_RANGE_M:
        _add_blob_shadow(instances.effects, arena, player.position)
    if instances.has_markers and seat != scene.seat:
        _add_marker(instances, player, seat, arena, camera)


@kernel
def _add_projectiles(instances: Instances, scene: Scene, camera: Camera, elapsed_s: float) -> None:
    effects = instances.effects
    for index in range(scene.missile_count):
        projectile = scene.missiles[index]
        effect, at = effects.definitions[EffectKind.SHOT + projectile.weapon], projectile.position
        range_m = length(at - camera.eye)
        fade = clamp(range_m / 3.0 - 0.7, 0.0, 1.0)
        radius = max(effect.first_radius, range_m * camera.half_height * 0.004)
        axis = projectile.velocity * effect.stretch_s
        add_sprite(effects, effect, at, axis, radius, effect.first_colour, fade)
        trail, travel = EffectKind.TRAIL + projectile.weapon, projectile.velocity * elapsed_s
        if not _TRAIL_FROM_M < range_m < _EFFECT_RANGE_M:
            continue
        if effects.definitions[trail].orientation == Orientation.STREAK:
            _add_ribbon(instances, trail, at, projectile.velocity, elapsed_s)
        else:
            stream(effects, trail, at, travel, ZERO, elapsed_s)


@kernel
def _add_base_lights(instances: Instances, scene: Scene, arena: Arena, camera: Camera) -> None:
    effects, pulse = instances.effects, instances.time_s * 0.6 % 1.0
    beacon, halo = effects.definitions[EffectKind.BEACON], effects.definitions[EffectKind.HALO]
    for team in range(TEAMS):
        flag, base = scene.standing.flags[team], arena.bases[team]
        tint = instances.team_colours[team]
        range_m, half = length(flag.position - camera.eye), UP * _BEACON_HALF_M
        if flag.carrier == NOBODY and flag.state != FlagState.ABSENT:
            fade, radius = clamp(range_m / 60.0, 0.2, 1.0), 0.4 + range_m * 0.006
            add_sprite(effects, beacon, flag.position + half + UP * 5.0, half, radius, tint, fade)
        for index in range(base.station_count):
            at = base.stations[index] + UP * (0.2 + 2.6 * pulse)
            add_sprite(effects, halo, at, UP, 2.0, tint, 1.0 - pulse)


@kernel
def _add_speed_streaks(
    effects: ParticleSystem, velocity: Vec3, camera: Camera, elapsed_s: float
) -> None:
    """Streaks that hang in the air ahead, so that speed is felt far from the ground too."""
    speed = length(velocity)
    rate = effects.definitions[EffectKind.MOTE].count * clamp(speed / _STREAK_SPEED - 1.0, 0.0, 1.0)
    for _ in range(int(rate * elapsed_s + next_random(effects))):
        angle, out_m = next_random(effects) * math.tau, 3.0 + 5.0 * next_random(effects)
        aside = camera.right * (math.cos(angle) * out_m) + camera.up * (math.sin(angle) * out_m)
        emit(effects, EffectKind.MOTE, camera.eye + velocity * 0.3 + aside, ZERO, velocity * 0.022)


@entry
def build_instances(
    instances: Instances, scene: Scene, arena: Arena, camera: Camera, elapsed_s: float
) -> None:
    instances.time_s += elapsed_s
    instances.tag_count = instances.effects.sprite_count = 0
    for batch in range(BATCHES):
        instances.counts[batch] = 0
    advance_particles(instances.effects, camera, elapsed_s)
    for seat in range(scene.seat_limit):
        if seat == instances.viewer:
            _add_speed_streaks(instances.effects, scene.figures[seat].velocity, camera, elapsed_s)
        elif scene.figures[seat].shown:
            _add_player(instances, scene, seat, arena, camera, elapsed_s)
    _add_projectiles(instances, scene, camera, elapsed_s)
    _add_base_lights(instances, scene, arena, camera)


@entry
def first_obstacle(arena: Arena, start: Vec3, end: Vec3) -> tuple[float, Vec3]:
    """The share of a path that is clear, and the normal of what ends it."""
    hit = trace(arena, start, end)
    return hit.fraction, hit.normal
