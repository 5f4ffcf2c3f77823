"""Stops the server once the match and its end screen are over, if the host has asked for that."""

from collections.abc import Callable

from jetfall.server.core.core import ServerCore
from jetfall.server.core.observer import Observer
from jetfall.server.core.session import Session
from jetfall.shared.match import Command
from jetfall.shared.sim.codes import Phase

_NOTICE = "The server will stop after this match"


class StopAfterMatch(Observer):
    def __init__(self, core: ServerCore, stop: Callable[[], None]) -> None:
        self.is_on = False
        self._game, self._lobby, self._stop = core.game, core.lobby, stop
        core.game.observers.append(self)

    def set(self, is_on: bool) -> None:
        if is_on != self.is_on:
            self.is_on = is_on
            self._lobby.announce(_NOTICE if is_on else "The server will go on after this match")

    def on_connect(self, session: Session) -> None:
        if self.is_on:
            session.tell(_NOTICE)

    def on_tick(self, commands: list[Command]) -> None:
        if self.is_on:
            world = self._game.match.world
            if world.standing.phase == Phase.OVER and world.tick >= world.standing.phase_end_tick:
                self._stop()
