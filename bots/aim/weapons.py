"""Weapon choice, by utility against the target."""

import numpy as np

from jetfall.bots.aim.state import AimState
from jetfall.bots.perception.state import KnownEnemy
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.terrain import clearance
from jetfall.shared.sim.state import Pawn, World
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.weapons.definitions import (
    DEFINITIONS,
    ENERGY_USE,
    WEAPONS,
    BotUse,
    EnergyUse,
    is_explosive,
)
from jetfall.shared.sim.weapons.firing import carries, has_ammo_or_energy

_BOT_USE = np.array([each.bot_use for each in DEFINITIONS], [*BotUse.__annotations__.items()])
_STILL_SPEED = 2.0
_HELD_UTILITY = 0.25  # a switch costs time
_AIRBORNE_M = 5.0
_LEAST_CHARGE_SHARE = 0.75  # for a shot that takes the whole tank
_CHOICE_S = 0.8


@kernel
def _utility(
    pawn: Pawn, tuning: Tuning, weapon: int, distance: float, airborne: bool, still: bool
) -> float:
    if not carries(pawn.arms, weapon) or not has_ammo_or_energy(pawn, tuning, weapon):
        return 0.0
    use = _BOT_USE[weapon]
    if not use.nearest_m <= distance <= use.farthest_m:
        return 0.0
    charge = pawn.body.energy / tuning.frames[pawn.body.frame].energy
    if ENERGY_USE[weapon] == EnergyUse.WHOLE_TANK and charge < _LEAST_CHARGE_SHARE:
        return 0.0
    utility: float = use.standing_still if still else use.in_air if airborne else use.on_ground
    return utility + _HELD_UTILITY if weapon == pawn.arms.weapon else utility


@kernel
def is_rocket(tuning: Tuning, weapon: int) -> bool:
    """An explosive that flies straight."""
    return is_explosive(weapon) and tuning.weapons[weapon].gravity == 0.0


@kernel
def _has_rocket_ready(pawn: Pawn, world: World) -> bool:
    """It would be fired sooner than another weapon could be drawn."""
    fired_tick = pawn.arms.loaded_tick[pawn.arms.weapon] + 1
    drawn_tick = world.tick + ticks_in(world.tuning.match.weapon_switch)
    return is_rocket(world.tuning, pawn.arms.weapon) and fired_tick < drawn_tick


@kernel
def choose_weapon(
    aim: AimState, world: World, arena: Arena, pawn: Pawn, target: KnownEnemy
) -> bool:
    """Returns whether the chosen weapon is of use against the target."""
    distance = length(target.position - pawn.body.position)
    if world.tick >= aim.weapon_tick:
        airborne = not target.grounded and clearance(arena, target.position) > _AIRBORNE_M
        still = target.grounded and length(target.velocity) < _STILL_SPEED
        still = still and not _has_rocket_ready(pawn, world)
        soon = target.position - pawn.body.position + target.velocity - pawn.body.velocity
        best, aim.weapon = 0.0, pawn.arms.weapon
        for weapon in range(WEAPONS):
            utility = _utility(pawn, world.tuning, weapon, distance, airborne, still)
            use = _BOT_USE[weapon]
            closing = use.looks_ahead and still and length(soon) < use.nearest_m
            if utility > best and (weapon == pawn.arms.weapon or not closing):
                best, aim.weapon = utility, weapon
        aim.weapon_tick = world.tick + ticks_in(_CHOICE_S)
    return _utility(pawn, world.tuning, aim.weapon, distance, False, False) > 0.0
