"""Motion primitives: from a control plan to keys, for rollouts and for real movement alike."""

from jetfall.bots.enums import Primitive
from jetfall.bots.motion.climb_estimates import (
    apex_seconds,
    climb_seconds,
    coasting_height,
    energy_lacking,
)
from jetfall.bots.motion.cost import RolloutCost
from jetfall.bots.motion.state import ControlPlan, Steering
from jetfall.bots.motion.tracking import steer_along_trajectory
from jetfall.bots.nav.pathfinding import NavPath, Waypoint
from jetfall.bots.nav.reachability import rotated
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.math.angles import TURN, yaw_of
from jetfall.shared.sim.math.vectors import dot, horizontal, length, normalise
from jetfall.shared.sim.state import Body, Input
from jetfall.shared.sim.tuning import Tuning

HOMING_S = 2.0  # a waypoint this near in time is flown at in three dimensions
_EIGHTH = TURN // 8
_FORWARD_KEYS = (1, 1, 0, -1, -1, -1, 0, 1)  # by eighths of a turn to the left of the view
_RIGHT_KEYS = (0, -1, -1, -1, 0, 1, 1, 1)
_THRUST_LEAD = 10.0  # jets chase a velocity this much faster than the present one
_DRIFT_SHARE = 0.3  # of the speed toward a waypoint; more than this is corrected
_HOMING_DRIFT_SHARE = 0.05
_SKID_SHARE = 0.9  # more than this is corrected on foot
_RESERVE_SHARE = 0.35  # of the tank, which a cruise spends only when homing
_CLIMB_EARLY = 1.5  # a climb starts this many times sooner than it must, and then coasts
_CLIMB_EARLY_S = 0.3
_CLIMB_DRIFT = 2.5  # m/s; less than this is not worth lift to correct
_SURE_SPEED = 3.0  # away from a wall; a landing on a slope could undo less


@kernel
def drift_across(velocity: Vec3, toward: Vec3) -> float:
    return abs(velocity.x * toward.y - velocity.y * toward.x)


@kernel
def _must_climb(body: Body, tuning: Tuning, waypoint: Waypoint, arrival_s: float) -> bool:
    rise_m = waypoint.position.z - body.position.z
    if arrival_s > _CLIMB_EARLY * climb_seconds(body, tuning, rise_m) + _CLIMB_EARLY_S:
        return False
    if body.grounded and energy_lacking(body, tuning, rise_m, 0.0) > 0.0:
        return False
    top_s = max(apex_seconds(body, tuning), min(arrival_s, _CLIMB_EARLY_S))
    return coasting_height(body, tuning, top_s) < waypoint.position.z


@kernel
def _cruise(body: Body, tuning: Tuning, waypoint: Waypoint, pace: float) -> int:
    frame, offset = tuning.frames[body.frame], horizontal(waypoint.position - body.position)
    toward = normalise(offset)
    along, drift = dot(body.velocity, toward), drift_across(body.velocity, toward)
    arrival_s = length(offset) / max(along, frame.run_speed)
    if waypoint.aloft and _must_climb(body, tuning, waypoint, arrival_s):
        wanted = min(pace, max(along, frame.run_speed * 0.5))
        return Primitive.LIFT if drift + abs(wanted - along) < _CLIMB_DRIFT else Primitive.BURN
    if along < frame.run_speed * _SKID_SHARE or along > pace or drift > along * _SKID_SHARE:
        return Primitive.RUN
    if arrival_s < HOMING_S and (waypoint.touch_m > 0.0 or waypoint.aloft):
        return Primitive.CARVE if drift > along * _HOMING_DRIFT_SHARE else Primitive.GLIDE
    has_spare = body.energy > frame.energy * _RESERVE_SHARE
    return Primitive.CARVE if has_spare and drift > along * _DRIFT_SHARE else Primitive.GLIDE


@kernel
def steer(
    steering: Steering,
    controls: ControlPlan,
    path: NavPath,
    cost: RolloutCost,
    body: Body,
    tuning: Tuning,
    leg: int,
    tick: int,
) -> None:
    steering.resting = False
    if cost.trajectory.active:
        steer_along_trajectory(steering, cost.trajectory, controls, body, tuning, tick)
        return
    waypoint, pace = path.waypoints[leg], path.pace
    offset = waypoint.position - body.position
    toward = normalise(horizontal(offset))
    primitive: int = Primitive.CRUISE
    if waypoint.aloft and offset.z > 0.0:  # it must not get there before it is high enough
        pace = min(
            pace, length(horizontal(offset)) / (climb_seconds(body, tuning, offset.z) + 1e-3)
        )
    if tick < controls.switch_tick:
        primitive = controls.first_primitive
        toward = rotated(toward, controls.turn_angle) if controls.turn_angle else toward
    elif tick < controls.end_tick:
        primitive = controls.second_primitive
    if primitive == Primitive.CRUISE:
        primitive = _cruise(body, tuning, waypoint, pace)
    if primitive >= Primitive.BURN and not cost.style.may_jet:
        primitive = Primitive.GLIDE
    if primitive >= Primitive.BURN:
        drift = horizontal(body.velocity)
        toward = toward * min(pace, length(drift) + _THRUST_LEAD) - drift
    steering.primitive = primitive
    if primitive != Primitive.GLIDE and primitive != Primitive.LIFT:
        steering.bearing = yaw_of(toward)


@kernel
def keys_toward(bearing: int, view_yaw: int) -> tuple[int, int]:
    """The forward and right keys for the nearest of their eight directions."""
    eighth = ((bearing - view_yaw + _EIGHTH // 2) & (TURN - 1)) // _EIGHTH
    return _FORWARD_KEYS[eighth], _RIGHT_KEYS[eighth]


@kernel
def press_keys(cmd: Input, steering: Steering, body: Body) -> None:
    """The view is already set."""
    primitive = steering.primitive
    steers = primitive != Primitive.GLIDE and primitive != Primitive.LIFT and not steering.resting
    cmd.forward, cmd.right = keys_toward(steering.bearing, cmd.yaw) if steers else (0, 0)
    cmd.buttons = Button.JET if primitive >= Primitive.BURN else 0
    glides = primitive == Primitive.GLIDE or primitive == Primitive.CARVE
    if glides or (primitive != Primitive.RUN and body.grounded and not body.jump_held):
        cmd.buttons |= Button.JUMP


@kernel
def steer_away(steering: Steering, body: Body, away: Vec3) -> None:
    drifts_in = not body.grounded and dot(body.velocity, away) < _SURE_SPEED
    steering.primitive = Primitive.BURN if drifts_in else Primitive.RUN
    steering.bearing = yaw_of(away)


@kernel
def travel_yaw(steering: Steering, path: NavPath, body: Body) -> int:
    """Where to look when there is nothing to aim at."""
    if steering.primitive == Primitive.GLIDE or steering.primitive == Primitive.LIFT:
        return yaw_of(path.waypoints[path.leg].position - body.position)
    return steering.bearing
