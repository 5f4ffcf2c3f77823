"""From a wingman's task to its flying: in formation when it can be, and by a route when not."""

from jetfall.bots.chart import NO_FIELD, stand_field
from jetfall.bots.codes import Intention, Nerve
from jetfall.bots.mind import Bot, Team
from jetfall.bots.navigation import send
from jetfall.bots.senses import whereabouts
from jetfall.bots.ways import flat_distance, on_floor, way_is_open
from jetfall.bots.wing_mind import SLOT_TICKS, Task
from jetfall.bots.wing_station import plot_station, station_offset, turn_with
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import NOBODY
from jetfall.shared.sim.state import Body, Inputs, Player, World
from jetfall.shared.sim.terrain import clearance
from jetfall.shared.sim.vectors import UP, dot, length, level, unit
from jetfall.shared.squad import Call

_FORMING_M = 90.0
_FORMING_AHEAD_S = 5.0  # a leader who is coming is met from this much farther off
_CLOSING_SPEED = 30.0
_LONGEST_LEAD_S = 6.0
_ONWARD_M = 150.0
_PERCHED_M = 3.0
_PERCH_REACH_M = 3.0


@kernel
def _can_form(arena: Arena, body: Body, centre: Vec3, velocity: Vec3) -> bool:
    """A wall, or a roof to get onto, is a matter for the routes."""
    coming = max(0.0, dot(level(velocity), unit(body.position - centre)))
    if flat_distance(body.position, centre) > _FORMING_M + coming * _FORMING_AHEAD_S:
        return False
    floor = on_floor(arena, centre + UP)
    if clearance(arena, floor) > _PERCHED_M and floor.z > body.position.z + _PERCHED_M:
        return length(velocity) > _CLOSING_SPEED * 0.5
    return way_is_open(arena, body.position, centre)


@kernel
def watch_leader(bot: Bot, team: Team, world: World, arena: Arena, seat: int, keys: Inputs) -> None:
    """Runs before any brain: the leader's frame, and the station's path if it is within reach."""
    wing, formation, body = bot.wing, bot.pilot.formation, world.players[seat].pawn.body
    if (world.tick + seat) % SLOT_TICKS:
        return
    leader, was_active = world.players[wing.leader], formation.active
    turn_with(wing, leader)
    if bot.intention != Intention.WING or wing.task == Task.HUNT:
        formation.active = False
    elif wing.task == Task.OBEY:
        holds = wing.call == Call.HOLD_HERE
        formation.active = holds and _can_form(arena, body, wing.call_point, UP)
    else:
        ahead = leader.pawn.body
        formation.active = leader.pawn.alive and _can_form(
            arena, body, ahead.position, ahead.velocity
        )
    if formation.active:
        plot_station(bot, team, world, arena, body, keys.seats[wing.leader])
    if formation.active != was_active:
        bot.route_tick = bot.pilot.plan_tick = 0


@kernel
def _make_for(bot: Bot, arena: Arena, point: Vec3) -> None:
    goal = on_floor(arena, point + UP)
    send(bot.errand, NO_FIELD, goal, _PERCH_REACH_M if clearance(arena, goal) > _PERCHED_M else 0.0)


@kernel
def _rejoin(bot: Bot, world: World, arena: Arena, player: Player) -> None:
    """Make for where the leader will be, or for home, where a dead one comes back."""
    wing, leader, body = bot.wing, world.players[bot.wing.leader].pawn, player.pawn.body
    if not leader.alive:
        send(bot.errand, stand_field(player.team, 0), arena.bases[player.team].stand, 0.0)
        return
    course, offset = level(leader.body.velocity), body.position - leader.body.position
    closing = _CLOSING_SPEED + max(0.0, dot(course, unit(offset)))
    lead_s = min(length(offset) / closing + wing.weights.ahead_s, _LONGEST_LEAD_S)
    meeting = leader.body.position + course * lead_s + station_offset(wing)
    if bot.pilot.formation.active and bot.pilot.formation.haste > 0.0:
        meeting = leader.body.position + wing.heading * _ONWARD_M + station_offset(wing)
    reachable = way_is_open(arena, leader.body.position, meeting)
    _make_for(bot, arena, meeting if reachable else leader.body.position)


@kernel
def choose_wing_errand(bot: Bot, team: Team, world: World, arena: Arena, player: Player) -> None:
    wing = bot.wing
    bot.gunner.nerve = Nerve.ENGAGE  # keeping up drains its tank, which is no reason to hold fire
    if wing.quarry != NOBODY and (wing.task == Task.HUNT or wing.task == Task.OBEY):
        _make_for(bot, arena, whereabouts(team.contacts[wing.quarry], world.tick))
    elif wing.task == Task.OBEY:
        _make_for(bot, arena, wing.call_point)
    else:
        _rejoin(bot, world, arena, player)
    if bot.pilot.formation.active:  # the course then only turns the view
        bot.errand.touch_m = 0.0
