"""Aims at the target and pulls the trigger, with a person's reaction time and aim error."""

import math

from jetfall.bots.aim.state import AimState
from jetfall.bots.aim.view import STEPS_PER_DEGREE, turn_view
from jetfall.bots.decision.state import Decision
from jetfall.bots.enums import Engagement, Intention, Manoeuvre
from jetfall.bots.intercept import MID_AIR_M, NO_SOLUTION, intercept
from jetfall.bots.nav.reachability import on_floor
from jetfall.bots.perception.state import KnownEnemy, Perception
from jetfall.bots.perception.targets import is_marked
from jetfall.bots.profiles import Profile, Skill
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.math.angles import pitch_of, yaw_of
from jetfall.shared.sim.math.rng import hash_random
from jetfall.shared.sim.math.vectors import UP, length
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import trace
from jetfall.shared.sim.physics.movement import eye_of
from jetfall.shared.sim.state import Input, Pawn, World
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.weapons.definitions import is_explosive

_SURE_HIT_S = 0.2
_RAISE_TICKS = 10  # it looks at the target this long before the weapon is loaded
_NOISE_TICKS = 12  # an error of aim lasts this long
_SPOT_TICKS = 16
_RUN_IN_M = 80.0
_RUN_IN_SPEED = 18.0


@kernel
def _aim_noise(rng_seed: int, tick: int, axis: int) -> float:
    """Drifts smoothly, with the spread of an even draw from -1 to 1."""
    interval, late = tick // _NOISE_TICKS, tick % _NOISE_TICKS / _NOISE_TICKS
    before, after = (
        2.0 * hash_random(rng_seed, interval, axis) - 1.0,
        2.0 * hash_random(rng_seed, interval + 1, axis) - 1.0,
    )
    return before * math.sqrt(1.0 - late) + after * math.sqrt(late)


@kernel
def aim_error(profile: Profile, tick: int) -> tuple[int, int]:
    """In yaw and in pitch."""
    error, rng_seed = profile.skill.aim_error_degrees * STEPS_PER_DEGREE, profile.rng_seed
    return int(error * _aim_noise(rng_seed, tick, 1)), int(error * _aim_noise(rng_seed, tick, 2))


@kernel
def judged_velocity(profile: Profile, target: KnownEnemy, tick: int) -> Vec3:
    error = profile.skill.lead_error * _aim_noise(profile.rng_seed, tick, 0)
    return target.velocity * (1.0 + error)


@kernel
def has_reacted(skill: Skill, perception: Perception, tick: int) -> bool:
    return tick >= perception.acquired_tick + ticks_in(skill.reaction_s)


@kernel
def _shot_is_safe(world: World, arena: Arena, pawn: Pawn, weapon: int, point: Vec3) -> bool:
    """It gets most of the way, and does not burst in the shooter's face."""
    gun, eye = world.tuning.weapons[weapon], eye_of(pawn.body, world.tuning)
    if not is_explosive(weapon):
        return True
    distance = length(point - eye)
    free_m = distance * trace(arena, eye, point).fraction
    return free_m > gun.radius and (gun.gravity > 0.0 or free_m > distance - gun.radius)


@kernel
def _is_better_kept(arena: Arena, weapon: int, point: Vec3, seconds: float) -> bool:
    """An explosive at a target in mid-air seldom hits, so it is kept for the landing."""
    if not is_explosive(weapon) or seconds < _SURE_HIT_S:
        return False
    return point.z - on_floor(arena, point + UP).z > MID_AIR_M


@kernel
def holds_fire(decision: Decision, pawn: Pawn) -> bool:
    """A bot that travels, or is about to touch a flag at speed, needs its view for steering."""
    if (
        decision.style.in_transit
        or decision.goal.direct
        or decision.combat.engagement != Engagement.ENGAGE
    ):
        return True
    if decision.slot.waits or (
        decision.combat.active and decision.combat.manoeuvre == Manoeuvre.EXTEND
    ):
        return True
    if decision.goal.touch_m == 0.0 or decision.intention == Intention.ESCORT:
        return False
    is_near = length(decision.goal.position - pawn.body.position) < _RUN_IN_M
    return is_near and length(pawn.body.velocity) > _RUN_IN_SPEED


@kernel
def spot_button(perception: Perception, world: World) -> int:
    is_due = world.tick % _SPOT_TICKS == 0
    return Button.SPOT if is_due and not is_marked(world, perception.target) else 0


@kernel
def fire_at(
    aim: AimState,
    profile: Profile,
    perception: Perception,
    target: KnownEnemy,
    world: World,
    arena: Arena,
    pawn: Pawn,
    cmd: Input,
) -> int:
    """Turn the view to the target, if the weapon is nearly ready. Returns FIRE or 0."""
    skill, weapon, tick = profile.skill, aim.weapon, world.tick
    loaded_tick = max(pawn.arms.loaded_tick[weapon], pawn.arms.drawn_tick)
    if loaded_tick > tick + _RAISE_TICKS:
        return 0
    target.velocity = judged_velocity(profile, target, tick)
    body = scratch_copy(pawn.body)
    body.position += body.velocity * TICK_S  # a shot leaves after this tick's move
    direction, point, seconds = intercept(body, target, world.tuning, arena, weapon)
    if seconds == NO_SOLUTION:
        return 0
    across, up = aim_error(profile, tick)
    yaw, pitch = yaw_of(direction) + across, pitch_of(direction) + up
    aim.aiming, aim.view_yaw = True, yaw
    ready = turn_view(skill, cmd, yaw, pitch) and has_reacted(skill, perception, tick)
    ready = ready and not _is_better_kept(arena, weapon, point, seconds)
    spins = world.tuning.weapons[weapon].spin_up > 0.0
    if ready and (spins or tick >= loaded_tick) and weapon == pawn.arms.weapon:
        return Button.FIRE if _shot_is_safe(world, arena, pawn, weapon, point) else 0
    return 0
