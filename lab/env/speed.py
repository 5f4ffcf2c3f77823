"""How many agent-steps the environment makes in a second of one core, observations included."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from jetfall.lab.env.tasks import EnvOptions
from jetfall.lab.env.worlds import Worlds

_CASES = (  # the number of worlds, and their options
    (64, EnvOptions("cross")),
    (64, EnvOptions("duel")),
    (16, EnvOptions("duel", agents=1)),
    (2, EnvOptions("escort")),
    (8, EnvOptions("ctf", agents=16)),
    (64, EnvOptions("cross", ticks_per_step=3)),
    (64, EnvOptions("duel", ticks_per_step=3)),
)
_TICKS = 6000  # long enough for most episodes to end, and others to begin
_PATTERNS = 64


def env_speeds() -> Iterator[dict[str, Any]]:
    """With random actions, which are drawn beforehand."""
    for count, options in _CASES:
        worlds, steps = Worlds(options, count), _TICKS // options.ticks_per_step
        shape = (_PATTERNS, *worlds.blank_actions().shape)
        actions = list(np.random.default_rng(1).integers(worlds.head_sizes, size=shape))
        worlds.reset(1)
        began = time.process_time()
        for step in range(steps):
            worlds.step(actions[step % _PATTERNS])
        yield {
            "task": options.task,
            "worlds": count,
            "agents": worlds.plan.agents,
            "bots": worlds.plan.players - worlds.plan.agents,
            "ticks_per_step": options.ticks_per_step,
            "agent_steps_per_s": round(steps * worlds.rows / (time.process_time() - began)),
        }
