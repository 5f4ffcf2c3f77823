"""All that a Python bot of your own needs. See docs/python-bots.md."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jetfall.bots.agent.spaces import SENSE_NAMES, Facing, Sense
from jetfall.shared.sim.weapons.definitions import Weapon

__all__ = ["SENSE_NAMES", "Action", "Agent", "Facing", "Observation", "Sense", "Weapon"]

Observation = NDArray[np.float32]  # indexed by `Sense`


class Action(NamedTuple):
    """It is held until the next."""

    forward: float = 0  # only the sign counts
    right: float = 0
    jump: bool = False  # held, it is a Glide
    jet: bool = False
    fire: bool = False
    weapon: Weapon | None = None
    turn: float = 0.0  # degrees to the left
    tilt: float = 0.0  # degrees up
    throw: bool = False
    spot: bool = False


class Agent:
    """Each seat gets an instance of its own for each match."""

    facing = Facing.VIEW
    ticks_per_step = 1

    def reset(self, seed: int) -> None:
        """Called before the first step of each life. The seed follows from the match's."""

    def act(self, observation: Observation) -> Action | Sequence[int] | NDArray[np.integer]:
        """Returns an `Action`, or an action of the learning environment."""
        raise NotImplementedError
