"""The environment with PettingZoo's parallel API."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import Space
from numpy.typing import ArrayLike
from pettingzoo import ParallelEnv

from jetfall.lab.env.gymnasium_api import checked_seed, spaces_of
from jetfall.lab.env.logged_world import LoggedWorld, draw_seed, parts_of
from jetfall.lab.env.tasks import EnvOptions, agent_name
from jetfall.shared.errors import BadInputError

ByAgent = dict[str, Any]


class JetfallParallelEnv(ParallelEnv):  # type: ignore[misc]
    """An agent that dies stays in `agents`, and observes zeros until it spawns again."""

    def __init__(self, task: str = "cross", **options: Any) -> None:
        self._world, self._rng = LoggedWorld(EnvOptions(task, **options)), np.random.default_rng()
        self.metadata = {"name": f"jetfall_{task}_v0", "render_modes": []}
        self.render_mode = None
        self.possible_agents = [agent_name(seat) for seat in range(self._world.worlds.rows)]
        self.agents: list[str] = []
        self._spaces = {name: spaces_of(self._world.worlds) for name in self.possible_agents}

    def observation_space(self, agent: str) -> Space[Any]:
        return self._spaces[agent][0]

    def action_space(self, agent: str) -> Space[Any]:
        return self._spaces[agent][1]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        if seed is not None:
            self._rng = np.random.default_rng(checked_seed(seed))
        observations = self._world.reset(draw_seed(seed, self._rng))
        self.agents = list(self.possible_agents)
        return self._by_agent(observations), {n: {"seed": self._world.seed} for n in self.agents}

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if not self.agents:
            raise BadInputError("no episode is under way; call reset")
        if actions.keys() != set(self.agents):
            raise BadInputError(f"give one action for each of {', '.join(self.agents)}")
        observations, rewards, terminated, truncated, info = self._world.step(
            [actions[name] for name in self.agents]  # type: ignore[arg-type]
        )
        infos = ({"reward_parts": parts_of(info, row)} for row in range(len(rewards)))
        if terminated[0] or truncated[0]:
            self.agents = []
        return (
            self._by_agent(observations),
            self._by_agent(rewards.tolist()),
            self._by_agent(terminated.tolist()),
            self._by_agent(truncated.tolist()),
            self._by_agent(infos),
        )

    def save_recording(self, path: str | Path) -> None:
        """Of the episode so far."""
        self._world.save_recording(path)

    def _by_agent(self, values: Iterable[Any]) -> ByAgent:
        return dict(zip(self.possible_agents, values, strict=True))
