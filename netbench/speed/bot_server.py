"""A server core full of bots, with no socket, for a benchmark to drive."""

import os

from jetfall.server.core.core import ServerCore
from jetfall.server.core.settings import Settings
from jetfall.server.core.stage import Stage
from jetfall.shared.net.handshake.noise import KEY_BYTES


def core_with_bots(stage: Stage, bots: int, now: float = 0.0) -> ServerCore:
    settings = Settings((stage,), bots=bots, fixed_duration=True)
    return ServerCore(settings, os.urandom(KEY_BYTES), os.urandom, now)
