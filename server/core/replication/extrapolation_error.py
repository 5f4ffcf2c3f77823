"""How wrong a client's dead reckoning of each player has become, for each age of its last update.

It is the same for every client, so it is worked out once a tick. The tables are kept in columns,
so that the compiler can work on several seats at once.
"""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import F32, I16, U8, Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.wire.dead_reckoning import Motion, coast, rise_of
from jetfall.shared.wire.records import MoveFlags, RemotePlayerState

STALE_TICKS = 32  # an update that is this old is replaced in any case
_RING = 2 * STALE_TICKS
_AIM_STEPS = 256
_ALWAYS_NOTICED_STEPS = 30_000


class PlayerColumns(Record):
    """Every seat's `RemotePlayerState` at one tick. Its coarse numbers fit 32 bits exactly."""

    x: Array[F32] = array(MAX_PLAYERS)
    y: Array[F32] = array(MAX_PLAYERS)
    z: Array[F32] = array(MAX_PLAYERS)
    velocity_x: Array[F32] = array(MAX_PLAYERS)
    velocity_y: Array[F32] = array(MAX_PLAYERS)
    velocity_z: Array[F32] = array(MAX_PLAYERS)
    rise: Array[F32] = array(MAX_PLAYERS)
    yaw: Array[I16] = array(MAX_PLAYERS)
    pitch: Array[I16] = array(MAX_PLAYERS)
    life: Array[I16] = array(MAX_PLAYERS)
    appearance: Array[I16] = array(MAX_PLAYERS)
    shown: Array[U8] = array(MAX_PLAYERS)
    team: Array[U8] = array(MAX_PLAYERS)
    marked: Array[U8] = array(MAX_PLAYERS)
    firing: Array[U8] = array(MAX_PLAYERS)


class ExtrapolationErrors(Record):
    """By the update's age, then the seat. Age 0 has no error."""

    position_m: Array[F32] = array((STALE_TICKS + 1) * MAX_PLAYERS)
    # An update that is stale, or looks wrong from any distance, counts as a huge turn.
    aim_steps: Array[I16] = array((STALE_TICKS + 1) * MAX_PLAYERS)
    recent: Array[PlayerColumns] = array(_RING)


@kernel
def columns_at(errors: ExtrapolationErrors, tick: int) -> PlayerColumns:
    return errors.recent[tick & (_RING - 1)]


@kernel
def error_place(seat: int, age: int) -> int:
    return min(max(age, 0), STALE_TICKS) * MAX_PLAYERS + seat


@kernel
def position_in(columns: PlayerColumns, seat: int) -> Vec3:
    return Vec3(columns.x[seat] + 0.0, columns.y[seat] + 0.0, columns.z[seat] + 0.0)


@kernel
def _velocity_in(columns: PlayerColumns, seat: int) -> Vec3:
    x, y, z = columns.velocity_x[seat], columns.velocity_y[seat], columns.velocity_z[seat]
    return Vec3(x + 0.0, y + 0.0, z + 0.0)


@kernel
def put_in_columns(
    columns: PlayerColumns, seat: int, state: RemotePlayerState, tuning: Tuning
) -> None:
    position, velocity = state.position, state.velocity
    columns.x[seat], columns.velocity_x[seat] = position.x, velocity.x
    columns.y[seat], columns.velocity_y[seat] = position.y, velocity.y
    columns.z[seat], columns.velocity_z[seat] = position.z, velocity.z
    columns.rise[seat] = rise_of(state, tuning)
    columns.yaw[seat], columns.pitch[seat], columns.life[seat] = state.yaw, state.pitch, state.life
    is_firing = state.move_flags & MoveFlags.FIRING != 0
    columns.shown[seat], columns.team[seat] = state.shown, state.team
    columns.marked[seat], columns.firing[seat] = state.marked, is_firing
    signs = state.protected + 2 * state.marked + 4 * is_firing
    columns.appearance[seat] = signs | state.health << 3 | state.weapon << 7 | state.frame << 12


@kernel
def _measure_age(errors: ExtrapolationErrors, tick: int, age: int, seats: int) -> None:
    now, then, half = columns_at(errors, tick), columns_at(errors, tick - age), _AIM_STEPS // 2
    for seat in range(seats):
        start = Motion(position_in(then, seat), _velocity_in(then, seat))
        drawn = coast(start, then.rise[seat], age).position
        errors.position_m[error_place(seat, age)] = length(drawn - position_in(now, seat))
    for seat in range(seats):
        sideways = ((now.yaw[seat] - then.yaw[seat] + half) & (_AIM_STEPS - 1)) - half
        turn = abs(sideways) + abs(now.pitch[seat] - then.pitch[seat])
        looks_wrong = (now.life[seat] != then.life[seat]) | (
            now.appearance[seat] != then.appearance[seat]
        )
        errors.aim_steps[error_place(seat, age)] = _ALWAYS_NOTICED_STEPS if looks_wrong else turn


@kernel
def measure_errors(errors: ExtrapolationErrors, tick: int, seats: int) -> None:
    for age in range(1, STALE_TICKS + 1):
        _measure_age(errors, tick, age, seats)
    for seat in range(seats):
        errors.aim_steps[error_place(seat, STALE_TICKS)] = _ALWAYS_NOTICED_STEPS
