"""Every player's replicated state, and the work on it that all of a tick's snapshots share.

Many clients hold the same baseline of a player. So its dead-reckoning error is worked out once, and
the delta from it is encoded for the first client that needs it, and then cached.
"""

from jetfall.server.core.replication.extrapolation_error import (
    ExtrapolationErrors,
    columns_at,
    measure_errors,
    put_in_columns,
)
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, scratch_copy
from jetfall.shared.compiled.record import I16, Array, Record, array
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.state import World
from jetfall.shared.wire.bit_stream import BitStream, serialise_bool, start_writing, write_word
from jetfall.shared.wire.player_state import capture_player_state, player_state_at
from jetfall.shared.wire.records import MAX_BASELINE_AGE, PlayerStateRing, RemotePlayerState
from jetfall.shared.wire.snapshots import (
    MAX_PART_BYTES,
    serialise_player_state,
    serialise_update_header,
)

NOT_SHOWN = MAX_BASELINE_AGE + 1  # in place of a baseline's age, for a player who is not shown
_DISCONTINUITY_SPEED = 8.0  # more than a tick of any force but a kick or a landing
_AGES = NOT_SHOWN + 1


class EncodedDelta(Record):
    """A player update, encoded against one baseline."""

    size_bits: int
    words: Array[int] = array(MAX_PART_BYTES // 8)


class DeltaCache(Record):
    tick: int
    seat_limit: int
    seat_bits: int
    discontinuity_count: int
    discontinuity_seats: Array[int] = array(MAX_PLAYERS)
    scratch: BitStream
    errors: ExtrapolationErrors
    delta_count: int
    # By seat, then age. A number counts from 1 in `deltas`, and 0 means none yet.
    delta_numbers: Array[I16] = array(MAX_PLAYERS * _AGES)
    deltas: Array[EncodedDelta] = array(MAX_PLAYERS * _AGES)  # packed, to stay in the cache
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
def begin_tick(delta_cache: DeltaCache, world: World) -> None:
    """For the tick that has just run."""
    tick, seats = world.tick - 1, world.seat_limit
    delta_cache.tick, delta_cache.seat_limit, delta_cache.seat_bits = tick, seats, 0
    while 1 << delta_cache.seat_bits < seats:
        delta_cache.seat_bits += 1
    delta_cache.discontinuity_count = delta_cache.delta_count = 0
    for place in range(seats * _AGES):
        delta_cache.delta_numbers[place] = 0
    for seat in range(seats):
        state = player_state_of(delta_cache, seat, 0)
        capture_player_state(state, world.players[seat], world.tuning, tick)
        put_in_columns(columns_at(delta_cache.errors, tick), seat, state, world.tuning)
        delta_cache.discontinuity_seats[delta_cache.discontinuity_count] = seat
        delta_cache.discontinuity_count += has_discontinuity(delta_cache, seat)
    measure_errors(delta_cache.errors, tick, seats)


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
    delta.size_bits = bits.position
    for word in range(len(delta.words)):
        delta.words[word] = bits.words[word]


@kernel
def write_cached_delta(delta_cache: DeltaCache, bits: BitStream, seat: int, age: int) -> None:
    """`age` is its baseline's, 0 for none, or `NOT_SHOWN`."""
    key = seat * _AGES + age
    if delta_cache.delta_numbers[key] == 0:
        _encode_delta(delta_cache, delta_cache.deltas[delta_cache.delta_count], seat, age)
        delta_cache.delta_count += 1
        delta_cache.delta_numbers[key] = delta_cache.delta_count
    delta = delta_cache.deltas[delta_cache.delta_numbers[key] - 1]
    for word in range((delta.size_bits + 63) >> 6):
        write_word(bits, delta.words[word], min(64, delta.size_bits - 64 * word))
