"""A match's statistics, updated after every tick from the true state."""

from jetfall.bots.enums import Role
from jetfall.bots.nav.reachability import flat_distance
from jetfall.bots.state import BotState
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import EVENT_RING, MAX_PLAYERS, TEAMS, TICK_S
from jetfall.shared.sim.enums import DropReason, EventKind, FlagState
from jetfall.shared.sim.math.vectors import dot, length
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Event, Pawn, World
from jetfall.shared.sim.weapons.definitions import CAUSE_NAMES

COMBAT_M = 60.0
STUCK_M = 5.0
STUCK_TICKS = round(5.0 / TICK_S)
GATHER_M = 200.0
GATHER_COUNT = 3
CARRY_ENDINGS = ("captured", *(reason.name.lower() for reason in DropReason))
_CAPTURED, _FIRST_DROP = 0, 1
_CARRY_RING = 16  # more than can end in one tick


class FlagCarry(Record):
    active: bool
    seat: int
    taken_tick: int
    from_stand: bool
    ending: int  # an index of CARRY_ENDINGS
    end_position: Vec3


class PositionHistory(Record):
    """Where a bot has been in this life."""

    life: int
    ticks: int
    positions: Array[Vec3] = array(STUCK_TICKS)


class MatchStats(Record):
    ticks: int
    bot_ticks: int  # of living bots
    stuck_ticks: int
    combat_ticks: int
    combat_speed_sum: float
    gather_ticks: Array[int] = array(TEAMS)  # 0 until it has happened
    events_read: int
    kills: Array[int] = array(len(CAUSE_NAMES))  # by cause
    grabs: int  # from the stand
    handovers: int  # a flag was taken by another player than its last carrier
    captures: Array[int] = array(TEAMS)
    endings: Array[int] = array(len(CARRY_ENDINGS))
    carries: Array[FlagCarry] = array(TEAMS)  # by the flag's team
    ended_count: int
    ended: Array[FlagCarry] = array(_CARRY_RING)
    histories: Array[PositionHistory] = array(MAX_PLAYERS)


@kernel
def _is_stuck(history: PositionHistory, pawn: Pawn) -> bool:
    """A living bot always wants to travel: even a guard patrols."""
    if history.life != pawn.life:
        history.life, history.ticks = pawn.life, 0
    slot = history.ticks % STUCK_TICKS
    stuck = (
        history.ticks >= STUCK_TICKS
        and length(pawn.body.position - history.positions[slot]) < STUCK_M
    )
    history.positions[slot] = pawn.body.position
    history.ticks += 1
    return stuck


@kernel
def _is_in_combat(world: World, seat: int) -> bool:
    player = world.players[seat]
    for other in range(world.seat_limit):
        enemy = world.players[other]
        if enemy.pawn.alive and enemy.team != player.team:
            apart = enemy.pawn.body.position - player.pawn.body.position
            if dot(apart, apart) <= COMBAT_M * COMBAT_M:
                return True
    return False


@kernel
def _has_gathered(state: BotState, world: World, arena: Arena, team: int) -> bool:
    count = 0
    for seat in range(world.seat_limit):
        player = world.players[seat]
        attacks = (
            state.profiles.seats[seat].active and state.decisions.seats[seat].role == Role.ATTACKER
        )
        if player.pawn.alive and player.team == team and attacks:
            count += (
                flat_distance(player.pawn.body.position, arena.bases[1 - team].stand) <= GATHER_M
            )
    return count >= GATHER_COUNT


@kernel
def _end_carry(stats: MatchStats, event: Event, ending: int) -> None:
    carry = stats.carries[event.target]
    carry.active, carry.ending, carry.end_position = False, ending, event.position
    copy_into(stats.ended[stats.ended_count % _CARRY_RING], carry)
    stats.ended_count += 1
    stats.endings[ending] += 1


@kernel
def _is_enemy_kill(world: World, event: Event) -> bool:
    """A rabbit that was killed is a chaser again by now, so the teams alone cannot tell."""
    if world.tuning.match.friendly_fire == 0:
        return event.actor != event.target
    return world.players[event.actor].team != world.players[event.target].team


@kernel
def _count_events(stats: MatchStats, world: World) -> None:
    for number in range(stats.events_read, world.events.count):
        event = world.events.ring[number % EVENT_RING]
        if event.kind == EventKind.KILL:
            stats.kills[event.detail] += _is_enemy_kill(world, event)
        elif event.kind == EventKind.FLAG_TAKEN:
            carry = stats.carries[event.target]
            stats.handovers += carry.taken_tick > 0 and carry.seat != event.actor
            carry.active, carry.seat, carry.taken_tick = True, event.actor, world.tick
            carry.from_stand = event.detail == FlagState.HOME
            stats.grabs += carry.from_stand
        elif event.kind == EventKind.FLAG_CAPTURED:
            stats.captures[1 - event.target] += 1
            _end_carry(stats, event, _CAPTURED)
        elif event.kind == EventKind.FLAG_DROPPED:
            _end_carry(stats, event, _FIRST_DROP + event.detail)
    stats.events_read = world.events.count


@entry
def update_match_stats(stats: MatchStats, state: BotState, world: World, arena: Arena) -> None:
    stats.ticks += 1
    for seat in range(world.seat_limit):
        pawn = world.players[seat].pawn
        if state.profiles.seats[seat].active and pawn.alive:
            stats.bot_ticks += 1
            stats.stuck_ticks += _is_stuck(stats.histories[seat], pawn)
            if _is_in_combat(world, seat):
                stats.combat_ticks += 1
                stats.combat_speed_sum += length(pawn.body.velocity)
    for team in range(TEAMS):
        if stats.gather_ticks[team] == 0 and _has_gathered(state, world, arena, team):
            stats.gather_ticks[team] = stats.ticks
    _count_events(stats, world)
