"""Writes every client's snapshot for the tick that has just run, in one call."""

from jetfall.server.core.input.input_queue import ticks_held
from jetfall.server.core.replication.baselines import advance_ages
from jetfall.server.core.replication.client_state import (
    OVERHEAD_BYTES,
    ClientState,
    ReplicationState,
    sent_at_tick,
)
from jetfall.server.core.replication.delta_cache import begin_tick
from jetfall.server.core.replication.event_relevance import write_events
from jetfall.server.core.replication.interest_management import update_visibility
from jetfall.server.core.replication.priority import prioritise_updates, write_player_updates
from jetfall.server.core.replication.rate_control import RATE_UPDATE_TICKS, update_rate
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import clear, copy_into, scratch_copy
from jetfall.shared.compiled.native import first_bytes
from jetfall.shared.compiled.processor import prefetch
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.packet_protection.batch import PacketBatch, Slots, seal_packet
from jetfall.shared.sim.enums import NOBODY, FlagState
from jetfall.shared.sim.math.vectors import ZERO
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import World
from jetfall.shared.wire.bit_stream import BitStream, size_bytes, start_writing
from jetfall.shared.wire.records import MAX_BASELINE_AGE, LocalState
from jetfall.shared.wire.snapshots import serialise_header, serialise_local_state

_WORTH_SENDING_BYTES = OVERHEAD_BYTES + 40  # the local state, and a few player updates
_RATE_UPDATES_PER_TICK = 16  # together, since the first in a tick costs as much as several more
_TICK_MS = round(TICK_S * 1000)


@kernel
def _fill_local_state(local: LocalState, client: ClientState, world: World, tick: int) -> None:
    local.tick, local.uplink_loss = tick, client.uplink_loss
    if client.seat != NOBODY:
        player = world.players[client.seat]
        copy_into(local.pawn, player.pawn)
        client.header.unconfirmed_ticks = player.checkpoint.ticks
        if player.checkpoint.ticks:  # the client has the inputs that lead on from there
            copy_into(local.pawn.body, player.checkpoint.body)
    copy_into(local.standing, world.match_state)
    for flag in local.standing.flags:
        if flag.state == FlagState.CARRIED:
            flag.position = ZERO  # it is drawn on its carrier, whom everybody is shown


@kernel
def _write_header(bits: BitStream, client: ClientState, seat_bits: int, tick: int) -> None:
    header, age = client.header, tick - client.acked_tick
    header.tick, header.baseline_age = tick, age if age <= MAX_BASELINE_AGE else 0
    header.inputs_held = ticks_held(client.queue, tick + 1)
    header.seat_bits = seat_bits
    serialise_header(bits, header, tick)
    header.has_timing = False


@kernel
def _write_local_state(bits: BitStream, client: ClientState, local: LocalState) -> None:
    age = client.header.baseline_age
    baseline = scratch_copy(sent_at_tick(client, local.tick - age).local_state)
    if age == 0:
        clear(baseline)
    serialise_local_state(bits, local, baseline, age)


@kernel
def _write_snapshot(
    replication: ReplicationState, client: ClientState, world: World, arena: Arena, now: float
) -> None:
    tick = world.tick - 1
    sent, feet = sent_at_tick(client, tick), client.camera
    if client.seat != NOBODY:
        feet = world.players[client.seat].pawn.body.position
        update_visibility(replication.delta_cache, client, world, arena)
    clear(sent)
    _fill_local_state(sent.local_state, client, world, tick)
    prioritise_updates(replication, client, world, feet)
    _write_header(replication.out, client, replication.delta_cache.seat_bits, tick)
    _write_local_state(replication.out, client, sent.local_state)
    write_events(replication.out, client, world, feet, tick)
    write_player_updates(replication, client, sent)
    sent.sent_at, sent.size_bytes = now, size_bytes(replication.out) + OVERHEAD_BYTES
    client.sent_bits |= 1
    client.unacked_bits |= 1
    client.budget_bytes -= sent.size_bytes


@kernel
def _write_if_budget_allows(
    replication: ReplicationState, client: ClientState, world: World, arena: Arena, now: float
) -> None:
    advance_ages(client.baselines, 1)
    client.sent_bits <<= 1
    client.unacked_bits <<= 1
    earned = client.budget_bytes + client.rate_bytes
    client.budget_bytes = min(earned, client.rate_bytes + 2 * _WORTH_SENDING_BYTES)
    if client.budget_bytes >= _WORTH_SENDING_BYTES:
        _write_snapshot(replication, client, world, arena, now)
    else:
        client.header.timed_age_ms += _TICK_MS


@kernel
def _prefetch_for(client: ClientState, tick: int) -> None:
    """This memory has left the processor's cache since the last tick."""
    prefetch(client.baselines)
    prefetch(sent_at_tick(client, tick))
    prefetch(sent_at_tick(client, client.acked_tick))


@entry
def write_snapshots(
    replication: ReplicationState,
    world: World,
    arena: Arena,
    slots: Slots,
    batch: PacketBatch,
    now: float,
) -> None:
    """Seals them into the batch. A link with no room in this tick gets none."""
    begin_tick(replication.delta_cache, world)
    bits = replication.out
    for index in range(replication.client_limit):
        if index + 1 < replication.client_limit:
            _prefetch_for(replication.clients[index + 1], world.tick - 1)
        start_writing(bits)
        client = replication.clients[index]
        if client.active:
            _write_if_budget_allows(replication, client, world, arena, now)
        if bits.position:
            seal_packet(slots, index, first_bytes(bits, size_bytes(bits)), batch)
        if (
            client.active
            and (world.tick - index // _RATE_UPDATES_PER_TICK) % RATE_UPDATE_TICKS == 0
        ):
            update_rate(replication.rate_controls[index], client, slots.items[index].channel, now)
