"""Weapons and stations in words."""

import math

from jetfall.shared.sim.enums import Frame
from jetfall.shared.sim.tuning import Tuning, WeaponTuning
from jetfall.shared.sim.weapons.definitions import (
    DEFINITIONS,
    BonusFor,
    EnergyUse,
    WeaponDef,
    WeaponKind,
)

_ENERGY_USES = {
    EnergyUse.PER_SHOT: "A shot costs {:g} energy.",
    EnergyUse.PER_HIT: "A hit costs {:g} energy.",
    EnergyUse.WHOLE_TANK: "Takes all your energy, and is weak without a full tank.",
}
_BONUSES = {BonusFor.HEADSHOT: "to the head", BonusFor.BACKSTAB: "from behind"}


def describe_weapon(tuning: Tuning, weapon: int, frame: int) -> str:
    """In the hands of this frame."""
    definition, gun = DEFINITIONS[weapon], tuning.weapons[weapon]
    if definition.kind == WeaponKind.HITSCAN:
        parts = _hitscan_parts(definition, gun)
    else:
        parts = _projectile_parts(definition, gun)
    parts.append(f"Fires every {gun.cycle:g} s.")
    if frame not in definition.frames:
        parts.append(f"Only for a {' or '.join(each.label for each in definition.frames)}.")
    elif definition.kind != WeaponKind.HITSCAN:
        parts.append(f"{tuning.frames[frame].ammo[weapon]} rounds.")
    kills = ", ".join(f"{each.label} {_hits_to_kill(tuning, weapon, each)}" for each in Frame)
    return f"{definition.title}: {' '.join(parts)} Direct hits to kill: {kills}."


def describe_station(tuning: Tuning, frame: int) -> str:
    rules = tuning.match
    text = f"Stand within {rules.station_reach:g} m of a station at your base to rearm"
    if not rules.station_repair:
        return f"{text}."
    return f"{text}, and be repaired in {tuning.frames[frame].health / rules.station_repair:.1f} s."


def _hitscan_parts(definition: WeaponDef, gun: WeaponTuning) -> list[str]:
    parts = [f"Hits at once, up to {gun.reach:g} m away."]
    if definition.bonus_for in _BONUSES and gun.bonus > 1:
        parts.append(f"Does {gun.bonus:g} times the damage {_BONUSES[definition.bonus_for]}.")
    return [*parts, _ENERGY_USES[definition.energy_use].format(gun.energy)]


def _projectile_parts(definition: WeaponDef, gun: WeaponTuning) -> list[str]:
    parts = [f"{'Arcs' if gun.gravity else 'Flies straight'} at {gun.speed:g} m/s."]
    if gun.spin_up:
        parts.append(f"Spins up for {gun.spin_up:g} s.")
    if gun.arming:
        parts.append(f"Bounces for the first {gun.arming:g} s.")
    if definition.kind == WeaponKind.EXPLOSIVE:
        parts.append(f"Its blast hurts within {gun.radius:g} m, and hurts you too.")
    return parts


def _hits_to_kill(tuning: Tuning, weapon: int, frame: int) -> str:
    victim = tuning.frames[frame]
    damage = tuning.weapons[weapon].damage * victim.damage_taken[weapon]
    return str(math.ceil(victim.health / damage - 1e-9)) if damage else "never"
