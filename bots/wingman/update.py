"""From a wingman's task to its movement: in formation when it can be, or else along a path."""

from jetfall.bots.enums import Engagement, Intention
from jetfall.bots.nav.flow_fields import NO_FIELD, stand_field
from jetfall.bots.nav.path import set_goal
from jetfall.bots.nav.reachability import flat_distance, is_reachable, on_floor
from jetfall.bots.perception.targets import estimated_position
from jetfall.bots.state import Bot, TeamState
from jetfall.bots.wingman.formation import plot_station, station_offset, turn_with
from jetfall.bots.wingman.state import POINT_TICKS, Task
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
    return is_reachable(arena, body.position, centre)


@kernel
def watch_leader(
    bot: Bot, team: TeamState, world: World, arena: Arena, seat: int, keys: Inputs
) -> None:
    """Runs before any brain: the leader's frame, and the station's path if it is within reach."""
    wingman, trajectory, body = bot.wingman, bot.motion.trajectory, world.players[seat].pawn.body
    if (world.tick + seat) % POINT_TICKS:
        return
    leader, was_active = world.players[wingman.leader], trajectory.active
    turn_with(wingman, leader)
    if bot.intention != Intention.WING or wingman.task == Task.HUNT:
        trajectory.active = False
    elif wingman.task == Task.OBEY:
        holds = wingman.call == Call.HOLD_HERE
        trajectory.active = holds and _can_form(arena, body, wingman.call_point, UP)
    else:
        ahead = leader.pawn.body
        trajectory.active = leader.pawn.alive and _can_form(
            arena, body, ahead.position, ahead.velocity
        )
    if trajectory.active:
        plot_station(bot, team, world, arena, body, keys.seats[wingman.leader])
    if trajectory.active != was_active:
        bot.route_tick = bot.motion.plan_tick = 0


@kernel
def _make_for(bot: Bot, arena: Arena, point: Vec3) -> None:
    position = on_floor(arena, point + UP)
    set_goal(
        bot.goal,
        NO_FIELD,
        position,
        _PERCH_REACH_M if clearance(arena, position) > _PERCHED_M else 0.0,
    )


@kernel
def _rejoin(bot: Bot, world: World, arena: Arena, player: Player) -> None:
    """Make for where the leader will be, or for home, where a dead one comes back."""
    wingman, leader, body = bot.wingman, world.players[bot.wingman.leader].pawn, player.pawn.body
    if not leader.alive:
        set_goal(bot.goal, stand_field(player.team, 0), arena.bases[player.team].stand, 0.0)
        return
    velocity, offset = level(leader.body.velocity), body.position - leader.body.position
    closing = _CLOSING_SPEED + max(0.0, dot(velocity, unit(offset)))
    lead_s = min(length(offset) / closing + wingman.weights.ahead_s, _LONGEST_LEAD_S)
    meeting = leader.body.position + velocity * lead_s + station_offset(wingman)
    if bot.motion.trajectory.active and bot.motion.trajectory.progress_weight > 0.0:
        meeting = leader.body.position + wingman.heading * _ONWARD_M + station_offset(wingman)
    reachable = is_reachable(arena, leader.body.position, meeting)
    _make_for(bot, arena, meeting if reachable else leader.body.position)


@kernel
def choose_wingman_goal(
    bot: Bot, team: TeamState, world: World, arena: Arena, player: Player
) -> None:
    wingman = bot.wingman
    bot.aim_state.engagement = (
        Engagement.ENGAGE
    )  # keeping up drains its tank, which is no reason to hold fire
    if wingman.target_enemy != NOBODY and (wingman.task == Task.HUNT or wingman.task == Task.OBEY):
        _make_for(bot, arena, estimated_position(team.enemies[wingman.target_enemy], world.tick))
    elif wingman.task == Task.OBEY:
        _make_for(bot, arena, wingman.call_point)
    else:
        _rejoin(bot, world, arena, player)
    if bot.motion.trajectory.active:  # the path then only turns the view
        bot.goal.touch_m = 0.0
