"""Asks users' Python bots for their actions, between ticks."""

import operator
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

from jetfall.bots.agent.actions import set_choice
from jetfall.bots.agent.observation import observe_agent
from jetfall.bots.agent.python_file import AgentFile
from jetfall.bots.agent.spaces import (
    AIMED_HEADS,
    HEAD_SIZES,
    MOVEMENT_HEADS,
    NO_WEAPON,
    AgentAction,
    Head,
    Senses,
)
from jetfall.bots.api import Action, Agent, Weapon
from jetfall.bots.enums import Controller
from jetfall.bots.state import BotState
from jetfall.shared.compiled.kernel import entry, prepare_entries
from jetfall.shared.errors import RunFailedError
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import World
from jetfall.shared.user_code.loading import describe_error
from jetfall.shared.user_code.watchdog import CallTimeout

_NO_LIFE = -1
_ACTION_LENGTHS = (MOVEMENT_HEADS, AIMED_HEADS, len(Head))


@entry
def _observe(state: BotState, world: World, arena: Arena, seat: int, senses: Senses) -> int:
    """Returns the life that the bot is in, or _NO_LIFE until it has played a tick of one."""
    pawn = world.players[seat].pawn
    observe_agent(state, world, arena, seat, senses)
    return pawn.life if pawn.alive and state.schedules[seat].life == pawn.life else _NO_LIFE


@entry
def _set_choice(action: AgentAction, head: int, choice: int) -> None:
    set_choice(action, head, choice)


def _sign(value: Any) -> int:
    return int(value > 0) - int(value < 0)


def _decode(answer: Any) -> AgentAction:
    if isinstance(answer, Action):
        return AgentAction(
            forward=_sign(answer.forward),
            right=_sign(answer.right),
            weapon=NO_WEAPON if answer.weapon is None else 1 + Weapon(answer.weapon),
            turn_degrees=float(answer.turn),
            tilt_degrees=float(answer.tilt),
            **{key: bool(getattr(answer, key)) for key in ("jump", "jet", "fire", "throw", "spot")},
        )
    if not hasattr(answer, "__len__") or len(answer) not in _ACTION_LENGTHS:
        wanted = f"an Action, or {' or '.join(map(str, _ACTION_LENGTHS))} choices"
        raise TypeError(f"act must return {wanted}, not {answer!r:.60}")
    action = AgentAction()
    for head, choice in enumerate(map(operator.index, answer)):
        if not 0 <= choice < HEAD_SIZES[head]:
            part = Head(head).name.lower()
            raise ValueError(f"{part} has the choices 0 to {HEAD_SIZES[head] - 1}, not {choice}")
        _set_choice(action, head, choice)
    return action


@dataclass
class _SeatedAgent:
    file: AgentFile
    instance: Agent | None = None
    life: int = _NO_LIFE
    step_tick: int = 0  # of its next step


class PythonAgents:
    def __init__(self, state: BotState) -> None:
        prepare_entries()  # this module is imported only when there is such a bot
        self._state, self._senses = state, Senses()
        self._observation = self._senses.as_numpy()["values"]
        self._seats: dict[int, _SeatedAgent] = {}
        self._failed: set[AgentFile] = set()

    def add(self, seat: int, file: AgentFile) -> None:
        if file in self._failed:  # or each bot that fills a seat could stall the match again
            return
        self._seats[seat] = _SeatedAgent(file)
        self._state.profiles.seats[seat].controller = Controller.AGENT
        self._state.agents[seat].facing = file.agent_class.facing

    def remove(self, seat: int) -> None:
        if self._seats.pop(seat, None):
            self._state.profiles.seats[seat].controller = Controller.SCRIPTED

    def act(self, world: World, arena: Arena) -> None:
        """If one fails, the script takes all its file's seats, and `RunFailedError` is raised."""
        tick = world.tick
        with redirect_stdout(sys.stderr):  # standard output is for results
            for seat, seated in self._seats.items():
                if tick >= seated.step_tick:
                    life = _observe(self._state, world, arena, seat, self._senses)
                    if life != _NO_LIFE:
                        seated.step_tick = tick + seated.file.agent_class.ticks_per_step
                        self._guarded_step(seat, seated, life)

    def _guarded_step(self, seat: int, seated: _SeatedAgent, life: int) -> None:
        file = seated.file
        try:
            file.watchdog.call(self._step, (seat, seated, life))
        except (Exception, SystemExit, CallTimeout) as error:
            self._failed.add(file)
            for each in [each for each, other in self._seats.items() if other.file is file]:
                self.remove(each)
            problem = describe_error(error, str(file.path))
            raise RunFailedError(f"the bot {file.path.name} failed: {problem}") from error

    def _step(self, seat: int, seated: _SeatedAgent, life: int) -> None:
        if seated.instance is None:
            seated.instance = seated.file.agent_class()
        if life != seated.life:
            seated.life = life
            seated.instance.reset(hash((self._state.seed, seat, life)) % 2**32)
        self._state.agents[seat].action = _decode(seated.instance.act(self._observation.copy()))
