"""Finds the map that a `--map` option names."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.built_in import aerie, cinder, highland, tallow, vesper
from jetfall.shared.maps.generation.generator import generate_map
from jetfall.shared.maps.model import GameMap


class BuiltInMap(NamedTuple):
    make: Callable[[], GameMap]
    players: str  # how many it suits
    summary: str


BUILT_IN = {
    "highland": BuiltInMap(highland, "8 to 32", "Rolling green hills between two walled rings."),
    "tallow": BuiltInMap(tallow, "12 to 32", "A wide desert valley, with a bunker on each rim."),
    "cinder": BuiltInMap(cinder, "2 to 6", "A small crater, with open flags across its bowl."),
    "aerie": BuiltInMap(aerie, "8 to 24", "Floating bases. Arrive fast, or with energy to jet."),
    "vesper": BuiltInMap(vesper, "8 to 24", "Dusk and mist. Ski through a hall to take its flag."),
}


def load_map(spec: str) -> GameMap:
    """`spec` is a built-in name, `random:SEED` or the path of a map file."""
    if spec in BUILT_IN:
        return BUILT_IN[spec].make()
    if seed := re.fullmatch(r"random:([0-9]{1,30})", spec):
        return generate_map(int(seed[1]))
    if os.path.isfile(spec):  # noqa: PTH113 (Path.is_file raises for an overlong name)
        from jetfall.shared.maps.formats.map_file import read_map_file  # its imports are slow

        return read_map_file(Path(spec))
    choices = f"{', '.join(BUILT_IN)}, random:SEED (a whole number) or a map file"
    raise BadInputError(f"there is no map {spec!r:.200}; choose {choices}")
