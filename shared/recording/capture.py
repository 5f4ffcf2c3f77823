"""The one kernel call of a recorded tick: it appends the world to a tape, as the format's rows."""

import numpy as np

from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import EVENT_RING, MAX_PLAYERS, MAX_SHOTS_PER_PLAYER, TEAMS
from jetfall.shared.recording import rows
from jetfall.shared.recording.rows import (
    DAMAGE_STEPS,
    METRE_STEPS,
    SHARE_STEPS,
    SPEED_STEPS,
    TURN_STEPS,
    EventRow,
    PlayerRow,
    ShotRow,
    Status,
    TeamRow,
)
from jetfall.shared.recording.words import from_game
from jetfall.shared.sim.angles import TURN, signed_angle
from jetfall.shared.sim.codes import WEAPONS, Button, Happening, Weapon
from jetfall.shared.sim.state import Arms, Event, Input, Inputs, Player, Shot, World
from jetfall.shared.sim.vectors import clamp, nearest_int

TAPE_TICKS = 48  # 1.5 s, which is all that a crash can lose
_TICK_SHOTS = MAX_PLAYERS * MAX_SHOTS_PER_PLAYER
_TAPE_SHOTS = _TICK_SHOTS + 8192
_TAPE_EVENTS = 2 * EVENT_RING

_FRAME, _WEAPON = from_game(rows.FRAMES), from_game(rows.WEAPONS)
_PHASE, _FLAG_STATE = from_game(rows.PHASES), from_game(rows.FLAG_STATES)
_KIND = from_game(rows.KINDS)
_DETAIL = np.stack([from_game(words) for words in rows.EVENTS.values()])


class SeatInput(Record):
    tick: int
    seat: int
    order: Input


class Counts(Record):
    """Of the rows in each of a tape's arrays."""

    players: int
    shots: int
    teams: int
    events: int
    inputs: int


class Tape(Record):
    ticks: int
    events_seen: int
    counts: Counts
    players: Array[PlayerRow] = array(TAPE_TICKS * MAX_PLAYERS)
    shots: Array[ShotRow] = array(_TAPE_SHOTS)
    teams: Array[TeamRow] = array(TAPE_TICKS * TEAMS)
    events: Array[EventRow] = array(_TAPE_EVENTS)
    inputs: Array[SeatInput] = array(TAPE_TICKS * MAX_PLAYERS)


@kernel
def _steps(vector: Vec3, steps: int) -> tuple[int, int, int]:
    scaled = vector * float(steps)
    return nearest_int(scaled.x), nearest_int(scaled.y), nearest_int(scaled.z)


@kernel
def _status(player: Player, tick: int) -> int:
    pawn, body = player.pawn, player.pawn.body
    return (
        Status.ALIVE * pawn.alive
        + Status.PROTECTED * (tick < pawn.protected_until)
        + Status.MARKED * (tick < player.marked_until)
        + Status.GROUNDED * body.grounded
        + Status.JETTING * body.jetting
        + Status.GLIDING * body.jump_held
        + Status.FIRING * (player.buttons & Button.FIRE != 0)
        + Status.ZOOMING * (player.buttons & Button.ZOOM != 0)
    )


@kernel
def _note_arms(row: PlayerRow, arms: Arms) -> None:
    row.weapon, row.carried = _WEAPON[arms.weapon], 0
    for weapon in range(WEAPONS):
        row.carried |= (arms.carried >> weapon & 1) << _WEAPON[weapon]
    row.ammo_impulse, row.ammo_cannon = arms.ammo[Weapon.IMPULSE], arms.ammo[Weapon.CANNON]
    row.ammo_grenade, row.ammo_mortar = arms.ammo[Weapon.GRENADE], arms.ammo[Weapon.MORTAR]


@kernel
def _note_player(row: PlayerRow, world: World, seat: int) -> None:
    player = world.players[seat]
    pawn, body, tally = player.pawn, player.pawn.body, player.tally
    frame = world.tuning.frames[body.frame]
    row.tick, row.seat, row.team = world.tick - 1, seat, player.team
    row.status, row.life = _status(player, world.tick), pawn.life
    row.frame, row.respawn_tick = _FRAME[body.frame], 0 if pawn.alive else pawn.respawn_tick
    _note_arms(row, pawn.arms)
    row.health = nearest_int(clamp(pawn.health / frame.health, 0.0, 1.0) * SHARE_STEPS)
    row.energy = nearest_int(clamp(body.energy / frame.energy, 0.0, 1.0) * SHARE_STEPS)
    row.yaw = player.yaw % TURN * TURN_STEPS // TURN
    row.pitch = signed_angle(player.pitch) * TURN_STEPS // TURN
    row.x, row.y, row.z = _steps(body.position, METRE_STEPS)
    row.vx, row.vy, row.vz = _steps(body.velocity, SPEED_STEPS)
    row.score, row.kills, row.deaths = tally.score, tally.kills, tally.deaths
    row.assists, row.captures, row.returns = tally.assists, tally.captures, tally.returns


@kernel
def _note_shot(row: ShotRow, shot: Shot, owner: int, tick: int) -> None:
    row.tick, row.owner = tick, owner
    row.born_tick, row.weapon = shot.born_tick, _WEAPON[shot.weapon]
    row.x, row.y, row.z = _steps(shot.position, METRE_STEPS)
    row.vx, row.vy, row.vz = _steps(shot.velocity, SPEED_STEPS)


@kernel
def _note_team(row: TeamRow, world: World, team: int) -> None:
    standing, flag = world.standing, world.standing.flags[team]
    row.tick, row.team, row.captures = world.tick - 1, team, standing.captures[team]
    row.phase, row.phase_end_tick = _PHASE[standing.phase], standing.phase_end_tick
    row.flag, row.carrier, row.return_tick = _FLAG_STATE[flag.state], flag.carrier, flag.return_tick
    row.x, row.y, row.z = _steps(flag.position, METRE_STEPS)


@kernel
def _note_event(row: EventRow, event: Event) -> None:
    row.tick, row.kind = event.tick, _KIND[event.kind]
    row.actor, row.target, row.detail = event.actor, event.target, _DETAIL[row.kind, event.detail]
    row.amount = nearest_int(event.amount * DAMAGE_STEPS)
    row.age_ticks = event.tick - event.shot_tick if event.kind == Happening.BLAST else 0
    row.x, row.y, row.z = _steps(event.position, METRE_STEPS)
    row.vx, row.vy, row.vz = _steps(event.vector, SPEED_STEPS)


@kernel
def _note_seat(tape: Tape, world: World, inputs: Inputs, seat: int) -> None:
    counts, player = tape.counts, world.players[seat]
    given = tape.inputs[counts.inputs]
    given.tick, given.seat = world.tick - 1, seat
    copy_into(given.order, inputs.seats[seat])
    counts.inputs += 1
    if player.seated:
        _note_player(tape.players[counts.players], world, seat)
        counts.players += 1
    for index in range(player.salvo.count):
        _note_shot(tape.shots[counts.shots], player.salvo.shots[index], seat, world.tick - 1)
        counts.shots += 1


@entry
def capture_tick(tape: Tape, world: World, inputs: Inputs) -> bool:
    """Call after a tick. Returns whether the tape is full, and must be emptied before the next."""
    counts, events = tape.counts, world.events
    for seat in range(world.seat_limit):
        _note_seat(tape, world, inputs, seat)
    for team in range(TEAMS):
        _note_team(tape.teams[counts.teams], world, team)
        counts.teams += 1
    for number in range(max(tape.events_seen, events.count - EVENT_RING), events.count):
        _note_event(tape.events[counts.events], events.ring[number % EVENT_RING])
        counts.events += 1
    tape.events_seen = events.count
    tape.ticks += 1
    crowded = counts.shots + _TICK_SHOTS > _TAPE_SHOTS or counts.events + EVENT_RING > _TAPE_EVENTS
    return crowded or tape.ticks == TAPE_TICKS


def empty_tape(tape: Tape) -> dict[str, bytes]:
    """The rows so far, by the name of their array."""
    taken = {
        name: bytes(memoryview(getattr(tape, name))[: getattr(tape.counts, name)])
        for name in Counts.__annotations__
    }
    tape.ticks, tape.counts = 0, Counts()
    return taken
