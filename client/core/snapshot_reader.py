"""Decodes a snapshot into the replica."""

from jetfall.client.core.replica import (
    MAX_EVENTS_PER_SNAPSHOT,
    Replica,
    SnapshotResult,
    add_to_history,
    local_state_at,
)
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, copy_into, scratch_copy
from jetfall.shared.limits import TEAMS
from jetfall.shared.sim.enums import FRAMES, NOBODY, DropReason, EventKind, FlagState
from jetfall.shared.sim.events import is_flag_event, is_weapon_fire
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.state import Event
from jetfall.shared.sim.weapons.definitions import WEAPONS
from jetfall.shared.wire.bit_stream import (
    Section,
    end_section,
    is_fully_read,
    serialise_bool,
    start_reading,
)
from jetfall.shared.wire.player_state import player_state_at
from jetfall.shared.wire.records import ACK_BITS, MAX_BASELINE_AGE, NO_TICK
from jetfall.shared.wire.snapshots import (
    MAX_SPEED,
    blank_event,
    serialise_event,
    serialise_header,
    serialise_local_state,
    serialise_player_state,
    serialise_update_header,
)


@kernel
def _is_valid_event(event: Event) -> bool:
    """The wire's ranges fit every kind of event. These are the narrower ones of each kind."""
    kind = event.kind
    if event.actor == NOBODY and kind != EventKind.FLAG_RETURNED:
        return False
    if is_weapon_fire(event):
        is_too_fast = kind == EventKind.SHOT and length(event.vector) > MAX_SPEED
        return event.detail < WEAPONS and not is_too_fast
    if kind == EventKind.REFIT or kind == EventKind.SPAWN:
        return event.detail < FRAMES
    if is_flag_event(event):
        most = int(FlagState.DROPPED) if kind == EventKind.FLAG_TAKEN else int(DropReason.LEFT)
        return 0 <= event.target < TEAMS and event.detail <= most
    return event.target != NOBODY


@kernel
def _read_events(replica: Replica) -> None:
    bits = replica.incoming
    replica.received_event_count = 0
    while serialise_bool(bits, False):
        event = replica.received_events[replica.received_event_count]
        blank_event(event)
        serialise_event(bits, event, replica.header.tick)
        if event.tick > replica.newest_tick:  # or else an earlier snapshot told of it
            replica.received_event_count += 1
        if replica.received_event_count == MAX_EVENTS_PER_SNAPSHOT or not _is_valid_event(event):
            bits.failed = True
    end_section(bits, Section.EVENTS)


@kernel
def _read_player_updates(replica: Replica) -> None:
    bits, tick = replica.incoming, replica.header.tick
    while serialise_bool(bits, False):
        seat, age = serialise_update_header(bits, 0, 0, replica.header.seat_bits)
        baseline = scratch_copy(player_state_at(replica.player_states, seat, tick - age))
        if age == 0:
            clear(baseline)
        elif age > MAX_BASELINE_AGE or baseline.tick != tick - age:
            bits.failed = True
        state = scratch_copy(baseline)
        serialise_player_state(bits, state, baseline, age)
        if not bits.failed:
            state.tick = tick
            copy_into(player_state_at(replica.player_states, seat, tick), state)
            add_to_history(replica.update_histories[seat], tick)
            replica.seat_limit = max(replica.seat_limit, seat + 1)
    end_section(bits, Section.OTHERS)


@kernel
def decode_snapshot(replica: Replica, payload: bytes) -> int:
    """Returns MALFORMED, UNUSABLE, OUT_OF_ORDER, or RECONCILED for the newest so far."""
    bits, header = replica.incoming, replica.header
    start_reading(bits, payload)
    serialise_header(bits, header, max(replica.newest_tick, replica.first_tick))
    if bits.failed:
        return SnapshotResult.MALFORMED
    age = header.baseline_age
    baseline = scratch_copy(local_state_at(replica, header.tick - age))
    is_stale = header.tick < max(replica.first_tick, replica.newest_tick - ACK_BITS // 2)
    if is_stale or (age and baseline.tick != header.tick - age):
        return SnapshotResult.UNUSABLE
    if age == 0:
        clear(baseline)
    local = scratch_copy(baseline)
    serialise_local_state(bits, local, baseline, age)
    _read_events(replica)
    _read_player_updates(replica)
    if not is_fully_read(bits):
        return SnapshotResult.MALFORMED
    local.tick = header.tick
    copy_into(local_state_at(replica, header.tick), local)
    return (
        SnapshotResult.RECONCILED
        if header.tick > replica.newest_tick
        else SnapshotResult.OUT_OF_ORDER
    )


@kernel
def record_arrival(replica: Replica, tick: int) -> None:
    gap = tick - replica.newest_tick
    if gap < 0:
        replica.earlier_snapshots |= 1 << -gap - 1
    elif gap > 0:
        is_far = gap > ACK_BITS or replica.newest_tick == NO_TICK
        shifted = 0 if is_far else (replica.earlier_snapshots << 1 | 1) << gap - 1
        replica.newest_tick, replica.earlier_snapshots = tick, shifted & (2**ACK_BITS - 1)
