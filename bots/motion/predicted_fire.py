"""The rollout cost of enemy shots that are expected but have not been seen.

An enemy fires soon after it comes into view, often from too near to dodge on sight. So each
rollout is charged the damage of the perfectly led shots that could be fired at it, which
favours a curved path.
"""

from jetfall.bots.intercept import NO_SOLUTION, intercept
from jetfall.bots.motion.cost import RolloutCost
from jetfall.bots.motion.state import PREDICTED_SHOTS, MotionState
from jetfall.bots.perception.danger import shot_danger
from jetfall.bots.perception.state import KnownEnemy
from jetfall.bots.timing import DECISION_TICKS
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import scratch_copy
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import Weapon
from jetfall.shared.sim.collision import trace
from jetfall.shared.sim.movement import eye_of
from jetfall.shared.sim.state import Body, World
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.vectors import UP

_PREDICTED_TICKS = 15  # into a rollout; a later shot is a matter for a later plan
_LINGERING_TICKS = 12  # for the last predicted shot to come into notice
_OVERSHOOT_S = 0.3  # a round that flies on for longer bursts too far off to matter
_CLEARING_M = 0.1
# Shares of a real shot's danger, for one that may be in flight and for one that is yet to be fired.
_UNSEEN_SHARE, _UNFIRED_SHARE = 0.7, 0.42


@kernel
def _predict_shot(
    motion: MotionState, seen: KnownEnemy, body: Body, tuning: Tuning, arena: Arena, tick: int
) -> None:
    """Note where a round would burst, were it fired at this body on this tick."""
    impact = motion.predicted[tick // DECISION_TICKS % PREDICTED_SHOTS]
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
def predicted_fire_cost(
    motion: MotionState, cost: RolloutCost, body: Body, world: World, arena: Arena, step: int
) -> float:
    """The danger, over one decision interval, of shots that the bot could not have noticed yet.

    A rollout's steps must come in order: each writes its shot over that of the rollout before.
    """
    trajectory, tick, danger = cost.trajectory, world.tick + step, 0.0
    if not trajectory.active or world.tick >= trajectory.fire_until + _LINGERING_TICKS:
        return danger
    if tick < trajectory.fire_until and step <= _PREDICTED_TICKS:
        _predict_shot(motion, trajectory.shooter, body, world.tuning, arena, tick)
    noticed_tick = world.tick - ticks_in(cost.reaction_s)
    for impact in motion.predicted:
        if noticed_tick < impact.fired_tick <= tick <= impact.tick:
            share = _UNSEEN_SHARE if impact.fired_tick <= world.tick else _UNFIRED_SHARE
            danger += share * shot_danger(impact, body, world.tuning, tick, DECISION_TICKS)
    return danger
