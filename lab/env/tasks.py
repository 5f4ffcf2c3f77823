"""The tasks, the options that vary them, and the plan of an episode that the two give."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from numbers import Integral, Real
from typing import Any, NamedTuple

from jetfall.bots.agent.spaces import AIMED_HEADS, Facing, Head
from jetfall.bots.enums import Controller
from jetfall.bots.orders import assign_policies, follow
from jetfall.bots.policy.registry import PolicySet, load_policies
from jetfall.bots.profiles import PERSONAS, persona_for, skill_for
from jetfall.bots.state import bot_at
from jetfall.bots.timing import MAX_TICKS_PER_STEP
from jetfall.lab.duels import DUEL_WEAPONS
from jetfall.lab.duels.arena import yard
from jetfall.lab.env.state import (
    ANY_FRAME,
    MAX_ENV_PLAYERS,
    OWN_LOADOUT,
    EpisodePlan,
    RewardPart,
)
from jetfall.lab.matches.run import without_time_limit
from jetfall.server.core.stage import Stage, load_stage
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Frame
from jetfall.shared.sim.tuning_vars import make_tuning
from jetfall.shared.squad import USUAL_SIDES

MAX_MAPS = 256
MAX_EPISODE_S = 1200.0
PART_NAMES = tuple(part.name.lower() for part in RewardPart)
_FRAMES = {frame.name.lower(): int(frame) for frame in Frame} | {
    "any": ANY_FRAME,
    "scripted": OWN_LOADOUT,
}


class TaskSpec(NamedTuple):
    """A task's defaults, and the players that it can have."""

    agents: int
    players: int
    player_range: tuple[int, int]
    seconds: float
    map: str
    frame: str
    rewards: Mapping[str, float]


_FIGHTING = {"damage_dealt": 1.0, "damage_taken": -1.0, "kills": 0.5, "deaths": -0.5}
_RACING = {"time": -0.3, "progress": 0.01, "grabs": 1.0, "damage_taken": -1.0, "deaths": -3.0}
_ESCORTING = {**_FIGHTING, "station": 0.2, "leader_damage": -1.0, "progress": 0.002}
_FLAGS = {"progress": 0.005, "grabs": 1.0, "returns": 1.0, "captures": 3.0, "team_lead": 0.5}
TASKS = {
    "cross": TaskSpec(1, 1, (1, 1), 90.0, "highland", "strider", _RACING),
    "duel": TaskSpec(2, 2, (2, 2), 120.0, "yard", "strider", _FIGHTING),
    "escort": TaskSpec(2, 16, (2, MAX_ENV_PLAYERS), 120.0, "highland", "scripted", _ESCORTING),
    "ctf": TaskSpec(8, 16, (2, MAX_ENV_PLAYERS), 240.0, "highland", "scripted", _FIGHTING | _FLAGS),
}


@dataclass(frozen=True)
class EnvOptions:
    """docs/environment.md explains each. None takes the task's default."""

    task: str = "cross"
    agents: int | None = None
    players: int | None = None
    maps: str | Sequence[str] | None = None
    seconds: float | None = None
    ticks_per_step: int = 1
    assist: bool = False
    frame: str | None = None
    difficulty: str = "normal"
    bot_difficulty: str | None = None
    bot_brain: str | PolicySet = "scripted"
    rewards: Mapping[str, float] | None = None
    tuning: Mapping[str, float] = field(default_factory=dict)

    @property
    def spec(self) -> TaskSpec:
        return _one_of("task", self.task, TASKS)  # type: ignore[no-any-return]

    def stages(self) -> list[Stage]:
        maps = self.spec.map if self.maps is None else self.maps
        names = [maps] if isinstance(maps, str) else list(maps)
        check_count("the number of maps", len(names), 1, MAX_MAPS)
        return [_stage(str(name)) for name in names]


def agent_name(seat: int) -> str:
    return f"player_{seat}"


@lru_cache(maxsize=MAX_MAPS)
def _stage(name: str) -> Stage:
    return yard() if name == "yard" else load_stage(name)


def _one_of(what: str, name: str, table: Mapping[str, Any]) -> Any:
    if not isinstance(name, str) or name not in table:
        raise BadInputError(f"{what} must be {', '.join(table)}, not {name!r:.40}")
    return table[name]


def check_count(what: str, value: object, low: int, high: int) -> int:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        limits = f"{low}" if low == high else f"a whole number from {low} to {high}"
        raise BadInputError(f"{what} must be {limits}, not {value!r:.40}")
    return int(value)


def fill_plan(plan: EpisodePlan, options: EnvOptions, brain: PolicySet | None) -> None:
    """With a `brain`, bots that have it play the agents' seats."""
    spec, is_escort = options.spec, options.task == "escort"
    players = spec.players if options.players is None else options.players
    plan.players = check_count(f"players in {options.task}", players, *spec.player_range)
    most_agents = plan.players - is_escort
    agents = min(spec.agents, most_agents) if options.agents is None else options.agents
    plan.agents = check_count(f"agents in {options.task}", agents, 1, most_agents)
    plan.team_size = max((plan.players + 1) // 2, (plan.agents + 1) * is_escort)
    plan.is_race, plan.is_duel = options.task == "cross", options.task == "duel"
    plan.heads = AIMED_HEADS if options.assist else len(Head)
    plan.ticks_per_step = check_count(
        "ticks_per_step", options.ticks_per_step, 1, MAX_TICKS_PER_STEP
    )
    seconds = spec.seconds if options.seconds is None else options.seconds
    if not isinstance(seconds, Real) or not 1 <= float(seconds) <= MAX_EPISODE_S:
        raise BadInputError(f"seconds must be from 1 to {MAX_EPISODE_S:g}, not {seconds!r:.40}")
    plan.episode_ticks = round(seconds / TICK_S)
    plan.frame = _one_of("frame", options.frame or spec.frame, _FRAMES)
    plan.weapons = sum(1 << weapon for weapon in DUEL_WEAPONS)
    plan.tuning = make_tuning(without_time_limit(options.tuning))
    _set_weights(plan, spec.rewards if options.rewards is None else options.rewards)
    for index, name in enumerate(PERSONAS):
        plan.personas[index] = persona_for(name)
    _seat_bots(plan, options, brain)


def _set_weights(plan: EpisodePlan, rewards: Mapping[str, float]) -> None:
    parts = dict(zip(PART_NAMES, RewardPart, strict=True))
    for name, weight in rewards.items():
        if not isinstance(weight, Real) or not math.isfinite(weight):
            raise BadInputError(f"the weight of {name!r:.40} must be a number, not {weight!r:.40}")
        plan.weights[_one_of("a reward's part", name, parts)] = weight


def _seat_bots(plan: EpisodePlan, options: EnvOptions, brain: PolicySet | None) -> None:
    others = options.bot_brain
    others = others if isinstance(others, PolicySet) else load_policies(str(others))
    skills = skill_for(options.bot_difficulty or options.difficulty), skill_for(options.difficulty)
    facing = Facing.ENEMY if plan.is_duel else Facing.ROUTE
    for seat in range(plan.players):
        bot, is_agent = bot_at(plan.bots, seat), seat < plan.agents
        profile = bot.profile
        profile.active, profile.ordered, profile.duels = True, plan.is_race, plan.is_duel
        profile.skill, profile.persona = skills[is_agent], persona_for(PERSONAS[0])
        bot.agent.facing = facing if options.assist else Facing.VIEW
        if is_agent and brain is None:
            profile.controller = Controller.AGENT
        else:
            assign_policies(plan.bots, seat, brain if is_agent and brain else others)
        if options.task == "escort" and is_agent:
            follow(bot, plan.agents, USUAL_SIDES[seat % len(USUAL_SIDES)])
        profile.autopilot = options.task == "escort" and seat == plan.agents
