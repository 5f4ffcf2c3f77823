"""Builds an agent's observation from what a player may know.

Enemies come only from the team's memory. The target is as the bot perceives it, late by its
reaction time and with its error in judging speed. A shot is seen after the reaction time.
"""

from typing import cast

import numpy as np

from jetfall.bots.agent.spaces import (
    FAR_M,
    FIRST_WEAPON_SENSE,
    NEAR_M,
    SENSE_LIMIT,
    SENSES,
    SPEED_UNIT,
    WEAPON_SENSES,
    Facing,
    Sense,
    Senses,
)
from jetfall.bots.agent.terrain import observe_terrain, observe_vector, observe_walls
from jetfall.bots.aim.firing import judged_velocity
from jetfall.bots.motion.climb_estimates import coasting_height
from jetfall.bots.nav.goal import MoveGoal
from jetfall.bots.nav.pathfinding import NavPath
from jetfall.bots.nav.reachability import left_of
from jetfall.bots.perception.danger import shot_danger
from jetfall.bots.perception.state import KnownEnemy, Perception
from jetfall.bots.perception.targets import SIGHT_M, estimated_position, nearest_enemy
from jetfall.bots.profiles import Profile
from jetfall.bots.state import BotState
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY, FlagState, Frame
from jetfall.shared.sim.math.angles import QUARTER_TURN, heading, yaw_of
from jetfall.shared.sim.math.vectors import ZERO, dot, horizontal, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.terrain import clearance
from jetfall.shared.sim.state import Body, Pawn, World
from jetfall.shared.sim.tuning import MAX_AIR_TICKS, Tuning
from jetfall.shared.sim.weapons.definitions import WEAPONS
from jetfall.shared.sim.weapons.firing import carries

_MAP_M = 500.0
_GOAL_RISE_M = 50.0
_ARRIVAL_S = 3.0  # any later, and where a body would pass a waypoint says little
_SLOWEST_APPROACH = 5.0
_MISS_UNIT_M = 8.0
_FIGHT_UNIT_M = 50.0
_LOW_M = 8.0  # any higher is simply in the air
_DANGER_TICKS = 60
_DANGER_SCALE = 3.0
_FEW_ROUNDS = 5.0
_WEAPON_SENSES = len(WEAPON_SENSES)
_LIMIT = cast(float, np.float32(SENSE_LIMIT))  # in single precision, the clamp is twice as fast


@kernel
def _nearness(distance_m: float) -> float:
    return NEAR_M / (NEAR_M + distance_m)


@kernel
def _seconds_until(tick: int, world: World) -> float:
    return max(0, tick - world.tick) * TICK_S


@kernel
def _observe_body(senses: Senses, world: World, seat: int, ahead: Vec3) -> None:
    values, player = senses.values, world.players[seat]
    body, frame = player.pawn.body, world.tuning.frames[player.pawn.body.frame]
    values[Sense.ALIVE] = 1.0
    observe_vector(senses, Sense.VELOCITY_AHEAD, ahead, body.velocity * (1.0 / SPEED_UNIT))
    values[Sense.SPEED] = length(horizontal(body.velocity)) / SPEED_UNIT
    values[Sense.GROUNDED], values[Sense.JETTING] = body.grounded, body.jetting
    values[Sense.JUMP_HELD], values[Sense.AIR_TIME] = body.jump_held, body.air_ticks / MAX_AIR_TICKS
    values[Sense.ENERGY] = body.energy / frame.energy
    values[Sense.HEALTH] = player.pawn.health / frame.health
    values[Sense.RANGER] = body.frame == Frame.RANGER
    values[Sense.BULWARK] = body.frame == Frame.BULWARK
    values[Sense.CARRYING] = world.match_state.flags[1 - player.team].carrier == seat


@kernel
def _observe_bearing(senses: Senses, first: int, ahead: Vec3, offset: Vec3) -> float:
    """Fills four: the level direction, the rise and the distance. Returns the distance."""
    distance_m = length(horizontal(offset))
    way = offset * (1.0 / max(distance_m, 1e-6))
    observe_vector(senses, first, ahead, Vec3(way.x, way.y, offset.z / NEAR_M))
    senses.values[first + 3] = distance_m / FAR_M
    return distance_m


@kernel
def _observe_route(
    senses: Senses, path: NavPath, goal: MoveGoal, tuning: Tuning, body: Body, ahead: Vec3
) -> None:
    values, waypoint = senses.values, path.waypoints[path.leg]
    offset = waypoint.position - body.position
    values[Sense.GOAL_DISTANCE] = length(horizontal(goal.position - body.position)) / _MAP_M
    values[Sense.GOAL_UP] = (goal.position.z - body.position.z) / _GOAL_RISE_M
    distance_m = _observe_bearing(senses, Sense.WAYPOINT_AHEAD, ahead, offset)
    values[Sense.WAYPOINT_NEARNESS] = _nearness(distance_m)
    values[Sense.WAYPOINT_TO_TOUCH] = waypoint.touch_m > 0.0
    values[Sense.WAYPOINT_ALOFT] = waypoint.aloft
    toward = horizontal(offset) * (1.0 / max(distance_m, 1e-6))
    arrival_s = distance_m / max(dot(body.velocity, toward), _SLOWEST_APPROACH)
    if arrival_s < _ARRIVAL_S:  # where it would pass, if it pressed nothing and met no ground
        soon = 1.0 - arrival_s / _ARRIVAL_S
        above_m = coasting_height(body, tuning, arrival_s) - waypoint.position.z
        aside_m = dot(body.velocity, left_of(toward)) * arrival_s
        values[Sense.ARRIVAL_SOON] = soon
        values[Sense.ARRIVAL_LEFT] = soon * aside_m / _MISS_UNIT_M
        values[Sense.ARRIVAL_UP] = soon * above_m / _MISS_UNIT_M
    if path.leg + 1 < path.count:
        onward = path.waypoints[path.leg + 1]
        _observe_bearing(senses, Sense.ONWARD_AHEAD, ahead, onward.position - waypoint.position)
        values[Sense.ONWARD_TO_TOUCH] = onward.touch_m > 0.0


@kernel
def _observe_enemy(
    senses: Senses, enemy: KnownEnemy, world: World, body: Body, ahead: Vec3
) -> None:
    offset = estimated_position(enemy, world.tick) - body.position
    senses.values[Sense.ENEMY] = 1.0
    observe_vector(senses, Sense.ENEMY_AHEAD, ahead, normalise(offset))
    senses.values[Sense.ENEMY_NEARNESS] = 2.0 * _nearness(length(offset))
    senses.values[Sense.ENEMY_RELOAD] = _seconds_until(enemy.loaded_tick, world)


@kernel
def _observe_shots(
    senses: Senses, perception: Perception, world: World, body: Body, ahead: Vec3
) -> None:
    """Where the next will burst, from where the body is heading; and the danger of all."""
    incoming, first, danger = perception.incoming, 0, 0.0
    for index in range(incoming.count):
        danger += shot_danger(
            incoming.impacts[index], body, world.tuning, world.tick, _DANGER_TICKS
        )
        first = index if incoming.impacts[index].tick < incoming.impacts[first].tick else first
    seconds = _seconds_until(incoming.impacts[first].tick, world)
    offset = incoming.impacts[first].position - body.position - body.velocity * seconds
    senses.values[Sense.SHOT], senses.values[Sense.SHOT_TIME] = 1.0, seconds
    observe_vector(
        senses, Sense.SHOT_AHEAD, ahead, offset * (1.0 / (_MISS_UNIT_M + length(offset)))
    )
    senses.values[Sense.SHOT_DANGER] = danger * _DANGER_SCALE


@kernel
def _observe_target(
    senses: Senses,
    target: KnownEnemy,
    profile: Profile,
    world: World,
    arena: Arena,
    body: Body,
    ahead: Vec3,
) -> None:
    values, offset = senses.values, target.position - body.position
    velocity = judged_velocity(profile, target, world.tick) * (1.0 / SPEED_UNIT)
    values[Sense.TARGET], values[Sense.TARGET_DISTANCE] = 1.0, length(offset) / _FIGHT_UNIT_M
    observe_vector(senses, Sense.TARGET_AHEAD, ahead, normalise(offset))
    observe_vector(senses, Sense.TARGET_VELOCITY_AHEAD, ahead, velocity)
    values[Sense.TARGET_HEIGHT] = min(2.0, clearance(arena, target.position) / _LOW_M)
    values[Sense.TARGET_GROUNDED], values[Sense.TARGET_FRAME] = target.grounded, target.frame


@kernel
def _observe_weapons(senses: Senses, world: World, pawn: Pawn) -> None:
    values, arms = senses.values, pawn.arms
    values[Sense.SWITCHING] = 2.0 * _seconds_until(arms.drawn_tick, world)
    values[Sense.SPIN] = 2.0 * arms.spin_ticks * TICK_S
    values[FIRST_WEAPON_SENSE + _WEAPON_SENSES * arms.weapon] = 1.0
    for weapon in range(WEAPONS):
        if carries(arms, weapon):
            first = FIRST_WEAPON_SENSE + _WEAPON_SENSES * weapon
            takes_rounds = world.tuning.frames[pawn.body.frame].ammo[weapon] > 0
            values[first + 1] = _seconds_until(arms.loaded_tick[weapon], world)
            values[first + 2] = min(1.0, arms.ammo[weapon] / _FEW_ROUNDS) if takes_rounds else 1.0


@kernel
def _observe_leader(senses: Senses, leader: Body, body: Body, ahead: Vec3) -> None:
    offset = (leader.position - body.position) * (1.0 / _FIGHT_UNIT_M)
    senses.values[Sense.LEADER], senses.values[Sense.LEADER_JETTING] = 1.0, leader.jetting
    observe_vector(senses, Sense.LEADER_AHEAD, ahead, offset)
    observe_vector(senses, Sense.LEADER_VELOCITY_AHEAD, ahead, leader.velocity * (1.0 / SPEED_UNIT))


@kernel
def _observe_team(senses: Senses, world: World, seat: int, ahead: Vec3) -> None:
    """The nearest teammate, and both flags."""
    team, here = world.players[seat].team, world.players[seat].pawn.body.position
    nearest, least = ZERO, 1e30
    for other in range(world.seat_limit):
        mate = world.players[other]
        if other != seat and mate.team == team and mate.pawn.alive:
            offset = mate.pawn.body.position - here
            if dot(offset, offset) < least:
                nearest, least, senses.values[Sense.TEAMMATE] = offset, dot(offset, offset), 1.0
    observe_vector(senses, Sense.TEAMMATE_AHEAD, ahead, nearest * (1.0 / FAR_M))
    for first, owner in ((Sense.OWN_FLAG_AWAY, team), (Sense.ENEMY_FLAG_AWAY, 1 - team)):
        flag = world.match_state.flags[owner]
        if flag.state != FlagState.ABSENT:
            senses.values[first] = flag.state != FlagState.HOME
            observe_vector(senses, first + 1, ahead, (flag.position - here) * (1.0 / _MAP_M))


@kernel
def _face(state: BotState, world: World, seat: int, enemy: int) -> Vec3:
    """Settle which way is ahead, until the next observation."""
    agent, path, player = state.agents[seat], state.paths[seat], world.players[seat]
    perception, here = state.perceptions.seats[seat], player.pawn.body.position
    if agent.facing == Facing.VIEW:
        agent.ahead_yaw = agent.view_yaw
    elif agent.facing == Facing.ENEMY and perception.target != NOBODY:
        agent.ahead_yaw = yaw_of(perception.perceived.position - here)
    elif agent.facing == Facing.ENEMY and enemy != NOBODY:
        known = state.perceptions.teams[player.team].enemies[enemy]
        agent.ahead_yaw = yaw_of(estimated_position(known, world.tick) - here)
    elif path.count:
        agent.ahead_yaw = yaw_of(path.waypoints[path.leg].position - here)
    return heading(agent.ahead_yaw)


@kernel
def observe_agent(state: BotState, world: World, arena: Arena, seat: int, senses: Senses) -> None:
    """Call between ticks. A dead agent observes zeros, as it does until its first tick of life."""
    player, perception = world.players[seat], state.perceptions.seats[seat]
    path, wingman, body = state.paths[seat], state.wingmen[seat], player.pawn.body
    clear(senses)
    if not player.pawn.alive or state.schedules[seat].life != player.pawn.life:
        return
    team = state.perceptions.teams[player.team]
    enemy = nearest_enemy(team, world, body.position, SIGHT_M)
    ahead = _face(state, world, seat, enemy)
    _observe_body(senses, world, seat, ahead)
    if path.count:
        _observe_route(senses, path, state.decisions.seats[seat].goal, world.tuning, body, ahead)
    observe_terrain(senses, arena, world.tuning, body, ahead)
    observe_walls(senses, arena, world.tuning, body, ahead)
    if enemy != NOBODY:
        _observe_enemy(senses, team.enemies[enemy], world, body, ahead)
    if perception.incoming.count:
        _observe_shots(senses, perception, world, body, ahead)
    if perception.target != NOBODY:
        profile = state.profiles.seats[seat]
        _observe_target(senses, perception.perceived, profile, world, arena, body, ahead)
    _observe_weapons(senses, world, player.pawn)
    senses.values[Sense.PITCH] = state.agents[seat].view_pitch / QUARTER_TURN
    if wingman.following and world.players[wingman.leader].pawn.alive:
        _observe_leader(senses, world.players[wingman.leader].pawn.body, body, ahead)
    _observe_team(senses, world, seat, ahead)
    for index in range(SENSES):
        senses.values[index] = min(_LIMIT, max(-_LIMIT, senses.values[index]))
