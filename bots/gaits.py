"""From a manoeuvre to keys. The pilot's tries and its real flight both come through here."""

from jetfall.bots.climbing import apex_seconds, climb_seconds, coasting_height, energy_lacking
from jetfall.bots.codes import Gait
from jetfall.bots.mind import Helm, Manoeuvre, Pilot, Waypoint
from jetfall.bots.ways import veered
from jetfall.bots.wing_flight import steer_in_formation
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.angles import TURN, yaw_of
from jetfall.shared.sim.codes import Button
from jetfall.shared.sim.state import Body, Input
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.vectors import dot, length, level, unit

HELM_TICKS = 3  # between decisions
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
    frame, offset = tuning.frames[body.frame], level(waypoint.position - body.position)
    toward = unit(offset)
    along, drift = dot(body.velocity, toward), drift_across(body.velocity, toward)
    arrival_s = length(offset) / max(along, frame.run_speed)
    if waypoint.aloft and _must_climb(body, tuning, waypoint, arrival_s):
        wanted = min(pace, max(along, frame.run_speed * 0.5))
        return Gait.LIFT if drift + abs(wanted - along) < _CLIMB_DRIFT else Gait.BURN
    if along < frame.run_speed * _SKID_SHARE or along > pace or drift > along * _SKID_SHARE:
        return Gait.RUN
    if arrival_s < HOMING_S and (waypoint.touch_m > 0.0 or waypoint.aloft):
        return Gait.CARVE if drift > along * _HOMING_DRIFT_SHARE else Gait.GLIDE
    has_spare = body.energy > frame.energy * _RESERVE_SHARE
    return Gait.CARVE if has_spare and drift > along * _DRIFT_SHARE else Gait.GLIDE


@kernel
def steer(
    helm: Helm, pilot: Pilot, manoeuvre: Manoeuvre, body: Body, tuning: Tuning, leg: int, tick: int
) -> None:
    helm.resting = False
    if pilot.formation.active:
        steer_in_formation(helm, pilot.formation, manoeuvre, body, tuning, tick)
        return
    waypoint, pace = pilot.course.waypoints[leg], pilot.course.pace
    offset = waypoint.position - body.position
    toward = unit(level(offset))
    gait: int = Gait.CRUISE
    if waypoint.aloft and offset.z > 0.0:  # it must not get there before it is high enough
        pace = min(pace, length(level(offset)) / (climb_seconds(body, tuning, offset.z) + 1e-3))
    if tick < manoeuvre.switch_tick:
        gait = manoeuvre.first_gait
        toward = veered(toward, manoeuvre.veer) if manoeuvre.veer else toward
    elif tick < manoeuvre.end_tick:
        gait = manoeuvre.second_gait
    if gait == Gait.CRUISE:
        gait = _cruise(body, tuning, waypoint, pace)
    if gait >= Gait.BURN and not pilot.may_jet:
        gait = Gait.GLIDE
    if gait >= Gait.BURN:
        drift = level(body.velocity)
        toward = toward * min(pace, length(drift) + _THRUST_LEAD) - drift
    helm.gait = gait
    if gait != Gait.GLIDE and gait != Gait.LIFT:
        helm.bearing = yaw_of(toward)


@kernel
def press_keys(order: Input, helm: Helm, body: Body) -> None:
    """The view is already set, so the keys take the nearest of their eight directions."""
    gait = helm.gait
    eighth = ((helm.bearing - order.yaw + _EIGHTH // 2) & (TURN - 1)) // _EIGHTH
    steers = gait != Gait.GLIDE and gait != Gait.LIFT and not helm.resting
    order.forward = _FORWARD_KEYS[eighth] if steers else 0
    order.right = _RIGHT_KEYS[eighth] if steers else 0
    order.buttons = Button.JET if gait >= Gait.BURN else 0
    glides = gait == Gait.GLIDE or gait == Gait.CARVE
    if glides or (gait != Gait.RUN and body.grounded and not body.jump_held):
        order.buttons |= Button.JUMP
