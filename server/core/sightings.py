"""Which other players go into a snapshot: those whom the client would otherwise draw wrongly."""

from jetfall.server.core.gazette import GONE, Drift, drift_of, paste_sighting, sighting_of
from jetfall.server.core.recipients import (
    LOST_AFTER_TICKS,
    MAX_COPIES,
    Hub,
    Peer,
    Recipient,
    Sent,
    budget_bits,
    copies_for,
)
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.codes import NOBODY, Button
from jetfall.shared.sim.hitboxes import drawing_tolerance
from jetfall.shared.sim.state import World
from jetfall.shared.sim.vectors import length
from jetfall.shared.wire.bits import Section, code_flag, end_section
from jetfall.shared.wire.records import MAX_BASELINE_AGE, NO_TICK, Sighting, Stance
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
def _baseline_age(peer: Peer, acked_tick: int, copies: int, tick: int) -> int:
    """Of the newest sighting that the client can be counted on to have; `GONE` for none."""
    newest_is_lost = peer.sent_ticks[0] + LOST_AFTER_TICKS <= acked_tick
    believed = max(peer.acked_tick, NO_TICK if newest_is_lost else peer.sent_ticks[copies - 1])
    # Without its first sighting a player is not drawn at all, so that one goes until it lands.
    known = peer.acked_tick if peer.sent_shown & (copies > 1) else believed
    return GONE if known < peer.changed_tick else min(tick - believed, GONE) * peer.sent_shown


@kernel
def _list_candidates(hub: Hub, recipient: Recipient, world: World) -> None:
    """Those who are shown, or whose going is news.

    `&` and `|` keep this free of branches, so that the processor can fetch many peers at once.
    """
    gazette, tick, viewer = hub.gazette, hub.gazette.tick, recipient.seat
    team = 0 if viewer == NOBODY else world.players[viewer].team
    carrier, unseen = world.standing.flags[team].carrier, NOBODY if recipient.rides else viewer
    count, copies, acked_tick = 0, copies_for(recipient), recipient.acked_tick
    for seat in range(gazette.seat_limit):
        peer, now, due = recipient.peers[seat], sighting_of(gazette, seat, 0), hub.due[count]
        is_no_secret = (viewer == NOBODY) | (now.team == team) | now.marked | (seat == carrier)
        shown = now.shown & (seat != unseen) & (is_no_secret | (tick < peer.visible_until))
        if shown != peer.sent_shown:
            peer.sent_shown, peer.changed_tick = shown, tick
        due.seat, due.age = seat, _baseline_age(peer, acked_tick, copies, tick)
        count += due.age > 0
    hub.due_count = count


@kernel
def rank_sightings(hub: Hub, recipient: Recipient, world: World, feet: Vec3) -> None:
    """Lists in `hub.due` the seats that need a sighting."""
    _list_candidates(hub, recipient, world)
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
    peer, tick = recipient.peers[seat], hub.gazette.tick
    # Only a sighting from the present spell of being shown can be a baseline.
    has_baseline = peer.acked_tick >= max(peer.changed_tick, tick - MAX_BASELINE_AGE)
    age = tick - peer.acked_tick if has_baseline else 0
    paste_sighting(hub.gazette, recipient.out, seat, age if peer.sent_shown else GONE)
    for copy in range(MAX_COPIES - 1, 0, -1):
        peer.sent_ticks[copy] = peer.sent_ticks[copy - 1]
    peer.sent_ticks[0] = tick
    sent.seats[sent.seat_count] = seat
    sent.seat_count += 1


@kernel
def write_sightings(hub: Hub, recipient: Recipient, sent: Sent) -> None:
    bits = recipient.out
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
