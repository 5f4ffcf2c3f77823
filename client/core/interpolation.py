"""Entity interpolation: where remote players are drawn, between their updates."""

import math

from jetfall.client.core.extrapolation import extrapolate_player
from jetfall.client.core.replica import Replica, search_history
from jetfall.client.core.scene import RenderPlayer
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.limits import MAX_INTERPOLATION_DELAY_TICKS, TICK_S
from jetfall.shared.sim.math.angles import TURN, signed_angle
from jetfall.shared.sim.math.vectors import clamp, length, lerp
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.wire.dead_reckoning import Motion, extrapolate
from jetfall.shared.wire.player_state import player_state_at
from jetfall.shared.wire.records import (
    AIM_SHIFT,
    HEALTH_LEVELS,
    NO_TICK,
    SNAPSHOT_RING,
    RemotePlayerState,
)

_BLEND_TICKS = 3
_DISCONTINUITY_M = 0.25  # a miss this large happened at once, and is not spread over earlier ticks
_SPAWNING_SPEED = 4.0  # two ticks of running. Drawn early, such a player could not yet be hit
_SMOOTHING_S = 0.05
_MAX_SMOOTHED_M = 25.0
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
def _motion_between(
    before: RemotePlayerState, after: RemotePlayerState, tuning: Tuning, tick: float
) -> Motion:
    """The extrapolation is within tolerance until `after`, so the curve starts only near it."""
    error_m = length(extrapolate(before, tuning, after.tick).position - after.position)
    span = min(after.tick - before.tick, _BLEND_TICKS if error_m < _DISCONTINUITY_M else 1)
    if tick <= after.tick - span:
        return extrapolate(before, tuning, tick)
    start = extrapolate(before, tuning, after.tick - span)
    end = Motion(after.position, after.velocity)
    return hermite(start, end, span * TICK_S, 1.0 - (after.tick - tick) / span)


@kernel
def apply_player_state(player: RenderPlayer, state: RemotePlayerState) -> None:
    player.shown, player.life, player.team = state.shown, state.life, state.team
    player.frame, player.weapon, player.move_flags = state.frame, state.weapon, state.move_flags
    player.health = state.health / HEALTH_LEVELS
    player.protected, player.marked = state.protected, state.marked
    player.yaw = (state.yaw << AIM_SHIFT) + _HALF_AIM_STEP
    player.pitch = (state.pitch << AIM_SHIFT) + _HALF_AIM_STEP
    player.position, player.velocity = state.position, state.velocity


@kernel
def _interpolate_aim(
    player: RenderPlayer, before: RemotePlayerState, after: RemotePlayerState, tick: float
) -> None:
    span = min(after.tick - before.tick, _BLEND_TICKS)
    share = clamp(1.0 - (after.tick - tick) / span, 0.0, 1.0)
    turn = signed_angle((after.yaw - before.yaw) << AIM_SHIFT)
    player.yaw = (player.yaw + int(turn * share)) & (TURN - 1)
    player.pitch += int(((after.pitch - before.pitch) << AIM_SHIFT) * share)


@kernel
def drawable_tick(replica: Replica, tick: float) -> float:
    newest = replica.newest_tick
    return clamp(tick, max(0, newest - SNAPSHOT_RING // 4), newest + replica.extrapolation_ticks)


@kernel
def _place_newly_visible(player: RenderPlayer, replica: Replica, seat: int, tick: float) -> None:
    """Draws a player who is no longer culled at once, extrapolated back from the first update."""
    history, whole = replica.update_histories[seat], int(tick)
    last = min(history.newest_tick, whole + MAX_INTERPOLATION_DELAY_TICKS + 1)
    first = search_history(history, whole + 1, last + 1, 1)
    state = player_state_at(replica.player_states, seat, first)
    has_just_spawned = state.protected and length(state.velocity) < _SPAWNING_SPEED
    player.shown = first != NO_TICK and state.shown and not has_just_spawned
    if player.shown:
        apply_player_state(player, state)
        player.position, player.velocity = extrapolate(state, replica.world.tuning, tick)


@kernel
def _place_by_updates(player: RenderPlayer, replica: Replica, seat: int, tick: float) -> None:
    history, tuning, whole = replica.update_histories[seat], replica.world.tuning, int(tick)
    newest, forgotten = history.newest_tick, max(-1, replica.newest_tick - SNAPSHOT_RING)
    earlier = search_history(history, min(whole, newest), forgotten, -1)
    before = player_state_at(replica.player_states, seat, earlier)
    if earlier == NO_TICK or not before.shown:
        _place_newly_visible(player, replica, seat, tick)
        return
    apply_player_state(player, before)
    later = search_history(history, whole + 1, min(newest, whole + _BLEND_TICKS) + 1, 1)
    after = player_state_at(replica.player_states, seat, later)
    # A new life is a clean cut, however near it begins.
    if later != NO_TICK and after.shown and after.life == before.life:
        player.position, player.velocity = _motion_between(before, after, tuning, tick)
        _interpolate_aim(player, before, after, tick)
    else:
        player.position, player.velocity = extrapolate(before, tuning, tick)


@kernel
def interpolate_player(
    player: RenderPlayer, replica: Replica, arena: Arena, seat: int, tick: float
) -> None:
    """The server vouches for dead reckoning only as far as the newest snapshot."""
    _place_by_updates(player, replica, seat, min(tick, replica.newest_tick))
    if player.shown and tick > replica.newest_tick:
        extrapolate_player(player, replica, arena, tick - replica.newest_tick)


@kernel
def draw_remote_player(
    replica: Replica, arena: Arena, seat: int, last_tick: float, elapsed_s: float
) -> None:
    """If a snapshot has changed where the last frame should have drawn it, that step fades."""
    player, smoothing = replica.scene.figures[seat], replica.smoothings[seat]
    if smoothing.life and replica.has_new_snapshot:
        interpolate_player(player, replica, arena, seat, last_tick)
        if player.shown and player.life == smoothing.life:
            smoothing.offset += smoothing.position - player.position
    interpolate_player(player, replica, arena, seat, replica.scene.tick)
    life = player.life if player.shown else 0
    is_cut = life != smoothing.life or length(smoothing.offset) > _MAX_SMOOTHED_M
    smoothing.offset *= 0.0 if is_cut else math.exp(-elapsed_s / _SMOOTHING_S)
    smoothing.life, smoothing.position = life, player.position
    player.position += smoothing.offset
