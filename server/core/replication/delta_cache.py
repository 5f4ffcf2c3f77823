"""Every player's replicated state, and the work on it that all of a tick's snapshots share.

Many clients hold the same baseline of a player. So its dead-reckoning error is worked out once, and
the delta from it is encoded for the first client that needs it, and then cached.
"""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, scratch_copy
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.state import World
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.wire.bit_stream import BitStream, serialise_bits, serialise_bool, start_writing
from jetfall.shared.wire.dead_reckoning import extrapolate
from jetfall.shared.wire.player_state import capture_player_state, player_state_at
from jetfall.shared.wire.records import (
    MAX_BASELINE_AGE,
    MoveFlags,
    PlayerStateRing,
    RemotePlayerState,
)
from jetfall.shared.wire.snapshots import (
    MAX_PART_BYTES,
    serialise_player_state,
    serialise_update_header,
)

NOT_SHOWN = MAX_BASELINE_AGE + 1  # in place of a baseline's age, for a player who is not shown
_DISCONTINUITY_SPEED = 8.0  # more than a tick of any force but a kick or a landing
_STALE_TICKS = 32
_AIM_STEPS = 256
_PIECE_BITS = 32


class ExtrapolationError(Record):
    """How wrong the extrapolation from one earlier update has become."""

    position_m: float
    aim_steps: float
    staleness: float  # 1 or more if it is too old, or looks wrong from any distance


class EncodedDelta(Record):
    """A player update, encoded against one baseline."""

    generation: int
    size_bits: int
    words: Array[int] = array(MAX_PART_BYTES // 8)


class DeltaCache(Record):
    generation: int  # counts ticks from 1, so that what an earlier one left behind is not used
    tick: int
    seat_limit: int
    seat_bits: int
    discontinuity_count: int
    discontinuity_seats: Array[int] = array(MAX_PLAYERS)
    scratch: BitStream
    errors: Array[ExtrapolationError] = array((_STALE_TICKS + 1) * MAX_PLAYERS)  # by age, then seat
    deltas: Array[EncodedDelta] = array((NOT_SHOWN + 1) * MAX_PLAYERS)
    player_states: PlayerStateRing


@kernel
def player_state_of(delta_cache: DeltaCache, seat: int, age: int) -> RemotePlayerState:
    return player_state_at(delta_cache.player_states, seat, delta_cache.tick - age)


@kernel
def has_discontinuity(delta_cache: DeltaCache, seat: int) -> bool:
    """Whether its motion has just changed abruptly."""
    now, before = player_state_of(delta_cache, seat, 0), player_state_of(delta_cache, seat, 1)
    return now.life != before.life or length(now.velocity - before.velocity) > _DISCONTINUITY_SPEED


@kernel
def _appearance_differs(now: RemotePlayerState, then: RemotePlayerState) -> bool:
    return (
        (now.life != then.life)
        | (now.frame != then.frame)
        | (now.weapon != then.weapon)
        | (now.health != then.health)
        | (now.protected != then.protected)
        | (now.marked != then.marked)
        | ((now.move_flags ^ then.move_flags) & MoveFlags.FIRING != 0)
    )


@kernel
def _measure_error(
    error: ExtrapolationError, now: RemotePlayerState, then: RemotePlayerState, tuning: Tuning
) -> None:
    half = _AIM_STEPS // 2
    sideways = ((now.yaw - then.yaw + half) & (_AIM_STEPS - 1)) - half
    error.position_m = length(extrapolate(then, tuning, now.tick).position - now.position)
    error.aim_steps = abs(sideways) + abs(now.pitch - then.pitch)
    error.staleness = max(
        (now.tick - then.tick) / _STALE_TICKS, 1.0 * _appearance_differs(now, then)
    )


@kernel
def error_of(delta_cache: DeltaCache, seat: int, age: int) -> ExtrapolationError:
    return delta_cache.errors[min(age, _STALE_TICKS) * MAX_PLAYERS + seat]


@kernel
def begin_tick(delta_cache: DeltaCache, world: World) -> None:
    """For the tick that has just run."""
    delta_cache.generation += 1
    delta_cache.tick, delta_cache.seat_limit, delta_cache.seat_bits = (
        world.tick - 1,
        world.seat_limit,
        0,
    )
    while 1 << delta_cache.seat_bits < world.seat_limit:
        delta_cache.seat_bits += 1
    delta_cache.discontinuity_count = 0
    for seat in range(world.seat_limit):
        capture_player_state(
            player_state_of(delta_cache, seat, 0),
            world.players[seat],
            world.tuning,
            delta_cache.tick,
        )
        delta_cache.discontinuity_seats[delta_cache.discontinuity_count] = seat
        delta_cache.discontinuity_count += has_discontinuity(delta_cache, seat)
    for age in range(1, _STALE_TICKS + 1):
        for seat in range(world.seat_limit):
            now, then = (
                player_state_of(delta_cache, seat, 0),
                player_state_of(delta_cache, seat, age),
            )
            _measure_error(error_of(delta_cache, seat, age), now, then, world.tuning)


@kernel
def _encode_delta(delta_cache: DeltaCache, delta: EncodedDelta, seat: int, age: int) -> None:
    bits, blank = delta_cache.scratch, scratch_copy(player_state_of(delta_cache, seat, 0))
    clear(blank)
    state = blank if age == NOT_SHOWN else player_state_of(delta_cache, seat, 0)
    age = 0 if age == NOT_SHOWN else age
    start_writing(bits)
    serialise_bool(bits, True)
    serialise_update_header(bits, seat, age, delta_cache.seat_bits)
    serialise_player_state(
        bits, state, player_state_of(delta_cache, seat, age) if age else blank, age
    )
    delta.generation, delta.size_bits = delta_cache.generation, bits.position
    for word in range(len(delta.words)):
        delta.words[word] = bits.words[word]


@kernel
def write_cached_delta(delta_cache: DeltaCache, bits: BitStream, seat: int, age: int) -> None:
    """`age` is its baseline's, 0 for none, or `NOT_SHOWN`."""
    delta = delta_cache.deltas[age * MAX_PLAYERS + seat]
    if delta.generation != delta_cache.generation:
        _encode_delta(delta_cache, delta, seat, age)
    for start in range(0, delta.size_bits, _PIECE_BITS):
        piece = delta.words[start >> 6] >> (start & 63)
        serialise_bits(bits, piece, min(_PIECE_BITS, delta.size_bits - start))
