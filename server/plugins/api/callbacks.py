"""A plugin's timers and commands."""

import re
from collections.abc import Callable
from typing import Any

from jetfall.server.plugins.api.base import ApiBase
from jetfall.server.plugins.services import AdminCommand, ChatCommand
from jetfall.server.plugins.timers import Timer

MAX_COMMANDS = 64
_COMMAND_NAME = re.compile(r"[a-z][a-z0-9_]{0,23}")


class CallbackApi(ApiBase):
    def after(self, seconds: float, callback: Callable[[], object]) -> Timer:
        return self._add_timer(seconds, callback, repeats=False)

    def every(self, seconds: float, callback: Callable[[], object]) -> Timer:
        return self._add_timer(seconds, callback, repeats=True)

    def add_chat_command(self, name: str, run: ChatCommand) -> None:
        """For `!name TEXT`. What `run` returns is said to that person alone."""
        _add_command(self._own.chat_commands, name, run)

    def add_admin_command(self, name: str, run: AdminCommand) -> None:
        """For `jetfall admin run name TEXT`, which prints what `run` returns."""
        _add_command(self._own.admin_commands, name, run)

    def _add_timer(self, seconds: float, callback: Callable[[], object], repeats: bool) -> Timer:
        tick = self._game.match.world.tick
        due_tick = max(tick + 1, self._tick_after(seconds))
        self._services.next_timer_tick = min(self._services.next_timer_tick, due_tick)
        return self._own.timers.add(callback, due_tick, (due_tick - tick) * repeats)


def _add_command(commands: dict[str, Any], name: str, run: object) -> None:
    if not _COMMAND_NAME.fullmatch(name):
        raise ValueError(f"a command's name is up to 24 of a-z, 0-9 and _, not {name!r:.40}")
    if name not in commands and len(commands) >= MAX_COMMANDS:
        raise ValueError(f"a plugin may have at most {MAX_COMMANDS} commands of each kind")
    commands[name] = run
