"""Jet thrust and the energy that pays for it."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.math.vectors import UP, ZERO, clamp, dot, horizontal, length, nearest_int
from jetfall.shared.sim.state import ENERGY_STEPS, Body
from jetfall.shared.sim.tuning import Tuning

_STILL_SPEED = 1.0  # below this, a velocity has no direction for thrust to be across


@kernel
def lateral_control(body: Body, tuning: Tuning, speed: float) -> float:
    frame, rules = tuning.frames[body.frame], tuning.movement
    span = max(1e-6, rules.lateral_floor_at - rules.lateral_full_below)
    eased = clamp((speed - rules.lateral_full_below) / span, 0.0, 1.0)
    control = frame.lateral_jet_control * (1.0 - eased) + frame.lateral_jet_floor * eased
    return control * rules.hop_lateral_scale if body.air_ticks < rules.hop_ticks else control


@kernel
def _horizontal_shares(body: Body, tuning: Tuning, wish: Vec3) -> tuple[Vec3, Vec3]:
    """The shares of thrust along the velocity and across it, as vectors."""
    frame = tuning.frames[body.frame]
    drift = horizontal(body.velocity)
    speed = length(drift)
    course = drift * (1.0 / speed) if speed > _STILL_SPEED else wish
    along = dot(wish, course)
    taper = 1.0 if along < 0.0 else clamp(1.0 - speed / frame.forward_jet_fade, 0.0, 1.0)
    if body.air_ticks < tuning.movement.forward_jet_delay:
        taper = 0.0
    forward = course * (along * taper * frame.horizontal_jet_share)
    control = lateral_control(body, tuning, speed)
    lateral = (wish - course * along) * (control * frame.horizontal_jet_share)
    scale = 1.0 / max(1.0, length(forward) + length(lateral))
    return forward * scale, lateral * scale


@kernel
def update_jets(body: Body, tuning: Tuning, wanted: bool, wish: Vec3) -> Vec3:
    """Recharge, pay for a tick of thrust if it is wanted, and return the acceleration."""
    frame = tuning.frames[body.frame]
    energy = body.energy + frame.recharge * TICK_S
    cost = frame.jet_drain * TICK_S
    needed = cost if body.jetting else max(cost, tuning.movement.jet_start_energy)
    body.jetting = wanted and energy >= needed
    thrust = ZERO
    if body.jetting:
        forward, lateral = _horizontal_shares(body, tuning, wish)
        lift = 1.0 - length(forward) - length(lateral)
        thrust = (forward + lateral + UP * lift) * frame.jet_acceleration
        energy -= cost * (1.0 - frame.lateral_energy_discount * length(lateral))
    body.energy = nearest_int(min(energy, frame.energy) * ENERGY_STEPS) / ENERGY_STEPS
    return thrust
