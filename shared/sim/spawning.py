"""The two places where a player gets a loadout: spawns and refit stations."""

import math

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY, EventKind
from jetfall.shared.sim.events import emit_event
from jetfall.shared.sim.loadout import apply_loadout, weapons_for
from jetfall.shared.sim.math.rng import hash_random
from jetfall.shared.sim.math.vectors import UP, length
from jetfall.shared.sim.physics.arena import Arena, Spawn
from jetfall.shared.sim.physics.collision import find_contact, line_is_clear
from jetfall.shared.sim.physics.movement import centre_of, size_of
from jetfall.shared.sim.state import Player, World
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.weapons.damage import heal, set_health
from jetfall.shared.sim.weapons.definitions import WEAPONS

_REFIT_EVERY_S = 2.0
_STATION_HEIGHT_M = 1.0  # a station is seen this far above its pad
_TAKEN_M, _TAKEN_COST_M = 2.0, 30.0  # a wingman goes this much farther to have a spawn to itself


@kernel
def _own_spawn(world: World, arena: Arena, seat: int, tick: int) -> Spawn:
    """The mode's choice, or any of the base's."""
    player = world.players[seat]
    if player.has_next_spawn:
        return player.next_spawn
    base = arena.bases[player.team]
    return base.spawns[int(hash_random(world.seed, tick, seat) * base.spawn_count)]


@kernel
def _is_taken(world: World, point: Vec3) -> bool:
    for seat in range(world.seat_limit):
        pawn = world.players[seat].pawn
        if pawn.alive and length(pawn.body.position - point) < _TAKEN_M:
            return True
    return False


@kernel
def _spawn_near_leader(world: World, arena: Arena, seat: int, tick: int) -> Spawn:
    """The base's nearest free spawn to the leader, or to where a dead leader will come back."""
    player = world.players[seat]
    base, leader = arena.bases[player.team], world.players[player.leader].pawn
    wanted = leader.body.position
    if not leader.alive:
        wanted = _own_spawn(world, arena, player.leader, max(tick, leader.respawn_tick)).position
    best, least_m = 0, math.inf
    for index in range(base.spawn_count):
        point = base.spawns[index].position
        cost_m = length(point - wanted)
        if cost_m < _TAKEN_M or _is_taken(world, point):
            cost_m += _TAKEN_COST_M
        if cost_m < least_m:
            best, least_m = index, cost_m
    return base.spawns[best]


@kernel
def spawn_point(world: World, arena: Arena, seat: int, tick: int) -> Spawn:
    player = world.players[seat]
    if player.has_leader and not player.has_next_spawn:
        return _spawn_near_leader(world, arena, seat, tick)
    return _own_spawn(world, arena, seat, tick)


@kernel
def spawn(world: World, arena: Arena, seat: int) -> None:
    player, tuning = world.players[seat], world.tuning
    pawn, place = player.pawn, spawn_point(world, arena, seat, world.tick)
    clear(pawn.body)
    clear(pawn.arms)
    apply_loadout(player, tuning)
    pawn.body.position = find_contact(arena, place.position, size_of(tuning, pawn.body.frame)).feet
    pawn.body.energy = int(tuning.frames[pawn.body.frame].energy)
    set_health(player, tuning.frames[pawn.body.frame].health)
    pawn.alive, player.last_position = True, pawn.body.position
    player.has_next_spawn = False
    pawn.life += 1
    pawn.protected_until = world.tick + ticks_in(tuning.match.protection)
    pawn.spawn_yaw = player.yaw = place.yaw
    player.pitch = player.marked_until = 0
    clear(pawn.slack)
    for attacker in player.recent_attackers:
        clear(attacker)
    emit_event(world, EventKind.SPAWN, seat, NOBODY, pawn.body.frame).position = pawn.body.position


@kernel
def _needs_refit(player: Player, tuning: Tuning) -> bool:
    pawn = player.pawn
    for weapon in range(WEAPONS):
        if pawn.arms.ammo[weapon] < tuning.frames[pawn.body.frame].ammo[weapon]:
            return True
    wanted = weapons_for(player.loadout, tuning)
    return pawn.body.frame != player.loadout.frame or pawn.arms.carried != wanted


@kernel
def _reaches(player: Player, tuning: Tuning, arena: Arena, station: Vec3) -> bool:
    body = player.pawn.body
    is_near = length(station - body.position) <= tuning.match.station_reach
    return is_near and line_is_clear(
        arena, centre_of(body, tuning), station + UP * _STATION_HEIGHT_M
    )


@kernel
def use_stations(world: World, arena: Arena, seat: int, team: int) -> None:
    player, tuning = world.players[seat], world.tuning
    pawn, base = player.pawn, arena.bases[team]
    for index in range(base.station_count):
        if not _reaches(player, tuning, arena, base.stations[index]):
            continue
        if world.tick >= player.next_refit_tick and _needs_refit(player, tuning):
            apply_loadout(player, tuning)
            pawn.body.energy = min(pawn.body.energy, int(tuning.frames[pawn.body.frame].energy))
            pawn.pushes += 1
            player.next_refit_tick = world.tick + ticks_in(_REFIT_EVERY_S)
            emit_event(world, EventKind.REFIT, seat, NOBODY, pawn.body.frame)
        heal(world, player, tuning.match.station_repair * TICK_S)
        return
