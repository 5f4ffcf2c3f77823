"""Builds an adjuster's observations: the bot's body, its target, its leader and its persona.

Enemies come only from the team's memory, and the target with the bot's reaction delay.
"""

from jetfall.bots.nav.reachability import left_of
from jetfall.bots.perception.state import Perception, TeamMemory
from jetfall.bots.perception.targets import nearest_enemy
from jetfall.bots.policy.spaces import (
    OBSERVATION_LIMIT,
    OBSERVATIONS,
    Activations,
    Observation,
    PolicyState,
)
from jetfall.bots.profiles import Profile
from jetfall.bots.wingman.formation import ordered_offset
from jetfall.bots.wingman.state import WingmanState
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.math.vectors import clamp, cross, dot, horizontal, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.terrain import clearance
from jetfall.shared.sim.state import Body, Pawn, World
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.squad import Side

POLICY_WEAPONS = (int(Weapon.IMPULSE), int(Weapon.CANNON), int(Weapon.GRENADE))
NEAR_M = 20.0  # the unit of a short distance
_FAR_M = 80.0
_FAST = 20.0
_LOW_M = 8.0  # any higher is simply in the air
_FEW_ROUNDS = 5
_THREAT_M = 150.0
_RELOAD_S = 0.8  # any longer is simply not loaded


@kernel
def outward(wingman: WingmanState) -> Vec3:
    return left_of(wingman.sight.heading) * (-1.0 if wingman.side == Side.RIGHT else 1.0)


@kernel
def _observe_direction(
    observations: Activations, ahead_observation: int, wingman: WingmanState, way: Vec3
) -> None:
    observations.values[ahead_observation] = dot(way, wingman.sight.heading)
    observations.values[ahead_observation + 1] = dot(way, outward(wingman))


@kernel
def _reload(loaded_tick: int, tick: int) -> float:
    return clamp((loaded_tick - tick) * (TICK_S / _RELOAD_S), 0.0, 1.0)


@kernel
def _observe_self(
    policy_state: PolicyState, perception: Perception, world: World, arena: Arena, pawn: Pawn
) -> None:
    values, body, arms = policy_state.observations.values, pawn.body, pawn.arms
    frame = world.tuning.frames[body.frame]
    values[Observation.SPEED] = length(horizontal(body.velocity)) / _FAST
    values[Observation.CLIMB] = body.velocity.z / _FAST
    values[Observation.HEIGHT] = 0.0 if body.grounded else clearance(arena, body.position) / NEAR_M
    values[Observation.ENERGY] = body.energy / frame.energy
    values[Observation.HEALTH] = pawn.health / frame.health
    values[Observation.SHOTS_COMING] = perception.incoming.count
    for index in range(len(POLICY_WEAPONS)):
        weapon = POLICY_WEAPONS[index]
        values[Observation.IMPULSE_HELD + index] = 1.0 if arms.weapon == weapon else 0.0
        values[Observation.IMPULSE_RELOAD + index] = _reload(arms.loaded_tick[weapon], world.tick)
        rounds = arms.ammo[weapon] * (arms.carried >> weapon & 1)
        values[Observation.IMPULSE_AMMO + index] = min(1.0, rounds / _FEW_ROUNDS)


@kernel
def _observe_target(
    policy_state: PolicyState,
    perception: Perception,
    team: TeamMemory,
    world: World,
    arena: Arena,
    body: Body,
) -> None:
    values, target = policy_state.observations.values, perception.perceived
    offset, relative = target.position - body.position, target.velocity - body.velocity
    height_m = 0.0 if target.grounded else clearance(arena, target.position)
    values[Observation.TARGET] = 1.0
    values[Observation.TARGET_RANGE] = length(offset) / _FAR_M
    values[Observation.TARGET_NEARNESS] = max(0.0, 1.0 - length(offset) / _FAR_M)
    values[Observation.TARGET_RISE] = offset.z / NEAR_M
    values[Observation.TARGET_HEIGHT] = min(1.0, height_m / _LOW_M)
    values[Observation.TARGET_CLIMB] = target.velocity.z / _FAST
    values[Observation.TARGET_CLOSING] = -dot(relative, normalise(offset)) / _FAST
    values[Observation.TARGET_CROSSING] = length(cross(target.velocity, normalise(offset))) / _FAST
    values[Observation.TARGET_RELOAD] = _reload(
        team.enemies[perception.target].loaded_tick, world.tick
    )


@kernel
def _observe_leader(
    policy_state: PolicyState, wingman: WingmanState, team: TeamMemory, world: World, body: Body
) -> None:
    observations = policy_state.observations
    leader = world.players[wingman.leader].pawn.body
    offset = (leader.position - body.position) * (1.0 / NEAR_M)
    observations.values[Observation.LEADER] = 1.0
    observations.values[Observation.LEADER_RISE] = offset.z
    observations.values[Observation.LEADER_SPEED] = length(horizontal(leader.velocity)) / _FAST
    _observe_direction(observations, Observation.LEADER_AHEAD, wingman, offset)
    _observe_direction(
        observations,
        Observation.LEADER_SLIP_AHEAD,
        wingman,
        (leader.velocity - body.velocity) * (1 / _FAST),
    )
    enemy = nearest_enemy(team, world, leader.position, _THREAT_M)
    if enemy != NOBODY:
        observations.values[Observation.THREAT] = 1.0
        _observe_direction(
            observations,
            Observation.THREAT_AHEAD,
            wingman,
            normalise(team.enemies[enemy].position - leader.position),
        )


@kernel
def _observe_orders(observations: Activations, wingman: WingmanState) -> None:
    _observe_direction(
        observations, Observation.ORDERED_AHEAD, wingman, ordered_offset(wingman) * (1.0 / NEAR_M)
    )
    observations.values[Observation.STATION_WEIGHT] = wingman.weights.station_m / NEAR_M
    observations.values[Observation.LEASH_WEIGHT] = wingman.weights.leash_m / _FAR_M
    observations.values[Observation.GREED_WEIGHT] = wingman.weights.greed_m / _FAR_M
    observations.values[Observation.THREAT_WEIGHT] = wingman.weights.threat_m / _FAR_M
    observations.values[Observation.AHEAD_WEIGHT] = wingman.weights.ahead_s


@kernel
def observe(
    policy_state: PolicyState,
    wingman: WingmanState,
    perception: Perception,
    profile: Profile,
    team: TeamMemory,
    world: World,
    arena: Arena,
    pawn: Pawn,
) -> None:
    """A channel with nothing in it stays at zero."""
    observations, values = policy_state.observations, policy_state.observations.values
    clear(observations)
    _observe_self(policy_state, perception, world, arena, pawn)
    if perception.target != NOBODY:
        _observe_target(policy_state, perception, team, world, arena, pawn.body)
    if wingman.following:
        _observe_orders(observations, wingman)
        if world.players[wingman.leader].pawn.alive:
            _observe_leader(policy_state, wingman, team, world, pawn.body)
    values[Observation.AGGRESSION] = profile.persona.aggression
    values[Observation.WARINESS] = profile.persona.wariness
    values[Observation.MOBILITY] = profile.persona.mobility
    for index in range(OBSERVATIONS):
        values[index] = clamp(values[index], -OBSERVATION_LIMIT, OBSERVATION_LIMIT)
