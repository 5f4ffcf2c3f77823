"""Update priority: a snapshot carries the players whose dead-reckoning error is too large."""

from jetfall.server.core.replication.baselines import MAX_AGE, Baselines, record_sent, sent_age
from jetfall.server.core.replication.client_state import (
    LOST_AFTER_TICKS,
    ClientState,
    PendingUpdates,
    ReplicationState,
    SentSnapshot,
    budget_bits,
    redundancy_for,
)
from jetfall.server.core.replication.delta_cache import (
    NOT_SHOWN,
    DeltaCache,
    write_cached_delta,
)
from jetfall.server.core.replication.extrapolation_error import columns_at, error_place, position_in
from jetfall.server.core.replication.interest_management import LINGER_TICKS
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.enums import NOBODY, Button
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.state import World
from jetfall.shared.sim.weapons.hitboxes import extrapolation_tolerance
from jetfall.shared.wire.bit_stream import Section, end_section, serialise_bool
from jetfall.shared.wire.records import MAX_BASELINE_AGE
from jetfall.shared.wire.snapshots import MAX_PART_BYTES

# A priority says how wrong the client's picture is, where 1 is the most that we allow.
_MUST_SEND = 8.0
_URGENT = 3.0
_TOLERABLE = 1.0
_MAX_AIM_PRIORITY = 1.5
_ZOOM_TOLERANCE_SHARE = 0.5
_AIM_STEPS_PER_M = 0.3  # the turn that goes unnoticed grows with distance
_FIRING_AIM_STEPS = 3.0


@kernel
def _priority(
    error_m: float, aim_steps: float, is_firing: bool, distance_m: float, zoom: bool
) -> float:
    tolerance_m = extrapolation_tolerance(distance_m) * (_ZOOM_TOLERANCE_SHARE if zoom else 1.0)
    usual = 2.0 + distance_m * _AIM_STEPS_PER_M
    of_a_shooter = min(usual, _FIRING_AIM_STEPS + distance_m * (_AIM_STEPS_PER_M / 10))
    turned = min(aim_steps / (of_a_shooter if is_firing else usual), _MAX_AIM_PRIORITY)
    return max(error_m / tolerance_m, turned)


@kernel
def _update_shown(delta_cache: DeltaCache, client: ClientState, world: World) -> None:
    """The loops over seats in this file have no branches, so that they can be vectorised."""
    baselines, viewer = client.baselines, client.seat
    team = 0 if viewer == NOBODY else world.players[viewer].team
    carrier = world.match_state.flags[team].carrier
    unseen = NOBODY if client.on_autopilot else viewer
    now = columns_at(delta_cache.errors, delta_cache.tick)
    for seat in range(delta_cache.seat_limit):
        is_visible = baselines.visible_age[seat] < LINGER_TICKS
        is_always_relevant = (
            (viewer == NOBODY)
            | (now.team[seat] == team)
            | (now.marked[seat] != 0)
            | (seat == carrier)
        )
        shown = (now.shown[seat] != 0) & (seat != unseen) & (is_always_relevant | is_visible)
        baselines.changed_age[seat] *= shown == baselines.shown[seat]
        baselines.shown[seat] = shown


@kernel
def _held_age(baselines: Baselines, seat: int, lost_age: int, copies: int) -> int:
    """Of the newest player update that the client can be counted on to have.

    `NOT_SHOWN` if it lacks one, and 0 if it needs none.
    """
    shown, acked = baselines.shown[seat] != 0, baselines.acked_age[seat] + 0
    last_copy = sent_age(baselines, seat, max(copies - 1, 0))
    held = min(acked, MAX_AGE if sent_age(baselines, seat, 0) >= lost_age else last_copy)
    # Without its first update a player is not drawn at all, so that one goes until it lands.
    is_behind = (acked if shown & (copies > 1) else held) > baselines.changed_age[seat]
    return NOT_SHOWN if is_behind else min(held, NOT_SHOWN) * shown


@kernel
def _rate_seats(
    pending: PendingUpdates, delta_cache: DeltaCache, client: ClientState, feet: Vec3
) -> None:
    errors, copies = delta_cache.errors, redundancy_for(client)
    lost_age = delta_cache.tick - client.acked_tick + LOST_AFTER_TICKS
    for seat in range(delta_cache.seat_limit):
        pending.held_ages[seat] = _held_age(client.baselines, seat, lost_age, copies)
    now, zoom = columns_at(errors, delta_cache.tick), client.queue.last_real.buttons & Button.ZOOM
    for seat in range(delta_cache.seat_limit):
        place = error_place(seat, pending.held_ages[seat])
        pending.errors_m[seat] = errors.position_m[place]
        pending.aim_steps[seat] = errors.aim_steps[place]
    for seat in range(delta_cache.seat_limit):
        distance_m, is_firing = length(position_in(now, seat) - feet), now.firing[seat] != 0
        priority = _priority(
            pending.errors_m[seat], pending.aim_steps[seat], is_firing, distance_m, zoom != 0
        )
        priority = _MUST_SEND if pending.held_ages[seat] == NOT_SHOWN else priority
        pending.ranks[seat] = (
            (priority >= _TOLERABLE) + (priority >= _URGENT) + (priority >= _MUST_SEND)
        )


@kernel
def prioritise_updates(
    replication: ReplicationState, client: ClientState, world: World, feet: Vec3
) -> None:
    """Lists in `replication.pending` the seats that need a player update."""
    delta_cache, pending = replication.delta_cache, replication.pending
    _update_shown(delta_cache, client, world)
    _rate_seats(pending, delta_cache, client, feet)
    count = 0
    for seat in range(delta_cache.seat_limit):
        pending.seats[count] = seat
        count += pending.ranks[seat] > 0
    for rank in range(len(pending.counts)):
        pending.counts[rank] = 0
    for place in range(count):
        seat = pending.seats[place]
        rank = pending.ranks[seat]
        pending.seats[rank * MAX_PLAYERS + pending.counts[rank]] = seat
        pending.counts[rank] += 1


@kernel
def _write_update(
    replication: ReplicationState, client: ClientState, sent: SentSnapshot, seat: int
) -> None:
    baselines = client.baselines
    # Only a player update from the present time of being shown can be a baseline.
    has_baseline = baselines.acked_age[seat] <= min(baselines.changed_age[seat], MAX_BASELINE_AGE)
    age = baselines.acked_age[seat] if has_baseline else 0
    write_cached_delta(
        replication.delta_cache, replication.out, seat, age if baselines.shown[seat] else NOT_SHOWN
    )
    record_sent(baselines, seat)
    sent.seats[sent.seat_count] = seat
    sent.seat_count += 1


@kernel
def write_player_updates(
    replication: ReplicationState, client: ClientState, sent: SentSnapshot
) -> None:
    bits = replication.out
    room_bits = min(budget_bits(client), bits.limit - MAX_PART_BYTES * 8)
    pending = replication.pending
    for rank in range(len(pending.counts) - 1, 0, -1):
        count = pending.counts[rank]
        first = replication.delta_cache.tick % max(1, count)  # so a tight budget starves no seat
        for turn in range(first, first + count):
            if bits.position < room_bits or not sent.seat_count:
                place = rank * MAX_PLAYERS + (turn if turn < count else turn - count)
                _write_update(replication, client, sent, pending.seats[place])
    serialise_bool(bits, False)
    end_section(bits, Section.OTHERS)
