"""Reinforcement-learning environments on the game's own simulation. See docs/environment.md."""

from typing import TYPE_CHECKING, Any

from jetfall.bots.agent.spaces import SENSE_NAMES, Head, Sense
from jetfall.lab.executor import require_extra

if TYPE_CHECKING:
    from jetfall.lab.env.gymnasium_api import JetfallEnv, JetfallVectorEnv
    from jetfall.lab.env.pettingzoo_api import JetfallParallelEnv

__all__ = ["SENSE_NAMES", "Head", "Sense", "parallel_env", "single_env", "vector_env"]


def parallel_env(task: str = "cross", **options: Any) -> "JetfallParallelEnv":
    """One world, with PettingZoo's parallel API."""
    require_extra("env", "pettingzoo")
    from jetfall.lab.env.pettingzoo_api import JetfallParallelEnv

    return JetfallParallelEnv(task, **options)


def single_env(task: str = "cross", **options: Any) -> "JetfallEnv":
    """One world with one agent, as a Gymnasium `Env`."""
    require_extra("env", "gymnasium")
    from jetfall.lab.env.gymnasium_api import JetfallEnv

    return JetfallEnv(task, **options)


def vector_env(task: str = "cross", worlds: int = 64, **options: Any) -> "JetfallVectorEnv":
    """A Gymnasium `VectorEnv`, with a sub-environment for each agent of each world."""
    require_extra("env", "gymnasium")
    from jetfall.lab.env.gymnasium_api import JetfallVectorEnv

    return JetfallVectorEnv(task, worlds, **options)
