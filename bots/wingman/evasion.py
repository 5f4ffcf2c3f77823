"""Decides when a wingman should expect a shot, so that the planner dodges it in advance."""

from jetfall.bots.decision.trajectory import Trajectory
from jetfall.bots.perception.state import KnownEnemy, TeamMemory
from jetfall.bots.perception.targets import estimated_position, nearest_enemy
from jetfall.bots.wingman.state import WingmanState
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.math.vectors import dot, length, lerp, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.terrain import height_at
from jetfall.shared.sim.state import Body, World
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.weapons.definitions import Weapon

_WARY_M = 150.0
_WARY_TICKS = 28  # how long after it is first seen an enemy is expected to fire
_STEEP_SLOPE = 0.17
_SLOWEST_SHOT = 4.0


@kernel
def _looks_down(enemy: KnownEnemy, body: Body, arena: Arena, distance: float) -> bool:
    """A round that grazes the ground bursts far from its mark, so it is not worth any speed."""
    midway = lerp(enemy.position, body.position, 0.5)
    return enemy.position.z - height_at(arena, midway.x, midway.y) >= _STEEP_SLOPE * distance


@kernel
def expect_shot(
    wingman: WingmanState,
    trajectory: Trajectory,
    team: TeamMemory,
    world: World,
    arena: Arena,
    body: Body,
) -> None:
    """Watch the nearest enemy, and set the ticks between which its shot may land."""
    if wingman.watched == NOBODY:
        wingman.watched_tick = world.tick
    wingman.watched, trajectory.wary_until = nearest_enemy(team, world, body.position, _WARY_M), 0
    if wingman.watched == NOBODY:
        return
    enemy, last_tick = team.enemies[wingman.watched], wingman.watched_tick + _WARY_TICKS
    offset = estimated_position(enemy, world.tick) - body.position
    if world.tick < last_tick and _looks_down(enemy, body, arena, length(offset)):
        speed = world.tuning.weapons[Weapon.IMPULSE].speed + dot(body.velocity, normalise(offset))
        flight_ticks = ticks_in(length(offset) / max(speed, _SLOWEST_SHOT))
        trajectory.wary_from = world.tick + flight_ticks
        trajectory.wary_until = last_tick + flight_ticks
