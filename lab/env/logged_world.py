"""One world that keeps its episode's seed and actions, so that it can be saved as a recording."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jetfall.lab.env.tasks import PART_NAMES, EnvOptions
from jetfall.lab.env.worlds import StepResult, Worlds
from jetfall.shared.errors import BadInputError

_DRAWN_SEEDS = 2**31


def draw_seed(seed: int | None, rng: np.random.Generator) -> int:
    return int(rng.integers(_DRAWN_SEEDS)) if seed is None else seed


def parts_of(info: dict[str, Any], row: int) -> dict[str, float]:
    return dict(zip(PART_NAMES, info["reward_parts"][row].item(), strict=True))


class LoggedWorld:
    def __init__(self, options: EnvOptions) -> None:
        self.worlds, self.seed = Worlds(options, 1), -1
        self._actions: list[NDArray[np.int64]] = []

    def reset(self, seed: int) -> NDArray[np.float32]:
        observations = self.worlds.reset(seed)
        self.seed, self._actions = int(seed), []
        return observations

    def step(self, actions: ArrayLike) -> StepResult:
        if self.worlds.episodes[0].needs_reset:
            raise BadInputError("the episode is over; call reset")
        result = self.worlds.step(actions)
        self._actions.append(np.array(actions, np.int64))
        return result

    def save_recording(self, path: str | Path) -> None:
        from jetfall.lab.env.recording import save_episode

        if not self._actions:
            raise BadInputError("there is nothing to save before an episode's first step")
        save_episode(Path(path), self.worlds.options, self.seed, self._actions)
