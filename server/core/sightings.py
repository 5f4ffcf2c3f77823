"""Which other players go into a snapshot: those whom the client would otherwise draw wrongly."""

from jetfall.server.core.recipients import MAX_COPIES, Hub, Peer, Recipient, budget_bits
from jetfall.server.core.uplink import LOST_AFTER_TICKS, sent_at_tick
from jetfall.server.core.visibility import Viewpoint, may_know
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, scratch_copy
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import Button
from jetfall.shared.sim.hitboxes import drawing_tolerance
from jetfall.shared.sim.state import World
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.vectors import length
from jetfall.shared.wire.bits import Section, code_flag, end_section
from jetfall.shared.wire.reckoning import reckon
from jetfall.shared.wire.records import (
    MAX_BASELINE_AGE,
    SNAPSHOT_RING,
    Sighting,
    Stance,
)
from jetfall.shared.wire.sighting import sight_player
from jetfall.shared.wire.snapshots import MAX_PART_BYTES, code_sighting, code_sighting_head

_JOLT_SPEED = 8.0  # more than a tick of any force but a kick or a landing
_STALE_TICKS = 32
_MUST_SEND = 8.0
_URGENCY_PASSES = (_MUST_SEND, 3.0, 1.0)  # 1 is the edge of what is tolerable
_LOSS_FOR_COPIES = (0.002, 0.05)
_UNMEASURED_TICKS = 96  # after a join, when the link's loss is not known yet
_ZOOM_TOLERANCE_SHARE = 0.5
_AIM_STEPS = 256
_AIM_STEPS_PER_M = 0.3  # the turn that goes unnoticed grows with distance
_FIRING_AIM_STEPS = 3.0


@kernel
def _truth(hub: Hub, seat: int, tick: int) -> Sighting:
    return hub.tracks[seat].ring[tick & (SNAPSHOT_RING - 1)]


@kernel
def note_truth(hub: Hub, world: World, tick: int) -> None:
    for seat in range(world.seat_limit):
        now, before = _truth(hub, seat, tick), _truth(hub, seat, tick - 1)
        sight_player(now, world.players[seat], world.tuning, tick)
        if now.life != before.life or length(now.velocity - before.velocity) > _JOLT_SPEED:
            hub.jolted_tick[seat] = tick


@kernel
def _copies(recipient: Recipient) -> int:
    if recipient.acked_tick < recipient.first_tick + _UNMEASURED_TICKS:
        return MAX_COPIES
    copies = 1
    for loss in _LOSS_FOR_COPIES:
        copies += recipient.link.downlink_loss > loss
    return copies


@kernel
def _believed_tick(recipient: Recipient, peer: Peer) -> int:
    """The newest sighting that the client can be counted on to have, or something newer."""
    copies = _copies(recipient)
    newest_is_lost = peer.sent_ticks[0] + LOST_AFTER_TICKS <= recipient.acked_tick
    return peer.acked_tick if newest_is_lost else max(peer.acked_tick, peer.sent_ticks[copies - 1])


@kernel
def _looks_differ(now: Sighting, then: Sighting) -> bool:
    return (
        now.life != then.life
        or now.frame != then.frame
        or now.weapon != then.weapon
        or now.health != then.health
        or now.protected != then.protected
        or now.marked != then.marked
        or (now.stance ^ then.stance) & Stance.FIRING != 0
    )


@kernel
def _drift(now: Sighting, then: Sighting, tuning: Tuning, distance_m: float, zoom: bool) -> float:
    """How wrong the client's picture is, where 1 is the most that we allow."""
    miss_m = length(reckon(then, tuning, now.tick).position - now.position)
    wrong = miss_m / (drawing_tolerance(distance_m) * (_ZOOM_TOLERANCE_SHARE if zoom else 1.0))
    half = _AIM_STEPS // 2
    turn = abs(((now.yaw - then.yaw + half) & (_AIM_STEPS - 1)) - half) + abs(
        now.pitch - then.pitch
    )
    unnoticed = 2.0 + distance_m * _AIM_STEPS_PER_M
    if now.stance & Stance.FIRING:
        unnoticed = min(unnoticed, _FIRING_AIM_STEPS + distance_m * _AIM_STEPS_PER_M / 10)
    stale = (now.tick - then.tick) / _STALE_TICKS
    return max(max(wrong, min(turn / unnoticed, 1.5)), max(stale, 1.0 * _looks_differ(now, then)))


@kernel
def rank_sightings(
    hub: Hub, recipient: Recipient, world: World, arena: Arena, viewpoint: Viewpoint
) -> None:
    tick = world.tick - 1
    zoom = recipient.queue.last_real.buttons & Button.ZOOM != 0
    for seat in range(world.seat_limit):
        peer, now = recipient.peers[seat], _truth(hub, seat, tick)
        shown = now.shown and (seat != recipient.seat or recipient.rides)
        shown = shown and may_know(hub, recipient, world, arena, viewpoint, seat)
        if shown != peer.sent_shown:
            peer.sent_shown, peer.changed_tick = shown, tick
        believed = _believed_tick(recipient, peer)
        # Without its first sighting a player is not drawn at all, so that one goes until it lands.
        known = peer.acked_tick if shown and _copies(recipient) > 1 else believed
        if known < peer.changed_tick or (shown and tick - believed > MAX_BASELINE_AGE):
            peer.urgency = _MUST_SEND
        elif shown:
            distance_m = length(now.position - viewpoint.feet)
            peer.urgency = _drift(now, _truth(hub, seat, believed), world.tuning, distance_m, zoom)
        else:
            peer.urgency = 0.0


@kernel
def _write_sighting(hub: Hub, recipient: Recipient, seat: int, tick: int) -> None:
    peer, bits = recipient.peers[seat], recipient.out
    # Only a sighting from the present spell of being shown can be a baseline.
    usable = peer.sent_shown and peer.acked_tick >= max(peer.changed_tick, tick - MAX_BASELINE_AGE)
    age = tick - peer.acked_tick if usable else 0
    blank = scratch_copy(_truth(hub, seat, tick))
    clear(blank)
    code_flag(bits, True)
    code_sighting_head(bits, seat, age, recipient.header.seat_bits)
    sighting = _truth(hub, seat, tick) if peer.sent_shown else blank
    code_sighting(bits, sighting, _truth(hub, seat, tick - age) if age else blank, age)
    for copy in range(MAX_COPIES - 1, 0, -1):
        peer.sent_ticks[copy] = peer.sent_ticks[copy - 1]
    peer.sent_ticks[0], peer.urgency = tick, 0.0
    sent_at_tick(recipient, tick).seats[seat >> 5] |= 1 << (seat & 31)


@kernel
def write_sightings(hub: Hub, recipient: Recipient, seat_limit: int, tick: int) -> None:
    bits = recipient.out
    room_bits = min(budget_bits(recipient), bits.limit - MAX_PART_BYTES * 8)
    written = 0
    for least_urgency in _URGENCY_PASSES:
        seat = tick % max(1, seat_limit)  # so that a tight budget starves no seat
        for _ in range(seat_limit):
            seat = seat + 1 if seat + 1 < seat_limit else 0
            has_room = bits.position < room_bits or written == 0
            if recipient.peers[seat].urgency >= least_urgency and has_room:
                _write_sighting(hub, recipient, seat, tick)
                written += 1
    code_flag(bits, False)
    end_section(bits, Section.OTHERS)
