"""The replication state that the server's kernels keep for each client."""

from jetfall.server.core.replication.baselines import MAX_COPIES, Baselines
from jetfall.server.core.replication.delta_cache import DeltaCache
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import F32, I16, U8, Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_PLAYERS, MAX_SPECTATORS
from jetfall.shared.net.address import DOWN_OVERHEAD_BYTES, MAX_GAME_PAYLOAD_BYTES
from jetfall.shared.net.packet_protection.loss_meter import LossMeter
from jetfall.shared.sim.state import Input
from jetfall.shared.wire.bit_stream import BitStream
from jetfall.shared.wire.records import SNAPSHOT_RING, InputPacket, LocalState, SnapshotHeader

MAX_CLIENTS = MAX_PLAYERS + MAX_SPECTATORS
OVERHEAD_BYTES = DOWN_OVERHEAD_BYTES + 28  # with the UDP and IP headers
FULL_RATE_BYTES = MAX_GAME_PAYLOAD_BYTES + OVERHEAD_BYTES
INPUT_RING = 32  # from the latest that an input may be to the earliest
LOST_AFTER_TICKS = 3  # a snapshot is lost once one this much newer is acknowledged
_RANKS = 4
_LOSS_FOR_COPIES = (0.002, 0.05)
_UNMEASURED_TICKS = 96  # after a join, when the link's loss is not known yet


class InputSlot(Record):
    """One tick of a client's input queue."""

    tick: int
    is_real: bool  # or else a repeated input ran
    arrived_at: float
    input: Input


class InputCounts(Record):
    """Running totals, for measurement."""

    run: int
    waited_ticks: float
    starved: int
    clamped_claims: int


class InputQueue(Record):
    slots: Array[InputSlot] = array(INPUT_RING)
    last_real: Input
    last_real_tick: int
    has_started: bool
    newest_tick: int
    delay_ticks: float  # from a snapshot to the tick of the input that answers it
    counts: InputCounts


class SentSnapshot(Record):
    """A snapshot that may yet be acknowledged."""

    sent_at: float
    size_bytes: int  # headers included
    seat_count: int
    seats: Array[U8] = array(MAX_PLAYERS)  # those with an update in it
    local_state: LocalState


class LinkCounts(Record):
    """Gathered here, and taken by rate control twice a second."""

    min_rtt_s: float
    total_rtt_s: float
    rtt_samples: int
    acked_bytes: int
    downlink_loss: float


class RateControl(Record):
    """It outlasts a change of match, which `ClientState` does not."""

    rate_bytes: float  # a tick, headers included
    has_round_trip: bool
    round_trip_s: float
    min_rtt_s: float
    jitter_s: float  # from the shortest round trip of an update to its mean, without a queue
    counted_ticks: int
    is_cutting: bool
    rtt_at_cut_s: float
    rate_before_cuts: float
    unmoved_cuts: int
    next_cut_at: float
    uplink_loss: LossMeter


class ClientState(Record):
    active: bool
    seat: int  # NOBODY for a spectator
    on_autopilot: bool  # a bot flies its seat, so its inputs are ignored and it is sent itself
    first_tick: int
    rate_bytes: int  # a tick, headers included
    budget_bytes: int  # earned at that rate, and not yet spent
    uplink_loss: int
    acked_tick: int
    sent_bits: int  # bit n: it was sent a snapshot n ticks before the tick last run
    unacked_bits: int  # and has not acknowledged it
    visibility_tick: int  # when it was last asked whom this player could see
    camera: Vec3  # of a spectator
    header: SnapshotHeader  # of the next snapshot
    link: LinkCounts
    queue: InputQueue
    baselines: Baselines  # as of the tick last run
    # For each seat, how far along the sightline a ridge last hid it.
    occluder_shares: Array[F32] = array(MAX_PLAYERS)
    sent: Array[SentSnapshot] = array(SNAPSHOT_RING)


class PendingUpdates(Record):
    """The players who need an update in the snapshot being written."""

    held_ages: Array[U8] = array(MAX_PLAYERS)  # of the update that the client extrapolates from
    errors_m: Array[F32] = array(MAX_PLAYERS)  # of that extrapolation
    aim_steps: Array[I16] = array(MAX_PLAYERS)
    ranks: Array[U8] = array(MAX_PLAYERS)  # 0 for no update; the highest go first
    counts: Array[int] = array(_RANKS)
    seats: Array[U8] = array(_RANKS * MAX_PLAYERS)  # a list for each rank; that of 0 has them all


class ReplicationState(Record):
    client_limit: int  # above every one in use
    next_tick: int
    input_fifo: bool
    incoming: BitStream
    out: BitStream  # the snapshot being written
    packet: InputPacket
    pending: PendingUpdates
    delta_cache: DeltaCache
    rate_controls: Array[RateControl] = array(MAX_CLIENTS)
    clients: Array[ClientState] = array(MAX_CLIENTS)


@kernel
def sent_at_tick(client: ClientState, tick: int) -> SentSnapshot:
    return client.sent[tick & (SNAPSHOT_RING - 1)]


@kernel
def redundancy_for(client: ClientState) -> int:
    if client.acked_tick < client.first_tick + _UNMEASURED_TICKS:
        return MAX_COPIES
    copies = 1
    for loss in _LOSS_FOR_COPIES:
        copies += client.link.downlink_loss > loss
    return copies


@kernel
def budget_bits(client: ClientState) -> int:
    return (client.budget_bytes - OVERHEAD_BYTES) * 8
