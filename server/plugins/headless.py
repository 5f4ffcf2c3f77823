"""Plugins in a match of bots with no network."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from jetfall.server.core.match.game import Game
from jetfall.server.plugins.host import PluginHost
from jetfall.server.plugins.loading import load_plugins


@contextmanager
def headless_plugins(game: Game, specs: Sequence[str]) -> Iterator[PluginHost]:
    """Their log goes to standard error. The caller reports the host's `failures`."""
    logger, handler = logging.getLogger("jetfall.events"), logging.StreamHandler()
    logger.addHandler(handler)
    try:
        with closing(PluginHost(game)) as host:
            host.on_failure = lambda *_: None
            host.load(load_plugins(specs))
            yield host
    finally:
        logger.removeHandler(handler)
