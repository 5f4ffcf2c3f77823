"""Writes the tables of docs/tuning.md from the tuning table in the code."""

import sys
from collections.abc import Iterable
from pathlib import Path

from jetfall.shared.sim.enums import Frame
from jetfall.shared.sim.tuning_vars import TUNING_VARS
from jetfall.shared.sim.weapons.definitions import Weapon

MARKER = "<!-- The rest is written by: python -m jetfall.shared.tuning_docs docs/tuning.md -->"
_SECTIONS = {
    "Movement": ["movement"],
    "Frames": [frame.name.lower() for frame in Frame],
    "Weapons": [weapon.name.lower() for weapon in Weapon],
    "Match": ["match"],
    "Points": ["points"],
    "Deathmatch": ["deathmatch"],
    "Rabbit": ["rabbit"],
}


def refreshed(page: str) -> str:
    """The page, with everything after the marker written anew."""
    tables = [f"## {title}\n\n{_table(headings)}" for title, headings in _SECTIONS.items()]
    return "\n\n".join([page.partition(MARKER)[0] + MARKER, *tables]) + "\n"


def _table(headings: list[str]) -> str:
    """One row for each key, with its default under each heading that has it."""
    ours = [
        variable for name, variable in TUNING_VARS.items() if name.partition(".")[0] in headings
    ]
    by_key = {variable.name.partition(".")[2]: variable for variable in ours}
    header = ["Key", *(f"`[{heading}]`" for heading in headings), "Range", "Unit", "Meaning"]
    rows = [header, ["---"] * len(header)]
    for key, variable in by_key.items():
        variables = [TUNING_VARS.get(f"{heading}.{key}") for heading in headings]
        defaults = [f"{each.default:g}" if each else "" for each in variables]
        allowed = f"{variable.low:g} to {variable.high:g}" + (", whole" if variable.whole else "")
        rows.append([f"`{key}`", *defaults, allowed, variable.unit, variable.meaning])
    return "\n".join(map(_row, rows))


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
