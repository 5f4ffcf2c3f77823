"""Interest management: enemies that a player cannot see or hear are culled, against wall hacks.

The test errs toward showing. It ignores structures, and looks from wherever the client's prediction
may take the eye before a later snapshot could tell it of anybody more.
"""

from typing import NamedTuple

from jetfall.server.core.replication.client_state import ClientState
from jetfall.server.core.replication.delta_cache import (
    DeltaCache,
    has_discontinuity,
    player_state_of,
)
from jetfall.server.core.replication.eye_bounds import (
    VISIBILITY_TICKS,
    EyeBounds,
    eye_bounds_of,
)
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.math.vectors import UP, cross, length, lerp, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.terrain import above_ground, clearance
from jetfall.shared.sim.state import World
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.wire.records import RemotePlayerState

HEARING_M = 80.0
LINGER_TICKS = 24  # a player who was visible stays so for this long, without a test
_BODY_SPARE_M = 1.0  # above and beside a body: its width, and a swerve between two tests
_SIDE_DROP = 0.58  # an eye that strays aside rises less; this is an octagon around its reach
_SAMPLE_M = 12.0
_MAX_SAMPLES = 32
_DEEP_ENOUGH_M = 10.0


class Sightline(NamedTuple):
    eye: Vec3
    target: Vec3
    margin_m: float  # how far to either side the eye may be


@kernel
def _is_underground(arena: Arena, line: Sightline, share: float) -> bool:
    """Whether the line is underground this far along, and those to either side of it are too."""
    point = lerp(line.eye, line.target, share)
    if share == 0.0 or clearance(arena, point) >= 0.0:
        return False
    margin_m = line.margin_m * (1.0 - share)
    aside = normalise(cross(line.target - line.eye, UP)) * (margin_m + _BODY_SPARE_M * share)
    point -= UP * (margin_m * _SIDE_DROP)
    return max(clearance(arena, point + aside), clearance(arena, point - aside)) < 0.0


@kernel
def _find_occluder(arena: Arena, line: Sightline) -> float:
    """How far along the line is well underground, or 0. Samples can miss a ridge, no more."""
    step = max(_SAMPLE_M / length(line.target - line.eye), 1.0 / _MAX_SAMPLES)
    share, deepest_share, deepest_m = step, 0.0, 0.0
    while share < 1.0 and deepest_m > -_DEEP_ENOUGH_M:
        gap_m = clearance(arena, lerp(line.eye, line.target, share))
        if gap_m < deepest_m:
            deepest_share, deepest_m = share, gap_m
        share += step
    return deepest_share


@kernel
def _is_occluded(arena: Arena, line: Sightline, client: ClientState, seat: int) -> bool:
    """The ridge that hid this player last time usually still does."""
    if _is_underground(arena, line, client.occluder_shares[seat]):
        return True
    share = client.occluder_shares[seat] = _find_occluder(arena, line)
    return _is_underground(arena, line, share)


@kernel
def _sightlines(
    arena: Arena, tuning: Tuning, bounds: EyeBounds, other: RemotePlayerState
) -> tuple[Sightline, Sightline]:
    """Now, and when the next test takes over."""
    top = UP * (tuning.frames[other.frame].height + _BODY_SPARE_M)
    later = above_ground(arena, other.position + other.velocity * (VISIBILITY_TICKS * TICK_S))
    return (
        Sightline(bounds.highest_eye, other.position + top, bounds.margin_m),
        Sightline(bounds.later_highest_eye, later + top, bounds.margin_m),
    )


@kernel
def update_visibility(
    delta_cache: DeltaCache, client: ClientState, world: World, arena: Arena
) -> None:
    """Renews `visible_age`.

    Players take turns, but a discontinuity to either party does not wait.
    """
    tick, viewer = delta_cache.tick, client.seat
    has_turn = (tick + viewer) % VISIBILITY_TICKS == 0 or client.visibility_tick != tick - 1
    tests_all, client.visibility_tick = has_turn or has_discontinuity(delta_cache, viewer), tick
    bounds, team = eye_bounds_of(client, world, arena), world.players[viewer].team
    for place in range(delta_cache.seat_limit if tests_all else delta_cache.discontinuity_count):
        seat = place if tests_all else delta_cache.discontinuity_seats[place]
        other, baselines = player_state_of(delta_cache, seat, 0), client.baselines
        expires_soon = baselines.visible_age[seat] >= LINGER_TICKS - VISIBILITY_TICKS
        if other.shown & (other.team != team) & expires_soon:
            now, later = _sightlines(arena, world.tuning, bounds, other)
            if not (
                length(other.position - bounds.feet) >= HEARING_M
                and _is_occluded(arena, later, client, seat)
                and _is_occluded(arena, now, client, seat)
            ):
                baselines.visible_age[seat] = 0
