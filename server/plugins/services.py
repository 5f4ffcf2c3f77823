"""What the plugins of one server share, and what each of them has registered."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePath
from typing import Any

from jetfall.server.core.match.game import Game
from jetfall.server.core.sessions.manager import SessionManager
from jetfall.server.core.stage import load_stage
from jetfall.server.plugins.display import DisplayState
from jetfall.server.plugins.players import PlayerDirectory, PlayerHandle
from jetfall.server.plugins.timers import TimerSet
from jetfall.shared.limits import TICK_S
from jetfall.shared.maps.catalog import BUILT_IN
from jetfall.shared.util.text import clean_text
from jetfall.shared.wire.messages import MAX_TITLE_CHARS

ChatCommand = Callable[[PlayerHandle, str], str | None]
AdminCommand = Callable[[str], str | None]


def named_maps(rotation: Sequence[str]) -> dict[str, str]:
    """By the names that players see, which hold no path. One map leaves the built-in ones open."""
    specs = [*rotation, *(BUILT_IN if len(set(rotation)) < 2 else ())]
    named: dict[str, str] = {}
    for spec in specs:
        named.setdefault(clean_text(PurePath(spec).stem, MAX_TITLE_CHARS), spec)
    return named


class PluginServices:
    def __init__(self, game: Game, session_manager: SessionManager | None) -> None:
        self.game, self.session_manager = game, session_manager
        sessions = session_manager.sessions.values() if session_manager else ()
        self.players = PlayerDirectory(game, sessions)
        self.display = DisplayState(game, self.broadcast)
        self.queue: deque[Callable[[], object]] = deque()  # for the next update
        self.is_calling = False
        self.is_checking = False  # the server is in the middle of something, and has asked a plugin
        self.match_change: Callable[[], object] | None = None  # the last one asked for
        self.updates = 0
        self.next_timer_tick = math.inf
        # A live server replaces these two, and loads in a thread.
        self.maps = named_maps(())
        self.change_map: Callable[[str], object] = lambda spec: game.start_match(load_stage(spec))

    @property
    def now(self) -> float:
        """For rate limits. Unlike the game's time, it goes on in a pause."""
        return self.updates * TICK_S

    def run_when_safe(self, action: Callable[[], object]) -> None:
        """Now, unless a `check_` hook has interrupted a join or a change of match."""
        if self.is_checking:
            self.queue.append(action)
        else:
            action()

    def announce(self, text: str) -> None:
        if self.session_manager:
            self.run_when_safe(partial(self.session_manager.announce, text))

    def broadcast(self, message: tuple[Any, ...]) -> None:
        if self.session_manager:
            self.session_manager.broadcaster.broadcast(message)


@dataclass(eq=False)
class Registrations:
    """All of it ends when the plugin is switched off or reloaded."""

    name: str
    timers: TimerSet = field(default_factory=TimerSet)
    chat_commands: dict[str, ChatCommand] = field(default_factory=dict)
    admin_commands: dict[str, AdminCommand] = field(default_factory=dict)
    bots_with_goals: set[PlayerHandle] = field(default_factory=set)
    players_with_loadouts: set[PlayerHandle] = field(default_factory=set)
    is_active: bool = True
