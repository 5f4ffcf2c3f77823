"""Estimates what a weapon is worth against a target, from the tuning in force.

Errors are taken to be normal, with a standard deviation in metres at the target.
"""

import math
from typing import NamedTuple

from jetfall.bots.intercept import NO_SOLUTION
from jetfall.bots.profiles import Skill
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.tuning import Tuning, WeaponTuning
from jetfall.shared.sim.weapons.definitions import (
    BONUS_FOR,
    ENERGY_USE,
    EnergyUse,
    is_explosive,
    is_hitscan,
)

_EVEN_DEVIATION = 1.0 / math.sqrt(3.0)  # of an even draw from -1 to 1
_RADIANS_PER_DEGREE = math.pi / 180.0
_SWERVE = 15.0  # m/s², of a moving target, in a direction that cannot be foreseen
_SWERVING_SPEED = 10.0  # a slower target swerves less
_GRAZING_SLOPE = 0.2  # at which a straight shot usually meets the ground
_LANDING_CHANCE = 0.2  # that a target in mid-air comes down in time for a splash
_BONUS_CHANCE = (0.0, 0.2, 0.33)  # of a hit, by `BonusFor`
_LEAST_HITS = 1.7  # from the rounds that are left; at worse odds, they are kept
_LEAST_KILLS = 1.3  # the same in targets' healths, so that a heavy shell is fired at longer odds
_FEW_ROUNDS = 6  # with fewer it is no more sparing, so that the last are fired too
_TANK_WORTH = 0.008  # the damage for which a bot gives up a full tank
_BURST_S = 2.0
_RECOVERY_S = 0.5  # after a burst, until the next can begin


class TargetView(NamedTuple):
    frame: int
    distance_m: float
    speed: float
    in_mid_air: bool  # when the shot arrives


class Supply(NamedTuple):
    """What the shooter has to fire one weapon with."""

    rounds: int
    energy: float
    tank: float


@kernel
def flight_s(gun: WeaponTuning, weapon: int, distance_m: float) -> float:
    """Over level ground, on the low arc, or NO_SOLUTION."""
    if is_hitscan(weapon):
        return 0.0 if distance_m < gun.reach else NO_SOLUTION
    reach_share = distance_m * gun.gravity / (gun.speed * gun.speed)  # sin 2θ
    if reach_share >= 1.0:
        return NO_SOLUTION
    cosine = math.sqrt(0.5 + 0.5 * math.sqrt(1.0 - reach_share * reach_share))
    seconds = distance_m / (gun.speed * cosine)
    return seconds if seconds < gun.lifetime else NO_SOLUTION


@kernel
def _chance_within(half_width_m: float, variance: float) -> float:
    """Close to erf(half_width / sqrt(2·variance)), and the same on every machine."""
    return half_width_m / math.sqrt(half_width_m * half_width_m + 0.5 * math.pi * variance)


@kernel
def _motion_variance(skill: Skill, target: TargetView, seconds: float) -> float:
    """Of the target about the place where it is expected."""
    misjudged_m = _EVEN_DEVIATION * skill.lead_error * target.speed * seconds
    unseen_s = seconds + skill.reaction_s
    swerve_m = 0.5 * _SWERVE * min(1.0, target.speed / _SWERVING_SPEED) * unseen_s * unseen_s
    return misjudged_m * misjudged_m + swerve_m * swerve_m


@kernel
def _hit_chance(
    tuning: Tuning, skill: Skill, weapon: int, target: TargetView
) -> tuple[float, float]:
    """The chances of a direct hit, and of a splash in its place."""
    gun, body = tuning.weapons[weapon], tuning.frames[target.frame]
    seconds = flight_s(gun, weapon, target.distance_m)
    if seconds == NO_SOLUTION or target.distance_m < gun.radius:
        return 0.0, 0.0
    metres_per_degree = _EVEN_DEVIATION * _RADIANS_PER_DEGREE * target.distance_m
    aim = (skill.aim_error_degrees**2 + gun.spread**2) * metres_per_degree**2
    motion = _motion_variance(skill, target, max(seconds, gun.arming))
    direct = _chance_within(0.5 * body.width, aim + motion)
    direct *= _chance_within(0.5 * body.height, aim + motion) * (seconds >= gun.arming)
    if not is_explosive(weapon):
        return direct, 0.0
    slope = _GRAZING_SLOPE + 0.5 * gun.gravity * seconds / gun.speed
    bounce_m = gun.speed * gun.bounce * max(0.0, gun.arming - seconds)
    along = aim / (slope * slope) + motion + bounce_m * bounce_m
    reach_m = gun.radius + 0.5 * body.width
    splash = _chance_within(reach_m, aim + motion) * _chance_within(reach_m, along)
    return direct, max(0.0, splash * (_LANDING_CHANCE if target.in_mid_air else 1.0) - direct)


@kernel
def shot_worth(
    tuning: Tuning, skill: Skill, weapon: int, target: TargetView, supply: Supply
) -> float:
    """The expected damage of one shot, less the worth of what it uses up. Never under 0."""
    gun, body = tuning.weapons[weapon], tuning.frames[target.frame]
    if supply.energy < gun.energy if is_hitscan(weapon) else supply.rounds == 0:
        return 0.0
    direct, splash = _hit_chance(tuning, skill, weapon, target)
    damage, energy = gun.damage * body.damage_taken[weapon], gun.energy
    if ENERGY_USE[weapon] == EnergyUse.WHOLE_TANK:
        damage, energy = damage * (supply.energy / supply.tank) ** 2, supply.energy
    elif ENERGY_USE[weapon] == EnergyUse.PER_HIT:
        energy *= direct
    splash_share = (1.0 + 2.0 * tuning.match.splash_edge) / 3.0  # the mean over the disc
    bonus_chance = _BONUS_CHANCE[BONUS_FOR[weapon]]
    expected = (
        direct * (1.0 - bonus_chance) * min(damage, body.health)
        + direct * bonus_chance * min(damage * gun.bonus, body.health)
        + splash * min(damage * splash_share, body.health)
    )
    if is_hitscan(weapon):
        return max(0.0, expected - _TANK_WORTH * energy / supply.tank)
    least_hits = min(_LEAST_HITS, _LEAST_KILLS * body.health / max(damage, 1e-9))
    least_chance = least_hits / max(supply.rounds, _FEW_ROUNDS)
    return expected if direct + splash > least_chance else 0.0


@kernel
def damage_rate(
    tuning: Tuning, skill: Skill, weapon: int, target: TargetView, supply: Supply, wait_s: float
) -> float:
    """Worth for each second, of one shot or a burst, if the first shot is `wait_s` away."""
    gun, most_shots = tuning.weapons[weapon], float(supply.rounds)
    if is_hitscan(weapon):
        takes_all = ENERGY_USE[weapon] == EnergyUse.WHOLE_TANK
        most_shots = 1.0 if takes_all else supply.energy / max(gun.energy, 1e-3)
    more = max(0.0, min(most_shots - 1.0, (_BURST_S - wait_s) / gun.cycle))
    single_s = wait_s + _RECOVERY_S
    shots_per_s = max(1.0 / single_s, (1.0 + more) / (single_s + more * gun.cycle))
    return shots_per_s * shot_worth(tuning, skill, weapon, target, supply)
