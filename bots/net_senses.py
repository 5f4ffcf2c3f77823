"""A net's inputs: the bot's own body, its target as it seems, its leader, and its persona.

Enemies come only from the team's contacts, and the target with the gunner's delay.
"""

from jetfall.bots.mind import Bot, Team
from jetfall.bots.net_mind import SENSE_LIMIT, SENSES, Sense, Signals
from jetfall.bots.senses import nearest_enemy
from jetfall.bots.ways import left_of
from jetfall.bots.wing_mind import Wing
from jetfall.bots.wing_station import ordered_offset
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import NOBODY, Weapon
from jetfall.shared.sim.state import Body, Pawn, World
from jetfall.shared.sim.terrain import clearance
from jetfall.shared.sim.vectors import clamp, cross, dot, length, level, unit
from jetfall.shared.squad import Side

NET_WEAPONS = (int(Weapon.IMPULSE), int(Weapon.CANNON), int(Weapon.GRENADE))
NEAR_M = 20.0  # the unit of a short distance
_FAR_M = 80.0
_FAST = 20.0
_LOW_M = 8.0  # any higher is simply in the air
_FEW_ROUNDS = 5
_THREAT_M = 150.0
_RELOAD_S = 0.8  # any longer is simply not loaded


@kernel
def outward(wing: Wing) -> Vec3:
    return left_of(wing.heading) * (-1.0 if wing.side == Side.RIGHT else 1.0)


@kernel
def _note_way(senses: Signals, ahead_sense: int, wing: Wing, way: Vec3) -> None:
    senses.values[ahead_sense] = dot(way, wing.heading)
    senses.values[ahead_sense + 1] = dot(way, outward(wing))


@kernel
def _reload(loaded_tick: int, tick: int) -> float:
    return clamp((loaded_tick - tick) * (TICK_S / _RELOAD_S), 0.0, 1.0)


@kernel
def _sense_self(bot: Bot, world: World, arena: Arena, pawn: Pawn) -> None:
    values, body, arms = bot.advice.senses.values, pawn.body, pawn.arms
    frame = world.tuning.frames[body.frame]
    values[Sense.SPEED] = length(level(body.velocity)) / _FAST
    values[Sense.CLIMB] = body.velocity.z / _FAST
    values[Sense.HEIGHT] = 0.0 if body.grounded else clearance(arena, body.position) / NEAR_M
    values[Sense.ENERGY] = body.energy / frame.energy
    values[Sense.HEALTH] = pawn.health / frame.health
    values[Sense.SHOTS_COMING] = bot.pilot.hazards.count
    for index in range(len(NET_WEAPONS)):
        weapon = NET_WEAPONS[index]
        values[Sense.IMPULSE_HELD + index] = 1.0 if arms.weapon == weapon else 0.0
        values[Sense.IMPULSE_RELOAD + index] = _reload(arms.loaded_tick[weapon], world.tick)
        rounds = arms.ammo[weapon] * (arms.carried >> weapon & 1)
        values[Sense.IMPULSE_AMMO + index] = min(1.0, rounds / _FEW_ROUNDS)


@kernel
def _sense_target(bot: Bot, team: Team, world: World, arena: Arena, body: Body) -> None:
    values, target = bot.advice.senses.values, bot.gunner.sensed
    offset, motion = target.position - body.position, target.velocity - body.velocity
    height_m = 0.0 if target.grounded else clearance(arena, target.position)
    values[Sense.TARGET] = 1.0
    values[Sense.TARGET_RANGE] = length(offset) / _FAR_M
    values[Sense.TARGET_NEARNESS] = max(0.0, 1.0 - length(offset) / _FAR_M)
    values[Sense.TARGET_RISE] = offset.z / NEAR_M
    values[Sense.TARGET_HEIGHT] = min(1.0, height_m / _LOW_M)
    values[Sense.TARGET_CLIMB] = target.velocity.z / _FAST
    values[Sense.TARGET_CLOSING] = -dot(motion, unit(offset)) / _FAST
    values[Sense.TARGET_CROSSING] = length(cross(target.velocity, unit(offset))) / _FAST
    values[Sense.TARGET_RELOAD] = _reload(team.contacts[bot.gunner.target].loaded_tick, world.tick)


@kernel
def _sense_leader(bot: Bot, team: Team, world: World, body: Body) -> None:
    senses, wing = bot.advice.senses, bot.wing
    leader = world.players[wing.leader].pawn.body
    offset = (leader.position - body.position) * (1.0 / NEAR_M)
    senses.values[Sense.LEADER] = 1.0
    senses.values[Sense.LEADER_RISE] = offset.z
    senses.values[Sense.LEADER_SPEED] = length(level(leader.velocity)) / _FAST
    _note_way(senses, Sense.LEADER_AHEAD, wing, offset)
    _note_way(
        senses, Sense.LEADER_SLIP_AHEAD, wing, (leader.velocity - body.velocity) * (1 / _FAST)
    )
    enemy = nearest_enemy(team, world, leader.position, _THREAT_M)
    if enemy != NOBODY:
        senses.values[Sense.THREAT] = 1.0
        _note_way(
            senses, Sense.THREAT_AHEAD, wing, unit(team.contacts[enemy].position - leader.position)
        )


@kernel
def _sense_orders(senses: Signals, wing: Wing) -> None:
    _note_way(senses, Sense.ORDERED_AHEAD, wing, ordered_offset(wing) * (1.0 / NEAR_M))
    senses.values[Sense.STATION_WEIGHT] = wing.weights.station_m / NEAR_M
    senses.values[Sense.LEASH_WEIGHT] = wing.weights.leash_m / _FAR_M
    senses.values[Sense.GREED_WEIGHT] = wing.weights.greed_m / _FAR_M
    senses.values[Sense.THREAT_WEIGHT] = wing.weights.threat_m / _FAR_M
    senses.values[Sense.AHEAD_WEIGHT] = wing.weights.ahead_s


@kernel
def fill_senses(bot: Bot, team: Team, world: World, arena: Arena, pawn: Pawn) -> None:
    """A channel with nothing in it stays at zero."""
    senses, values = bot.advice.senses, bot.advice.senses.values
    clear(senses)
    _sense_self(bot, world, arena, pawn)
    if bot.gunner.target != NOBODY:
        _sense_target(bot, team, world, arena, pawn.body)
    if bot.wing.following:
        _sense_orders(senses, bot.wing)
        if world.players[bot.wing.leader].pawn.alive:
            _sense_leader(bot, team, world, pawn.body)
    values[Sense.AGGRESSION] = bot.persona.aggression
    values[Sense.WARINESS] = bot.persona.wariness
    values[Sense.MOBILITY] = bot.persona.mobility
    for sense in range(SENSES):
        values[sense] = clamp(values[sense], -SENSE_LIMIT, SENSE_LIMIT)
