"""What each mode is called, and the facts about it that code outside its rules asks for."""

from typing import NamedTuple

from jetfall.shared.errors import BadInputError
from jetfall.shared.sim.enums import Mode


class ModeDefinition(NamedTuple):
    name: str  # in commands, configs and recordings, so it never changes
    title: str
    has_teams: bool = True  # if not, the mode says who is on which side, and one player wins
    is_playable: bool = True  # without a plugin


MODES = {
    Mode.CTF: ModeDefinition("ctf", "Capture the flag"),
    Mode.DEATHMATCH: ModeDefinition("deathmatch", "Deathmatch"),
    Mode.RABBIT: ModeDefinition("rabbit", "Rabbit", has_teams=False),
    Mode.CUSTOM: ModeDefinition("custom", "Custom", is_playable=False),
}
PLAYABLE_MODE_NAMES = tuple(each.name for each in MODES.values() if each.is_playable)


def mode_definition(mode: int) -> ModeDefinition:
    return MODES[Mode(mode)]


def mode_named(name: str) -> Mode:
    for mode, definition in MODES.items():
        if definition.name == name.strip().lower():
            return mode
    raise BadInputError(f"mode must be one of {', '.join(PLAYABLE_MODE_NAMES)}, not {name!r:.40}")


def playable_mode(name: str) -> Mode:
    """One that a host may choose."""
    mode = mode_named(name)
    if not MODES[mode].is_playable:
        raise BadInputError(
            f"the mode {MODES[mode].name} has no objective; only a plugin can set it"
        )
    return mode
