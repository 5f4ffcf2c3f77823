"""Finds the map that a `--map` option names."""

import os
import re
from pathlib import Path

from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.built_in import highland, tallow
from jetfall.shared.maps.generation.generator import generate_map
from jetfall.shared.maps.model import GameMap

_MAKERS = {"highland": highland, "tallow": tallow}
BUILT_IN = tuple(_MAKERS)


def load_map(spec: str) -> GameMap:
    """`spec` is a built-in name, `random:SEED` or the path of a map file."""
    if spec in _MAKERS:
        return _MAKERS[spec]()
    if seed := re.fullmatch(r"random:([0-9]{1,30})", spec):
        return generate_map(int(seed[1]))
    if os.path.isfile(spec):  # noqa: PTH113 (Path.is_file raises for an overlong name)
        from jetfall.shared.maps.formats.map_file import read_map_file  # its imports are slow

        return read_map_file(Path(spec))
    choices = f"{', '.join(BUILT_IN)}, random:SEED (a whole number) or a map file"
    raise BadInputError(f"there is no map {spec!r:.200}; choose {choices}")
