"""Movement goals for taking a flag, getting away with it, and carrying it home."""

from jetfall.bots.decision.state import Decision
from jetfall.bots.enums import Intention
from jetfall.bots.nav.flow_fields import (
    LANES,
    NO_FIELD,
    NO_NODE,
    FlowFields,
    entry_node,
    next_node,
    stand_field,
)
from jetfall.bots.nav.goal import set_goal
from jetfall.bots.nav.reachability import flat_distance, on_ground
from jetfall.bots.perception.state import TeamMemory
from jetfall.bots.perception.targets import enemies_near
from jetfall.bots.profiles import Profile
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import FlagState
from jetfall.shared.sim.math.vectors import dot, horizontal, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.terrain import above_ground
from jetfall.shared.sim.state import Body, Player, World
from jetfall.shared.sim.tuning import ticks_in

_REACH_SHARE = 0.85  # of a flag's reach, to leave room for error
_SLOWING_M = 140.0  # from a flag; any faster than the bot's pass speed, and it would miss
_FLAG_LEAD_S = 0.5
_GETAWAY_M = 100.0
_GETAWAY_S = 1.0
_GETAWAY_SPEED = 17.0  # any slower, and there is nothing to lose by turning at once
_AWAY_COSINE = -0.5
_TURNING_M, _TURNING_SPEED = 50.0, 24.0
_LANDING_SPEED, _LANDING_SPEED_PER_M = 22.0, 0.25  # at home, and more the farther off it is
_LANE_S = 5.0
_LANE_DANGER_M = 70.0
_LANE_DANGER_COST = 40.0  # for each enemy near each sample of the way
_LANE_SAMPLE_HOPS = 2
_LANE_HOPS = 24
_LANE_HYSTERESIS_M = 40.0


@kernel
def _lane_cost(team: TeamMemory, fields: FlowFields, world: World, field: int, node: int) -> float:
    cost = fields.costs[field * fields.node_count + node] + 0.0
    for hop in range(1, _LANE_HOPS):
        node = next_node(fields, field, node)
        if node == NO_NODE:
            break
        if hop % _LANE_SAMPLE_HOPS == 0:
            enemies = enemies_near(team, world, fields.nodes[node], _LANE_DANGER_M)
            cost += _LANE_DANGER_COST * enemies
    return cost


@kernel
def _choose_lane(
    decision: Decision,
    team: TeamMemory,
    fields: FlowFields,
    world: World,
    arena: Arena,
    player: Player,
) -> None:
    """The way home that is shortest, once the known enemies along it are counted."""
    present, least = decision.carrier.lane, 1e30
    for lane in range(LANES):
        field = stand_field(player.team, lane)
        node = entry_node(fields, arena, field, player.pawn.body.position)
        if node != NO_NODE:
            cost = _lane_cost(team, fields, world, field, node)
            cost -= _LANE_HYSTERESIS_M if lane == present else 0.0
            if cost < least:
                decision.carrier.lane, least = lane, cost
    decision.carrier.lane_tick = world.tick + ticks_in(_LANE_S)


@kernel
def _getaway(profile: Profile, body: Body, direction: Vec3, homeward: Vec3) -> Vec3:
    """The faster it goes, the less it bends toward home: a sharp turn would cost the speed."""
    slowness = (_GETAWAY_SPEED / max(_GETAWAY_SPEED, length(horizontal(body.velocity)))) ** 2
    bend = normalise(horizontal(homeward)) * (profile.persona.getaway_bend * slowness)
    return normalise(normalise(horizontal(direction)) + bend) * _GETAWAY_M


@kernel
def _leads_away(direction: Vec3, homeward: Vec3) -> bool:
    return dot(normalise(horizontal(direction)), normalise(horizontal(homeward))) < _AWAY_COSINE


@kernel
def _reach(world: World) -> float:
    return world.tuning.match.flag_touch * _REACH_SHARE


@kernel
def carry(
    decision: Decision,
    profile: Profile,
    team: TeamMemory,
    fields: FlowFields,
    world: World,
    arena: Arena,
    player: Player,
) -> None:
    body, home = player.pawn.body, arena.bases[player.team].stand
    is_fast = length(horizontal(body.velocity)) > _GETAWAY_SPEED
    if (
        world.tick < decision.carrier.getaway_until
        and is_fast
        and not _leads_away(body.velocity, home - body.position)
    ):
        away = _getaway(profile, body, body.velocity, home - body.position)
        set_goal(decision.goal, NO_FIELD, on_ground(arena, body.position + away), 0.0)
        return
    if world.tick >= decision.carrier.lane_tick:
        _choose_lane(decision, team, fields, world, arena, player)
    set_goal(decision.goal, stand_field(player.team, decision.carrier.lane), home, _reach(world))
    decision.goal.pace = _LANDING_SPEED + _LANDING_SPEED_PER_M * flat_distance(body.position, home)
    decision.goal.direct = True


@kernel
def _plan_getaway(
    decision: Decision, profile: Profile, world: World, arena: Arena, body: Body, home: Vec3
) -> None:
    """Fly on through the flag, or slow down to turn at it if that would lead away from home."""
    goal, flag = decision.goal, decision.goal.position
    if not _leads_away(flag - body.position, home - flag):
        away = _getaway(profile, body, flag - body.position, home - flag)
        goal.onward = on_ground(arena, flag + away) - flag
    elif flat_distance(flag, body.position) < _TURNING_M:
        goal.pace = _TURNING_SPEED
    is_far = flat_distance(flag, home) > 2.0 * _GETAWAY_M
    decision.carrier.getaway_until = world.tick + ticks_in(_GETAWAY_S) if is_far else 0


@kernel
def go_for_flag(
    decision: Decision, profile: Profile, world: World, arena: Arena, player: Player
) -> None:
    owner = player.team if decision.intention == Intention.RETURN else 1 - player.team
    flag, home = world.match_state.flags[owner], arena.bases[player.team].stand
    point, field = arena.bases[owner].stand, stand_field(owner, 0)
    if flag.state == FlagState.DROPPED:
        point, field = above_ground(arena, flag.position + flag.velocity * _FLAG_LEAD_S), NO_FIELD
    set_goal(decision.goal, field, point, _reach(world))
    if flat_distance(point, player.pawn.body.position) < _SLOWING_M:
        decision.goal.pace = profile.persona.pass_speed
    if owner != player.team:
        _plan_getaway(decision, profile, world, arena, player.pawn.body, home)
