"""A message of the day, in the chat of each person who joins."""

import textwrap
from functools import partial

from jetfall.server.plugins import PlayerHandle, Plugin, Timer
from jetfall.shared.limits import MAX_CHAT_CHARS

_DELAY_S = 2.0  # for the client to draw its first frame
_MAX_LINES = 6  # the chat shows seven


class MessageOfTheDay(Plugin):
    def __init__(self, text: str) -> None:
        lines = [line for each in text.splitlines() for line in textwrap.wrap(each, MAX_CHAT_CHARS)]
        self._lines = lines if len(lines) <= _MAX_LINES else textwrap.wrap(text, MAX_CHAT_CHARS)
        self._greetings: dict[PlayerHandle, Timer] = {}

    def on_load(self) -> None:
        self.server.add_chat_command("motd", lambda player, _: self._show(player))

    def on_join(self, player: PlayerHandle) -> None:
        if not player.is_bot:
            self._greetings[player] = self.server.after(_DELAY_S, partial(self._greet, player))

    def on_leave(self, player: PlayerHandle) -> None:
        if timer := self._greetings.pop(player, None):
            timer.cancel()

    def _greet(self, player: PlayerHandle) -> None:
        if player.has_loaded:
            self._show(player)
        else:
            self.on_join(player)

    def _show(self, player: PlayerHandle) -> None:
        for line in self._lines:
            self.server.say(line, to=player)
