"""The figures of a match, gathered after every tick. Unlike a bot, this sees everything."""

from jetfall.bots.codes import Role
from jetfall.bots.mind import Minds
from jetfall.bots.ways import flat_distance
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import EVENT_RING, MAX_PLAYERS, TEAMS, TICK_S
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import Drop, FlagState, Happening
from jetfall.shared.sim.state import Pawn, World
from jetfall.shared.sim.vectors import dot, length

COMBAT_M = 60.0
STUCK_M = 5.0
STUCK_TICKS = round(5.0 / TICK_S)
GATHER_M = 200.0
GATHER_COUNT = 3


class Trail(Record):
    """Where a bot has been in this life."""

    life: int
    ticks: int
    positions: Array[Vec3] = array(STUCK_TICKS)


class Gauges(Record):
    ticks: int
    bot_ticks: int  # of living bots
    stuck_ticks: int
    combat_ticks: int
    combat_speed_sum: float
    gather_ticks: Array[int] = array(TEAMS)  # 0 until it has happened
    events_read: int
    kills: int
    grabs: int  # from the stand
    captures: Array[int] = array(TEAMS)
    drops: Array[int] = array(len(Drop))
    trails: Array[Trail] = array(MAX_PLAYERS)


@kernel
def _is_stuck(trail: Trail, pawn: Pawn) -> bool:
    """A living bot always wants to travel: even a guard patrols."""
    if trail.life != pawn.life:
        trail.life, trail.ticks = pawn.life, 0
    slot = trail.ticks % STUCK_TICKS
    stuck = (
        trail.ticks >= STUCK_TICKS and length(pawn.body.position - trail.positions[slot]) < STUCK_M
    )
    trail.positions[slot] = pawn.body.position
    trail.ticks += 1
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
def _has_gathered(minds: Minds, world: World, arena: Arena, team: int) -> bool:
    count = 0
    for seat in range(world.seat_limit):
        player, bot = world.players[seat], minds.bots[seat]
        if player.pawn.alive and player.team == team and bot.active and bot.role == Role.ATTACKER:
            count += (
                flat_distance(player.pawn.body.position, arena.bases[1 - team].stand) <= GATHER_M
            )
    return count >= GATHER_COUNT


@kernel
def _count_events(gauges: Gauges, world: World) -> None:
    for number in range(gauges.events_read, world.events.count):
        event = world.events.ring[number % EVENT_RING]
        if event.kind == Happening.KILL:
            gauges.kills += world.players[event.actor].team != world.players[event.target].team
        elif event.kind == Happening.FLAG_TAKEN:
            gauges.grabs += event.detail == FlagState.HOME
        elif event.kind == Happening.FLAG_CAPTURED:
            gauges.captures[1 - event.target] += 1
        elif event.kind == Happening.FLAG_DROPPED:
            gauges.drops[event.detail] += 1
    gauges.events_read = world.events.count


@entry
def read_gauges(gauges: Gauges, minds: Minds, world: World, arena: Arena) -> None:
    gauges.ticks += 1
    for seat in range(world.seat_limit):
        pawn = world.players[seat].pawn
        if minds.bots[seat].active and pawn.alive:
            gauges.bot_ticks += 1
            gauges.stuck_ticks += _is_stuck(gauges.trails[seat], pawn)
            if _is_in_combat(world, seat):
                gauges.combat_ticks += 1
                gauges.combat_speed_sum += length(pawn.body.velocity)
    for team in range(TEAMS):
        if gauges.gather_ticks[team] == 0 and _has_gathered(minds, world, arena, team):
            gauges.gather_ticks[team] = gauges.ticks
    _count_events(gauges, world)
