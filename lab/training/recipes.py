"""What each shipped policy is trained on: the script's play to imitate, and then phases of PPO."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jetfall.bots.agent.spaces import (
    AIMED_HEADS,
    FIRST_WEAPON_SENSE,
    HEAD_SIZES,
    MOVEMENT_HEADS,
    SENSES,
    Head,
    Sense,
)
from jetfall.bots.policy.registry import PolicySet
from jetfall.bots.policy.spaces import PolicyKind
from jetfall.bots.timing import DECISION_TICKS
from jetfall.bots.wingman.actions import JUMPS, MOVE_NAMES, MOVES
from jetfall.bots.wingman.observations import OBSERVATION_NAMES
from jetfall.bots.wingman.state import Jump
from jetfall.lab.env.tasks import EnvOptions
from jetfall.lab.env.worlds import StepResult, Worlds
from jetfall.lab.training.evolution import FIRST_TRAINING_SEED
from jetfall.lab.training.formation.environment import MAX_MATCHES, FormationEnvironment
from jetfall.lab.training.ppo import Players, PpoSettings

_MAPS = 96
_DEMONSTRATION_STEPS = 400
_FULL_SIZE_EFFORT = 0.1  # a smaller run has fewer worlds and maps, as well as fewer rounds

Mix = Sequence[tuple[int, EnvOptions]]  # numbers of worlds, each with its options


class TrainingPhase(NamedTuple):
    name: str
    rounds: int
    begin: Callable[[int, float], Players]  # from a seed and the effort
    settings: PpoSettings


class Recipe(NamedTuple):
    kind: PolicyKind
    inputs: Sequence[int]
    head_sizes: Sequence[int]
    demonstrate: Callable[[int, float], tuple[NDArray[Any], NDArray[Any]]] | None
    phases: Sequence[TrainingPhase]
    first_logits: Mapping[int, float] = {}  # by choice, for a policy that imitates nothing


class _ScriptedShooting:
    """For a learner that has no heads but those for movement."""

    def __init__(self, worlds: Worlds) -> None:
        self._worlds, self._actions = worlds, worlds.blank_actions()
        self._actions[:, Head.FIRE] = 1

    def step(self, actions: NDArray[np.int64]) -> StepResult:
        self._actions[:, : actions.shape[1]] = actions
        return self._worlds.step(self._actions)


def _worlds(mix: Mix, effort: float, brain: PolicySet | None = None) -> list[Worlds]:
    """On generated maps, unless the options name one."""
    size = min(1.0, effort / _FULL_SIZE_EFFORT)
    maps = [f"random:{FIRST_TRAINING_SEED + index}" for index in range(math.ceil(_MAPS * size))]
    return [
        Worlds(replace(options, maps=options.maps or maps), math.ceil(count * size), brain)
        for count, options in mix
    ]


def _begin(mix: Mix, seed: int, effort: float) -> Players:
    worlds = _worlds(mix, effort)
    observations = [each.reset(seed * number) for number, each in enumerate(worlds, 1)]
    return Players([_ScriptedShooting(each) for each in worlds], observations)


def _demonstrate(mix: Mix, seed: int, effort: float) -> tuple[NDArray[Any], NDArray[Any]]:
    rows = []
    for worlds in _worlds(mix, effort, PolicySet()):
        observations, is_live = worlds.reset(seed), np.ones(worlds.rows, bool)
        for _ in range(_DEMONSTRATION_STEPS):
            actions = worlds.blank_actions()
            after, _, terminated, truncated, _ = worlds.step(actions)
            rows.append((observations[is_live], actions[is_live]))
            observations, is_live = after, ~(terminated | truncated)
    observations, actions = map(np.concatenate, zip(*rows, strict=True))
    return observations, actions


_options = partial(EnvOptions, assist=True, ticks_per_step=DECISION_TICKS)

_CROSS, _CROSS_ANY = _options("cross", seconds=60.0), _options("cross", frame="any")
_MATCH = _options(
    "ctf",
    agents=16,
    seconds=150.0,
    rewards={
        "time": -0.2,
        "progress": 0.01,
        "damage_dealt": 0.5,
        "damage_taken": -1.5,
        "deaths": -1.0,
        "grabs": 1.0,
        "returns": 1.0,
        "captures": 3.0,
    },
)
_SETTINGS = PpoSettings(steps=32, rate=0.004, entropy_weight=0.01, discount=0.992, value_weight=2.0)
PILOT = Recipe(
    PolicyKind.PILOT,
    range(Sense.TARGET),
    HEAD_SIZES[:MOVEMENT_HEADS],
    partial(_demonstrate, [(256, _CROSS)]),
    (
        TrainingPhase("cross", 700, partial(_begin, [(768, _CROSS), (256, _CROSS_ANY)]), _SETTINGS),
        TrainingPhase("matches", 700, partial(_begin, [(640, _CROSS), (48, _MATCH)]), _SETTINGS),
    ),
)

_DUEL = _options("duel", seconds=60.0)
_SPARRING = [
    (160, _DUEL),
    (96, replace(_DUEL, maps="yard")),
    (128, replace(_DUEL, frame="any")),
    (64, replace(_DUEL, agents=1)),
    (48, replace(_DUEL, agents=1, maps="yard")),
    (48, replace(_DUEL, agents=1, frame="any", bot_difficulty="hard")),
]
DUELLIST = Recipe(
    PolicyKind.DUELLIST,
    [*range(Sense.GOAL_DISTANCE), *range(Sense.HEIGHT, Sense.PITCH)]
    + [*range(FIRST_WEAPON_SENSE, SENSES)],
    HEAD_SIZES[:AIMED_HEADS],
    partial(_demonstrate, [(96, replace(_DUEL, agents=1, frame=f)) for f in ("strider", "any")]),
    (TrainingPhase("duels", 300, partial(_begin, _SPARRING), _SETTINGS),),
)


def _follow_leaders(seed: int, effort: float) -> Players:
    matches = math.ceil(MAX_MATCHES * min(1.0, effort / _FULL_SIZE_EFFORT))
    environment = FormationEnvironment(seed, matches)
    return Players([environment], [environment.reset()])


_JUMPS = (MOVES + Jump.LIGHT, MOVES + Jump.STRONG)
_FOLLOWING = PpoSettings(32, 0.004, 0.01, value_weight=8.0, rare_choices=_JUMPS)
_REFINING = _FOLLOWING._replace(rate=0.002, entropy_weight=0.003)
WINGMAN = Recipe(
    PolicyKind.FORMATION,
    range(len(OBSERVATION_NAMES)),
    (MOVES, JUMPS),
    None,
    (
        TrainingPhase("leaders", 150, _follow_leaders, _FOLLOWING),
        *(TrainingPhase("new leaders", 450, _follow_leaders, _REFINING) for _ in range(7)),
    ),
    {MOVE_NAMES.index("glide"): 2.5, **dict.fromkeys(_JUMPS, -5.5)},
)

RECIPES = {"pilot": PILOT, "duellist": DUELLIST, "wingman": WINGMAN}
