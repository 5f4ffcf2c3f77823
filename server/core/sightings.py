"""Which other players go into a snapshot: those whom the client would otherwise draw wrongly."""

from jetfall.server.core.gazette import GONE, Drift, Gazette, drift_of, paste_sighting, sighting_of
from jetfall.server.core.knowledge import LONG_AGO, Knowledge, note_sent, sent_age
from jetfall.server.core.recipients import (
    LOST_AFTER_TICKS,
    Hub,
    Recipient,
    Sent,
    budget_bits,
    copies_for,
)
from jetfall.server.core.visibility import LINGER_TICKS
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.codes import NOBODY, Button
from jetfall.shared.sim.hitboxes import drawing_tolerance
from jetfall.shared.sim.state import World
from jetfall.shared.sim.vectors import length
from jetfall.shared.wire.bits import Section, code_flag, end_section
from jetfall.shared.wire.records import MAX_BASELINE_AGE, Sighting, Stance
from jetfall.shared.wire.snapshots import MAX_PART_BYTES

_MUST_SEND = 8.0
_TOLERABLE = 1.0
_URGENCY_PASSES = (_MUST_SEND, 3.0, _TOLERABLE)
_MOST_FOR_A_TURN = 1.5
_ZOOM_TOLERANCE_SHARE = 0.5
_AIM_STEPS_PER_M = 0.3  # the turn that goes unnoticed grows with distance
_FIRING_AIM_STEPS = 3.0


@kernel
def _urgency(drift: Drift, now: Sighting, distance_m: float, zoom: bool) -> float:
    """How wrong the client's picture is, where 1 is the most that we allow."""
    tolerance_m = drawing_tolerance(distance_m) * (_ZOOM_TOLERANCE_SHARE if zoom else 1.0)
    unnoticed = 2.0 + distance_m * _AIM_STEPS_PER_M
    if now.stance & Stance.FIRING:
        unnoticed = min(unnoticed, _FIRING_AIM_STEPS + distance_m * (_AIM_STEPS_PER_M / 10))
    turned = min(drift.turn_steps / unnoticed, _MOST_FOR_A_TURN)
    return max(max(drift.miss_m / tolerance_m, turned), drift.staleness)


@kernel
def _note_who_is_shown(gazette: Gazette, recipient: Recipient, world: World) -> None:
    """`&` and `|` keep the loop free of branches that no processor could guess."""
    knowledge, viewer = recipient.knowledge, recipient.seat
    team = 0 if viewer == NOBODY else world.players[viewer].team
    carrier, unseen = world.standing.flags[team].carrier, NOBODY if recipient.rides else viewer
    for seat in range(gazette.seat_limit):
        now, is_sensed = sighting_of(gazette, seat, 0), knowledge.sensed_age[seat] < LINGER_TICKS
        is_no_secret = (viewer == NOBODY) | (now.team == team) | now.marked | (seat == carrier)
        shown = now.shown & (seat != unseen) & (is_no_secret | is_sensed)
        if shown != knowledge.shown[seat]:
            knowledge.shown[seat], knowledge.changed_age[seat] = shown, 0


@kernel
def _held_age(knowledge: Knowledge, seat: int, lost_age: int, copies: int) -> int:
    """Of the newest sighting that the client can be counted on to have.

    `GONE` if it lacks one, and 0 if it needs none.
    """
    shown, acked = knowledge.shown[seat] != 0, knowledge.acked_age[seat] + 0
    newest_is_lost = sent_age(knowledge, seat, 0) >= lost_age
    held = min(acked, LONG_AGO if newest_is_lost else sent_age(knowledge, seat, copies - 1))
    # Without its first sighting a player is not drawn at all, so that one goes until it lands.
    is_behind = (acked if shown & (copies > 1) else held) > knowledge.changed_age[seat]
    return GONE if is_behind else min(held, GONE) * shown


@kernel
def _list_candidates(hub: Hub, recipient: Recipient) -> None:
    """Those who are shown, or whose going is news."""
    count, copies = 0, copies_for(recipient)
    lost_age = hub.gazette.tick - recipient.acked_tick + LOST_AFTER_TICKS
    for seat in range(hub.gazette.seat_limit):
        age = _held_age(recipient.knowledge, seat, lost_age, copies)
        hub.due[count].seat, hub.due[count].age = seat, age
        count += age > 0
    hub.due_count = count


@kernel
def rank_sightings(hub: Hub, recipient: Recipient, world: World, feet: Vec3) -> None:
    """Lists in `hub.due` the seats that need a sighting."""
    _note_who_is_shown(hub.gazette, recipient, world)
    _list_candidates(hub, recipient)
    count, zoom = 0, recipient.queue.last_real.buttons & Button.ZOOM != 0
    for place in range(hub.due_count):
        seat, age, urgency = hub.due[place].seat, hub.due[place].age, _MUST_SEND
        if age != GONE:
            now, drift = sighting_of(hub.gazette, seat, 0), drift_of(hub.gazette, seat, age)
            urgency = _urgency(drift, now, length(now.position - feet), zoom)
        hub.due[count].seat, hub.due[count].urgency = seat, urgency
        count += urgency >= _TOLERABLE
    hub.due_count = count


@kernel
def _write_sighting(hub: Hub, recipient: Recipient, sent: Sent, seat: int) -> None:
    knowledge = recipient.knowledge
    # Only a sighting from the present spell of being shown can be a baseline.
    has_baseline = knowledge.acked_age[seat] <= min(knowledge.changed_age[seat], MAX_BASELINE_AGE)
    age = knowledge.acked_age[seat] if has_baseline else 0
    paste_sighting(hub.gazette, hub.out, seat, age if knowledge.shown[seat] else GONE)
    note_sent(knowledge, seat)
    sent.seats[sent.seat_count] = seat
    sent.seat_count += 1


@kernel
def write_sightings(hub: Hub, recipient: Recipient, sent: Sent) -> None:
    bits = hub.out
    room_bits = min(budget_bits(recipient), bits.limit - MAX_PART_BYTES * 8)
    first = hub.gazette.tick % max(1, hub.due_count)  # so that a tight budget starves no seat
    for least_urgency in _URGENCY_PASSES:
        for turn in range(first, first + hub.due_count):
            due = hub.due[turn if turn < hub.due_count else turn - hub.due_count]
            if due.urgency >= least_urgency and (bits.position < room_bits or not sent.seat_count):
                _write_sighting(hub, recipient, sent, due.seat)
                due.urgency = 0.0
    code_flag(bits, False)
    end_section(bits, Section.OTHERS)
