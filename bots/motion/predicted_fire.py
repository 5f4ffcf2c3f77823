"""The rollout cost of enemy shots that are expected but have not been seen.

An enemy fires soon after it comes into view, often from too near to dodge on sight. So each
rollout is charged the damage of the perfectly led shots that could be fired at it, which
favours a curved path.
"""

from jetfall.bots.intercept import NO_SOLUTION, intercept
from jetfall.bots.perception.danger import shot_danger
from jetfall.bots.perception.targets import estimated_position, nearest_enemy
from jetfall.bots.state import PREDICTED_SHOTS, Bot, KnownEnemy, PredictedShots, TeamState
from jetfall.bots.wingman.state import POINT_TICKS
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into, scratch_copy
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import NOBODY, Weapon
from jetfall.shared.sim.collision import trace
from jetfall.shared.sim.movement import eye_of
from jetfall.shared.sim.state import Body, World
from jetfall.shared.sim.terrain import height_at
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.vectors import UP, dot, length, lerp, unit

_WARY_M = 150.0
_WARY_TICKS = 28  # how long after it is first seen an enemy is expected to fire
_STEEP_SLOPE = 0.17
_SLOWEST_SHOT = 4.0
_PREDICTED_TICKS = 15  # into a rollout; a later shot is a matter for a later plan
_LINGERING_TICKS = 12  # for the last predicted shot to come into notice
_OVERSHOOT_S = 0.3  # a round that flies on for longer bursts too far off to matter
_CLEARING_M = 0.1
# Shares of a real shot's danger, for one that may be in flight and for one that is yet to be fired.
_UNSEEN_SHARE, _UNFIRED_SHARE = 0.7, 0.42


@kernel
def _looks_down(enemy: KnownEnemy, body: Body, arena: Arena, distance: float) -> bool:
    """A round that grazes the ground bursts far from its mark, so it is not worth any speed."""
    midway = lerp(enemy.position, body.position, 0.5)
    return enemy.position.z - height_at(arena, midway.x, midway.y) >= _STEEP_SLOPE * distance


@kernel
def expect_shot(bot: Bot, team: TeamState, world: World, arena: Arena, body: Body) -> None:
    """Watch the nearest enemy, and set the times in which it may fire and its round may land."""
    wingman, trajectory, predicted = bot.wingman, bot.motion.trajectory, bot.motion.predicted
    if wingman.watched == NOBODY:
        wingman.watched_tick = world.tick
    wingman.watched, trajectory.wary_until = nearest_enemy(team, world, body.position, _WARY_M), 0
    if wingman.watched == NOBODY:
        return
    enemy, last_tick = team.enemies[wingman.watched], wingman.watched_tick + _WARY_TICKS
    offset = estimated_position(enemy, world.tick) - body.position
    copy_into(predicted.shooter, enemy)
    predicted.until_tick = last_tick if _looks_down(enemy, body, arena, length(offset)) else 0
    if world.tick < predicted.until_tick:
        speed = world.tuning.weapons[Weapon.IMPULSE].speed + dot(body.velocity, unit(offset))
        flight_ticks = ticks_in(length(offset) / max(speed, _SLOWEST_SHOT))
        trajectory.wary_from = world.tick + flight_ticks
        trajectory.wary_until = last_tick + flight_ticks


@kernel
def _predict_shot(
    predicted: PredictedShots, body: Body, tuning: Tuning, arena: Arena, tick: int
) -> None:
    """Note where a round would burst, were it fired at this body on this tick."""
    seen, impact = predicted.shooter, predicted.impacts[tick // POINT_TICKS % PREDICTED_SHOTS]
    shooter, target = scratch_copy(body), scratch_copy(seen)
    since_s = (tick - seen.seen_tick) * TICK_S
    fall = UP * (0.0 if seen.grounded or seen.jetting else tuning.movement.gravity * since_s)
    shooter.position = seen.position + (seen.velocity - fall * 0.5) * since_s
    shooter.velocity, shooter.frame = seen.velocity - fall, seen.frame
    target.position, target.velocity = body.position, body.velocity
    target.frame, target.grounded = body.frame, body.grounded
    _, point, seconds = intercept(shooter, target, tuning, arena, Weapon.IMPULSE)
    impact.tick = 0
    if seconds != NO_SOLUTION:
        impact.velocity = (point - eye_of(shooter, tuning)) * (1.0 / seconds)
        beyond = trace(arena, point + UP * _CLEARING_M, point + impact.velocity * _OVERSHOOT_S)
        beyond_s = _OVERSHOOT_S * beyond.fraction
        impact.position, impact.weapon = point + impact.velocity * beyond_s, Weapon.IMPULSE
        impact.fired_tick, impact.tick = tick, tick + 1 + ticks_in(seconds + beyond_s)


@kernel
def predicted_fire_cost(bot: Bot, body: Body, world: World, arena: Arena, step: int) -> float:
    """The danger, over one decision interval, of shots that the bot could not have noticed yet.

    A rollout's steps must come in order: each writes its shot over that of the rollout before.
    """
    predicted, tick, danger = bot.motion.predicted, world.tick + step, 0.0
    if not bot.motion.trajectory.active or world.tick >= predicted.until_tick + _LINGERING_TICKS:
        return danger
    if tick < predicted.until_tick and step <= _PREDICTED_TICKS:
        _predict_shot(predicted, body, world.tuning, arena, tick)
    noticed_tick = world.tick - ticks_in(bot.skill.reaction_s)
    for impact in predicted.impacts:
        if noticed_tick < impact.fired_tick <= tick <= impact.tick:
            share = _UNSEEN_SHARE if impact.fired_tick <= world.tick else _UNFIRED_SHARE
            danger += share * shot_danger(impact, body, world.tuning, tick, POINT_TICKS)
    return danger
