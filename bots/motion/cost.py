"""All that the planner knows of a bot's purpose, besides its path."""

from typing import NamedTuple

from jetfall.bots.decision.state import MoveStyle
from jetfall.bots.decision.trajectory import Trajectory
from jetfall.bots.perception.state import Perception
from jetfall.bots.profiles import Persona


class RolloutCost(NamedTuple):
    """The terms that score a rollout, and the constraints on it. The planner only reads them."""

    weights: Persona
    style: MoveStyle
    trajectory: Trajectory  # is tracked in place of the path, while it is active
    perception: Perception  # for the danger field
    view_is_held: bool  # at `view_yaw`, so the keys give only eight directions
    view_yaw: int
