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
def rise_of(state: RemotePlayerState, tuning: Tuning) -> float:
    """The upward acceleration that it is taken to keep."""
    if state.move_flags & MoveFlags.GROUNDED:
        return 0.0
    is_jetting = state.move_flags & MoveFlags.JETTING != 0
    thrust = tuning.frames[state.frame].jet_acceleration if is_jetting else 0.0
    return thrust * _USUAL_LIFT_SHARE - tuning.movement.gravity


@kernel
def coast(start: Motion, rise: float, ticks: float) -> Motion:
    seconds = ticks * TICK_S
    gained = UP * (rise * seconds)
    position = start.position + (start.velocity + gained * 0.5) * seconds
    return Motion(position, start.velocity + gained)


@kernel
def extrapolate(state: RemotePlayerState, tuning: Tuning, tick: float) -> Motion:
    return coast(Motion(state.position, state.velocity), rise_of(state, tuning), tick - state.tick)
