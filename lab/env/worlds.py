"""Many worlds of one task, behind numpy arrays. It needs neither Gymnasium nor PettingZoo."""

import ctypes
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jetfall.bots.agent.spaces import HEAD_SIZES, SENSES
from jetfall.bots.policy.registry import PolicySet
from jetfall.lab.env.loop import ALL_VALID, StepArrays, step_worlds
from jetfall.lab.env.state import REWARD_PARTS, EpisodePlan, EpisodeState
from jetfall.lab.env.tasks import PART_NAMES, EnvOptions, check_count, fill_plan
from jetfall.shared.compiled.kernel import unchecked
from jetfall.shared.errors import BadInputError

MAX_WORLDS = 4096
MAX_SEED = 2**62

StepResult = tuple[
    NDArray[np.float32], NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]
]

_PARTS = np.dtype([(name, np.float32) for name in PART_NAMES])


class Worlds:
    """Row `world * agents + seat` of every array is one agent.

    With a `brain`, bots play the agents' seats, and `step` writes what they did to its actions.
    """

    def __init__(self, options: EnvOptions, count: int, brain: PolicySet | None = None) -> None:
        self.options, self.plan = options, EpisodePlan()
        self.plan.seed_step = check_count("worlds", count, 1, MAX_WORLDS)
        fill_plan(self.plan, options, brain)
        self.stages, self.rows = options.stages(), count * self.plan.agents
        self.head_sizes = HEAD_SIZES[: self.plan.heads]
        self.episodes = [EpisodeState() for _ in range(count)]
        for episode in self.episodes:
            for index in range(self.plan.bots.policy_count):
                episode.bots.policies[index] = self.plan.bots.policies[index]
        maps = [(stage.arena, stage.nav.flow_fields) for stage in self.stages]
        self._step = partial(
            unchecked(step_worlds),
            self.plan,
            np.array([ctypes.addressof(episode) for episode in self.episodes], np.int64),
            np.array([list(map(ctypes.addressof, records)) for records in maps], np.int64),
            self.episodes[0],
            *maps[0],
        )
        self._shape, self._ticks = (self.rows, self.plan.heads), self.plan.ticks_per_step
        self._is_reset = False

    def __reduce__(self) -> Any:
        raise TypeError("an environment cannot be copied; make another with the same options")

    def blank_actions(self) -> NDArray[np.int64]:
        return np.zeros(self._shape, np.int64)

    def reset(self, seed: int) -> NDArray[np.float32]:
        """World n plays the seeds `seed + n`, then `seed + n + count`, and so on."""
        for number, episode in enumerate(self.episodes, check_count("a seed", seed, 0, MAX_SEED)):
            episode.seed, episode.needs_reset = number, True
        self._is_reset = True
        return self.step(self.blank_actions())[0]

    def step(self, actions: ArrayLike) -> StepResult:
        """A world whose episode ended in the last step ignores its actions, and begins another."""
        out = self.run_ticks(actions, 0, self._ticks)
        info = {"reward_parts": np.ndarray(self.rows, _PARTS, out.parts)}
        return out.observations, out.rewards, out.endings[0], out.endings[1], info

    def run_ticks(self, actions: ArrayLike, first_tick: int, end_tick: int) -> StepArrays:
        """Part of a step. The arrays are filled by the part that ends it."""
        given, rows = np.asarray(actions), self.rows
        if not self._is_reset:
            raise BadInputError("call reset before step")
        if given.shape != self._shape or given.dtype.kind not in "iu":
            found = f"{given.dtype} of shape {given.shape}"
            raise BadInputError(f"actions must be integers of shape {self._shape}, not {found}")
        if given.dtype != np.int64 or not given.flags.carray:
            given = np.array(given, np.int64, order="C")
        out = StepArrays(
            np.empty((rows, SENSES), np.float32),
            np.empty((rows, REWARD_PARTS), np.float32),
            np.empty(rows, np.float32),
            np.empty((2, rows), np.bool_),
        )
        invalid = self._step(given, out, first_tick, end_tick)
        if invalid != ALL_VALID:
            limits = f"from 0 up to but not including {list(self.head_sizes)}"
            raise BadInputError(f"an action must be {limits}, not {given[invalid].tolist()}")
        return out
