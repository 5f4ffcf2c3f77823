"""Chooses the frame and weapons for a bot's next life, from the tuning in force."""

import math

from jetfall.bots.decision.state import Decision
from jetfall.bots.enums import Role
from jetfall.bots.profiles import Profile, Skill
from jetfall.bots.weapon_model import Supply, TargetView, damage_rate
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.enums import FRAMES
from jetfall.shared.sim.loadout import may_carry
from jetfall.shared.sim.math.rng import hash_random
from jetfall.shared.sim.state import Pawn
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.weapons.definitions import WEAPONS, Weapon, is_hitscan
from jetfall.shared.sim.weapons.firing import carries

# The fights that a loadout is judged by.
_RANGES_M = (8.0, 12.4, 19.0, 30.0, 46.0, 72.0, 110.0, 170.0)
_TARGET_SPEED, _CARRIER_SPEED = 20.0, 50.0

_LEAST_PREFERENCE = 0.1  # so a weapon worth under a tenth of another never takes its slot
_LEAST_JUMP_SPEED = 10.0  # that an impulse jump must add, to earn its weapon a slot
_USUAL_FRAME_BIAS = 1.5
_GUARD_MOBILITY_POWER, _RUNNER_MOBILITY_POWER = 1, 4
OUT_OF_AMMO_SHARE = 0.1
_RNG_OFFSET = 48  # keeps this file's random numbers apart from others'


@kernel
def _weapon_worth(tuning: Tuning, skill: Skill, frame: int, role: int, weapon: int) -> float:
    """Its mean damage rate in this frame's hands, when it has to be drawn or is half reloaded."""
    if not may_carry(frame, weapon):
        return 0.0
    gun, own, total = tuning.weapons[weapon], tuning.frames[frame], 0.0
    supply = Supply(own.ammo[weapon], own.energy, own.energy)
    wait_s = max(tuning.match.weapon_switch + gun.spin_up, 0.5 * gun.cycle)
    speed = _CARRIER_SPEED if role == Role.CHASER else _TARGET_SPEED
    for distance_m in _RANGES_M:
        for target_frame in range(FRAMES):
            for in_mid_air in (False, True):
                target = TargetView(target_frame, distance_m, speed, in_mid_air)
                total += damage_rate(tuning, skill, weapon, target, supply, wait_s)
    return total / (len(_RANGES_M) * FRAMES * 2)


@kernel
def _frame_worth(tuning: Tuning, skill: Skill, frame: int, role: int) -> float:
    """Firepower times the time that it lasts under fire, times a power of its mobility."""
    own, firepower, dealt, taken = tuning.frames[frame], 0.0, 0.0, 1e-9
    for weapon in range(WEAPONS):
        worth = _weapon_worth(tuning, skill, frame, role, weapon)
        firepower = max(firepower, worth)
        dealt, taken = dealt + worth, taken + worth * own.damage_taken[weapon]
    jetting_share = 1.0 if own.recharge >= own.jet_drain else own.recharge / own.jet_drain
    mobility = math.sqrt(own.jet_acceleration * jetting_share * own.run_speed)
    power = _GUARD_MOBILITY_POWER if role == Role.DEFENDER else _RUNNER_MOBILITY_POWER
    return float(firepower * own.health * dealt / taken * mobility**power)


@kernel
def choose_frame(tuning: Tuning, skill: Skill, role: int, usual: int) -> int:
    """The role's usual frame, unless the tuning makes another much better at the job."""
    best, chosen = 0.0, usual
    for frame in range(FRAMES):
        worth = _frame_worth(tuning, skill, frame, role)
        worth *= _USUAL_FRAME_BIAS if frame == usual else 1.0
        if worth > best:
            best, chosen = worth, frame
    return chosen


@kernel
def _needs_impulse_jumps(tuning: Tuning, frame: int, role: int) -> bool:
    own = tuning.frames[frame]
    jump_speed = tuning.weapons[Weapon.IMPULSE].self_kick / own.mass
    can_jump = own.ammo[Weapon.IMPULSE] > 0 and jump_speed > _LEAST_JUMP_SPEED
    return can_jump and (role == Role.ATTACKER or role == Role.WINGMAN)


@kernel
def choose_loadout(
    decision: Decision, profile: Profile, tuning: Tuning, frame: int, life: int
) -> None:
    """Slots are filled by worth times a preference, which is drawn anew for each life.

    So a team carries a mix, and a weapon's share of it rises steadily with its worth.
    """
    chosen, free_slots = 0, tuning.frames[frame].weapon_slots
    if _needs_impulse_jumps(tuning, frame, decision.role) and free_slots > 1:
        chosen, free_slots = 1 << Weapon.IMPULSE, free_slots - 1
    for _ in range(free_slots):
        best, best_bit = 0.0, 0
        for weapon in range(WEAPONS):
            if chosen >> weapon & 1 == 0:
                draw = hash_random(profile.rng_seed, life, _RNG_OFFSET + weapon)
                worth = _weapon_worth(tuning, profile.skill, frame, decision.role, weapon)
                worth *= _LEAST_PREFERENCE + (1.0 - _LEAST_PREFERENCE) * draw
                if worth > best:
                    best, best_bit = worth, 1 << weapon
        chosen |= best_bit
    decision.loadout.frame, decision.loadout.weapons = frame, chosen


@kernel
def ammo_share(pawn: Pawn, tuning: Tuning) -> float:
    """The mean, over the carried weapons that take ammunition, of what is left of a full load."""
    total, count = 0.0, 0
    for weapon in range(WEAPONS):
        full_load = tuning.frames[pawn.body.frame].ammo[weapon]
        if carries(pawn.arms, weapon) and not is_hitscan(weapon) and full_load > 0:
            total, count = total + pawn.arms.ammo[weapon] / full_load, count + 1
    return total / count if count else 1.0
