"""Reads a snapshot into the replica."""

from jetfall.client.core.replica import (
    MAX_EVENTS_PER_SNAPSHOT,
    Replica,
    Verdict,
    add_to_track,
    view_at,
)
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, copy_into, scratch_copy
from jetfall.shared.limits import TEAMS
from jetfall.shared.sim.codes import FRAMES, NOBODY, WEAPONS, Drop, FlagState, Happening
from jetfall.shared.sim.state import Event
from jetfall.shared.sim.vectors import length
from jetfall.shared.wire.bits import Section, code_flag, end_section, is_read_whole, start_reading
from jetfall.shared.wire.records import ACK_BITS, MAX_BASELINE_AGE, NO_TICK
from jetfall.shared.wire.sighting import sighting_at
from jetfall.shared.wire.snapshots import (
    MAX_SPEED,
    blank_event,
    code_event,
    code_header,
    code_sighting,
    code_sighting_head,
    code_view,
)


@kernel
def _makes_sense(event: Event) -> bool:
    """The wire's ranges fit every kind of event. These are the narrower ones of each kind."""
    kind = event.kind
    if event.actor == NOBODY and kind != Happening.FLAG_RETURNED:
        return False
    if kind <= Happening.BLAST:
        is_too_fast = kind == Happening.SHOT and length(event.vector) > MAX_SPEED
        return event.detail < WEAPONS and not is_too_fast
    if kind >= Happening.REFIT:
        return event.detail < FRAMES
    if Happening.FLAG_TAKEN <= kind <= Happening.FLAG_CAPTURED:
        most = int(FlagState.DROPPED) if kind == Happening.FLAG_TAKEN else int(Drop.LEFT)
        return 0 <= event.target < TEAMS and event.detail <= most
    return event.target != NOBODY


@kernel
def _read_events(replica: Replica) -> None:
    bits = replica.incoming
    replica.told_count = 0
    while code_flag(bits, False):
        event = replica.told[replica.told_count]
        blank_event(event)
        code_event(bits, event, replica.header.tick)
        if event.tick > replica.newest_tick:  # or else an earlier snapshot told of it
            replica.told_count += 1
        if replica.told_count == MAX_EVENTS_PER_SNAPSHOT or not _makes_sense(event):
            bits.failed = True
    end_section(bits, Section.EVENTS)


@kernel
def _read_sightings(replica: Replica) -> None:
    bits, tick = replica.incoming, replica.header.tick
    while code_flag(bits, False):
        seat, age = code_sighting_head(bits, 0, 0, replica.header.seat_bits)
        baseline = scratch_copy(sighting_at(replica.sightings, seat, tick - age))
        if age == 0:
            clear(baseline)
        elif age > MAX_BASELINE_AGE or baseline.tick != tick - age:
            bits.failed = True
        sighting = scratch_copy(baseline)
        code_sighting(bits, sighting, baseline, age)
        if not bits.failed:
            sighting.tick = tick
            copy_into(sighting_at(replica.sightings, seat, tick), sighting)
            add_to_track(replica.tracks[seat], tick)
            replica.seat_limit = max(replica.seat_limit, seat + 1)
    end_section(bits, Section.OTHERS)


@kernel
def decode_snapshot(replica: Replica, payload: bytes) -> int:
    """Returns MALFORMED, UNUSABLE, OVERTAKEN, or COMPARED for the newest so far."""
    bits, header = replica.incoming, replica.header
    start_reading(bits, payload)
    code_header(bits, header, max(replica.newest_tick, replica.first_tick))
    if bits.failed:
        return Verdict.MALFORMED
    age = header.baseline_age
    baseline = scratch_copy(view_at(replica, header.tick - age))
    is_stale = header.tick < max(replica.first_tick, replica.newest_tick - ACK_BITS // 2)
    if is_stale or (age and baseline.tick != header.tick - age):
        return Verdict.UNUSABLE
    if age == 0:
        clear(baseline)
    view = scratch_copy(baseline)
    code_view(bits, view, baseline, age)
    _read_events(replica)
    _read_sightings(replica)
    if not is_read_whole(bits):
        return Verdict.MALFORMED
    view.tick = header.tick
    copy_into(view_at(replica, header.tick), view)
    return Verdict.COMPARED if header.tick > replica.newest_tick else Verdict.OVERTAKEN


@kernel
def note_arrival(replica: Replica, tick: int) -> None:
    gap = tick - replica.newest_tick
    if gap < 0:
        replica.earlier_snapshots |= 1 << -gap - 1
    elif gap > 0:
        is_far = gap > ACK_BITS or replica.newest_tick == NO_TICK
        shifted = 0 if is_far else (replica.earlier_snapshots << 1 | 1) << gap - 1
        replica.newest_tick, replica.earlier_snapshots = tick, shifted & (2**ACK_BITS - 1)
