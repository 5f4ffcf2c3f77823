"""The aim stage's records."""

from jetfall.shared.compiled.record import Record
from jetfall.shared.compiled.vector import Vec3


class JumpPlan(Record):
    """The best impulse jump that it has found."""

    way: Vec3
    is_worthwhile: bool
    plan_tick: int


class AimState(Record):
    weapon: int
    weapon_tick: int  # when it may choose again
    aiming: bool  # so the view is not free to steer with
    view_yaw: int  # that it aims at
    jump: JumpPlan
