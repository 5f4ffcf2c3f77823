"""The rollout planner: random-shooting model predictive control on the real movement code.

Its budget is counted in rollouts, never in time, so a seed always replays.
"""

from jetfall.bots.enums import PRIMITIVES, Primitive
from jetfall.bots.motion.cost import RolloutCost
from jetfall.bots.motion.primitives import press_keys, steer
from jetfall.bots.motion.state import TRACE_POINTS, TRACES, ControlPlan, MotionState, RolloutTrace
from jetfall.bots.motion.terminal_value import CRASH_COST, terminal_value
from jetfall.bots.motion.tracking import tracking_cost, tracking_terminal_value
from jetfall.bots.nav.pathfinding import NavPath, Waypoint, leg_after_cutting
from jetfall.bots.perception.danger import danger_at
from jetfall.bots.timing import DECISION_TICKS
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, copy_into, scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.math.angles import TURN
from jetfall.shared.sim.math.rng import hash_random
from jetfall.shared.sim.math.vectors import horizontal, length, nearest_on_segment
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.movement import move_body
from jetfall.shared.sim.state import Body, Input, World

HORIZON_TICKS = 39
_CUT_EVERY_TICKS = 2 * DECISION_TICKS
_AFTER_TOUCH_TICKS = 27  # a rollout goes on this long, to see that there is a way out
_TOUCH_REWARD = 300.0
_CENTRED_REWARD = 25.0  # for the first metre inside a waypoint's reach
_WIDEST_TURN = TURN // 5
_LONGEST_PRIMITIVE_TICKS = 30
_PERTURB_TICKS = 6
_SAMPLED_SHARE = 0.6  # of the rollouts; the rest refine the best
_TRACE_TICKS = 3 * DECISION_TICKS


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
    motion: MotionState,
    controls: ControlPlan,
    path: NavPath,
    cost: RolloutCost,
    world: World,
    arena: Arena,
    start: Body,
    trace: RolloutTrace,
    keys: Input,
) -> float:
    """The value of following a control plan to the horizon."""
    trajectory, tuning = cost.trajectory, world.tuning
    expects_shot, avoids_walls = cost.style.expects_shot, cost.style.in_combat
    body, cmd, steering = scratch_copy(start), scratch_copy(keys), scratch_copy(motion.steering)
    leg, value, travelled_m, step, horizon = path.leg, 0.0, 0.0, 0, HORIZON_TICKS
    horizon += trajectory.extra_ticks if trajectory.active else 0
    while step < horizon:
        if step % DECISION_TICKS == 0:
            tick, look = world.tick + step, step % _CUT_EVERY_TICKS == DECISION_TICKS
            leg = leg_after_cutting(path, arena, body, leg, look)
            steer(steering, controls, path, cost, body, tuning, leg, tick)
            cmd.yaw = cost.view_yaw if cost.view_is_held else steering.bearing
            travelled_m += length(horizontal(body.velocity))
            danger = danger_at(
                cost.perception,
                expects_shot,
                avoids_walls,
                body,
                tuning,
                arena,
                tick,
                DECISION_TICKS,
            )
            value -= cost.weights.caution * danger
            value -= tracking_cost(trajectory, cost.perception.incoming, body, tuning, tick)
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
    if trajectory.active:
        value += tracking_terminal_value(trajectory, body, tuning, world.tick + step)
        onward = terminal_value(cost, path.pace, body, tuning, arena, path.waypoints[leg])
        return value + trajectory.progress_weight * onward
    if cost.perception.fighting:
        value += cost.weights.motion_weight * travelled_m * DECISION_TICKS / step
    value -= cost.weights.cruise_speed * step * TICK_S
    return value + terminal_value(cost, path.pace, body, tuning, arena, path.waypoints[leg])


@kernel
def _sample(controls: ControlPlan, rng_seed: int, tick: int) -> None:
    controls.first_primitive = int(hash_random(rng_seed, tick, 0) * PRIMITIVES)
    controls.second_primitive = int(hash_random(rng_seed, tick, 1) * PRIMITIVES)
    controls.switch_tick = tick + 1 + int(hash_random(rng_seed, tick, 2) * _LONGEST_PRIMITIVE_TICKS)
    second_ticks = int((2.0 * hash_random(rng_seed, tick, 3) - 1.0) * _LONGEST_PRIMITIVE_TICKS)
    controls.end_tick = controls.switch_tick + second_ticks
    swing = 2.0 * hash_random(rng_seed, tick, 4) - 1.0
    controls.turn_angle = int(swing * swing * swing * _WIDEST_TURN)


@kernel
def _perturb(controls: ControlPlan, rng_seed: int, tick: int) -> None:
    """Vary a control plan's timing, or add to one that is nearly flown."""
    if controls.switch_tick <= tick:
        controls.first_primitive = (
            controls.second_primitive if tick < controls.end_tick else Primitive.CRUISE
        )
        controls.switch_tick, controls.turn_angle = max(controls.end_tick, tick + _PERTURB_TICKS), 0
        controls.second_primitive = int(hash_random(rng_seed, tick, 0) * PRIMITIVES)
        controls.end_tick = controls.switch_tick + int(
            hash_random(rng_seed, tick, 1) * _LONGEST_PRIMITIVE_TICKS
        )
    controls.switch_tick += int((2.0 * hash_random(rng_seed, tick, 2) - 1.0) * _PERTURB_TICKS)
    controls.end_tick += int((2.0 * hash_random(rng_seed, tick, 3) - 1.0) * _PERTURB_TICKS)
    controls.turn_angle += int((hash_random(rng_seed, tick, 4) - 0.5) * (_WIDEST_TURN // 4))


@kernel
def plan(
    motion: MotionState,
    path: NavPath,
    cost: RolloutCost,
    world: World,
    arena: Arena,
    body: Body,
    keys: Input,
    rollouts: int,
    rng_seed: int,
) -> None:
    """The rollouts are the last plan, a plain cruise, new ones, and last variations of the best."""
    chosen = motion.controls
    candidate, best = scratch_copy(chosen), -1e30
    motion.trace_count = min(rollouts, TRACES)
    for number in range(rollouts):
        if number == 1 and max(chosen.switch_tick, chosen.end_tick) > world.tick and rollouts > 3:
            clear(candidate)
        elif number > rollouts * _SAMPLED_SHARE and rollouts > 3:
            copy_into(candidate, chosen)
            _perturb(candidate, rng_seed + number, world.tick)
        elif number > 0:
            _sample(candidate, rng_seed + number, world.tick)
        trace = number % TRACES
        if number >= TRACES and trace == motion.chosen_trace:  # the best so far must stay
            trace = (trace + 1) % TRACES
        value = _rollout(
            motion, candidate, path, cost, world, arena, body, motion.traces[trace], keys
        )
        if value > best:
            best, motion.chosen_trace = value, trace
            copy_into(chosen, candidate)
