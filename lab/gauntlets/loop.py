"""The gauntlet's inner loop: a whole run, with its statistics, in one compiled call."""

from jetfall.bots.nav.flow_fields import FlowFields
from jetfall.bots.state import BotState
from jetfall.bots.think import think_all
from jetfall.lab.gauntlets.actors import override_actor_inputs, spawn_actors
from jetfall.lab.gauntlets.script import GAP_BIN_M, GAP_BINS, LEADER, SUBJECT, GauntletStats, Script
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.limits import EVENT_RING, TICK_S
from jetfall.shared.sim.enums import EventKind
from jetfall.shared.sim.math.vectors import horizontal, length
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Inputs, World
from jetfall.shared.sim.step import step_world
from jetfall.shared.squad import STATION_M

# Fixed, so that no setting of the wingman's own weights can move what it is judged by.
LEASH_M = 60.0
THREAT_M = 80.0


@kernel
def _score_station(stats: GauntletStats, world: World) -> None:
    """A dead wingman is off station for as long as its leader lives."""
    wingman, leader = world.players[SUBJECT].pawn, world.players[LEADER].pawn
    if not leader.alive:
        return
    gap_m = length(wingman.body.position - leader.body.position)
    gap_m = gap_m if wingman.alive else GAP_BINS * GAP_BIN_M
    stats.ticks += 1
    stats.station_ticks += gap_m <= STATION_M
    stats.leash_ticks += gap_m <= LEASH_M
    stats.gaps[min(int(gap_m / GAP_BIN_M), GAP_BINS - 1)] += 1
    stats.leader_metres += length(horizontal(leader.body.velocity)) * TICK_S


@kernel
def _score_enemies(stats: GauntletStats, world: World) -> None:
    wingman, leader = world.players[SUBJECT].pawn.body, world.players[LEADER].pawn.body
    nearest_m = -1.0
    for seat in range(world.seat_limit):
        enemy = world.players[seat]
        if enemy.pawn.alive and enemy.team != 0:
            if length(enemy.pawn.body.position - leader.position) < THREAT_M:
                stats.attackers |= 1 << seat
            gap_m = length(enemy.pawn.body.position - wingman.position)
            nearest_m = gap_m if nearest_m < 0.0 else min(nearest_m, gap_m)
    if nearest_m >= 0.0:
        stats.enemy_gap_m = nearest_m


@kernel
def _score_hits(stats: GauntletStats, world: World) -> None:
    for number in range(stats.events_read, world.events.count):
        event = world.events.ring[number % EVENT_RING]
        if event.kind != EventKind.HIT:
            continue
        if world.players[event.actor].team == world.players[event.target].team:
            continue
        if event.target == LEADER:
            stats.leader_damage += event.amount
            stats.attackers |= 1 << event.actor
        elif event.target == SUBJECT:
            stats.damage_taken += event.amount
        elif event.actor == SUBJECT and stats.attackers >> event.target & 1:
            stats.attacker_damage += event.amount
    stats.events_read = world.events.count


@entry
def play_script(
    script: Script,
    stats: GauntletStats,
    state: BotState,
    flow_fields: FlowFields,
    world: World,
    arena: Arena,
    inputs: Inputs,
    until_tick: int,
) -> None:
    """Play on from the world's tick, so a caller may also look in between calls."""
    while world.tick < min(until_tick, script.ticks):
        spawn_actors(script, stats, state, world, arena)
        think_all(state, flow_fields, world, arena, inputs)
        override_actor_inputs(script, state, world, arena, inputs)
        step_world(world, arena, inputs)
        _score_station(stats, world)
        _score_enemies(stats, world)
        _score_hits(stats, world)
