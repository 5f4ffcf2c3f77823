"""A client's datagram, from its bytes to the input queue and the record of what it has seen."""

from jetfall.server.core.input_queue import offer, take, take_newest
from jetfall.server.core.knowledge import LONG_AGO, let_age
from jetfall.server.core.recipients import (
    FULL_RATE_BYTES,
    LOST_AFTER_TICKS,
    Hub,
    Recipient,
    sent_at_tick,
)
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import clear, scratch_copy
from jetfall.shared.limits import INPUT_QUEUE_TICKS, TICK_S
from jetfall.shared.sim.codes import NOBODY
from jetfall.shared.sim.state import Inputs
from jetfall.shared.sim.vectors import nearest_int
from jetfall.shared.wire.bits import is_read_whole, start_reading
from jetfall.shared.wire.inputs import code_input_packet
from jetfall.shared.wire.records import ACK_BITS, NO_TICK, SNAPSHOT_RING, InputPacket

_LOSS_WEIGHT = 1 / 256
_DELAY_WEIGHT = 1 / 16


@entry
def open_recipient(recipient: Recipient, seat: int, tick: int) -> None:
    clear(recipient)
    recipient.active, recipient.seat, recipient.first_tick = True, seat, tick
    recipient.rate_bytes = FULL_RATE_BYTES
    recipient.acked_tick = recipient.reviewed_tick = NO_TICK
    let_age(recipient.knowledge, LONG_AGO)
    for place in range(SNAPSHOT_RING):
        recipient.sent[place].shown.tick = recipient.awaited_ticks[place] = NO_TICK


@kernel
def _is_awaited(recipient: Recipient, tick: int) -> bool:
    return recipient.awaited_ticks[tick & (SNAPSHOT_RING - 1)] == tick


@kernel
def _acknowledge(recipient: Recipient, tick: int, age: int) -> None:
    sent = sent_at_tick(recipient, tick)
    recipient.awaited_ticks[tick & (SNAPSHOT_RING - 1)] = NO_TICK
    recipient.link.acked_bytes += sent.size_bytes
    for place in range(sent.seat_count):
        seat = sent.seats[place]
        recipient.knowledge.acked_age[seat] = min(recipient.knowledge.acked_age[seat], age)


@kernel
def _measure_link(recipient: Recipient, packet: InputPacket, trip_s: float) -> None:
    link, queue, newest = recipient.link, recipient.queue, packet.snapshot_tick
    link.shortest_trip_s = min(link.shortest_trip_s, trip_s) if link.trips else trip_s
    link.total_trip_s += trip_s
    link.trips += 1
    weight = 1.0 if recipient.acked_tick == NO_TICK else _DELAY_WEIGHT
    # The stamp is the client's word; it counts only as far as the queue would take it.
    delay = min(packet.newest_tick - newest, (trip_s / TICK_S) + 2 + INPUT_QUEUE_TICKS)
    queue.delay_ticks += (max(0.0, delay) - queue.delay_ticks) * weight
    for tick in range(max(recipient.acked_tick, newest - ACK_BITS), newest):
        judged = tick + 1 - LOST_AFTER_TICKS
        if sent_at_tick(recipient, judged).shown.tick == judged:
            link.downlink_loss += (
                _is_awaited(recipient, judged) - link.downlink_loss
            ) * _LOSS_WEIGHT


@kernel
def _take_acks(recipient: Recipient, packet: InputPacket, next_tick: int, now: float) -> None:
    newest, decoded = packet.snapshot_tick, packet.earlier_snapshots << 1 | 1
    for age in range(ACK_BITS + 1):
        if decoded >> age & 1 and _is_awaited(recipient, newest - age):
            _acknowledge(recipient, newest - age, next_tick - 1 - (newest - age))
    if newest > recipient.acked_tick:
        sent = sent_at_tick(recipient, newest)
        age_s = now - sent.sent_at if sent.shown.tick == newest else (next_tick - newest) * TICK_S
        _measure_link(recipient, packet, max(0.0, age_s - packet.held_ms / 1000))
        recipient.acked_tick = newest


@kernel
def _note_timing(recipient: Recipient, input_tick: int, age_s: float) -> None:
    """Of the packets since the last snapshot, report the one that came latest for its tick."""
    header, age_ms = recipient.header, nearest_int(age_s * 1000)
    gain_ms = (input_tick - header.timed_tick) * TICK_S * 1000 + age_ms - header.timed_age_ms
    if not header.has_timing or gain_ms < 0:
        header.has_timing, header.timed_tick, header.timed_age_ms = True, input_tick, age_ms


@entry
def receive_inputs(hub: Hub, index: int, payload: bytes, now: float, due_in_s: float) -> bool:
    """Returns whether it was well formed. `due_in_s` runs to the next tick's deadline."""
    recipient, packet, next_tick = hub.recipients[index], hub.packet, hub.next_tick
    start_reading(hub.incoming, payload)
    code_input_packet(hub.incoming, packet, next_tick)
    if not is_read_whole(hub.incoming):
        return False
    if recipient.active and recipient.first_tick <= packet.snapshot_tick < next_tick:
        _take_acks(recipient, packet, next_tick, now)
        _note_timing(recipient, packet.newest_tick, due_in_s)
        for place in range(packet.count):
            tick = packet.newest_tick - (packet.count - 1) + place
            offer(recipient.queue, packet.inputs[place], tick, next_tick, now)
        if recipient.seat == NOBODY:
            recipient.camera = packet.inputs[packet.count - 1].muzzle
    return True


@entry
def take_inputs(hub: Hub, inputs: Inputs, due_at: float) -> None:
    for index in range(hub.recipient_limit):
        recipient = hub.recipients[index]
        if recipient.active and recipient.seat != NOBODY:
            if recipient.rides:
                unused = scratch_copy(inputs.seats[recipient.seat])
                take(recipient.queue, unused, hub.next_tick, due_at)
            elif hub.input_fifo:
                take(recipient.queue, inputs.seats[recipient.seat], hub.next_tick, due_at)
            else:
                take_newest(recipient.queue, inputs.seats[recipient.seat], hub.next_tick, due_at)
