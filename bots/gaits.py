"""From a manoeuvre to keys. The pilot's tries and its real flight both come through here."""

import math

from jetfall.bots.codes import Gait
from jetfall.bots.mind import Bot, Helm, Manoeuvre, Waypoint
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.angles import TURN, cosine, sine, yaw_of
from jetfall.shared.sim.codes import Button
from jetfall.shared.sim.state import Body, Input
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.vectors import dot, length, level, unit

HELM_TICKS = 3  # between decisions
HOMING_S = 2.0  # a waypoint this near in time is flown at in three dimensions
_EIGHTH = TURN // 8
_FORWARD_KEYS = (1, 1, 0, -1, -1, -1, 0, 1)  # by eighths of a turn to the left of the view
_RIGHT_KEYS = (0, -1, -1, -1, 0, 1, 1, 1)
_THRUST_LEAD = 8.0  # jets chase a velocity this much faster than the present one
_DRIFT_SHARE = 0.3  # of the speed toward a waypoint; more than this is corrected
_HOMING_DRIFT_SHARE = 0.06
_SKID_SHARE = 0.9  # more than this is corrected on foot
_LEDGE_M = 1.5
_RESERVE_SHARE = 0.3  # of the tank, which a cruise spends only when homing


@kernel
def height_on_arrival(body: Body, tuning: Tuning, seconds: float) -> float:
    return body.position.z + (body.velocity.z - 0.5 * tuning.movement.gravity * seconds) * seconds


@kernel
def _must_climb(bot: Bot, body: Body, tuning: Tuning, waypoint: Waypoint, arrival_s: float) -> bool:
    """The burn starts so late that the top of the arc comes near the waypoint."""
    rise_m, x = waypoint.position.z - body.position.z, bot.persona.x
    if arrival_s > x[1] + x[0] * math.sqrt(max(0.0, rise_m)):
        return False
    apex_s = max(0.0, body.velocity.z) / tuning.movement.gravity
    return height_on_arrival(body, tuning, max(apex_s, min(arrival_s, 0.3))) < waypoint.position.z


@kernel
def _cruise(bot: Bot, body: Body, tuning: Tuning, waypoint: Waypoint) -> int:
    frame, offset = tuning.frames[body.frame], waypoint.position - body.position
    distance, toward = length(level(offset)), unit(level(offset))
    along, pace, x = dot(body.velocity, toward), bot.pilot.course.pace, bot.persona.x
    drift = abs(body.velocity.x * toward.y - body.velocity.y * toward.x)
    arrival_s = distance / max(along, frame.run_speed)
    if waypoint.aloft and _must_climb(bot, body, tuning, waypoint, arrival_s):
        is_true = drift < along * _HOMING_DRIFT_SHARE and along > frame.run_speed
        return Gait.LIFT if is_true or offset.z > distance * 0.7 else Gait.BURN
    if along < frame.run_speed * _SKID_SHARE or along > pace or drift > along * _SKID_SHARE:
        return Gait.RUN
    if arrival_s < HOMING_S and (waypoint.touch_m > 0.0 or waypoint.aloft):
        return Gait.CARVE if drift > along * x[3] else Gait.GLIDE
    has_spare = body.energy > frame.energy * x[9]
    return Gait.CARVE if has_spare and drift > along * x[2] else Gait.GLIDE


@kernel
def _veered(direction: Vec3, angle: int) -> Vec3:
    return direction * cosine(angle) + Vec3(-direction.y, direction.x, 0.0) * sine(angle)


@kernel
def steer(
    helm: Helm, bot: Bot, manoeuvre: Manoeuvre, body: Body, tuning: Tuning, leg: int, tick: int
) -> None:
    pilot = bot.pilot
    waypoint = pilot.course.waypoints[leg]
    toward, gait = unit(level(waypoint.position - body.position)), Gait.CRUISE
    if tick < manoeuvre.switch_tick:
        gait = manoeuvre.first_gait
        toward = _veered(toward, manoeuvre.veer) if manoeuvre.veer else toward
    elif tick < manoeuvre.end_tick:
        gait = manoeuvre.second_gait
    if gait == Gait.CRUISE:
        gait = _cruise(bot, body, tuning, waypoint)
    if gait >= Gait.BURN and not pilot.may_jet:
        gait = Gait.GLIDE
    if gait >= Gait.BURN:
        drift = level(body.velocity)
        toward = toward * min(pilot.course.pace, length(drift) + bot.persona.x[4]) - drift
    helm.gait = gait
    if gait != Gait.GLIDE:
        helm.bearing = yaw_of(toward)


@kernel
def press_keys(order: Input, helm: Helm, body: Body) -> None:
    """The view is already set, so the keys take the nearest of their eight directions."""
    gait = helm.gait
    eighth = ((helm.bearing - order.yaw + _EIGHTH // 2) & (TURN - 1)) // _EIGHTH
    steers = gait != Gait.GLIDE and gait != Gait.LIFT
    order.forward = _FORWARD_KEYS[eighth] if steers else 0
    order.right = _RIGHT_KEYS[eighth] if steers else 0
    order.buttons = Button.JET if gait >= Gait.BURN else 0
    glides = gait == Gait.GLIDE or gait == Gait.CARVE
    if glides or (gait != Gait.RUN and body.grounded and not body.jump_held):
        order.buttons |= Button.JUMP
