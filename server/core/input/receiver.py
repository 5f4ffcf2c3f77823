"""Decodes a client's input packet: its inputs go to the queue, and its acks to the baselines."""

from jetfall.server.core.input.input_queue import (
    dequeue_input,
    enqueue_input,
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
from jetfall.shared.limits import INPUT_QUEUE_TICKS, TICK_S
from jetfall.shared.net.packet_protection.batch import NO_SLOT, PacketBatch, Slots, open_packet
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
    for place in range(SNAPSHOT_RING):
        client.sent[place].local_state.tick = client.unacked_ticks[place] = NO_TICK


@kernel
def _is_awaited(client: ClientState, tick: int) -> bool:
    return client.unacked_ticks[tick & (SNAPSHOT_RING - 1)] == tick


@kernel
def _acknowledge(client: ClientState, tick: int, age: int) -> None:
    sent = sent_at_tick(client, tick)
    client.unacked_ticks[tick & (SNAPSHOT_RING - 1)] = NO_TICK
    client.link.acked_bytes += sent.size_bytes
    for place in range(sent.seat_count):
        seat = sent.seats[place]
        client.baselines.acked_age[seat] = min(client.baselines.acked_age[seat], age)


@kernel
def _measure_link(client: ClientState, packet: InputPacket, rtt_s: float) -> None:
    link, queue, newest = client.link, client.queue, packet.snapshot_tick
    link.min_rtt_s = min(link.min_rtt_s, rtt_s) if link.rtt_samples else rtt_s
    link.total_rtt_s += rtt_s
    link.rtt_samples += 1
    weight = 1.0 if client.acked_tick == NO_TICK else _DELAY_WEIGHT
    # The stamp is the client's word; it counts only as far as the queue would take it.
    delay = min(packet.newest_tick - newest, (rtt_s / TICK_S) + 2 + INPUT_QUEUE_TICKS)
    queue.delay_ticks += (max(0.0, delay) - queue.delay_ticks) * weight
    for tick in range(max(client.acked_tick, newest - ACK_BITS), newest):
        judged = tick + 1 - LOST_AFTER_TICKS
        if sent_at_tick(client, judged).local_state.tick == judged:
            link.downlink_loss += (_is_awaited(client, judged) - link.downlink_loss) * _LOSS_WEIGHT


@kernel
def _process_acks(client: ClientState, packet: InputPacket, next_tick: int, now: float) -> None:
    newest, decoded = packet.snapshot_tick, packet.earlier_snapshots << 1 | 1
    for age in range(ACK_BITS + 1):
        if decoded >> age & 1 and _is_awaited(client, newest - age):
            _acknowledge(client, newest - age, next_tick - 1 - (newest - age))
    if newest > client.acked_tick:
        sent = sent_at_tick(client, newest)
        age_s = (
            now - sent.sent_at if sent.local_state.tick == newest else (next_tick - newest) * TICK_S
        )
        _measure_link(client, packet, max(0.0, age_s - packet.held_ms / 1000))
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


@entry
def receive_input_batch(
    replication: ReplicationState, slots: Slots, batch: PacketBatch, due_at: float
) -> int:
    """Returns how many of those that it opened were malformed."""
    malformed = batch.left_count = 0
    for place in range(batch.count):
        index, now = open_packet(slots, batch, place), batch.packets[place].arrived_at
        if index != NO_SLOT:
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
