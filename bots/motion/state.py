"""The move stage's records."""

from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3

TRACES = 8
TRACE_POINTS = 5


class ControlPlan(Record):
    """One primitive until `switch_tick`, a second until `end_tick`, and then a cruise."""

    first_primitive: int
    second_primitive: int
    switch_tick: int
    end_tick: int
    turn_angle: int  # an angle off the waypoint's bearing, during the first primitive


class Steering(Record):
    """What the control plan asks for at the moment."""

    primitive: int  # never CRUISE
    bearing: int
    resting: bool  # a run with no key held, which brakes


class RolloutTrace(Record):
    """Where one rollout went, for a spectator."""

    count: int
    points: Array[Vec3] = array(TRACE_POINTS)


class MotionState(Record):
    controls: ControlPlan
    steering: Steering
    steps: int  # of movement, spent on all its rollouts
    trace_count: int
    chosen_trace: int
    traces: Array[RolloutTrace] = array(TRACES)
