"""Dead reckoning of a remote player. The server sends an update when its error grows too large."""

from typing import NamedTuple

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.math.vectors import UP
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.wire.records import MoveFlags, RemotePlayerState

_USUAL_LIFT_SHARE = 0.8  # of the thrust; steering takes the rest


class Motion(NamedTuple):
    position: Vec3
    velocity: Vec3


@kernel
def extrapolate(state: RemotePlayerState, tuning: Tuning, tick: float) -> Motion:
    rise = 0.0
    if not state.move_flags & MoveFlags.GROUNDED:
        rise = -tuning.movement.gravity
        if state.move_flags & MoveFlags.JETTING:
            rise += tuning.frames[state.frame].jet_acceleration * _USUAL_LIFT_SHARE
    seconds = (tick - state.tick) * TICK_S
    gained = UP * (rise * seconds)
    position = state.position + (state.velocity + gained * 0.5) * seconds
    return Motion(position, state.velocity + gained)
