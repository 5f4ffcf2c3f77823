"""A reference trajectory: a moving point for the planner to track, in place of a path."""

from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3

TRAJECTORY_POINTS = 17


class TrajectoryPoint(Record):
    position: Vec3
    velocity: Vec3
    jetting: bool


class Trajectory(Record):
    """The points are `DECISION_TICKS` apart."""

    active: bool
    first_tick: int
    energy_share: float  # of the tank, that the reference has at the last point
    dodging: bool  # a shot is coming
    rollouts: int  # for each plan
    extra_ticks: int  # for which each rollout goes on past the usual horizon
    tracking_weight: float  # scales the cost of being off the trajectory; it is small under fire
    progress_weight: float  # scales the usual terminal value, which rewards skiing well
    points: Array[TrajectoryPoint] = array(TRAJECTORY_POINTS)
