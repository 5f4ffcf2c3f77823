"""Weapon choice, by utility against the target."""

from jetfall.bots.aim.state import AimState
from jetfall.bots.perception.state import KnownEnemy
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.terrain import clearance
from jetfall.shared.sim.state import Pawn, World
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.weapons.definitions import WEAPONS, Weapon
from jetfall.shared.sim.weapons.firing import carries, has_ammo_or_energy

# By weapon: the ranges in metres at which it is used, and how well it does against a target on
# the ground, one in the air, and one that stands still.
_NEAREST_M = (6.0, 0.0, 90.0, 0.0, 45.0, 100.0)
_FARTHEST_M = (100.0, 100.0, 250.0, 13.0, 100.0, 250.0)
_GROUND_UTILITY = (1.0, 0.6, 0.7, 1.5, 1.05, 1.2)
_AIR_UTILITY = (0.5, 1.0, 0.7, 1.5, 0.2, 0.3)
_STILL_UTILITY = (0.6, 1.0, 0.7, 1.5, 1.3, 1.4)
_STILL_SPEED = 2.0
_HELD_UTILITY = 0.25  # a switch costs time
_AIRBORNE_M = 5.0
_LANCE_CHARGE_SHARE = 0.75
_CHOICE_S = 0.8


@kernel
def _utility(
    pawn: Pawn, tuning: Tuning, weapon: int, distance: float, airborne: bool, still: bool
) -> float:
    if not carries(pawn.arms, weapon) or not has_ammo_or_energy(pawn, tuning, weapon):
        return 0.0
    if not _NEAREST_M[weapon] <= distance <= _FARTHEST_M[weapon]:
        return 0.0
    charge = pawn.body.energy / tuning.frames[pawn.body.frame].energy
    if weapon == Weapon.LANCE and charge < _LANCE_CHARGE_SHARE:
        return 0.0
    utility = _AIR_UTILITY[weapon] if airborne else _GROUND_UTILITY[weapon]
    utility = _STILL_UTILITY[weapon] if still else utility
    return utility + _HELD_UTILITY if weapon == pawn.arms.weapon else utility


@kernel
def _has_round_ready(pawn: Pawn, world: World) -> bool:
    """It would be fired sooner than another weapon could be drawn."""
    fired_tick = pawn.arms.loaded_tick[Weapon.IMPULSE] + 1
    drawn_tick = world.tick + ticks_in(world.tuning.match.weapon_switch)
    return pawn.arms.weapon == Weapon.IMPULSE and fired_tick < drawn_tick


@kernel
def choose_weapon(
    aim: AimState, world: World, arena: Arena, pawn: Pawn, target: KnownEnemy
) -> bool:
    """Returns whether the chosen weapon is of use against the target."""
    distance = length(target.position - pawn.body.position)
    if world.tick >= aim.weapon_tick:
        airborne = not target.grounded and clearance(arena, target.position) > _AIRBORNE_M
        still = target.grounded and length(target.velocity) < _STILL_SPEED
        still = still and not _has_round_ready(pawn, world)
        soon = target.position - pawn.body.position + target.velocity - pawn.body.velocity
        best, aim.weapon = 0.0, pawn.arms.weapon
        for weapon in range(WEAPONS):
            utility = _utility(pawn, world.tuning, weapon, distance, airborne, still)
            # A grenade would not arm in time on a target that the bot will be upon in a second.
            closing = weapon == Weapon.GRENADE and still and length(soon) < _NEAREST_M[weapon]
            if utility > best and (weapon == pawn.arms.weapon or not closing):
                best, aim.weapon = utility, weapon
        aim.weapon_tick = world.tick + ticks_in(_CHOICE_S)
    return _utility(pawn, world.tuning, aim.weapon, distance, False, False) > 0.0
