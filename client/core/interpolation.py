"""Other players between their sightings."""

from jetfall.client.core.replica import Replica, search_track
from jetfall.client.core.scene import Figure
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.limits import DRAW_DELAY_TICKS, EXTRAPOLATION_TICKS, TICK_S
from jetfall.shared.sim.angles import TURN, signed_angle
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.vectors import clamp, length, lerp
from jetfall.shared.wire.reckoning import Motion, reckon
from jetfall.shared.wire.records import (
    AIM_SHIFT,
    HEALTH_LEVELS,
    NO_TICK,
    SNAPSHOT_RING,
    Sighting,
)
from jetfall.shared.wire.sighting import sighting_at

_BLEND_TICKS = 3  # under the drawing delay, so that a new sighting never changes the present
_JOLT_M = 0.25  # a miss this large happened at once, and is not spread over earlier ticks
_SPAWNING_SPEED = 4.0  # two ticks of running. Drawn early, such a player could not yet be hit
_HALF_AIM_STEP = 1 << AIM_SHIFT - 1


@kernel
def hermite(start: Motion, end: Motion, seconds: float, fraction: float) -> Motion:
    """The cubic that meets both positions with both velocities."""
    rest = 1.0 - fraction
    eased = fraction * fraction * (3.0 - 2.0 * fraction)
    bend = (start.velocity * rest - end.velocity * fraction) * (fraction * rest * seconds)
    position = lerp(start.position, end.position, eased) + bend
    return Motion(position, lerp(start.velocity, end.velocity, fraction))


@kernel
def _motion_between(before: Sighting, after: Sighting, tuning: Tuning, tick: float) -> Motion:
    """The server vouches for the reckoning until `after`, so the curve starts only near there."""
    miss_m = length(reckon(before, tuning, after.tick).position - after.position)
    span = min(after.tick - before.tick, _BLEND_TICKS if miss_m < _JOLT_M else 1)
    if tick <= after.tick - span:
        return reckon(before, tuning, tick)
    start, end = reckon(before, tuning, after.tick - span), Motion(after.position, after.velocity)
    return hermite(start, end, span * TICK_S, 1.0 - (after.tick - tick) / span)


@kernel
def show_sighting(figure: Figure, sighting: Sighting) -> None:
    figure.shown, figure.life, figure.team = sighting.shown, sighting.life, sighting.team
    figure.frame, figure.weapon, figure.stance = sighting.frame, sighting.weapon, sighting.stance
    figure.health = sighting.health / HEALTH_LEVELS
    figure.protected, figure.marked = sighting.protected, sighting.marked
    figure.yaw = (sighting.yaw << AIM_SHIFT) + _HALF_AIM_STEP
    figure.pitch = (sighting.pitch << AIM_SHIFT) + _HALF_AIM_STEP
    figure.position, figure.velocity = sighting.position, sighting.velocity


@kernel
def _turn_toward(figure: Figure, before: Sighting, after: Sighting, tick: float) -> None:
    span = min(after.tick - before.tick, _BLEND_TICKS)
    share = clamp(1.0 - (after.tick - tick) / span, 0.0, 1.0)
    turn = signed_angle((after.yaw - before.yaw) << AIM_SHIFT)
    figure.yaw = (figure.yaw + int(turn * share)) & (TURN - 1)
    figure.pitch += int(((after.pitch - before.pitch) << AIM_SHIFT) * share)


@kernel
def drawable_tick(replica: Replica, tick: float) -> float:
    newest = replica.newest_tick
    return clamp(tick, max(0, newest - SNAPSHOT_RING // 4), newest + EXTRAPOLATION_TICKS)


@kernel
def _place_newcomer(figure: Figure, replica: Replica, seat: int, tick: float) -> None:
    """One who is no longer withheld is drawn at once, reckoned back from the first sighting."""
    track, whole = replica.tracks[seat], int(tick)
    last = min(track.newest_tick, whole + DRAW_DELAY_TICKS + 1)
    first = search_track(track, whole + 1, last + 1, 1)
    sighting = sighting_at(replica.sightings, seat, first)
    has_just_spawned = sighting.protected and length(sighting.velocity) < _SPAWNING_SPEED
    figure.shown = first != NO_TICK and sighting.shown and not has_just_spawned
    if figure.shown:
        show_sighting(figure, sighting)
        figure.position, figure.velocity = reckon(sighting, replica.world.tuning, tick)


@kernel
def place_figure(figure: Figure, replica: Replica, seat: int, tick: float) -> None:
    track, tuning, whole = replica.tracks[seat], replica.world.tuning, int(tick)
    newest, forgotten = track.newest_tick, max(-1, replica.newest_tick - SNAPSHOT_RING)
    earlier = search_track(track, min(whole, newest), forgotten, -1)
    before = sighting_at(replica.sightings, seat, earlier)
    if earlier == NO_TICK or not before.shown:
        _place_newcomer(figure, replica, seat, tick)
        return
    show_sighting(figure, before)
    later = search_track(track, whole + 1, min(newest, whole + _BLEND_TICKS) + 1, 1)
    after = sighting_at(replica.sightings, seat, later)
    # A new life is a clean cut, however near it begins.
    if later != NO_TICK and after.shown and after.life == before.life:
        figure.position, figure.velocity = _motion_between(before, after, tuning, tick)
        _turn_toward(figure, before, after, tick)
    else:
        figure.position, figure.velocity = reckon(before, tuning, tick)
