"""The client's replicated state: snapshots, inputs, and the world that it predicts in."""

from jetfall.client.core.scene import MAX_RENDER_PROJECTILES, Scene
from jetfall.shared.compiled.enum import KernelEnum
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.math.vectors import lerp
from jetfall.shared.sim.state import (
    Body,
    Event,
    Input,
    Projectile,
    ProjectileList,
    World,
)
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.wire.bit_stream import BitStream
from jetfall.shared.wire.player_state import player_state_at
from jetfall.shared.wire.records import (
    NO_TICK,
    SNAPSHOT_RING,
    InputPacket,
    LocalState,
    PlayerStateRing,
    SnapshotHeader,
)

INPUT_RING = 128  # so prediction runs at most 4 s ahead of the newest snapshot
MAX_EVENTS_PER_SNAPSHOT = 512
TUNING_EPOCHS = 128  # one for each tick of a change's notice, and of the recent past


class SnapshotResult(KernelEnum):
    """What a snapshot meant for the prediction."""

    MALFORMED = 0
    UNUSABLE = 1  # from an earlier match, or its baseline is gone
    OUT_OF_ORDER = 2  # a newer one came first
    NO_BODY = 3  # the player is dead, newly spawned, on autopilot or a spectator
    PUSHED = 4
    RECONCILED = 5


class TuningEpoch(Record):
    """The tuning in force from a tick on."""

    from_tick: int
    tuning: Tuning


class CosmeticProjectile(Record):
    """A projectile that is simulated only to be drawn."""

    projectile: Projectile
    owner: int
    before: Vec3  # where its last tick began
    tick_share: float  # of that tick, that it spent moving
    lead_ticks: float
    catches_up: bool
    catch_up_rate: float  # in ticks a tick
    hit_age_ticks: int  # at which the server says that it struck a player, or 0
    hit_position: Vec3
    target: int


class Smoothing(Record):
    """Hides the step in a remote player's path that a new snapshot makes."""

    life: int  # 0 if the player was not drawn
    position: Vec3  # in the last frame, without the offset
    offset: Vec3  # which fades


class UpdateHistory(Record):
    """The ticks at which a seat was updated, so that finding one takes no search of memory."""

    newest_tick: int
    ticks: int  # bit n stands for the one n before the newest


class Replica(Record):
    seat: int
    first_tick: int
    predicts_weapons: bool
    repeats_inputs: bool
    draws_threats_in_own_time: bool
    extrapolation_ticks: int

    incoming: BitStream
    header: SnapshotHeader
    newest_tick: int
    earlier_snapshots: int
    seat_limit: int
    local_states: Array[LocalState] = array(SNAPSHOT_RING)
    player_states: PlayerStateRing
    update_histories: Array[UpdateHistory] = array(MAX_PLAYERS)
    received_event_count: int
    received_events: Array[Event] = array(MAX_EVENTS_PER_SNAPSHOT)  # by the snapshot being read

    out: BitStream
    packet: InputPacket
    inputs: Array[Input] = array(INPUT_RING)
    first_real_tick: int  # of the unbroken run of inputs that the server did not repeat
    acked_input_tick: int

    tuning_epochs: Array[TuningEpoch] = array(TUNING_EPOCHS)  # a ring, in order of tick
    epoch_count: int
    epoch_in_use: int
    confirmed_tick: int  # of the own body in the newest snapshot
    confirmed_projectiles: ProjectileList  # own explosives at that tick
    on_autopilot: bool  # as of the newest snapshot
    correction_m: float
    smoothing_offset: Vec3  # from the predicted position to the drawn one, which fades
    next_position: Vec3  # a tick after the predicted one, if the keys stay as they are
    tick_fraction: float  # how far toward that the player was last drawn
    world: World  # its `tick` is the next to be predicted

    smoothings: Array[Smoothing] = array(MAX_PLAYERS)
    has_new_snapshot: bool  # since the last frame
    guessed_body: Body  # scratch space for extrapolation
    guessed_input: Input
    cosmetic_count: int
    cosmetics: Array[CosmeticProjectile] = array(MAX_RENDER_PROJECTILES)
    next_bullet_tick: Array[int] = array(MAX_PLAYERS)
    scene: Scene


@kernel
def local_state_at(replica: Replica, tick: int) -> LocalState:
    return replica.local_states[tick & (SNAPSHOT_RING - 1)]


@kernel
def input_at(replica: Replica, tick: int) -> Input:
    return replica.inputs[tick & (INPUT_RING - 1)]


@kernel
def add_to_history(history: UpdateHistory, tick: int) -> None:
    gap = tick - history.newest_tick
    if gap >= 0:
        history.newest_tick = tick
        history.ticks = history.ticks << gap | 1 if gap < SNAPSHOT_RING else 1
    elif gap > -SNAPSHOT_RING:
        history.ticks |= 1 << -gap


@kernel
def search_history(history: UpdateHistory, start: int, stop: int, step: int) -> int:
    """The first tick of the range with a player update, or `NO_TICK`."""
    for tick in range(start, stop, step):
        age = history.newest_tick - tick
        if 0 <= age < SNAPSHOT_RING and history.ticks >> age & 1:
            return tick
    return NO_TICK


@kernel
def is_on_autopilot(replica: Replica) -> bool:
    """The server sends updates of a player's own seat only while a bot flies it."""
    if replica.seat == NOBODY:
        return False
    tick = replica.update_histories[replica.seat].newest_tick
    state = player_state_at(replica.player_states, replica.seat, tick)
    return state.tick == tick and state.shown


@kernel
def is_predicted(replica: Replica, seat: int) -> bool:
    """Whether this seat and its projectiles are drawn from the prediction."""
    return seat == replica.seat and not replica.on_autopilot


@kernel
def drawn_position(replica: Replica) -> Vec3:
    predicted = replica.world.players[replica.seat].pawn.body.position
    return lerp(predicted, replica.next_position, replica.tick_fraction) + replica.smoothing_offset
