"""Turns the view, no faster than the bot's skill allows."""

from jetfall.bots.profiles import Skill
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.math.angles import QUARTER_TURN, TURN, signed_angle
from jetfall.shared.sim.state import Input

_ON_TARGET = TURN // 180
STEPS_PER_DEGREE = TURN / 360.0


@kernel
def turn_view(skill: Skill, cmd: Input, yaw: int, pitch: int) -> bool:
    """Returns whether the view got there."""
    most = int(skill.turn_degrees_per_s * TICK_S * STEPS_PER_DEGREE)
    across, up = signed_angle(yaw - cmd.yaw), pitch - cmd.pitch
    cmd.yaw = (cmd.yaw + max(-most, min(most, across))) & (TURN - 1)
    cmd.pitch = max(1 - QUARTER_TURN, min(QUARTER_TURN - 1, cmd.pitch + max(-most, min(most, up))))
    return max(abs(across), abs(up)) <= most + _ON_TARGET
