"""The one kernel call of a recorded tick: it appends the world to a buffer of rows."""

from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import (
    EVENT_RING,
    MAX_LATE_INPUTS,
    MAX_PLAYERS,
    MAX_PROJECTILES_PER_PLAYER,
    TEAMS,
)
from jetfall.shared.recording import rows
from jetfall.shared.recording.enum_map import DETAIL_FROM_GAME, from_game
from jetfall.shared.recording.rows import (
    DAMAGE_STEPS,
    METRE_STEPS,
    SHARE_STEPS,
    SPEED_STEPS,
    TURN_STEPS,
    WITH_AMMO,
    EventRow,
    PlayerRow,
    PlayerStatus,
    ProjectileRow,
    TeamRow,
)
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.math.angles import TURN, signed_angle
from jetfall.shared.sim.math.vectors import clamp, nearest_int
from jetfall.shared.sim.state import Event, Input, Inputs, Player, Projectile, WeaponState, World

BUFFER_TICKS = 48  # 1.5 s, which is all that a crash can lose
_TICK_PROJECTILES = MAX_PLAYERS * MAX_PROJECTILES_PER_PLAYER
_BUFFER_PROJECTILES = _TICK_PROJECTILES + 8192
_BUFFER_EVENTS = 2 * EVENT_RING
_TICK_INPUTS = MAX_PLAYERS + MAX_LATE_INPUTS
_BUFFER_INPUTS = BUFFER_TICKS * MAX_PLAYERS + 2 * MAX_LATE_INPUTS

_FRAME = from_game(rows.FRAMES)
_PHASE, _FLAG_STATE = from_game(rows.PHASES), from_game(rows.FLAG_STATES)
_KIND = from_game(rows.KINDS)


class SeatInput(Record):
    tick: int
    seat: int
    input: Input


class RowCounts(Record):
    """Of the rows in each of a buffer's arrays."""

    players: int
    shots: int
    teams: int
    events: int
    inputs: int


class RowBuffer(Record):
    ticks: int
    events_seen: int
    counts: RowCounts
    players: Array[PlayerRow] = array(BUFFER_TICKS * MAX_PLAYERS)
    shots: Array[ProjectileRow] = array(_BUFFER_PROJECTILES)
    teams: Array[TeamRow] = array(BUFFER_TICKS * TEAMS)
    events: Array[EventRow] = array(_BUFFER_EVENTS)
    inputs: Array[SeatInput] = array(_BUFFER_INPUTS)


@kernel
def _quantise(vector: Vec3, steps: int) -> tuple[int, int, int]:
    scaled = vector * float(steps)
    return nearest_int(scaled.x), nearest_int(scaled.y), nearest_int(scaled.z)


@kernel
def _status(player: Player, tick: int) -> int:
    pawn, body = player.pawn, player.pawn.body
    return (
        PlayerStatus.ALIVE * pawn.alive
        + PlayerStatus.PROTECTED * (tick < pawn.protected_until)
        + PlayerStatus.MARKED * (tick < player.marked_until)
        + PlayerStatus.GROUNDED * body.grounded
        + PlayerStatus.JETTING * body.jetting
        + PlayerStatus.GLIDING * body.jump_held
        + PlayerStatus.FIRING * (player.buttons & Button.FIRE != 0)
        + PlayerStatus.ZOOMING * (player.buttons & Button.ZOOM != 0)
    )


@kernel
def _capture_weapons(row: PlayerRow, arms: WeaponState) -> None:
    row.weapon, row.carried = arms.weapon, arms.carried
    for index in range(len(WITH_AMMO)):
        row.ammo[index] = arms.ammo[WITH_AMMO[index]]


@kernel
def _capture_player(row: PlayerRow, world: World, seat: int) -> None:
    player = world.players[seat]
    pawn, body, tally = player.pawn, player.pawn.body, player.tally
    frame = world.tuning.frames[body.frame]
    row.tick, row.seat, row.team = world.tick - 1, seat, player.team
    row.status, row.life = _status(player, world.tick), pawn.life
    row.frame, row.respawn_tick = _FRAME[body.frame], 0 if pawn.alive else pawn.respawn_tick
    _capture_weapons(row, pawn.arms)
    row.health = nearest_int(clamp(pawn.health / frame.health, 0.0, 1.0) * SHARE_STEPS)
    row.energy = nearest_int(clamp(body.energy / frame.energy, 0.0, 1.0) * SHARE_STEPS)
    row.yaw = player.yaw % TURN * TURN_STEPS // TURN
    row.pitch = signed_angle(player.pitch) * TURN_STEPS // TURN
    row.x, row.y, row.z = _quantise(body.position, METRE_STEPS)
    row.vx, row.vy, row.vz = _quantise(body.velocity, SPEED_STEPS)
    row.score, row.kills, row.deaths = tally.score, tally.kills, tally.deaths
    row.assists, row.captures, row.returns = tally.assists, tally.captures, tally.returns


@kernel
def _capture_projectile(row: ProjectileRow, projectile: Projectile, owner: int, tick: int) -> None:
    row.tick, row.owner = tick, owner
    row.born_tick, row.weapon = projectile.born_tick, projectile.weapon
    row.x, row.y, row.z = _quantise(projectile.position, METRE_STEPS)
    row.vx, row.vy, row.vz = _quantise(projectile.velocity, SPEED_STEPS)


@kernel
def _capture_team(row: TeamRow, world: World, team: int) -> None:
    match_state, flag = world.match_state, world.match_state.flags[team]
    row.tick, row.team, row.captures = world.tick - 1, team, match_state.captures[team]
    row.score, row.score_limit = match_state.scores[team], match_state.score_limit
    row.overtime = match_state.overtime
    row.phase, row.phase_end_tick = _PHASE[match_state.phase], match_state.phase_end_tick
    row.flag, row.carrier, row.return_tick = _FLAG_STATE[flag.state], flag.carrier, flag.return_tick
    row.x, row.y, row.z = _quantise(flag.position, METRE_STEPS)


@kernel
def _capture_event(row: EventRow, event: Event) -> None:
    row.tick, row.kind = event.tick, _KIND[event.kind]
    row.actor, row.target = event.actor, event.target
    row.detail = DETAIL_FROM_GAME[row.kind, event.detail]
    row.amount = nearest_int(event.amount * DAMAGE_STEPS)
    row.age_ticks = event.tick - event.shot_tick if event.shot_tick else 0
    row.x, row.y, row.z = _quantise(event.position, METRE_STEPS)
    row.vx, row.vy, row.vz = _quantise(event.vector, SPEED_STEPS)


@kernel
def _capture_input(buffer: RowBuffer, tick: int, seat: int, input: Input) -> None:
    given = buffer.inputs[buffer.counts.inputs]
    given.tick, given.seat = tick, seat
    copy_into(given.input, input)
    buffer.counts.inputs += 1


@kernel
def _capture_seat(buffer: RowBuffer, world: World, inputs: Inputs, seat: int) -> None:
    counts, player, tick = buffer.counts, world.players[seat], world.tick - 1
    _capture_input(buffer, tick, seat, inputs.seats[seat])
    if player.seated:
        _capture_player(buffer.players[counts.players], world, seat)
        counts.players += 1
    for index in range(player.projectiles.count):
        projectile = player.projectiles.items[index]
        if not projectile.has_burst:
            _capture_projectile(buffer.shots[counts.shots], projectile, seat, tick)
            counts.shots += 1


@entry
def capture_tick(buffer: RowBuffer, world: World, inputs: Inputs) -> bool:
    """Call after a tick.

    Returns whether the buffer is full, and must be emptied before the next.
    """
    counts, events = buffer.counts, world.events
    for seat in range(world.seat_limit):
        _capture_seat(buffer, world, inputs, seat)
    for index in range(inputs.late_count):
        _capture_input(buffer, world.tick - 1, inputs.late[index].seat, inputs.late[index].input)
    for team in range(TEAMS):
        _capture_team(buffer.teams[counts.teams], world, team)
        counts.teams += 1
    for number in range(max(buffer.events_seen, events.count - EVENT_RING), events.count):
        _capture_event(buffer.events[counts.events], events.ring[number % EVENT_RING])
        counts.events += 1
    buffer.events_seen = events.count
    buffer.ticks += 1
    crowded = (
        counts.shots + _TICK_PROJECTILES > _BUFFER_PROJECTILES
        or counts.events + EVENT_RING > _BUFFER_EVENTS
        or counts.inputs + _TICK_INPUTS > _BUFFER_INPUTS
    )
    return crowded or buffer.ticks == BUFFER_TICKS


def drain_buffer(buffer: RowBuffer) -> dict[str, bytes]:
    """The rows so far, by the name of their array."""
    taken = {
        name: bytes(memoryview(getattr(buffer, name))[: getattr(buffer.counts, name)])
        for name in RowCounts.__annotations__
    }
    buffer.ticks, buffer.counts = 0, RowCounts()
    return taken
