"""What shots do on one screen: whom they strike, burst beside or pass near."""

import math

from jetfall.client.core.scene import RenderProjectile, Scene
from jetfall.netbench.metrics.frames import LastFrame, drawn_feet, newest_figure
from jetfall.netbench.metrics.shot_log import LoggedShot, ShotLog, logged_shot
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import EVENT_RING, TICK_S
from jetfall.shared.sim.enums import NOBODY, EventKind
from jetfall.shared.sim.math.vectors import UP, clamp, horizontal, length, lerp
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import BodySize, line_is_clear, trace
from jetfall.shared.sim.physics.movement import EYE_SHARE, size_of
from jetfall.shared.sim.state import Event
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.weapons.definitions import is_explosive
from jetfall.shared.sim.weapons.hitboxes import MISS, cylinder_entry

PHANTOM_MISS_M = 1.0
DODGED_MISS_M = 1.5
_BURST_SHARE = 0.5  # of the radius
_INCOMING_M = 50.0  # others' explosives are followed within this
_NARROWINGS = 28  # each by a third: a ray of 2 km comes down to centimetres


@kernel
def _gap(offset: Vec3, size: BodySize) -> float:
    """From a point to a body whose feet are at the origin."""
    beside = max(0.0, length(horizontal(offset)) - size.radius)
    return math.hypot(beside, offset.z - clamp(offset.z, 0.0, size.height))


@kernel
def passes_within(start: Vec3, path: Vec3, size: BodySize, gap_m: float) -> bool:
    """The gap along a straight path is convex, so a ternary search finds the least."""
    low, high = cylinder_entry(start, path, size, gap_m), 1.0
    if low == MISS:
        return False
    for _ in range(_NARROWINGS):
        third = (high - low) / 3.0
        if _gap(start + path * (low + third), size) < _gap(start + path * (high - third), size):
            high -= third
        else:
            low += third
    return _gap(start + path * high, size) <= gap_m


@kernel
def _is_enemy(last: LastFrame, scene: Scene, seat: int) -> bool:
    figure = newest_figure(last, scene, seat)
    return figure.shown and figure.team != scene.figures[scene.seat].team


@kernel
def _can_be_struck(last: LastFrame, scene: Scene, seat: int) -> bool:
    if scene.tuning.match.friendly_fire == 1:
        return seat != scene.seat and newest_figure(last, scene, seat).shown
    return _is_enemy(last, scene, seat)


@kernel
def _end_at(shot: LoggedShot, last: LastFrame, scene: Scene, seat: int, own_tick: float) -> None:
    shot.has_ended = True
    if seat != NOBODY and _is_enemy(last, scene, seat):
        claim, figure = shot.claim, newest_figure(last, scene, seat)
        claim.is_open, claim.target, claim.life = True, seat, figure.life
        claim.tick, claim.speed = math.ceil(own_tick), length(figure.velocity)


@kernel
def _sweep(shot: LoggedShot, last: LastFrame, scene: Scene, end: Vec3, end_tick: float) -> None:
    """Bodies move between frames too, so the path is taken in each body's frame."""
    is_own, first, first_share = shot.owner == scene.seat, NOBODY, MISS
    for seat in range(scene.seat_limit):
        if _can_be_struck(last, scene, seat) if is_own else seat == scene.seat:
            start = shot.position - drawn_feet(last, scene, seat, shot.own_tick)
            path = end - drawn_feet(last, scene, seat, end_tick) - start
            size = size_of(scene.tuning, newest_figure(last, scene, seat).frame)
            if passes_within(start, path, size, PHANTOM_MISS_M if is_own else DODGED_MISS_M):
                shot.passed_near[seat] = 1
                share = cylinder_entry(start, path, size, 0.0)
                if share < first_share:
                    first, first_share = seat, share
    if not is_own or first == NOBODY or shot.has_ended:
        return
    struck_at = shot.own_tick + (end_tick - shot.own_tick) * first_share
    # A tick's flight ends at that tick, and is armed or not as a whole.
    if struck_at > shot.shot_tick + ticks_in(scene.tuning.weapons[shot.weapon].arming) - 1.001:
        _end_at(shot, last, scene, first, struck_at)


@kernel
def _fly(
    shot: LoggedShot, last: LastFrame, scene: Scene, arena: Arena, end: Vec3, end_tick: float
) -> None:
    share = trace(arena, shot.position, end).fraction
    stop_tick = shot.own_tick + (end_tick - shot.own_tick) * share
    _sweep(shot, last, scene, lerp(shot.position, end, share), stop_tick)
    shot.is_in_cover = share < 1.0


@kernel
def _follow(
    log: ShotLog, last: LastFrame, scene: Scene, arena: Arena, missile: RenderProjectile
) -> None:
    shot = logged_shot(log, missile.owner, missile.born_tick, missile.weapon)
    velocity, seconds = missile.velocity, (scene.own_tick - shot.own_tick) * TICK_S
    if shot.is_flying:
        _fly(shot, last, scene, arena, missile.position, scene.own_tick)
        step = missile.position - shot.position
        if shot.owner != scene.seat and length(step) > length(velocity) * seconds > 0.0:
            velocity = step * (1.0 / seconds)  # another's may be drawn catching up
    shot.was_drawn = shot.is_flying = shot.is_in_frame = True
    shot.position, shot.velocity, shot.own_tick = missile.position, velocity, scene.own_tick
    shot.active_tick = max(shot.active_tick, int(scene.own_tick))


@kernel
def _finish_flight(shot: LoggedShot, last: LastFrame, scene: Scene, arena: Arena) -> None:
    """A projectile leaves the screen as the tick in which it ends begins, so that tick counts."""
    end_tick = scene.own_tick + 1.0
    seconds = (end_tick - shot.own_tick) * TICK_S
    fall = UP * (0.5 * scene.tuning.weapons[shot.weapon].gravity * seconds * seconds)
    if not shot.is_in_cover:
        _fly(shot, last, scene, arena, shot.position + shot.velocity * seconds - fall, end_tick)
    shot.is_flying = False


@kernel
def _note_launch(log: ShotLog, last: LastFrame, scene: Scene, event: Event) -> None:
    shot = logged_shot(log, event.actor, event.shot_tick, event.detail)
    shot.was_drawn, shot.position = True, event.position
    shot.view_lag_ticks = scene.own_tick - scene.tick
    if event.kind == EventKind.SHOT:  # it flies for the whole of its first tick
        shot.is_flying, shot.velocity, shot.own_tick = True, event.vector, event.shot_tick - 1.0
        return
    shot.own_tick, shot.has_ended = event.shot_tick, True
    _sweep(shot, last, scene, event.vector, shot.own_tick)
    if event.target != NOBODY:
        _end_at(shot, last, scene, event.target, shot.own_tick)
        shot.passed_near[event.target] = 1
        shot.claim.distance_m = length(event.vector - event.position)


@kernel
def _note_burst(log: ShotLog, last: LastFrame, scene: Scene, arena: Arena, event: Event) -> None:
    shot, burst = logged_shot(log, event.actor, event.shot_tick, event.detail), event.position
    if shot.has_ended:
        return
    own_tick = clamp(event.tick, last.own_tick, scene.own_tick)
    nearest, nearest_m = NOBODY, scene.tuning.weapons[shot.weapon].radius * _BURST_SHARE
    for seat in range(scene.seat_limit):
        if _is_enemy(last, scene, seat):
            feet = drawn_feet(last, scene, seat, own_tick)
            size = size_of(scene.tuning, newest_figure(last, scene, seat).frame)
            if _gap(burst - feet, size) <= nearest_m:
                nearest, nearest_m = seat, _gap(burst - feet, size)
                shot.claim.is_covered = not (
                    line_is_clear(arena, burst, feet + UP * (size.height * 0.5))
                    or line_is_clear(arena, burst, feet + UP * (size.height * EYE_SHARE))
                )
    _end_at(shot, last, scene, nearest, own_tick)


@kernel
def follow_drawn_shots(log: ShotLog, last: LastFrame, scene: Scene, arena: Arena) -> None:
    events = scene.events
    first_event = max(log.scene_events_seen, events.count - EVENT_RING)
    log.scene_events_seen = events.count
    for number in range(first_event, events.count):
        event = events.ring[number % EVENT_RING]
        is_launch = event.kind == EventKind.SHOT or event.kind == EventKind.BEAM
        if is_launch and event.actor == scene.seat:
            _note_launch(log, last, scene, event)
    for index in range(scene.missile_count):
        missile = scene.missiles[index]
        is_near = length(missile.position - scene.own.body.position) < _INCOMING_M
        if missile.owner == scene.seat or (is_near and is_explosive(missile.weapon)):
            _follow(log, last, scene, arena, missile)
    for index in range(log.count):
        shot = log.shots[index]
        if shot.is_flying and not shot.is_in_frame:
            _finish_flight(shot, last, scene, arena)
        shot.is_in_frame = False
    for number in range(first_event, events.count):
        event = events.ring[number % EVENT_RING]
        # A burst on a player is the server's word, which would always agree with itself.
        is_burst = event.kind == EventKind.BLAST and event.target == NOBODY
        if is_burst and event.actor == scene.seat and is_explosive(event.detail):
            _note_burst(log, last, scene, arena, event)
