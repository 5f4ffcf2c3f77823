"""Trajectory tracking: steering for a moving reference point, and the cost of missing it.

Costs are in metres of progress.
"""

import math

from jetfall.bots.decision.trajectory import TRAJECTORY_POINTS, Trajectory, TrajectoryPoint
from jetfall.bots.enums import Primitive
from jetfall.bots.motion.state import ControlPlan, Steering
from jetfall.bots.nav.reachability import rotated
from jetfall.bots.perception.state import IncomingShots
from jetfall.bots.timing import DECISION_TICKS
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.math.angles import heading, yaw_of
from jetfall.shared.sim.math.vectors import clamp_length, dot, horizontal, length, normalise
from jetfall.shared.sim.state import Body
from jetfall.shared.sim.tuning import Tuning

_CLOSING_PER_S = 0.86  # of the gap
_MOST_CLOSING = 29.0
_STILL_SPEED = 2.0
_SKID_SHARE = 0.66  # of its running speed; any slower, and it runs
_BRAKING_SPEED = 7.8  # above the wanted one
_STEERING_ERROR = 5.5  # m/s; less than this is not worth lift to correct
_COASTING_ERROR = 4.3  # the same, when the reference does not jet
_TURN_GAIN = 2
_DODGE_GAIN = 97  # spreads a plan's turn angle over the whole compass
_CRUISING_RESERVE = 18.0  # of energy

_HEIGHT_SHARE = 0.45  # a gap in height matters less than one over the ground
_SOFT_GAP_M = 22.0  # below this, the cost of a gap falls with its square
_GAP_COST = 7.0  # for each metre, each second
_LAST_GAP_COST = 3.15
_LAST_GAP_AHEAD_S = 0.47
_SLIP_COST = 1.33  # for each m/s against the station's velocity
_SPARE_ENERGY_REWARD = 0.42
_OWED_ENERGY_COST = 1.26
_TANK_REWARD = 5.1
_DODGING_RESERVE = 27.0  # an empty tank cannot dodge
_RESERVE_COST = 4.0  # for each unit short of that, each second
_GRAZE_MARGIN_M, _GRAZE_COST = 4.0, 25.0  # for each metre inside the margin


@kernel
def point_at(trajectory: Trajectory, tick: int) -> TrajectoryPoint:
    return trajectory.points[
        min((tick - trajectory.first_tick) // DECISION_TICKS, TRAJECTORY_POINTS - 1)
    ]


@kernel
def _cruise(trajectory: Trajectory, body: Body, tuning: Tuning, wanted: Vec3, tick: int) -> int:
    """Jet when the reference does, and otherwise only with energy to spare over it."""
    point, frame = point_at(trajectory, tick), tuning.frames[body.frame]
    along, error = dot(body.velocity, normalise(wanted)), length(wanted - horizontal(body.velocity))
    if along < frame.run_speed * _SKID_SHARE or along > length(wanted) + _BRAKING_SPEED:
        return Primitive.RUN
    if length(point.velocity) < frame.run_speed and length(wanted) < frame.run_speed:
        return Primitive.RUN
    if point.jetting and body.energy > _CRUISING_RESERVE:
        return Primitive.CARVE if error > _STEERING_ERROR else Primitive.LIFT
    has_spare = body.energy > frame.energy * trajectory.energy_share
    return Primitive.CARVE if has_spare and error > _COASTING_ERROR else Primitive.GLIDE


@kernel
def steer_along_trajectory(
    steering: Steering,
    trajectory: Trajectory,
    controls: ControlPlan,
    body: Body,
    tuning: Tuning,
    tick: int,
) -> None:
    point = point_at(trajectory, tick)
    closing = clamp_length(
        horizontal(point.position - body.position) * _CLOSING_PER_S, _MOST_CLOSING
    )
    wanted = horizontal(point.velocity) + closing
    primitive: int = Primitive.CRUISE
    if tick < controls.switch_tick:
        primitive = controls.first_primitive
    elif tick < controls.end_tick:
        primitive = controls.second_primitive
    cruising = primitive == Primitive.CRUISE
    steering.primitive = _cruise(trajectory, body, tuning, wanted, tick) if cruising else primitive
    toward = wanted - horizontal(body.velocity) if steering.primitive >= Primitive.BURN else wanted
    if tick < controls.switch_tick and not cruising:
        toward = rotated(toward, _TURN_GAIN * controls.turn_angle)
        if trajectory.dodging:
            toward = heading(_DODGE_GAIN * controls.turn_angle)
    steering.bearing = yaw_of(toward)
    fast_enough = length(wanted) < max(_STILL_SPEED, dot(body.velocity, normalise(wanted)))
    steering.resting = cruising and steering.primitive == Primitive.RUN and fast_enough


@kernel
def _gap(offset: Vec3) -> float:
    gap_m = length(Vec3(offset.x, offset.y, offset.z * _HEIGHT_SHARE))
    return gap_m * min(1.0, gap_m / _SOFT_GAP_M)


@kernel
def _graze_cost(incoming: IncomingShots, body: Body, tuning: Tuning, tick: int) -> float:
    """The trajectory would pull a dodge to the very edge of a blast, where any error is a hit."""
    cost = 0.0
    for index in range(incoming.count):
        impact = incoming.impacts[index]
        if tick <= impact.tick < tick + DECISION_TICKS:
            then = body.position + body.velocity * ((impact.tick - tick) * TICK_S)
            clear_m = tuning.weapons[impact.weapon].radius + _GRAZE_MARGIN_M
            cost += _GRAZE_COST * max(0.0, clear_m - length(then - impact.position))
    return cost


@kernel
def tracking_cost(
    trajectory: Trajectory, incoming: IncomingShots, body: Body, tuning: Tuning, tick: int
) -> float:
    """The cost of one decision interval spent where the body is."""
    if not trajectory.active:
        return 0.0
    cost = (
        trajectory.tracking_weight
        * _GAP_COST
        * _gap(point_at(trajectory, tick).position - body.position)
    )
    if not trajectory.dodging:
        cost += _RESERVE_COST * max(0.0, _DODGING_RESERVE - body.energy)
    return cost * (DECISION_TICKS * TICK_S) + _graze_cost(incoming, body, tuning, tick)


@kernel
def tracking_terminal_value(trajectory: Trajectory, body: Body, tuning: Tuning, tick: int) -> float:
    """Energy is cheap while there is more of it than the reference has, and costly below that."""
    point, tank = point_at(trajectory, tick), tuning.frames[body.frame].energy
    offset, slip = point.position - body.position, horizontal(point.velocity - body.velocity)
    spare = body.energy - tank * trajectory.energy_share
    value = spare * (_SPARE_ENERGY_REWARD if spare > 0.0 else _OWED_ENERGY_COST)
    value += _TANK_REWARD * math.sqrt(body.energy)
    value -= _LAST_GAP_COST * _gap(offset + slip * _LAST_GAP_AHEAD_S) + _SLIP_COST * length(slip)
    return trajectory.tracking_weight * value
