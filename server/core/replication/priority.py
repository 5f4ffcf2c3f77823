"""Update priority: a snapshot carries the players whose dead-reckoning error is too large."""

from jetfall.server.core.replication.baselines import MAX_AGE, Baselines, record_sent, sent_age
from jetfall.server.core.replication.client_state import (
    LOST_AFTER_TICKS,
    ClientState,
    ReplicationState,
    SentSnapshot,
    budget_bits,
    redundancy_for,
)
from jetfall.server.core.replication.delta_cache import (
    NOT_SHOWN,
    DeltaCache,
    ExtrapolationError,
    error_of,
    player_state_of,
    write_cached_delta,
)
from jetfall.server.core.replication.interest_management import LINGER_TICKS
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY, Button
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.state import World
from jetfall.shared.sim.weapons.hitboxes import extrapolation_tolerance
from jetfall.shared.wire.bit_stream import Section, end_section, serialise_bool
from jetfall.shared.wire.records import MAX_BASELINE_AGE, MoveFlags, RemotePlayerState
from jetfall.shared.wire.snapshots import MAX_PART_BYTES

_MUST_SEND = 8.0
_TOLERABLE = 1.0
_PRIORITY_PASSES = (_MUST_SEND, 3.0, _TOLERABLE)
_MAX_AIM_PRIORITY = 1.5
_ZOOM_TOLERANCE_SHARE = 0.5
_AIM_STEPS_PER_M = 0.3  # the turn that goes unnoticed grows with distance
_FIRING_AIM_STEPS = 3.0


@kernel
def _priority(
    error: ExtrapolationError, now: RemotePlayerState, distance_m: float, zoom: bool
) -> float:
    """How wrong the client's picture is, where 1 is the most that we allow."""
    tolerance_m = extrapolation_tolerance(distance_m) * (_ZOOM_TOLERANCE_SHARE if zoom else 1.0)
    unnoticed = 2.0 + distance_m * _AIM_STEPS_PER_M
    if now.move_flags & MoveFlags.FIRING:
        unnoticed = min(unnoticed, _FIRING_AIM_STEPS + distance_m * (_AIM_STEPS_PER_M / 10))
    turned = min(error.aim_steps / unnoticed, _MAX_AIM_PRIORITY)
    return max(max(error.position_m / tolerance_m, turned), error.staleness)


@kernel
def _update_shown(delta_cache: DeltaCache, client: ClientState, world: World) -> None:
    """`&` and `|` keep the loop free of branches that no processor could guess."""
    baselines, viewer = client.baselines, client.seat
    team = 0 if viewer == NOBODY else world.players[viewer].team
    carrier, unseen = (
        world.match_state.flags[team].carrier,
        NOBODY if client.on_autopilot else viewer,
    )
    for seat in range(delta_cache.seat_limit):
        now, is_visible = (
            player_state_of(delta_cache, seat, 0),
            baselines.visible_age[seat] < LINGER_TICKS,
        )
        is_always_relevant = (
            (viewer == NOBODY) | (now.team == team) | now.marked | (seat == carrier)
        )
        shown = now.shown & (seat != unseen) & (is_always_relevant | is_visible)
        if shown != baselines.shown[seat]:
            baselines.shown[seat], baselines.changed_age[seat] = shown, 0


@kernel
def _held_age(baselines: Baselines, seat: int, lost_age: int, copies: int) -> int:
    """Of the newest player update that the client can be counted on to have.

    `NOT_SHOWN` if it lacks one, and 0 if it needs none.
    """
    shown, acked = baselines.shown[seat] != 0, baselines.acked_age[seat] + 0
    newest_is_lost = sent_age(baselines, seat, 0) >= lost_age
    held = min(acked, MAX_AGE if newest_is_lost else sent_age(baselines, seat, copies - 1))
    # Without its first update a player is not drawn at all, so that one goes until it lands.
    is_behind = (acked if shown & (copies > 1) else held) > baselines.changed_age[seat]
    return NOT_SHOWN if is_behind else min(held, NOT_SHOWN) * shown


@kernel
def _list_candidates(replication: ReplicationState, client: ClientState) -> None:
    """Those who are shown, or whose removal must be sent."""
    count, copies = 0, redundancy_for(client)
    lost_age = replication.delta_cache.tick - client.acked_tick + LOST_AFTER_TICKS
    for seat in range(replication.delta_cache.seat_limit):
        age = _held_age(client.baselines, seat, lost_age, copies)
        replication.pending[count].seat, replication.pending[count].age = seat, age
        count += age > 0
    replication.pending_count = count


@kernel
def prioritise_updates(
    replication: ReplicationState, client: ClientState, world: World, feet: Vec3
) -> None:
    """Lists in `replication.pending` the seats that need a player update."""
    _update_shown(replication.delta_cache, client, world)
    _list_candidates(replication, client)
    count, zoom = 0, client.queue.last_real.buttons & Button.ZOOM != 0
    for place in range(replication.pending_count):
        seat, age, priority = (
            replication.pending[place].seat,
            replication.pending[place].age,
            _MUST_SEND,
        )
        if age != NOT_SHOWN:
            now, error = (
                player_state_of(replication.delta_cache, seat, 0),
                error_of(replication.delta_cache, seat, age),
            )
            priority = _priority(error, now, length(now.position - feet), zoom)
        replication.pending[count].seat, replication.pending[count].priority = seat, priority
        count += priority >= _TOLERABLE
    replication.pending_count = count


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
    # So that a tight budget starves no seat.
    first = replication.delta_cache.tick % max(1, replication.pending_count)
    for least_priority in _PRIORITY_PASSES:
        for turn in range(first, first + replication.pending_count):
            update = replication.pending[
                turn if turn < replication.pending_count else turn - replication.pending_count
            ]
            if update.priority >= least_priority and (
                bits.position < room_bits or not sent.seat_count
            ):
                _write_update(replication, client, sent, update.seat)
                update.priority = 0.0
    serialise_bool(bits, False)
    end_section(bits, Section.OTHERS)
