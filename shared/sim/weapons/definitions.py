"""The one definition of each weapon. Tuning, wire, recordings, bots and menus derive from it.

Saved loadouts name weapons by number, so a new one goes last. See docs/extending.md.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from jetfall.shared.compiled.enum import KernelEnum
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.enums import Frame


class WeaponKind(KernelEnum):
    EXPLOSIVE = 0  # a projectile with splash, whose launch is replicated
    BULLET = 1  # a projectile that damages only whom it strikes
    HITSCAN = 2  # takes energy in place of ammunition


class EnergyUse(KernelEnum):
    """What a hitscan shot costs."""

    PER_SHOT = 0  # its `energy`
    PER_HIT = 1  # the same, but a miss is free
    WHOLE_TANK = 2  # and its damage goes by the square of how full that was


class BonusFor(KernelEnum):
    """The hitscan hits whose damage is multiplied by `bonus`."""

    NOTHING = 0
    HEADSHOT = 1
    BACKSTAB = 2


_NEEDED_TUNING = {
    WeaponKind.EXPLOSIVE: {"damage", "cycle", "speed", "lifetime", "radius"},
    WeaponKind.BULLET: {"damage", "cycle", "speed", "lifetime"},
    WeaponKind.HITSCAN: {"damage", "cycle", "reach"},
}


@dataclass(frozen=True)
class WeaponDef:
    title: str
    kind: WeaponKind
    tuning: Mapping[str, float]  # defaults of `WeaponTuning`; any other field is 0, and not tunable
    priority: int  # a frame's free slots fill from the lowest
    damage_taken: tuple[float, ...] = (1,) * len(Frame)  # by each frame
    ammo: tuple[int | None, ...] = (None,) * len(Frame)
    frames: tuple[Frame, ...] = tuple(Frame)  # that may carry it
    energy_use: EnergyUse = EnergyUse.PER_SHOT
    bonus_for: BonusFor = BonusFor.NOTHING

    def __post_init__(self) -> None:
        missing = _NEEDED_TUNING[self.kind] - set(self.tuning)
        if self.bonus_for != BonusFor.NOTHING and "bonus" not in self.tuning:
            missing.add("bonus")
        if self.kind != WeaponKind.HITSCAN and not all(self.ammo[each] for each in self.frames):
            missing.add("ammo")
        if missing:
            raise ValueError(f"the {self.title} needs a value for {', '.join(sorted(missing))}")


class Weapon(KernelEnum):
    """Members are numbered in order. In lower case, their names are those of configs and files."""

    definition: WeaponDef

    def __new__(cls, definition: Any) -> Self:  # once the class is made, `Weapon(number)` looks up
        weapon = int.__new__(cls, len(cls.__members__))
        weapon._value_, weapon.definition = int(weapon), definition
        return weapon

    # fmt: off
    IMPULSE = WeaponDef(
        "Impulse Launcher", WeaponKind.EXPLOSIVE,
        {"damage": 0.5, "cycle": 1.75, "speed": 95, "inherit": 0.75, "lifetime": 5,
         "radius": 7.5, "kick": 2000, "self_kick": 4475},
        priority=0, damage_taken=(1, 0.8, 0.6), ammo=(15, 15, 15),
    )
    CANNON = WeaponDef(
        "Vector Cannon", WeaponKind.BULLET,
        {"damage": 0.0825, "cycle": 0.15, "speed": 750, "inherit": 1, "lifetime": 2,
         "spread": 1.1, "spin_up": 0.5},
        priority=1, damage_taken=(1.2, 1, 0.6), ammo=(100, 150, 200),
    )
    LANCE = WeaponDef(
        "Lance", WeaponKind.HITSCAN,
        {"damage": 0.4, "cycle": 1, "reach": 1000, "energy": 6, "bonus": 1.3},
        priority=2, damage_taken=(1.1, 1.1, 0.7), frames=(Frame.STRIDER,),
        energy_use=EnergyUse.WHOLE_TANK, bonus_for=BonusFor.HEADSHOT,
    )
    SHOCK = WeaponDef(
        "Shock Lance", WeaponKind.HITSCAN,
        {"damage": 0.45, "cycle": 2.5, "kick": 1800, "reach": 16, "energy": 15, "bonus": 3},
        priority=5, energy_use=EnergyUse.PER_HIT, bonus_for=BonusFor.BACKSTAB,
    )
    GRENADE = WeaponDef(
        "Grenade Launcher", WeaponKind.EXPLOSIVE,
        {"damage": 0.4, "cycle": 0.9, "speed": 75, "inherit": 0.85, "lifetime": 10, "radius": 15,
         "kick": 1500, "self_kick": 1500, "gravity": 18.6, "bounce": 0.3, "arming": 0.65},
        priority=4, damage_taken=(1.2, 1, 0.8), ammo=(10, 12, 15),
    )
    MORTAR = WeaponDef(
        "Mortar", WeaponKind.EXPLOSIVE,
        {"damage": 1, "cycle": 2.8, "speed": 76, "inherit": 0.5, "lifetime": 16, "radius": 19,
         "kick": 2500, "self_kick": 2500, "gravity": 10.8, "bounce": 0.15, "arming": 1.5},
        priority=3, damage_taken=(1.3, 1, 0.7), ammo=(None, None, 10), frames=(Frame.BULWARK,),
    )
    # fmt: on


WEAPONS = len(Weapon)
IMPACT = WEAPONS  # in place of a weapon, as the cause of damage
RESPAWN = IMPACT + 1  # as the cause of a death: the respawn key
CAUSE_NAMES = (*(weapon.name.lower() for weapon in Weapon), "impact", "respawn")
DEFINITIONS = tuple(weapon.definition for weapon in Weapon)

# Columns of the definitions, for kernels.
WEAPON_KIND = np.array([each.kind for each in DEFINITIONS])
ENERGY_USE = np.array([each.energy_use for each in DEFINITIONS])
BONUS_FOR = np.array([each.bonus_for for each in DEFINITIONS])


@kernel
def is_hitscan(weapon: int) -> bool:
    return bool(WEAPON_KIND[weapon] == WeaponKind.HITSCAN)


@kernel
def is_explosive(weapon: int) -> bool:
    return bool(WEAPON_KIND[weapon] == WeaponKind.EXPLOSIVE)


@kernel
def is_bullet(weapon: int) -> bool:
    return bool(WEAPON_KIND[weapon] == WeaponKind.BULLET)
