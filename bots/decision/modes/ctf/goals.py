"""Turns a bot's intention in CTF into a movement goal."""

from typing import NamedTuple

from jetfall.bots.decision.combat.positioning import choose_combat_goal
from jetfall.bots.decision.goals import LOOKAHEAD_M, circle, patrol
from jetfall.bots.decision.modes.ctf.carrier import carry, go_for_flag
from jetfall.bots.decision.state import Decision
from jetfall.bots.enums import Intention, Role, WaveStage
from jetfall.bots.nav.flow_fields import NO_FIELD, FlowFields, rally_field, stand_field
from jetfall.bots.nav.goal import set_goal
from jetfall.bots.nav.reachability import (
    flat_distance,
    left_of,
    on_floor,
    on_ground,
    side_toward,
)
from jetfall.bots.perception.state import Perception, TeamMemory
from jetfall.bots.perception.targets import is_known, nearest_enemy
from jetfall.bots.profiles import Profile
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY, FlagState
from jetfall.shared.sim.math.vectors import UP, dot, horizontal, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Body, Player, World

_RALLY_RADIUS_M = 40.0
_GUARD_RADIUS_M = 45.0
_GUARD_REACH_M = 110.0  # an enemy this near the stand is met
_BREAK_RADIUS_M = 60.0
_PICKET_RADIUS_M = 90.0
_SWEEP_RADIUS_M = 60.0
_RALLY_SLOWING_M = 150.0
_RALLY_SPEED = 42.0  # from which it can still turn in
_HUNT_RANGE_M = 20.0
_SCREEN_M = 20.0
_THREAT_M = 120.0
_ESCORT_LEAD_S = 2.0
_HOLD_SLACK_M, _HOLD_REACH_M, _HOLD_SPEED = 6.0, 4.0, 16.0
_STOPPING_SPEED, _STOPPING_SPEED_PER_M = 10.0, 0.3
_CHASE_SPEED = 30.0
_LONGEST_LEAD_S = 8.0
_CHASE_ASIDE_M = 12.0


class Post(NamedTuple):
    """A place to patrol and fight for."""

    field: int  # that leads there
    centre: Vec3
    radius_m: float


@kernel
def _post_of(decision: Decision, fields: FlowFields, arena: Arena, side: int) -> Post:
    if decision.intention == Intention.BREAK:
        return Post(stand_field(1 - side, 0), arena.bases[1 - side].stand, _BREAK_RADIUS_M)
    if decision.role == Role.SWEEPER:
        return Post(NO_FIELD, fields.rallies[1 - side], _SWEEP_RADIUS_M)
    radius_m = _PICKET_RADIUS_M if decision.role == Role.CHASER else _GUARD_RADIUS_M
    return Post(stand_field(side, 0), arena.bases[side].stand, radius_m)


@kernel
def _contest(
    decision: Decision,
    perception: Perception,
    profile: Profile,
    team: TeamMemory,
    world: World,
    arena: Arena,
    body: Body,
    post: Post,
) -> None:
    """Fight whoever is near a post, or else circle it."""
    enemy = nearest_enemy(team, world, post.centre, _GUARD_REACH_M)
    if enemy != NOBODY and flat_distance(body.position, post.centre) < _GUARD_REACH_M:
        choose_combat_goal(decision, perception, profile, world, arena, body, team.enemies[enemy])
    else:
        patrol(decision, arena, body, post.field, post.centre, post.radius_m)


@kernel
def _escort(decision: Decision, team: TeamMemory, world: World, arena: Arena) -> None:
    """Fly ahead of the escortee, on the side of the nearest threat."""
    escortee = world.players[decision.escortee].pawn.body
    aside = left_of(normalise(horizontal(escortee.velocity))) * (decision.side * _SCREEN_M * 0.5)
    threat = nearest_enemy(team, world, escortee.position, _THREAT_M)
    if threat != NOBODY:
        aside += (
            normalise(horizontal(team.enemies[threat].position - escortee.position)) * _SCREEN_M
        )
    station = escortee.position + horizontal(escortee.velocity) * _ESCORT_LEAD_S + aside
    set_goal(decision.goal, NO_FIELD, on_ground(arena, station), 0.0)


@kernel
def _chase(
    decision: Decision,
    perception: Perception,
    team: TeamMemory,
    world: World,
    arena: Arena,
    player: Player,
) -> None:
    """Make for a point ahead of the enemy's carrier, beside its line."""
    flag, body = world.match_state.flags[player.team], player.pawn.body
    their_home = arena.bases[1 - player.team].stand
    distance = flat_distance(body.position, flag.position)
    homeward_m = flat_distance(flag.position, their_home)
    if homeward_m < _GUARD_REACH_M:
        if distance < LOOKAHEAD_M and perception.target == flag.carrier:
            circle(decision, arena, body, flag.position, _HUNT_RANGE_M)
        elif distance < _GUARD_REACH_M:  # it is behind a wall, perhaps
            set_goal(decision.goal, NO_FIELD, on_floor(arena, flag.position + UP), 0.0)
        else:
            set_goal(decision.goal, stand_field(1 - player.team, 0), their_home, 0.0)
        return
    velocity = normalise(horizontal(their_home - flag.position)) * _CHASE_SPEED
    if is_known(team.enemies[flag.carrier], world.tick):
        velocity = (velocity + horizontal(team.enemies[flag.carrier].velocity)) * 0.5
    closing = _CHASE_SPEED + max(0.0, dot(velocity, normalise(body.position - flag.position)))
    lead_s = min(min(distance / closing + 1.0, _LONGEST_LEAD_S), homeward_m / _CHASE_SPEED)
    aside = side_toward(normalise(velocity), body.position - flag.position) * _CHASE_ASIDE_M
    set_goal(
        decision.goal, NO_FIELD, on_ground(arena, flag.position + velocity * lead_s + aside), 0.0
    )


@kernel
def _rally(decision: Decision, fields: FlowFields, arena: Arena, player: Player) -> None:
    body, rally = player.pawn.body, fields.rallies[player.team]
    if decision.wave != WaveStage.COMING:
        circle(decision, arena, body, rally, _RALLY_RADIUS_M)
        return
    set_goal(decision.goal, rally_field(player.team), rally, 0.0)
    if flat_distance(rally, body.position) < _RALLY_SLOWING_M:
        decision.goal.pace = _RALLY_SPEED


@kernel
def _hold(decision: Decision, profile: Profile, world: World, arena: Arena, player: Player) -> None:
    """Stay by the stand, and be on it when its flag comes home, or it may be taken again first."""
    body, stand, goal = player.pawn.body, arena.bases[player.team].stand, decision.goal
    distance = length(stand - body.position)
    if distance > profile.persona.hold_range_m + _HOLD_SLACK_M:
        set_goal(goal, stand_field(player.team, 0), stand, _HOLD_REACH_M)
        goal.pace, goal.direct = _STOPPING_SPEED + _STOPPING_SPEED_PER_M * distance, True
        return
    if world.match_state.flags[player.team].state == FlagState.DROPPED:
        set_goal(goal, NO_FIELD, stand, 0.5 * world.tuning.match.flag_touch)
    else:
        circle(decision, arena, body, stand, profile.persona.hold_range_m)
    goal.pace = _HOLD_SPEED


@kernel
def choose_ctf_goal(
    decision: Decision,
    perception: Perception,
    profile: Profile,
    team: TeamMemory,
    fields: FlowFields,
    world: World,
    arena: Arena,
    seat: int,
) -> None:
    player, intention = world.players[seat], decision.intention
    side, body, flags = player.team, player.pawn.body, world.match_state.flags
    if intention == Intention.RALLY:
        _rally(decision, fields, arena, player)
    elif intention == Intention.ESCORT and decision.escortee != NOBODY:
        _escort(decision, team, world, arena)
    elif intention == Intention.HOLD:
        _hold(decision, profile, world, arena, player)
    elif intention == Intention.CHASE and flags[side].carrier != NOBODY:
        _chase(decision, perception, team, world, arena, player)
    elif (
        intention == Intention.GUARD or intention == Intention.CHASE or intention == Intention.BREAK
    ):
        post = _post_of(decision, fields, arena, side)
        _contest(decision, perception, profile, team, world, arena, body, post)
    elif intention == Intention.CARRY:
        carry(decision, profile, team, fields, world, arena, player)
    else:  # the escorts of a runner go in behind it, and take the flag if it fails
        go_for_flag(decision, profile, world, arena, player)
