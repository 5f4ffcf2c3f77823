"""The state that every part of the plugin API shares."""

from random import Random

from jetfall.server.plugins.api import arguments as check
from jetfall.server.plugins.services import PluginServices, Registrations
from jetfall.shared.limits import TICK_S


class ApiBase:
    def __init__(self, services: PluginServices, own: Registrations) -> None:
        self._services, self._own, self._game = services, own, services.game
        self.random = Random(f"{self._game.settings.seed} {own.name}")

    def _tick_after(self, seconds: float) -> int:
        ticks = round(check.real("seconds", seconds, 0, check.MAX_SECONDS) / TICK_S)
        return self._game.match.world.tick + ticks
