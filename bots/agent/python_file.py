"""Loads the file of a user's Python bot."""

import pkgutil
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jetfall.bots.agent.spaces import Facing
from jetfall.bots.api import Agent
from jetfall.bots.timing import MAX_TICKS_PER_STEP
from jetfall.shared.errors import BadInputError
from jetfall.shared.user_code.loading import defined_in, file_spec, only_subclass, running_module
from jetfall.shared.user_code.watchdog import Watchdog
from jetfall.shared.util.text import clean_text

MAX_CALL_S = 5.0  # room for a model's first call, and half of what a connection survives
_folders: list[str] = []  # of the bots' files, as added to `sys.path`


class AgentFile(NamedTuple):
    path: Path
    agent_class: type[Agent]
    watchdog: Watchdog


def load_agent_file(spec: str) -> AgentFile:
    try:
        return _load(Path(spec).resolve())
    except BadInputError as error:
        raise BadInputError(f"cannot load the bot {clean_text(spec, 200)}: {error}") from None


@cache  # it may load a large model, which every match of a process can share
def _load(path: Path) -> AgentFile:
    spec = file_spec(path, "jetfall_agent")
    _offer_modules_in(str(path.parent))
    with running_module(spec) as module:
        agent_class = only_subclass(defined_in(module), Agent)
        _check(agent_class)
    return AgentFile(path, agent_class, Watchdog(MAX_CALL_S))


def _offer_modules_in(folder: str) -> None:
    """They replace namesakes beside another bot, so two versions of one each get their own."""
    others = set(_folders) - {folder}
    own = (module.name for module in pkgutil.iter_modules([folder]))
    replaced = {name for name in own if _folder_of(name) in others}
    for name in [name for name in list(sys.modules) if name.partition(".")[0] in replaced]:
        del sys.modules[name]
    places = (place for place, each in enumerate(sys.path) if each in others)
    sys.path.insert(next(places, len(sys.path)), folder)
    _folders.append(folder)


def _folder_of(module_name: str) -> str:
    file = Path(getattr(sys.modules.get(module_name), "__file__", None) or "")
    return str((file.parent if file.stem == "__init__" else file).parent)


def _check(agent_class: type[Agent]) -> None:
    if agent_class.act is Agent.act:
        raise BadInputError(f"{agent_class.__name__} must define act(self, observation)")
    if agent_class.facing not in tuple(Facing):
        raise BadInputError(f"facing must be one of Facing.{', '.join(Facing.__members__)}")
    ticks = agent_class.ticks_per_step
    if not (isinstance(ticks, int) and 1 <= ticks <= MAX_TICKS_PER_STEP):
        raise BadInputError(f"ticks_per_step must be a whole number from 1 to {MAX_TICKS_PER_STEP}")
