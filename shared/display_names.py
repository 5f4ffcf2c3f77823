"""What people call the teams and weapons, in the window, the admin page and reports."""

from jetfall.shared.sim.weapons.definitions import Weapon

TEAM_NAMES = ("Red", "Blue")
_WEAPON_TITLES = {weapon.name.lower(): weapon.definition.title for weapon in Weapon}


def cause_title(name: str) -> str:
    """Of a weapon or `impact`. A recording may name a weapon that has no definition here."""
    return _WEAPON_TITLES.get(name) or name.replace("_", " ").title()
