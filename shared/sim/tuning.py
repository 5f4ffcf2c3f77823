"""The one table of tuning values. Config checks, sliders and docs derive from it."""

from typing import Any, NamedTuple

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.limits import MAX_REWIND_TICKS, TICK_S
from jetfall.shared.sim.enums import FRAMES
from jetfall.shared.sim.math.vectors import nearest_int
from jetfall.shared.sim.weapons.definitions import WEAPONS

MAX_AIR_TICKS = 15  # a body stops counting here
BY_WEAPON = None  # in place of a default that each weapon's definition gives


class TuningSpec(NamedTuple):
    """In `FrameTuning`, `default` has one value for each frame."""

    default: Any
    low: float
    high: float
    unit: str
    meaning: str
    items: int = WEAPONS  # of an array field


def tunable(default: Any, low: float, high: float, unit: str, meaning: str) -> Any:
    return TuningSpec(default, low, high, unit, meaning)


class MovementTuning(Record):
    gravity: float = tunable(26.9, 1, 60, "m/s²", "Pull on players and flags")
    top_speed: float = tunable(150, 20, 150, "m/s", "Cap on total speed")
    rise_decay_above: float = tunable(21, 0, 150, "m/s", "Upward speed that starts to decay in air")
    top_rise: float = tunable(52, 5, 150, "m/s", "Cap on upward speed")
    runnable_slope: float = tunable(63, 10, 80, "°", "Steepest slope with traction")
    crease_angle: float = tunable(15, 0, 45, "°", "Creases under this cost no speed")
    jet_start_energy: float = tunable(3, 0, 30, "energy", "Needed to light the jets")
    forward_jet_delay: int = tunable(9, 0, MAX_AIR_TICKS, "ticks", "Air time before forward thrust")
    hop_ticks: int = tunable(3, 0, MAX_AIR_TICKS, "ticks", "Air time with weakened lateral thrust")
    hop_lateral_scale: float = tunable(0.4, 0, 1, "", "Lateral thrust during that time")
    lateral_full_below: float = tunable(35, 0, 150, "m/s", "Lateral control is whole below this")
    lateral_floor_at: float = tunable(75, 1, 150, "m/s", "Lateral control reaches its floor here")
    impact_air_ticks: int = tunable(8, 0, MAX_AIR_TICKS, "ticks", "Air time before an impact hurts")
    impact_speed: float = tunable(45, 5, 150, "m/s", "Speed into a surface that starts to hurt")


class FrameTuning(Record):
    mass: float = tunable((90, 130, 180), 20, 1000, "kg", "Divides every kick")
    health: float = tunable((0.66, 1.1, 1.32), 0.1, 20, "health", "Full health")
    energy: float = tunable((60, 80, 110), 10, 500, "energy", "Full tank")
    recharge: float = tunable((8, 8, 8), 0, 100, "energy/s", "Also while jetting")
    jet_acceleration: float = tunable((37.3, 33.8, 29.6), 0, 100, "m/s²", "Thrust")
    jet_drain: float = tunable((28.1, 34.4, 39.1), 0, 200, "energy/s", "Cost of thrust")
    horizontal_jet_share: float = tunable((0.6, 0.5, 0.6), 0, 1, "", "Largest horizontal share")
    forward_jet_fade: float = tunable((30, 25, 20), 1, 150, "m/s", "Forward share is zero here")
    lateral_jet_control: float = tunable((1.1, 0.72, 0.48), 0, 2, "", "Scales the share across")
    lateral_jet_floor: float = tunable((0.75, 0.55, 0.35), 0, 2, "", "The same at high speed")
    lateral_energy_discount: float = tunable((0, 0, 0), 0, 1, "", "Off the cost of lateral thrust")
    rise_decay: float = tunable((0.35, 0.23, 0.18), 0, 5, "1/s", "Decay of fast upward speed")
    run_acceleration: float = tunable((55, 46, 40), 1, 200, "m/s²", "Also the braking")
    run_speed: float = tunable((15, 12, 7.5), 1, 40, "m/s", "Forward")
    side_speed: float = tunable((13, 10, 5), 1, 40, "m/s", "Sideways and back")
    jump_speed: float = tunable((8.3, 8.5, 8.3), 0, 30, "m/s", "Upward")
    impact_damage: float = tunable((0.0022, 0.0023, 0.003), 0, 0.1, "health·s/m", "Into a surface")
    width: float = tunable((1.2, 1.45, 1.63), 0.5, 3, "m", "Body width")
    height: float = tunable((2.3, 2.4, 2.6), 1, 4, "m", "Body height")
    weapon_slots: int = tunable((3, 4, 5), 1, WEAPONS, "", "Weapons carried")
    damage_taken: Array[float] = tunable(BY_WEAPON, 0, 5, "", "Scales damage from this weapon")
    ammo: Array[int] = tunable(BY_WEAPON, 0, 999, "rounds", "Full load")


class WeaponTuning(Record):
    damage: float = tunable(BY_WEAPON, 0, 5, "health", "Of a direct hit")
    cycle: float = tunable(BY_WEAPON, 0.1, 10, "s", "Between shots")
    speed: float = tunable(BY_WEAPON, 10, 1000, "m/s", "At the muzzle")
    inherit: float = tunable(BY_WEAPON, 0, 1, "", "Of the shooter's velocity")
    lifetime: float = tunable(BY_WEAPON, 0.2, 20, "s", "Of a shot")
    radius: float = tunable(BY_WEAPON, 0.5, 50, "m", "Of the splash")
    kick: float = tunable(BY_WEAPON, 0, 10000, "N·s", "On others")
    self_kick: float = tunable(BY_WEAPON, 0, 10000, "N·s", "On the shooter")
    gravity: float = tunable(BY_WEAPON, 0, 60, "m/s²", "Pull on a shot")
    bounce: float = tunable(BY_WEAPON, 0, 1, "", "Speed kept in a bounce")
    arming: float = tunable(BY_WEAPON, 0, 5, "s", "Until a shot can explode")
    spread: float = tunable(BY_WEAPON, 0, 10, "°", "To either side")
    spin_up: float = tunable(BY_WEAPON, 0, 2, "s", "Before the first shot")
    reach: float = tunable(BY_WEAPON, 1, 2000, "m", "Range of a hitscan shot")
    energy: float = tunable(BY_WEAPON, 0, 100, "energy", "Needed to fire")
    bonus: float = tunable(BY_WEAPON, 1, 10, "", "For a headshot or backstab, by weapon")


class MatchTuning(Record):
    capture_limit: int = tunable(5, 1, 100, "", "Captures that end a match")
    time_limit: float = tunable(1200, 5, 36000, "s", "Length of a match")
    overtime: float = tunable(
        0.15, 0, 1, "", "Longest overtime after a tie, as a share of the time limit; 0 for none"
    )
    warm_up: float = tunable(10, 0, 600, "s", "Before a match")
    intermission: float = tunable(12, 1, 600, "s", "Scoreboard after a match")
    respawn: float = tunable(3, 0.1, 60, "s", "Time dead")
    respawn_hold: float = tunable(1.5, 0, 30, "s", "Time to hold the respawn key")
    respawn_penalty: float = tunable(4, 0, 60, "s", "Extra time dead after the respawn key")
    protection: float = tunable(2, 0, 30, "s", "After a respawn, or until firing")
    friendly_fire: int = tunable(0, 0, 1, "", "1 lets teammates harm each other")
    weapon_switch: float = tunable(0.5, 0, 5, "s", "Time to change weapon")
    projectile_rewind: int = tunable(
        MAX_REWIND_TICKS, 0, MAX_REWIND_TICKS, "ticks", "Most lag compensation for a projectile"
    )
    splash_edge: float = tunable(0.12, 0, 1, "", "Damage at the edge of a splash")
    flag_touch: float = tunable(3, 0.5, 10, "m", "Reach for a flag")
    flag_return: float = tunable(45, 1, 600, "s", "Until a dropped flag goes home")
    flag_throw: float = tunable(20, 0, 60, "m/s", "Added to the carrier's velocity")
    station_reach: float = tunable(3, 1, 20, "m", "Reach of a station")
    station_repair: float = tunable(0.5, 0, 20, "health/s", "Repair at a station")
    spot_time: float = tunable(5, 0, 60, "s", "Life of a mark")
    spot_reach: float = tunable(600, 10, 2000, "m", "Farthest enemy that can be marked")
    spawn_distance: float = tunable(110, 20, 500, "m", "From the action, in all modes but CTF")
    resupply: float = tunable(20, 0, 600, "s", "Between refills of ammunition there; 0 for none")


class PointsTuning(Record):
    kill: int = tunable(2, 0, 1000, "", "For a kill")
    assist: int = tunable(1, 0, 1000, "", "For recent damage to an enemy whom another kills")
    grab: int = tunable(2, 0, 1000, "", "For taking a flag from its stand")
    flag_return: int = tunable(3, 0, 1000, "", "For returning the team's flag")
    capture: int = tunable(15, 0, 1000, "", "For a capture")
    rabbit_second: int = tunable(1, 0, 1000, "", "For each second as the rabbit")
    enemy_death: int = tunable(1, 0, 1000, "", "To a team in deathmatch, when an enemy dies")


class DeathmatchTuning(Record):
    limit_per_player: int = tunable(5, 1, 1000, "", "Times the players, the score that wins")
    kill_heal: float = tunable(0.35, 0, 1, "", "Share of full health that a kill gives back")


class RabbitTuning(Record):
    score_limit: int = tunable(100, 1, 100000, "", "A player's score that wins")
    grab_heal: float = tunable(1, 0, 1, "", "Share of full health that a new rabbit gets back")
    drain: float = tunable(
        0.05, 0, 1, "1/s", "Share of full health that the flag costs its carrier"
    )
    drain_floor: float = tunable(0.15, 0.01, 1, "", "Share of full health at which that stops")
    head_start: float = tunable(2, 0, 30, "s", "A new rabbit's protection, or until firing")
    redeploy_distance: float = tunable(
        100, 20, 5000, "m", "From the flag, for a chaser to redeploy"
    )
    redeploy_wait: float = tunable(6, 1, 600, "s", "From a spawn, until a chaser may redeploy")


class Tuning(Record):
    movement: MovementTuning
    match: MatchTuning
    points: PointsTuning
    deathmatch: DeathmatchTuning
    rabbit: RabbitTuning
    frames: Array[FrameTuning] = array(FRAMES)
    weapons: Array[WeaponTuning] = array(WEAPONS)


@kernel
def ticks_in(seconds: float) -> int:
    return nearest_int(seconds / TICK_S)
