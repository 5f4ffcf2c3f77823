"""Maps the format's frozen enumerations to those of today's simulation.

When an enumeration of the simulation changes, this file changes, and the format does not.
"""

import numpy as np
from numpy.typing import NDArray

from jetfall.shared.recording import rows
from jetfall.shared.sim.enums import DropReason, EventKind, FlagState, Frame, Mode, Phase
from jetfall.shared.sim.modes.definitions import MODES
from jetfall.shared.sim.weapons.definitions import IMPACT, RESPAWN, Weapon
from jetfall.shared.wire.records import MoveFlags

Lookup = NDArray[np.int64]

# In the order of each list of words.
_CODES: dict[tuple[str, ...], tuple[int, ...]] = {
    (): (0,),
    rows.FRAMES: (Frame.STRIDER, Frame.RANGER, Frame.BULWARK),
    rows.WEAPONS: tuple(Weapon),
    rows.CAUSES: (*Weapon, IMPACT, RESPAWN),
    rows.PHASES: (Phase.WARM_UP, Phase.PLAYING, Phase.OVER),
    rows.FLAG_STATES: (FlagState.HOME, FlagState.CARRIED, FlagState.DROPPED, FlagState.ABSENT),
    rows.DROPS: (DropReason.THROWN, DropReason.KILLED, DropReason.OUT_OF_AREA, DropReason.LEFT),
    rows.KINDS: (
        *(EventKind.SHOT, EventKind.BEAM, EventKind.BLAST, EventKind.HIT, EventKind.KILL),
        *(EventKind.FLAG_TAKEN, EventKind.FLAG_DROPPED, EventKind.FLAG_RETURNED),
        *(EventKind.FLAG_CAPTURED, EventKind.SPOT, EventKind.REFIT, EventKind.SPAWN),
    ),
}
MOVE_FLAGS = {
    rows.PlayerStatus.GROUNDED: MoveFlags.GROUNDED,
    rows.PlayerStatus.JETTING: MoveFlags.JETTING,
    rows.PlayerStatus.GLIDING: MoveFlags.GLIDING,
    rows.PlayerStatus.FIRING: MoveFlags.FIRING,
}
_LOOKUP_SIZE = 2 * rows.MAX_WORDS  # above every value, with a file's unknown weapons


def to_game(words: tuple[str, ...]) -> Lookup:
    """The simulation's value, by the stored number."""
    lookup = np.zeros(_LOOKUP_SIZE, np.int64)
    lookup[: len(_CODES[words])] = _CODES[words]
    return lookup


def weapons_to_game(unknown_kinds: list[str]) -> Lookup:
    """By the number of a cause. An unknown weapon becomes the first of its kind that there is."""
    lookup, kinds = to_game(rows.CAUSES), list(rows.WEAPON_KINDS.values())
    for number, kind in enumerate(unknown_kinds, len(rows.CAUSES)):
        lookup[number] = kinds.index(kind) if kind in kinds else 0
    return lookup


def from_game(words: tuple[str, ...]) -> Lookup:
    """The stored number, by the simulation's value."""
    lookup = np.zeros(_LOOKUP_SIZE, np.int64)
    lookup[list(_CODES[words])] = range(len(_CODES[words]))
    return lookup


# The stored number of an event's detail, by its stored kind and the simulation's value.
DETAIL_FROM_GAME = np.stack([from_game(words) for words in rows.EVENTS.values()])


def mode_to_game(name: str) -> Mode:
    """A mode of a later release is shown as a plugin's is: by its players and scores."""
    return next((mode for mode, each in MODES.items() if each.name == name), Mode.CUSTOM)
