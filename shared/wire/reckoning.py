"""Where a player should be, from an earlier sighting. The server sends one when this goes wrong."""

from typing import NamedTuple

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.vectors import UP
from jetfall.shared.wire.records import Sighting, Stance

_USUAL_LIFT_SHARE = 0.8  # of the thrust; steering takes the rest


class Motion(NamedTuple):
    position: Vec3
    velocity: Vec3


@kernel
def reckon(sighting: Sighting, tuning: Tuning, tick: float) -> Motion:
    rise = 0.0
    if not sighting.stance & Stance.GROUNDED:
        rise = -tuning.movement.gravity
        if sighting.stance & Stance.JETTING:
            rise += tuning.frames[sighting.frame].jet_acceleration * _USUAL_LIFT_SHARE
    seconds = (tick - sighting.tick) * TICK_S
    gained = UP * (rise * seconds)
    position = sighting.position + (sighting.velocity + gained * 0.5) * seconds
    return Motion(position, sighting.velocity + gained)
