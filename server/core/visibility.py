"""Which enemies a player could see or hear. The rest are withheld, against wall hacks.

The test errs toward showing. It ignores structures, and looks from wherever the client's
prediction may take the eye before a later snapshot could tell it of anybody more.
"""

from typing import NamedTuple

from jetfall.server.core.gazette import Gazette, is_jolted, sighting_of
from jetfall.server.core.knowledge import Knowledge
from jetfall.server.core.recipients import Recipient
from jetfall.server.core.viewpoint import REVIEW_TICKS, Viewpoint, above_ground, viewpoint_of
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.state import World
from jetfall.shared.sim.terrain import clearance
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.vectors import UP, cross, length, lerp, unit
from jetfall.shared.wire.records import Sighting

HEARING_M = 80.0
LINGER_TICKS = 24  # a player who was visible stays so for this long, without a test
_BODY_SPARE_M = 1.0  # above and beside a body: its width, and a swerve between two reviews
_SIDE_DROP = 0.58  # an eye that strays aside rises less; this is an octagon around its reach
_SAMPLE_M = 12.0
_MAX_SAMPLES = 32
_DEEP_ENOUGH_M = 10.0


class Sightline(NamedTuple):
    eye: Vec3
    target: Vec3
    stray_m: float  # how far to either side the eye may be


@kernel
def _is_buried(arena: Arena, line: Sightline, share: float) -> bool:
    """Whether the line is underground this far along, and those to either side of it are too."""
    point = lerp(line.eye, line.target, share)
    if share == 0.0 or clearance(arena, point) >= 0.0:
        return False
    stray_m = line.stray_m * (1.0 - share)
    aside = unit(cross(line.target - line.eye, UP)) * (stray_m + _BODY_SPARE_M * share)
    point -= UP * (stray_m * _SIDE_DROP)
    return max(clearance(arena, point + aside), clearance(arena, point - aside)) < 0.0


@kernel
def _find_ridge(arena: Arena, line: Sightline) -> float:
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
def _ridge_hides(arena: Arena, line: Sightline, knowledge: Knowledge, seat: int) -> bool:
    """The ridge that hid this player last time usually still does."""
    if _is_buried(arena, line, knowledge.ridge_share[seat]):
        return True
    share = knowledge.ridge_share[seat] = _find_ridge(arena, line)
    return _is_buried(arena, line, share)


@kernel
def _sightlines(
    arena: Arena, tuning: Tuning, viewpoint: Viewpoint, other: Sighting
) -> tuple[Sightline, Sightline]:
    """Now, and when the next review takes over."""
    top = UP * (tuning.frames[other.frame].height + _BODY_SPARE_M)
    later = above_ground(arena, other.position + other.velocity * (REVIEW_TICKS * TICK_S))
    return (
        Sightline(viewpoint.lookout, other.position + top, viewpoint.stray_m),
        Sightline(viewpoint.later_lookout, later + top, viewpoint.stray_m),
    )


@kernel
def review_enemies(gazette: Gazette, recipient: Recipient, world: World, arena: Arena) -> None:
    """Renews `sensed_age`. Players take turns, but a jolt to either party does not wait."""
    tick, viewer = gazette.tick, recipient.seat
    has_turn = (tick + viewer) % REVIEW_TICKS == 0 or recipient.reviewed_tick != tick - 1
    reviews_all, recipient.reviewed_tick = has_turn or is_jolted(gazette, viewer), tick
    viewpoint, team = viewpoint_of(recipient, world, arena), world.players[viewer].team
    for place in range(gazette.seat_limit if reviews_all else gazette.jolted_count):
        seat = place if reviews_all else gazette.jolted_seats[place]
        other, knowledge = sighting_of(gazette, seat, 0), recipient.knowledge
        lapses_soon = knowledge.sensed_age[seat] >= LINGER_TICKS - REVIEW_TICKS
        if other.shown & (other.team != team) & lapses_soon:
            now, later = _sightlines(arena, world.tuning, viewpoint, other)
            if not (
                length(other.position - viewpoint.feet) >= HEARING_M
                and _ridge_hides(arena, later, knowledge, seat)
                and _ridge_hides(arena, now, knowledge, seat)
            ):
                knowledge.sensed_age[seat] = 0
