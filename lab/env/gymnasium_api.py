"""The environment with Gymnasium's APIs: `Env` for one agent, and `VectorEnv` for many."""

from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import Env, Space
from gymnasium.spaces import Box, MultiDiscrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from jetfall.bots.agent.spaces import SENSE_LIMIT, SENSES
from jetfall.lab.env.logged_world import LoggedWorld, draw_seed, parts_of
from jetfall.lab.env.tasks import EnvOptions, check_count
from jetfall.lab.env.worlds import MAX_SEED, StepResult, Worlds

Observations = NDArray[np.float32]


def spaces_of(worlds: Worlds) -> tuple[Space[Any], Space[Any]]:
    """Of one agent's observation and action."""
    observation_space = Box(-SENSE_LIMIT, SENSE_LIMIT, (SENSES,), np.float32)
    return observation_space, MultiDiscrete(list(worlds.head_sizes))


def checked_seed(seed: int | None) -> int | None:
    return None if seed is None else check_count("a seed", seed, 0, MAX_SEED)


class JetfallEnv(Env[Observations, NDArray[Any]]):
    def __init__(self, task: str = "cross", **options: Any) -> None:
        self._world = LoggedWorld(EnvOptions(task, agents=1, **options))
        self.observation_space, self.action_space = spaces_of(self._world.worlds)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=checked_seed(seed))
        observations = self._world.reset(draw_seed(seed, self.np_random))
        return observations[0], {"seed": self._world.seed}

    def step(self, action: NDArray[Any]) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        observations, rewards, terminated, truncated, info = self._world.step([action])
        ends = bool(terminated[0]), bool(truncated[0])
        return observations[0], float(rewards[0]), *ends, {"reward_parts": parts_of(info, 0)}

    def save_recording(self, path: str | Path) -> None:
        """Of the episode so far."""
        self._world.save_recording(path)


class JetfallVectorEnv(VectorEnv[Observations, NDArray[Any], NDArray[Any]]):
    """Sub-environment `world * agents + seat` is one agent. A world's agents end together."""

    def __init__(self, task: str = "cross", worlds: int = 64, **options: Any) -> None:
        self._worlds = Worlds(EnvOptions(task, **options), worlds)
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.num_envs = self._worlds.rows
        self.single_observation_space, self.single_action_space = spaces_of(self._worlds)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=checked_seed(seed))
        return self._worlds.reset(draw_seed(seed, self.np_random)), {}

    def step(self, actions: NDArray[Any]) -> StepResult:
        return self._worlds.step(actions)

    @property
    def seeds(self) -> list[int]:
        """Of each world's present episode, or of the one that has just ended."""
        step = self._worlds.plan.seed_step
        return [each.seed - step * each.needs_reset for each in self._worlds.episodes]
