"""Stops the server once the match and its end screen are over, if the host has asked for that."""

from collections.abc import Callable

from jetfall.server.core.core import ServerCore
from jetfall.server.core.observer import Observer
from jetfall.server.core.sessions.session import Session
from jetfall.shared.sim.enums import Phase
from jetfall.shared.sim.match import Command

_NOTICE = "The server will stop after this match"


class StopAfterMatch(Observer):
    def __init__(self, core: ServerCore, stop: Callable[[], None]) -> None:
        self.is_on = False
        self._game, self._session_manager, self._stop = core.game, core.session_manager, stop
        core.game.observers.append(self)

    def set(self, is_on: bool) -> None:
        if is_on != self.is_on:
            self.is_on = is_on
            self._game.observe_ticks(self, is_on)
            self._session_manager.announce(
                _NOTICE if is_on else "The server will go on after this match"
            )

    def on_connect(self, session: Session) -> None:
        if self.is_on:
            session.send_notice(_NOTICE)

    def on_tick(self, commands: list[Command]) -> None:
        world = self._game.match.world
        if world.match_state.phase == Phase.OVER and world.tick >= world.match_state.phase_end_tick:
            self._stop()
