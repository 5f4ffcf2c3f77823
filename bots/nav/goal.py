"""A movement goal: what the decide stage asks of the route stage."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import Record
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.vectors import ZERO

FLAT_OUT = 1000.0  # a pace that nobody reaches


class MoveGoal(Record):
    """Where a bot's tactics send it."""

    field: int  # the route field that leads there, or NO_FIELD
    position: Vec3
    touch_m: float  # how near it must come, or 0 if the goal is only a direction
    pace: float  # speed above this is unwanted
    direct: bool  # it flies in over any low wall, from far off
    onward: Vec3  # from the goal to where it should go on to, or zero


@kernel
def set_goal(goal: MoveGoal, field: int, end: Vec3, touch_m: float) -> None:
    goal.field, goal.position, goal.touch_m = field, end, touch_m
    goal.pace, goal.onward, goal.direct = FLAT_OUT, ZERO, False
