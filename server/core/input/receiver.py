"""Decodes a client's input packet: its inputs go to the queue, and its acks to the baselines."""

from jetfall.server.core.input.input_queue import (
    dequeue_input,
    enqueue_input,
    prefetch_inputs,
    take_late_inputs,
    take_newest_input,
)
from jetfall.server.core.replication.baselines import MAX_AGE, advance_ages
from jetfall.server.core.replication.client_state import (
    FULL_RATE_BYTES,
    LOST_AFTER_TICKS,
    ClientState,
    ReplicationState,
    sent_at_tick,
)
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import clear, scratch_copy
from jetfall.shared.compiled.native import first_bytes
from jetfall.shared.compiled.processor import prefetch, trailing_zeros
from jetfall.shared.limits import INPUT_QUEUE_TICKS, TICK_S
from jetfall.shared.net.packet_protection.batch import (
    NO_SLOT,
    PacketBatch,
    Slots,
    open_packet,
    slot_named_by,
)
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.math.vectors import nearest_int
from jetfall.shared.sim.state import Inputs, World
from jetfall.shared.wire.bit_stream import is_fully_read, start_reading
from jetfall.shared.wire.inputs import clear_shot, serialise_input_packet
from jetfall.shared.wire.records import ACK_BITS, NO_TICK, SNAPSHOT_RING, InputPacket

_LOSS_WEIGHT = 1 / 256
_DELAY_WEIGHT = 1 / 16


@entry
def reset_client_state(client: ClientState, seat: int, tick: int) -> None:
    clear(client)
    client.active, client.seat, client.first_tick = True, seat, tick
    client.rate_bytes = FULL_RATE_BYTES
    client.acked_tick = client.visibility_tick = NO_TICK
    advance_ages(client.baselines, MAX_AGE)


@kernel
def _has_age(age_bits: int, age: int) -> bool:
    return age < SNAPSHOT_RING and age_bits >> age & 1 == 1


@kernel
def _acknowledge(client: ClientState, tick: int, age: int) -> None:
    sent = sent_at_tick(client, tick)
    client.unacked_bits &= ~(1 << age)
    client.link.acked_bytes += sent.size_bytes
    for place in range(sent.seat_count):
        seat = sent.seats[place]
        client.baselines.acked_age[seat] = min(client.baselines.acked_age[seat], age)


@kernel
def _measure_link(client: ClientState, packet: InputPacket, last_tick: int, rtt_s: float) -> None:
    link, queue, newest = client.link, client.queue, packet.snapshot_tick
    link.min_rtt_s = min(link.min_rtt_s, rtt_s) if link.rtt_samples else rtt_s
    link.total_rtt_s += rtt_s
    link.rtt_samples += 1
    weight = 1.0 if client.acked_tick == NO_TICK else _DELAY_WEIGHT
    # The stamp is the client's word; it counts only as far as the queue would take it.
    delay = min(packet.newest_tick - newest, (rtt_s / TICK_S) + 2 + INPUT_QUEUE_TICKS)
    queue.delay_ticks += (max(0.0, delay) - queue.delay_ticks) * weight
    for tick in range(max(client.acked_tick, newest - ACK_BITS), newest):
        age = last_tick - (tick + 1 - LOST_AFTER_TICKS)
        if _has_age(client.sent_bits, age):
            is_lost = _has_age(client.unacked_bits, age)
            link.downlink_loss += (is_lost - link.downlink_loss) * _LOSS_WEIGHT


@kernel
def _process_acks(client: ClientState, packet: InputPacket, next_tick: int, now: float) -> None:
    newest, last_tick = packet.snapshot_tick, next_tick - 1
    newest_age, decoded = last_tick - newest, packet.earlier_snapshots << 1 | 1
    acked_bits = decoded << newest_age if newest_age < SNAPSHOT_RING else 0
    while client.unacked_bits & acked_bits:
        age = trailing_zeros(client.unacked_bits & acked_bits)
        _acknowledge(client, last_tick - age, age)
    if newest > client.acked_tick:
        age_s = (next_tick - newest) * TICK_S
        if _has_age(client.sent_bits, newest_age):
            age_s = now - sent_at_tick(client, newest).sent_at
        _measure_link(client, packet, last_tick, max(0.0, age_s - packet.held_ms / 1000))
        client.acked_tick = newest


@kernel
def _record_timing(client: ClientState, input_tick: int, age_s: float) -> None:
    """Of the packets since the last snapshot, report the one that came latest for its tick."""
    header, age_ms = client.header, nearest_int(age_s * 1000)
    gain_ms = (input_tick - header.timed_tick) * TICK_S * 1000 + age_ms - header.timed_age_ms
    if not header.has_timing or gain_ms < 0:
        header.has_timing, header.timed_tick, header.timed_age_ms = True, input_tick, age_ms


@entry
def receive_inputs(
    replication: ReplicationState, index: int, payload: bytes, now: float, due_in_s: float
) -> bool:
    """Returns whether it was well formed. `due_in_s` runs to the next tick's deadline."""
    client = replication.clients[index]
    packet = replication.packet
    next_tick = replication.next_tick
    start_reading(replication.incoming, payload)
    serialise_input_packet(replication.incoming, packet, next_tick)
    if not is_fully_read(replication.incoming):
        return False
    if client.active and client.first_tick <= packet.snapshot_tick < next_tick:
        _process_acks(client, packet, next_tick, now)
        _record_timing(client, packet.newest_tick, due_in_s)
        for place in range(packet.count):
            tick = packet.newest_tick - (packet.count - 1) + place
            enqueue_input(client.queue, packet.inputs[place], tick, next_tick, now)
    return True


@kernel
def _prefetch_for_input(client: ClientState, next_tick: int) -> None:
    prefetch(client.baselines)
    prefetch_inputs(client.queue, next_tick)
    prefetch(sent_at_tick(client, client.acked_tick + 1))


@entry
def receive_input_batch(
    replication: ReplicationState, slots: Slots, batch: PacketBatch, due_at: float
) -> int:
    """Returns how many of those that it opened were malformed."""
    malformed = batch.left_count = 0
    for place in range(batch.count):
        index, now = slot_named_by(slots, batch.packets[place]), batch.packets[place].arrived_at
        if index != NO_SLOT:  # the memory arrives while the cipher runs
            _prefetch_for_input(replication.clients[index], replication.next_tick)
        if open_packet(slots, index, batch, place):
            payload = first_bytes(slots.payload, slots.payload.size)
            malformed += not receive_inputs(replication, index, payload, now, due_at - now)
    return malformed


@entry
def take_inputs(replication: ReplicationState, world: World, inputs: Inputs, due_at: float) -> None:
    tick, inputs.late_count = replication.next_tick, 0
    for index in range(replication.client_limit):
        client = replication.clients[index]
        if not client.active or client.seat == NOBODY:
            continue
        queue, input = client.queue, inputs.seats[client.seat]
        if client.on_autopilot:
            dequeue_input(queue, scratch_copy(input), tick, due_at)
            clear_shot(input)
            input.is_repeated = False
        elif replication.input_fifo:
            repairable_ticks = world.players[client.seat].checkpoint.ticks
            take_late_inputs(queue, inputs, client.seat, tick, repairable_ticks)
            dequeue_input(queue, input, tick, due_at)
        else:
            take_newest_input(queue, input, tick, due_at)
