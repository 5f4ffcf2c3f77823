"""The rollout planner: random-shooting model predictive control on the real movement code.

Its budget is counted in rollouts, never in time, so a seed always replays.
"""

from jetfall.bots.enums import PRIMITIVES, Primitive
from jetfall.bots.motion.predicted_fire import predicted_fire_cost
from jetfall.bots.motion.primitives import DECISION_TICKS, press_keys, steer
from jetfall.bots.motion.terminal_value import CRASH_COST, terminal_value
from jetfall.bots.motion.tracking import tracking_cost, tracking_terminal_value
from jetfall.bots.nav.reachability import flat_distance, is_reachable
from jetfall.bots.perception.danger import danger_at
from jetfall.bots.state import (
    TRACE_POINTS,
    TRACES,
    Bot,
    ControlPlan,
    NavPath,
    RolloutTrace,
    Waypoint,
)
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, copy_into, scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.angles import TURN
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.chance import draw
from jetfall.shared.sim.movement import move_body
from jetfall.shared.sim.state import Body, Input, World
from jetfall.shared.sim.vectors import length, level, nearest_on_segment

HORIZON_TICKS = 39
_CUT_M = 70.0  # a corner is cut from this near, once the way to the next is open
_CUT_EVERY_TICKS = 2 * DECISION_TICKS
_CUT_CLOSE_M = 12.0  # the same for the top of a wall
_REACHED_M = 2.5
_REACHED_S = 0.05
_AFTER_TOUCH_TICKS = 27  # a rollout goes on this long, to see that there is a way out
_TOUCH_REWARD = 300.0
_CENTRED_REWARD = 25.0  # for the first metre inside a waypoint's reach
_WIDEST_TURN = TURN // 5
_LONGEST_PRIMITIVE_TICKS = 30
_PERTURB_TICKS = 6
_SAMPLED_SHARE = 0.6  # of the rollouts; the rest refine the best
_TRACE_TICKS = 3 * DECISION_TICKS


@kernel
def _leg_after_cutting(path: NavPath, arena: Arena, body: Body, leg: int, look: bool) -> int:
    corner = path.waypoints[leg]
    if leg + 1 == path.count or corner.touch_m > 0.0:
        return leg
    if length(body.position + body.velocity * _REACHED_S - corner.position) < _REACHED_M:
        return leg + 1
    distance = flat_distance(body.position, corner.position)
    if distance > (_CUT_M if look and not corner.aloft else _CUT_CLOSE_M):
        return leg
    return leg + 1 if is_reachable(arena, body.position, path.waypoints[leg + 1].position) else leg


@kernel
def _touch_reward(waypoint: Waypoint, before: Vec3, body: Body) -> float:
    """Zero unless this step came within the waypoint's reach; the nearer its centre the better."""
    centre = waypoint.position
    if length(nearest_on_segment(before, body.position, centre) - centre) >= waypoint.touch_m:
        return 0.0
    miss_m = length(nearest_on_segment(before, before + body.velocity, centre) - centre)
    return _TOUCH_REWARD + _CENTRED_REWARD * max(0.0, min(1.0, waypoint.touch_m - miss_m))


@kernel
def _record_point(trace: RolloutTrace, body: Body, step: int) -> None:
    if step % _TRACE_TICKS == 0 and step < _TRACE_TICKS * TRACE_POINTS:
        trace.points[step // _TRACE_TICKS], trace.count = body.position, step // _TRACE_TICKS + 1


@kernel
def _rollout(
    bot: Bot,
    controls: ControlPlan,
    world: World,
    arena: Arena,
    start: Body,
    keys: Input,
    trace: RolloutTrace,
) -> float:
    """The value of following a control plan to the horizon."""
    motion, path, tuning = bot.motion, bot.motion.path, world.tuning
    body, cmd, steering = scratch_copy(start), scratch_copy(keys), scratch_copy(motion.steering)
    leg, value, travelled_m, step, horizon = path.leg, 0.0, 0.0, 0, HORIZON_TICKS
    horizon += motion.trajectory.extra_ticks if motion.trajectory.active else 0
    while step < horizon:
        if step % DECISION_TICKS == 0:
            look = step % _CUT_EVERY_TICKS == DECISION_TICKS
            leg = _leg_after_cutting(path, arena, body, leg, look)
            steer(steering, motion, controls, body, tuning, leg, world.tick + step)
            cmd.yaw = motion.view_yaw if motion.aiming else steering.bearing
            travelled_m += length(level(body.velocity))
            danger = danger_at(bot, body, tuning, arena, world.tick + step, DECISION_TICKS)
            value -= bot.persona.caution * (
                danger + predicted_fire_cost(bot, body, world, arena, step)
            )
            value -= tracking_cost(motion.trajectory, body, arena, world.tick + step)
            _record_point(trace, body, step)
        press_keys(cmd, steering, body)
        before, step = body.position, step + 1
        motion.steps += 1
        if move_body(body, cmd, tuning, arena) > 0.0:
            return -CRASH_COST - length(body.velocity)  # if all crash, the slowest is best
        if path.waypoints[leg].touch_m > 0.0:
            touch = _touch_reward(path.waypoints[leg], before, body)
            value += touch
            if touch and leg + 1 == path.count:
                return value - step
            if touch:
                leg, horizon = leg + 1, max(horizon, step + _AFTER_TOUCH_TICKS)
    if motion.trajectory.active:
        value += tracking_terminal_value(motion.trajectory, body, tuning, world.tick + step)
        onward = terminal_value(bot, body, tuning, arena, path.waypoints[leg])
        return value + motion.trajectory.progress_weight * onward
    if motion.fighting:
        value += bot.persona.motion_weight * travelled_m * DECISION_TICKS / step
    value -= bot.persona.cruise_speed * step * TICK_S
    return value + terminal_value(bot, body, tuning, arena, path.waypoints[leg])


@kernel
def _sample(controls: ControlPlan, rng_seed: int, tick: int) -> None:
    controls.first_primitive = int(draw(rng_seed, tick, 0) * PRIMITIVES)
    controls.second_primitive = int(draw(rng_seed, tick, 1) * PRIMITIVES)
    controls.switch_tick = tick + 1 + int(draw(rng_seed, tick, 2) * _LONGEST_PRIMITIVE_TICKS)
    second_ticks = int((2.0 * draw(rng_seed, tick, 3) - 1.0) * _LONGEST_PRIMITIVE_TICKS)
    controls.end_tick = controls.switch_tick + second_ticks
    swing = 2.0 * draw(rng_seed, tick, 4) - 1.0
    controls.turn_angle = int(swing * swing * swing * _WIDEST_TURN)


@kernel
def _perturb(controls: ControlPlan, rng_seed: int, tick: int) -> None:
    """Vary a control plan's timing, or add to one that is nearly flown."""
    if controls.switch_tick <= tick:
        controls.first_primitive = (
            controls.second_primitive if tick < controls.end_tick else Primitive.CRUISE
        )
        controls.switch_tick, controls.turn_angle = max(controls.end_tick, tick + _PERTURB_TICKS), 0
        controls.second_primitive = int(draw(rng_seed, tick, 0) * PRIMITIVES)
        controls.end_tick = controls.switch_tick + int(
            draw(rng_seed, tick, 1) * _LONGEST_PRIMITIVE_TICKS
        )
    controls.switch_tick += int((2.0 * draw(rng_seed, tick, 2) - 1.0) * _PERTURB_TICKS)
    controls.end_tick += int((2.0 * draw(rng_seed, tick, 3) - 1.0) * _PERTURB_TICKS)
    controls.turn_angle += int((draw(rng_seed, tick, 4) - 0.5) * (_WIDEST_TURN // 4))


@kernel
def plan(
    bot: Bot, world: World, arena: Arena, body: Body, keys: Input, rollouts: int, rng_seed: int
) -> None:
    """The rollouts are the last plan, a plain cruise, new ones, and last variations of the best."""
    chosen = bot.motion.controls
    candidate, best = scratch_copy(chosen), -1e30
    bot.motion.trace_count = min(rollouts, TRACES)
    for number in range(rollouts):
        if number == 1 and max(chosen.switch_tick, chosen.end_tick) > world.tick and rollouts > 3:
            clear(candidate)
        elif number > rollouts * _SAMPLED_SHARE and rollouts > 3:
            copy_into(candidate, chosen)
            _perturb(candidate, rng_seed + number, world.tick)
        elif number > 0:
            _sample(candidate, rng_seed + number, world.tick)
        trace = number % TRACES
        if number >= TRACES and trace == bot.motion.chosen_trace:  # the best so far must stay
            trace = (trace + 1) % TRACES
        value = _rollout(bot, candidate, world, arena, body, keys, bot.motion.traces[trace])
        if value > best:
            best, bot.motion.chosen_trace = value, trace
            copy_into(chosen, candidate)


@kernel
def update_steering(bot: Bot, world: World, arena: Arena, body: Body) -> None:
    motion = bot.motion
    leg = motion.path.leg = _leg_after_cutting(motion.path, arena, body, motion.path.leg, True)
    steer(motion.steering, motion, motion.controls, body, world.tuning, leg, world.tick)
