"""What game datagrams carry, as records."""

from jetfall.shared.compiled.enum import KernelEnum
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.state import Input, MatchState, Pawn

SNAPSHOT_RING = 64  # ticks of snapshots that each side remembers
MAX_BASELINE_AGE = 48  # less than the ring, so that reordering cannot overwrite a baseline
OWN_EVENT_TICKS = 640  # how long own launches are repeated for: a projectile's longest life
ACK_BITS = 32
MAX_INPUTS_PER_PACKET = 28  # they fit a datagram even if each fires
NO_TICK = -(2**40)
AIM_SHIFT = 8  # others' angles lose this many low bits
HEALTH_LEVELS = 15
LOSS_STEPS = 200  # a loss travels in halves of a percent


class MoveFlags(KernelEnum):
    """Bits of `RemotePlayerState.move_flags`."""

    GROUNDED = 1
    JETTING = 2
    GLIDING = 4
    FIRING = 8  # a stream of bullets, which are not sent one by one


class RemotePlayerState(Record):
    """Another player at one tick. If not `shown` (dead, hidden or gone), the rest is zero."""

    tick: int
    shown: bool
    life: int
    team: int
    frame: int
    weapon: int
    health: int  # in HEALTH_LEVELS
    protected: bool
    marked: bool
    move_flags: int
    yaw: int
    pitch: int
    position: Vec3
    velocity: Vec3


class PlayerStateRing(Record):
    """Every seat at every recent tick. One tick's lie together, since they are read together."""

    ring: Array[RemotePlayerState] = array(SNAPSHOT_RING * MAX_PLAYERS)


class LocalState(Record):
    """The part of a snapshot that is always there, as a difference from an acknowledged one."""

    tick: int
    pawn: Pawn
    standing: MatchState
    uplink_loss: int  # in LOSS_STEPS


class SnapshotHeader(Record):
    tick: int
    baseline_age: int  # 0 for none
    seat_bits: int
    unconfirmed_ticks: int  # the own body is from this long ago, since inputs are missing
    inputs_held: int  # the server has every input up to this many ticks ahead
    has_timing: bool  # of the input packet that arrived latest for its tick:
    timed_tick: int  # its newest input
    timed_age_ms: int  # how long before this snapshot's deadline it arrived


class InputPacket(Record):
    snapshot_tick: int  # the newest snapshot decoded
    earlier_snapshots: int  # bit n is set if the one n + 1 ticks before it was too
    held_ms: int  # between that snapshot's arrival and this packet
    newest_tick: int
    count: int
    inputs: Array[Input] = array(MAX_INPUTS_PER_PACKET)  # the oldest first
