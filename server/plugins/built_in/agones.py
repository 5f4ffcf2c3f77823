"""`--plugin agones`: makes the server a GameServer of an Agones fleet."""

import os

from jetfall.server.plugins import PlayerHandle, Plugin
from jetfall.server.plugins.built_in.agones_lifecycle import lifecycle_of_process
from jetfall.shared.errors import BadInputError
from jetfall.shared.net.invite import MAX_PORT

PORT_VARIABLE = "AGONES_SDK_HTTP_PORT"


class Agones(Plugin):
    """Each match has one, and they all report to the one lifecycle of their process."""

    def __init__(self) -> None:
        given = os.environ.get(PORT_VARIABLE, "")
        self._port = int(given) if given.isdecimal() and len(given) <= 5 else 0
        if not 0 < self._port <= MAX_PORT:
            raise BadInputError(f"{PORT_VARIABLE} must be a port; Agones sets it in its pods")

    def on_load(self) -> None:
        self._lifecycle = lifecycle_of_process(self._port)

    def on_join(self, player: PlayerHandle) -> None:
        if not player.is_bot:
            self._lifecycle.people.add(player)
