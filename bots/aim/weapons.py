"""Weapon choice, aim and trigger, with a person's reaction time, aim error and turn rate."""

import math

from jetfall.bots.enums import Engagement, Intention, Manoeuvre
from jetfall.bots.intercept import NO_SOLUTION, intercept
from jetfall.bots.nav.reachability import on_floor
from jetfall.bots.perception.targets import estimated_position, is_marked
from jetfall.bots.policy.actions import override_weapon
from jetfall.bots.state import Bot, KnownEnemy, TeamState
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.angles import QUARTER_TURN, TURN, pitch_of, signed_angle, yaw_of
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.chance import draw
from jetfall.shared.sim.codes import NOBODY, WEAPONS, Button, Weapon
from jetfall.shared.sim.collision import trace
from jetfall.shared.sim.movement import eye_of
from jetfall.shared.sim.state import Input, Pawn, World
from jetfall.shared.sim.terrain import clearance
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.vectors import UP, length, lerp
from jetfall.shared.sim.weapons import can_pay_for, carries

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
_MID_AIR_M = 4.0
_SURE_HIT_S = 0.2
_LANCE_CHARGE_SHARE = 0.75
_CHOICE_S = 0.8
_RAISE_TICKS = 10  # it looks at the target this long before the weapon is loaded
_NOISE_TICKS = 12  # an error of aim lasts this long
_ON_TARGET = TURN // 180
_STEPS_PER_DEGREE = TURN / 360.0
_SPOT_TICKS = 16
_RUN_IN_M = 80.0
_RUN_IN_SPEED = 18.0


@kernel
def _utility(
    pawn: Pawn, tuning: Tuning, weapon: int, distance: float, airborne: bool, still: bool
) -> float:
    if not carries(pawn.arms, weapon) or not can_pay_for(pawn, tuning, weapon):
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
def _choose_weapon(bot: Bot, world: World, arena: Arena, pawn: Pawn, target: KnownEnemy) -> bool:
    """Returns whether the chosen weapon is of use against the target."""
    aim_state, distance = bot.aim_state, length(target.position - pawn.body.position)
    if world.tick >= aim_state.weapon_tick:
        airborne = not target.grounded and clearance(arena, target.position) > _AIRBORNE_M
        still = target.grounded and length(target.velocity) < _STILL_SPEED
        still = still and not _has_round_ready(pawn, world)
        soon = target.position - pawn.body.position + target.velocity - pawn.body.velocity
        best, aim_state.weapon = 0.0, pawn.arms.weapon
        for weapon in range(WEAPONS):
            utility = _utility(pawn, world.tuning, weapon, distance, airborne, still)
            # A grenade would not arm in time on a target that the bot will be upon in a second.
            closing = weapon == Weapon.GRENADE and still and length(soon) < _NEAREST_M[weapon]
            if utility > best and (weapon == pawn.arms.weapon or not closing):
                best, aim_state.weapon = utility, weapon
        aim_state.weapon_tick = world.tick + ticks_in(_CHOICE_S)
    return _utility(pawn, world.tuning, aim_state.weapon, distance, False, False) > 0.0


@kernel
def turn_view(bot: Bot, cmd: Input, yaw: int, pitch: int) -> bool:
    """Returns whether the view got there."""
    most = int(bot.skill.turn_degrees_per_s * TICK_S * _STEPS_PER_DEGREE)
    across, up = signed_angle(yaw - cmd.yaw), pitch - cmd.pitch
    cmd.yaw = (cmd.yaw + max(-most, min(most, across))) & (TURN - 1)
    cmd.pitch = max(1 - QUARTER_TURN, min(QUARTER_TURN - 1, cmd.pitch + max(-most, min(most, up))))
    return max(abs(across), abs(up)) <= most + _ON_TARGET


@kernel
def track_target(
    perceived: KnownEnemy, known: KnownEnemy, reaction_s: float, gravity: float, tick: int
) -> None:
    """A steady course or a fall is followed exactly; a turn takes the reaction time to notice."""
    noticed = TICK_S / max(reaction_s, TICK_S)
    if not (known.grounded or known.jetting):
        perceived.velocity -= UP * (gravity * TICK_S)
    expected = perceived.position + perceived.velocity * TICK_S
    perceived.position = lerp(expected, estimated_position(known, tick), noticed)
    perceived.velocity = lerp(perceived.velocity, known.velocity, noticed)
    perceived.grounded = known.grounded


@kernel
def _aim_noise(rng_seed: int, tick: int, axis: int) -> float:
    """Drifts smoothly, with the spread of an even draw from -1 to 1."""
    interval, late = tick // _NOISE_TICKS, tick % _NOISE_TICKS / _NOISE_TICKS
    before, after = (
        2.0 * draw(rng_seed, interval, axis) - 1.0,
        2.0 * draw(rng_seed, interval + 1, axis) - 1.0,
    )
    return before * math.sqrt(1.0 - late) + after * math.sqrt(late)


@kernel
def _shot_is_safe(world: World, arena: Arena, pawn: Pawn, weapon: int, point: Vec3) -> bool:
    """It gets most of the way, and does not burst in the shooter's face."""
    gun, eye = world.tuning.weapons[weapon], eye_of(pawn.body, world.tuning)
    if gun.radius == 0.0:
        return True
    distance = length(point - eye)
    free_m = distance * trace(arena, eye, point).fraction
    return free_m > gun.radius and (gun.gravity > 0.0 or free_m > distance - gun.radius)


@kernel
def _is_better_kept(arena: Arena, weapon: int, point: Vec3, seconds: float) -> bool:
    """An Impulse round at a target in mid-air seldom hits, so it is kept for the landing."""
    if weapon != Weapon.IMPULSE or seconds < _SURE_HIT_S:
        return False
    return point.z - on_floor(arena, point + UP).z > _MID_AIR_M


@kernel
def _holds_fire(bot: Bot, pawn: Pawn) -> bool:
    """A carrier, or a bot about to touch a flag at speed, needs its view for steering."""
    if (
        bot.intention == Intention.CARRY
        or bot.goal.direct
        or bot.aim_state.engagement != Engagement.ENGAGE
    ):
        return True
    if bot.aim_state.waits or (bot.combat.active and bot.combat.manoeuvre == Manoeuvre.EXTEND):
        return True
    if bot.goal.touch_m == 0.0 or bot.intention == Intention.ESCORT:
        return False
    is_near = length(bot.goal.position - pawn.body.position) < _RUN_IN_M
    return is_near and length(pawn.body.velocity) > _RUN_IN_SPEED


@kernel
def shoot(
    bot: Bot, team: TeamState, world: World, arena: Arena, pawn: Pawn, cmd: Input, rng_seed: int
) -> int:
    """Turn the view to the target, if it is worth a shot soon. Returns the buttons to hold."""
    aim_state, skill, tick = bot.aim_state, bot.skill, world.tick
    bot.motion.aiming = False
    if aim_state.target == NOBODY:
        return 0
    track_target(
        aim_state.perceived,
        team.enemies[aim_state.target],
        skill.reaction_s,
        world.tuning.movement.gravity,
        tick + 1,
    )
    target = scratch_copy(aim_state.perceived)
    spot = Button.SPOT if tick % _SPOT_TICKS == 0 and not is_marked(world, aim_state.target) else 0
    useful = _choose_weapon(bot, world, arena, pawn, target)
    useful = override_weapon(bot, world, pawn, target, useful)
    weapon = cmd.weapon = aim_state.weapon
    loaded_tick = max(pawn.arms.loaded_tick[weapon], pawn.arms.drawn_tick)
    if not useful or loaded_tick > tick + _RAISE_TICKS or _holds_fire(bot, pawn):
        return spot
    target.velocity = target.velocity * (1.0 + skill.lead_error * _aim_noise(rng_seed, tick, 0))
    body = scratch_copy(pawn.body)
    body.position += body.velocity * TICK_S  # a shot leaves after this tick's move
    direction, point, seconds = intercept(body, target, world.tuning, arena, weapon)
    if seconds == NO_SOLUTION:
        return spot
    error = skill.aim_error_degrees * _STEPS_PER_DEGREE
    yaw = yaw_of(direction) + int(error * _aim_noise(rng_seed, tick, 1))
    pitch = pitch_of(direction) + int(error * _aim_noise(rng_seed, tick, 2))
    bot.motion.aiming, bot.motion.view_yaw = True, yaw
    ready = turn_view(bot, cmd, yaw, pitch) and tick >= aim_state.ready_tick
    ready = ready and not _is_better_kept(arena, weapon, point, seconds)
    spins = world.tuning.weapons[weapon].spin_up > 0.0
    if ready and (spins or tick >= loaded_tick) and weapon == pawn.arms.weapon:
        return spot | Button.FIRE if _shot_is_safe(world, arena, pawn, weapon, point) else spot
    return spot
