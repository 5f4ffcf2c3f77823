"""Estimates of what it takes to get up to a point: height, time and energy."""

import math

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.state import Body
from jetfall.shared.sim.tuning import Tuning

_BURN_MARGIN = 1.1  # for the lift that steering takes


@kernel
def coasting_height(body: Body, tuning: Tuning, seconds: float) -> float:
    return body.position.z + (body.velocity.z - 0.5 * tuning.movement.gravity * seconds) * seconds


@kernel
def apex_seconds(body: Body, tuning: Tuning) -> float:
    return max(0.0, body.velocity.z) / tuning.movement.gravity


@kernel
def _lift(body: Body, tuning: Tuning) -> float:
    return max(1.0, tuning.frames[body.frame].jet_acceleration - tuning.movement.gravity)


@kernel
def burn_seconds(body: Body, tuning: Tuning, rise_m: float) -> float:
    """The burn after which a body coasts to the top of a rise."""
    lift, gravity = _lift(body, tuning), tuning.movement.gravity
    return _BURN_MARGIN * math.sqrt(2.0 * max(0.0, rise_m) * gravity / (lift * (lift + gravity)))


@kernel
def climb_seconds(body: Body, tuning: Tuning, rise_m: float) -> float:
    """The least time for a rise: the root of launch·t + lift·t²/2 = rise."""
    lift, launch = _lift(body, tuning), body.velocity.z
    if body.grounded:
        launch = max(0.0, launch) + tuning.frames[body.frame].jump_speed
    return (math.sqrt(launch * launch + 2.0 * lift * max(0.0, rise_m)) - launch) / lift


@kernel
def energy_lacking(body: Body, tuning: Tuning, rise_m: float, within_s: float) -> float:
    frame, burn_s = tuning.frames[body.frame], burn_seconds(body, tuning, rise_m)
    energy = body.energy + frame.recharge * max(within_s, burn_s)
    return max(0.0, min(frame.jet_drain * burn_s, frame.energy) - energy)
