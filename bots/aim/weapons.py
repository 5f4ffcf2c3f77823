"""Weapon choice: the one that is expected to do the target most harm, soonest."""

from jetfall.bots.aim.state import AimState
from jetfall.bots.intercept import MID_AIR_M, fall_m
from jetfall.bots.perception.state import KnownEnemy
from jetfall.bots.profiles import Skill
from jetfall.bots.weapon_model import Supply, TargetView, damage_rate, flight_s, shot_worth
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.terrain import clearance
from jetfall.shared.sim.state import Pawn, World
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.weapons.definitions import WEAPONS, is_explosive
from jetfall.shared.sim.weapons.firing import carries

_HELD_BIAS = 1.15  # so that a near tie causes no switch
_CHOICE_S = 0.25
_LOOKAHEAD_S = 0.6  # beyond this, the range is not worth predicting


@kernel
def _supply(pawn: Pawn, tuning: Tuning, weapon: int) -> Supply:
    return Supply(pawn.arms.ammo[weapon], pawn.body.energy, tuning.frames[pawn.body.frame].energy)


@kernel
def _view(
    tuning: Tuning, arena: Arena, pawn: Pawn, target: KnownEnemy, weapon: int, wait_s: float
) -> TargetView:
    """The target as it will be for a shot that is fired `wait_s` from now."""
    offset = target.position - pawn.body.position + (target.velocity - pawn.body.velocity) * wait_s
    distance, in_mid_air = length(offset), False
    if is_explosive(weapon) and not target.grounded:
        seconds = wait_s + max(0.0, flight_s(tuning.weapons[weapon], weapon, distance))
        height_m = clearance(arena, target.position + target.velocity * seconds)
        in_mid_air = height_m - fall_m(tuning, seconds) > MID_AIR_M
    return TargetView(target.frame, distance, length(target.velocity), in_mid_air)


@kernel
def _wait_s(world: World, pawn: Pawn, weapon: int) -> float:
    """Until the weapon could fire."""
    arms, tuning = pawn.arms, world.tuning
    drawn_s, spin_s = tuning.match.weapon_switch, tuning.weapons[weapon].spin_up
    if weapon == arms.weapon:
        drawn_s = max(0, arms.drawn_tick - world.tick) * TICK_S
        spin_s = max(0.0, spin_s - arms.spin_ticks * TICK_S)
    return max(drawn_s + spin_s, (arms.loaded_tick[weapon] - world.tick) * TICK_S)


@kernel
def _best_weapon(skill: Skill, world: World, arena: Arena, pawn: Pawn, target: KnownEnemy) -> int:
    tuning, best, chosen = world.tuning, 0.0, pawn.arms.weapon
    for weapon in range(WEAPONS):
        if carries(pawn.arms, weapon):
            wait_s = _wait_s(world, pawn, weapon)
            view = _view(tuning, arena, pawn, target, weapon, min(wait_s, _LOOKAHEAD_S))
            rate = damage_rate(tuning, skill, weapon, view, _supply(pawn, tuning, weapon), wait_s)
            rate *= _HELD_BIAS if weapon == pawn.arms.weapon else 1.0
            if rate > best:
                best, chosen = rate, weapon
    return chosen


@kernel
def choose_weapon(
    aim: AimState, skill: Skill, world: World, arena: Arena, pawn: Pawn, target: KnownEnemy
) -> bool:
    """Returns whether a shot of the chosen weapon is worth firing."""
    tuning = world.tuning
    if world.tick >= aim.weapon_tick:
        aim.weapon = _best_weapon(skill, world, arena, pawn, target)
        switch_s = tuning.match.weapon_switch * (aim.weapon != pawn.arms.weapon)
        aim.weapon_tick = world.tick + ticks_in(switch_s + _CHOICE_S)
    view = _view(tuning, arena, pawn, target, aim.weapon, 0.0)
    return shot_worth(tuning, skill, aim.weapon, view, _supply(pawn, tuning, aim.weapon)) > 0.0
