"""What the client's kernels remember: snapshots, inputs, and the world that they predict in."""

from jetfall.client.core.scene import MAX_MISSILES, Scene
from jetfall.shared.compiled.code import Code
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.codes import NOBODY
from jetfall.shared.sim.state import Event, Events, Input, Salvo, Shot, World
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.vectors import lerp
from jetfall.shared.wire.bits import Bits
from jetfall.shared.wire.records import (
    NO_TICK,
    SNAPSHOT_RING,
    InputPacket,
    Sightings,
    SnapshotHeader,
    View,
)
from jetfall.shared.wire.sighting import sighting_at

INPUT_RING = 128  # so prediction runs at most 4 s ahead of the newest snapshot
MAX_EVENTS_PER_SNAPSHOT = 512
TUNING_SPELLS = 128  # one for each tick of a change's notice, and of the recent past


class Verdict(Code):
    """What a snapshot meant for the prediction."""

    MALFORMED = 0
    UNUSABLE = 1  # from an earlier match, or its baseline is gone
    OVERTAKEN = 2  # a newer one came first
    NO_BODY = 3  # the player is dead, newly spawned, on autopilot or a spectator
    PUSHED = 4
    COMPARED = 5


class Spell(Record):
    """The tuning in force from a tick on."""

    from_tick: int
    tuning: Tuning


class Prop(Record):
    """A shot that is simulated only to be drawn."""

    shot: Shot
    owner: int
    tick: int  # the next to be run
    before: Vec3


class Track(Record):
    """The ticks at which a seat was sighted, so that finding one takes no search of memory."""

    newest_tick: int
    ticks: int  # bit n stands for the one n before the newest


class Replica(Record):
    seat: int
    first_tick: int
    predicts_weapons: bool
    repeats_inputs: bool

    incoming: Bits
    header: SnapshotHeader
    newest_tick: int
    earlier_snapshots: int
    seat_limit: int
    views: Array[View] = array(SNAPSHOT_RING)
    sightings: Sightings
    tracks: Array[Track] = array(MAX_PLAYERS)
    told_count: int
    told: Array[Event] = array(MAX_EVENTS_PER_SNAPSHOT)  # by the snapshot being read

    out: Bits
    packet: InputPacket
    inputs: Array[Input] = array(INPUT_RING)
    first_real_tick: int  # of the unbroken run of inputs that were not stand-ins
    acked_input_tick: int

    spells: Array[Spell] = array(TUNING_SPELLS)  # a ring, in order of tick
    spell_count: int
    spell_in_use: int
    confirmed_salvo: Salvo  # own explosives at `newest_tick`
    rode: bool  # on autopilot, as of the newest snapshot
    correction_m: float
    offset: Vec3  # from the predicted position to the drawn one, which fades
    coming_position: Vec3  # a tick after the predicted one, if the keys stay as they are
    since_tick: float  # how far toward that the player was last drawn
    world: World  # its `tick` is the next to be predicted

    waiting: Events  # until the others are drawn at their tick
    released: int
    prop_count: int
    props: Array[Prop] = array(MAX_MISSILES)
    next_bullet_tick: Array[int] = array(MAX_PLAYERS)
    scene: Scene


@kernel
def view_at(replica: Replica, tick: int) -> View:
    return replica.views[tick & (SNAPSHOT_RING - 1)]


@kernel
def input_at(replica: Replica, tick: int) -> Input:
    return replica.inputs[tick & (INPUT_RING - 1)]


@kernel
def add_to_track(track: Track, tick: int) -> None:
    gap = tick - track.newest_tick
    if gap >= 0:
        track.newest_tick, track.ticks = tick, track.ticks << gap | 1 if gap < SNAPSHOT_RING else 1
    elif gap > -SNAPSHOT_RING:
        track.ticks |= 1 << -gap


@kernel
def search_track(track: Track, start: int, stop: int, step: int) -> int:
    """The first tick of the range with a sighting, or `NO_TICK`."""
    for tick in range(start, stop, step):
        age = track.newest_tick - tick
        if 0 <= age < SNAPSHOT_RING and track.ticks >> age & 1:
            return tick
    return NO_TICK


@kernel
def is_sighted(replica: Replica) -> bool:
    """The server sights a player's own seat only while a bot flies it."""
    if replica.seat == NOBODY:
        return False
    tick = replica.tracks[replica.seat].newest_tick
    sighting = sighting_at(replica.sightings, replica.seat, tick)
    return sighting.tick == tick and sighting.shown


@kernel
def foresees(replica: Replica, seat: int) -> bool:
    """Whether this seat and its shots are drawn from the prediction."""
    return seat == replica.seat and not replica.rode


@kernel
def drawn_position(replica: Replica) -> Vec3:
    predicted = replica.world.players[replica.seat].pawn.body.position
    return lerp(predicted, replica.coming_position, replica.since_tick) + replica.offset
