"""The truth about every player, and the work on it that all of a tick's snapshots share.

Many clients hold the same earlier sighting of a player. So how far that has drifted is worked out
once, and the bits that bring it up to date are coded for the first who needs them, and then kept.
"""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, scratch_copy
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.state import World
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.vectors import length
from jetfall.shared.wire.bits import Bits, code_fixed, code_flag, start_writing
from jetfall.shared.wire.reckoning import reckon
from jetfall.shared.wire.records import MAX_BASELINE_AGE, Sighting, Sightings, Stance
from jetfall.shared.wire.sighting import sight_player, sighting_at
from jetfall.shared.wire.snapshots import MAX_PART_BYTES, code_sighting, code_sighting_head

GONE = MAX_BASELINE_AGE + 1  # in place of a baseline's age, for a player who is not shown
_JOLT_SPEED = 8.0  # more than a tick of any force but a kick or a landing
_STALE_TICKS = 32
_AIM_STEPS = 256
_PIECE_BITS = 32


class Drift(Record):
    """How wrong one earlier sighting has become."""

    miss_m: float
    turn_steps: float
    staleness: float  # 1 or more if it is too old, or looks wrong from any distance


class Clipping(Record):
    """A sighting as it goes on the wire."""

    edition: int
    size_bits: int
    words: Array[int] = array(MAX_PART_BYTES // 8)


class Gazette(Record):
    edition: int  # counts ticks from 1, so that what an earlier one left behind is not used
    tick: int
    seat_limit: int
    seat_bits: int
    jolted_count: int
    jolted_seats: Array[int] = array(MAX_PLAYERS)
    draft: Bits
    drifts: Array[Drift] = array((_STALE_TICKS + 1) * MAX_PLAYERS)  # by age, then seat
    clippings: Array[Clipping] = array((GONE + 1) * MAX_PLAYERS)
    sightings: Sightings


@kernel
def sighting_of(gazette: Gazette, seat: int, age: int) -> Sighting:
    return sighting_at(gazette.sightings, seat, gazette.tick - age)


@kernel
def is_jolted(gazette: Gazette, seat: int) -> bool:
    """Whether its motion has just changed abruptly."""
    now, before = sighting_of(gazette, seat, 0), sighting_of(gazette, seat, 1)
    return now.life != before.life or length(now.velocity - before.velocity) > _JOLT_SPEED


@kernel
def _looks_differ(now: Sighting, then: Sighting) -> bool:
    return (
        (now.life != then.life)
        | (now.frame != then.frame)
        | (now.weapon != then.weapon)
        | (now.health != then.health)
        | (now.protected != then.protected)
        | (now.marked != then.marked)
        | ((now.stance ^ then.stance) & Stance.FIRING != 0)
    )


@kernel
def _measure_drift(drift: Drift, now: Sighting, then: Sighting, tuning: Tuning) -> None:
    half = _AIM_STEPS // 2
    sideways = ((now.yaw - then.yaw + half) & (_AIM_STEPS - 1)) - half
    drift.miss_m = length(reckon(then, tuning, now.tick).position - now.position)
    drift.turn_steps = abs(sideways) + abs(now.pitch - then.pitch)
    drift.staleness = max((now.tick - then.tick) / _STALE_TICKS, 1.0 * _looks_differ(now, then))


@kernel
def drift_of(gazette: Gazette, seat: int, age: int) -> Drift:
    return gazette.drifts[min(age, _STALE_TICKS) * MAX_PLAYERS + seat]


@kernel
def open_edition(gazette: Gazette, world: World) -> None:
    """For the tick that has just run."""
    gazette.edition += 1
    gazette.tick, gazette.seat_limit, gazette.seat_bits = world.tick - 1, world.seat_limit, 0
    while 1 << gazette.seat_bits < world.seat_limit:
        gazette.seat_bits += 1
    gazette.jolted_count = 0
    for seat in range(world.seat_limit):
        sight_player(sighting_of(gazette, seat, 0), world.players[seat], world.tuning, gazette.tick)
        gazette.jolted_seats[gazette.jolted_count] = seat
        gazette.jolted_count += is_jolted(gazette, seat)
    for age in range(1, _STALE_TICKS + 1):
        for seat in range(world.seat_limit):
            now, then = sighting_of(gazette, seat, 0), sighting_of(gazette, seat, age)
            _measure_drift(drift_of(gazette, seat, age), now, then, world.tuning)


@kernel
def _typeset(gazette: Gazette, clipping: Clipping, seat: int, age: int) -> None:
    bits, blank = gazette.draft, scratch_copy(sighting_of(gazette, seat, 0))
    clear(blank)
    sighting = blank if age == GONE else sighting_of(gazette, seat, 0)
    age = 0 if age == GONE else age
    start_writing(bits)
    code_flag(bits, True)
    code_sighting_head(bits, seat, age, gazette.seat_bits)
    code_sighting(bits, sighting, sighting_of(gazette, seat, age) if age else blank, age)
    clipping.edition, clipping.size_bits = gazette.edition, bits.position
    for word in range(len(clipping.words)):
        clipping.words[word] = bits.words[word]


@kernel
def paste_sighting(gazette: Gazette, bits: Bits, seat: int, age: int) -> None:
    """`age` is its baseline's, 0 for none, or `GONE`."""
    clipping = gazette.clippings[age * MAX_PLAYERS + seat]
    if clipping.edition != gazette.edition:
        _typeset(gazette, clipping, seat, age)
    for start in range(0, clipping.size_bits, _PIECE_BITS):
        piece = clipping.words[start >> 6] >> (start & 63)
        code_fixed(bits, piece, min(_PIECE_BITS, clipping.size_bits - start))
