"""Plays a rotation of any length in the memory of a few maps, by loading each when it is next."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future

from jetfall.server.core.match.game import Game
from jetfall.server.core.stage import Stage
from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.catalog import load_map


def check_maps(specs: Sequence[str]) -> None:
    """Refuses a bad map now, and keeps none."""
    for spec in dict.fromkeys(specs):
        load_map(spec)


class MapLoader:
    """The game is playing the first of `specs`. It asks for the next during each match."""

    def __init__(
        self,
        game: Game,
        specs: Sequence[str],
        load: Callable[[str], Future[Stage]],
        warn: Callable[[str], None],
    ) -> None:
        self._game, self._specs, self._load, self._warn = game, tuple(specs), load, warn
        self._index = self._failures = 0
        if len(specs) > 1:
            game.next_stage = self._take
            self._load_next()

    def _load_next(self) -> None:
        self._index = (self._index + 1) % len(self._specs)
        self._next_stage = self._load(self._specs[self._index])

    def _take(self) -> Stage | None:
        if not (coming := self._next_stage).done():
            return None
        index = self._index
        self._load_next()
        try:
            stage = coming.result()
        except BadInputError as error:  # its file has changed since the start
            self._warn(f"a map of the rotation is left out: {error}")
            self._failures += 1
            if self._failures < len(self._specs):
                return None
            stage = self._game.stage
        self._failures, self._game.rotation_index = 0, index
        return stage
