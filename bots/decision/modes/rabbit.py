"""Rabbit: race for a loose flag, run with it, or cut off whoever has it."""

from jetfall.bots.decision.combat.positioning import choose_combat_goal
from jetfall.bots.decision.state import Decision
from jetfall.bots.enums import Intention
from jetfall.bots.nav.flow_fields import NO_FIELD
from jetfall.bots.nav.goal import set_goal
from jetfall.bots.nav.reachability import (
    flat_distance,
    is_reachable,
    on_ground,
    side_toward,
)
from jetfall.bots.perception.state import Perception, TeamMemory
from jetfall.bots.perception.targets import is_known
from jetfall.bots.profiles import Profile
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY, Button
from jetfall.shared.sim.math.angles import TURN, heading
from jetfall.shared.sim.math.vectors import dot, horizontal, length, normalise
from jetfall.shared.sim.modes.rabbit import CHASER_TEAM, may_redeploy
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.terrain import above_ground
from jetfall.shared.sim.state import Body, Flag, World

_REACH_SHARE = 0.85  # of a flag's reach, to leave room for error
_FLAG_LEAD_S = 0.5
_PASS_SPEED, _PASS_SPEED_PER_M = 14.0, 0.3  # any faster at a flag, and it would miss
_CHASE_SPEED = 35.0
_LONGEST_LEAD_S = 6.0
_CHASE_ASIDE_M = 12.0
_STAND_AND_FIGHT_SPEED = 16.0  # a slower rabbit is fought like any enemy
_FIGHT_M = 70.0
_REDEPLOY_TICKS = 64  # between a chaser's looks at whether it has been left behind
_STAGGER_TICKS = 37
_CATCH_UP_S = 8.0
_FAR_FROM_FLAG_M = 250.0
_HEADINGS = 16
_FLEE_M = 120.0
_DANGER_M = 160.0
_EDGE_M = 150.0  # the flag is lost beyond the edge
_TURN_S = 3.0  # a turn at speed takes this long
# What a heading is worth, in m/s of speed kept.
_DANGER_COST = 45.0
_EDGE_COST = 120.0
_BLOCKED_COST = 40.0
_DROP_VALUE = 0.25  # for each metre downhill
_CENTRE_COST = 0.06  # for each metre from the centre


@kernel
def choose_rabbit_intention(world: World, seat: int) -> int:
    carrier = world.match_state.flags[CHASER_TEAM].carrier
    if carrier == NOBODY:
        return Intention.GRAB
    return Intention.FLEE if carrier == seat else Intention.CHASE


@kernel
def redeploy_button(team: TeamMemory, world: World, seat: int) -> int:
    """It redeploys when it is not gaining on the rabbit, or is far from a loose flag."""
    flag, pawn = world.match_state.flags[CHASER_TEAM], world.players[seat].pawn
    is_due = (world.tick + seat * _STAGGER_TICKS) % _REDEPLOY_TICKS == 0
    if not is_due or not may_redeploy(pawn, flag, world.tuning.rabbit, world.tick):
        return 0
    offset = flag.position - pawn.body.position
    if flag.carrier == NOBODY:
        return Button.THROW if length(offset) > _FAR_FROM_FLAG_M else 0
    closing = dot(pawn.body.velocity - team.enemies[flag.carrier].velocity, normalise(offset))
    return Button.THROW if closing * _CATCH_UP_S < length(offset) else 0


@kernel
def _grab(decision: Decision, world: World, arena: Arena, body: Body, flag: Flag) -> None:
    point = above_ground(arena, flag.position + flag.velocity * _FLAG_LEAD_S)
    set_goal(decision.goal, NO_FIELD, point, world.tuning.match.flag_touch * _REACH_SHARE)
    decision.goal.pace = _PASS_SPEED + _PASS_SPEED_PER_M * flat_distance(point, body.position)


@kernel
def _heading_value(team: TeamMemory, world: World, arena: Arena, body: Body, end: Vec3) -> float:
    way = normalise(horizontal(end - body.position))
    value = dot(body.velocity, way) + _DROP_VALUE * (body.position.z - end.z)
    value -= _CENTRE_COST * flat_distance(end, world.centre)
    low, high, later = arena.area.low, arena.area.high, end + body.velocity * _TURN_S
    inside_m = min(min(later.x - low.x, high.x - later.x), min(later.y - low.y, high.y - later.y))
    value -= _EDGE_COST * max(0.0, 1.0 - inside_m / _EDGE_M)
    for seat in range(world.seat_limit):
        if is_known(team.enemies[seat], world.tick):
            offset = horizontal(team.enemies[seat].position - body.position)
            nearness = max(0.0, 1.0 - length(offset) / _DANGER_M)
            value -= _DANGER_COST * nearness * dot(way, normalise(offset))
    return value if is_reachable(arena, body.position, end) else value - _BLOCKED_COST


@kernel
def _flee(decision: Decision, team: TeamMemory, world: World, arena: Arena, body: Body) -> None:
    """Keep the speed, and bend away from chasers, walls and the edge of the play area."""
    best, most = world.centre, -1e30
    for index in range(_HEADINGS):
        end = on_ground(arena, body.position + heading(index * TURN // _HEADINGS) * _FLEE_M)
        value = _heading_value(team, world, arena, body, end)
        if value > most:
            best, most = end, value
    set_goal(decision.goal, NO_FIELD, best, 0.0)


@kernel
def _cut_off(decision: Decision, arena: Arena, body: Body, position: Vec3, velocity: Vec3) -> None:
    """Make for a point ahead of the rabbit, beside its line."""
    offset = body.position - position
    closing = _CHASE_SPEED + max(0.0, dot(velocity, normalise(offset)))
    lead_s = min(length(offset) / closing + 1.0, _LONGEST_LEAD_S)
    aside = side_toward(normalise(velocity), offset) * _CHASE_ASIDE_M
    set_goal(decision.goal, NO_FIELD, on_ground(arena, position + velocity * lead_s + aside), 0.0)


@kernel
def choose_rabbit_goal(
    decision: Decision,
    perception: Perception,
    profile: Profile,
    team: TeamMemory,
    world: World,
    arena: Arena,
    seat: int,
) -> None:
    flag, body = world.match_state.flags[CHASER_TEAM], world.players[seat].pawn.body
    if flag.carrier == NOBODY:
        _grab(decision, world, arena, body, flag)
    elif flag.carrier == seat:
        _flee(decision, team, world, arena, body)
    else:
        rabbit = team.enemies[flag.carrier]
        velocity = horizontal(rabbit.velocity)
        is_near = (
            perception.target == flag.carrier
            and flat_distance(flag.position, body.position) < _FIGHT_M
        )
        if is_near and length(velocity) < _STAND_AND_FIGHT_SPEED:
            choose_combat_goal(decision, perception, profile, world, arena, body, rabbit)
        else:
            _cut_off(decision, arena, body, flag.position, velocity)
