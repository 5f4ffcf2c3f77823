"""The load-test player's choice of weapon: of those that suit the range, the least used."""

from jetfall.client.core.scene import Scene
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.weapons.definitions import WEAPONS, is_bullet, is_hitscan
from jetfall.shared.sim.weapons.firing import carries

_BURST_SHOTS = 8  # of a weapon that spins up
_BURST_COST = 0.5  # of each of those, since few of them hit
_DRAW_WITHIN_M = 50.0  # a short ray is drawn while the target still closes in
_ARMED_SHARE = 0.6  # one that lands a little before it is armed bursts near there
_FLIGHT_S = 1.3  # past arming; no lead holds for longer
_BULLET_RANGE_M = 90.0
_MAX_LEAD = 1.0  # in use, over the next most used; or the longest range would take most shots


class WeaponChoice(Record):
    weapon: int
    shots_left: int  # before the next choice
    loaded_tick: Array[int] = array(WEAPONS)  # as last seen; it grows with each shot
    use: Array[float] = array(WEAPONS)


@kernel
def is_loaded(scene: Scene, weapon: int) -> bool:
    arms = scene.own.arms
    return carries(arms, weapon) and (is_hitscan(weapon) or arms.ammo[weapon] > 0)


@kernel
def _suits(scene: Scene, weapon: int, distance_m: float) -> bool:
    gun = scene.tuning.weapons[weapon]
    if not is_loaded(scene, weapon):
        return False
    if is_hitscan(weapon):
        return distance_m < max(gun.reach, _DRAW_WITHIN_M)
    if is_bullet(weapon):
        return distance_m < _BULLET_RANGE_M
    return gun.arming * _ARMED_SHARE < distance_m / gun.speed < gun.arming + _FLIGHT_S


@kernel
def _most_use_allowed(choice: WeaponChoice) -> float:
    most, second = 0.0, 0.0
    for weapon in range(WEAPONS):
        most, second = max(most, choice.use[weapon]), max(second, min(most, choice.use[weapon]))
    return second + _MAX_LEAD


@kernel
def choose_weapon(choice: WeaponChoice, scene: Scene, distance_m: float) -> int:
    """Weapons reload while put away, so it changes after each shot or burst."""
    arms, weapons = scene.own.arms, scene.tuning.weapons
    has_fired = arms.loaded_tick[arms.weapon] > max(choice.loaded_tick[arms.weapon], scene.own_tick)
    choice.loaded_tick[arms.weapon] = arms.loaded_tick[arms.weapon]
    if has_fired and arms.weapon == choice.weapon and choice.shots_left > 0:  # not an impulse jump
        choice.use[arms.weapon] += _BURST_COST if weapons[arms.weapon].spin_up > 0.0 else 1.0
        choice.shots_left -= 1
    if choice.shots_left > 0 and _suits(scene, choice.weapon, distance_m):
        return choice.weapon
    choice.shots_left, least = 0, _most_use_allowed(choice)
    drawn_tick = scene.own_tick + ticks_in(scene.tuning.match.weapon_switch)
    for weapon in range(WEAPONS):
        is_ready = arms.loaded_tick[weapon] <= drawn_tick
        if is_ready and choice.use[weapon] < least and _suits(scene, weapon, distance_m):
            least, choice.weapon = choice.use[weapon], weapon
            choice.shots_left = _BURST_SHOTS if weapons[weapon].spin_up > 0.0 else 1
    return choice.weapon
