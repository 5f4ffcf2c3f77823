"""The load-test player's AI: chase the nearest enemy at speed, and shoot with everything."""

from jetfall.client.core.scene import Scene
from jetfall.netbench.clients.fighter_aim import aim_at, dodge_direction
from jetfall.netbench.clients.fighter_weapons import WeaponChoice, choose_weapon, is_loaded
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.record import Record
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY, Button
from jetfall.shared.sim.math.angles import (
    HALF_TURN,
    QUARTER_TURN,
    TURN,
    heading,
    pitch_of,
    signed_angle,
    yaw_of,
)
from jetfall.shared.sim.math.rng import hash_random
from jetfall.shared.sim.math.vectors import (
    UP,
    ZERO,
    clamp,
    dot,
    horizontal,
    length,
    lerp,
    normalise,
)
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import line_is_clear
from jetfall.shared.sim.physics.movement import eye_of
from jetfall.shared.sim.physics.terrain import clearance, height_at
from jetfall.shared.sim.state import Input
from jetfall.shared.sim.weapons.definitions import Weapon

_LOOK_TICKS = 8
_MAX_LOOKS = 4  # raycasts in one search for a target
_KEY_TICKS = 5  # about as fast as fingers move
_PREFERENCE_TICKS = 96
_MAX_TURN = TURN // 16  # in a tick
_AIM_JITTER = 60.0  # of a hand on the mouse, in angle steps
_RUNNING_SPEED = 16.0
_ON_COURSE_COSINE = 0.5
_LOOKAHEAD_S = 0.5
_LOOKAHEAD_M = 4.0
_STEEP_M = 1.5  # of rise or fall, that far ahead
_JET_BURST_ENERGY = 10.0
_JUMP_BEYOND_M = 180.0
_SNIPING_SHARE = 0.15
_CRUISE_SPEED = 28.0
_JUMP_TICKS = 36  # to draw the launcher and finish an impulse jump
_JUMP_PITCH = -TURN // 6
_JUMP_HEALTH = 0.3
_JUMP_COOLDOWN_TICKS = 375
_CLOSING_SPEED = 60.0
_DODGE_TICKS = 15
_CHARGE_SHARE = 0.35  # of the time, one with a Shock Lance keeps skiing at a target in range
_ON_FOOT_WITHIN_M = 140.0
_ON_FOOT_TICKS = 160
_CIRCLING_M = 70.0  # a run leads inward from beyond this, and outward from within
_KEY_THRESHOLD = 0.38  # the sine of half the angle between two key directions
_FAR_M = 1e9


class FighterState(Record):
    seed: int
    tick: int  # counts calls
    life: int
    target: int  # in plain sight, or NOBODY
    goal: Vec3
    preference: float  # redrawn every few seconds: how to choose a target
    swerve: float
    jump_until: int
    next_jump: int
    run_until: int
    run: Vec3  # a straight course on foot, or zero
    dodge_until: int
    dodge: Vec3
    choice: WeaponChoice


@kernel
def _random(state: FighterState, which: int) -> float:
    return hash_random(state.seed, state.tick, which)


@kernel
def _nearest_enemy(scene: Scene, beyond_m: float) -> tuple[int, float]:
    nearest, nearest_m, team = NOBODY, _FAR_M, scene.figures[scene.seat].team
    for seat in range(scene.seat_limit):
        player = scene.figures[seat]
        distance_m = length(player.position - scene.own.body.position)
        if player.shown and player.team != team and beyond_m < distance_m < nearest_m:
            nearest, nearest_m = seat, distance_m
    return nearest, nearest_m


@kernel
def _choose_target(state: FighterState, scene: Scene, arena: Arena, eye: Vec3) -> None:
    """Head for the nearest enemy, but at times pick a distant one to shoot at."""
    seat, distance_m = _nearest_enemy(scene, 0.0)
    team = scene.figures[scene.seat].team
    state.goal = lerp(
        arena.bases[team].stand, arena.bases[1 - team].stand, 0.5 + 0.3 * state.preference
    )
    if seat != NOBODY:
        lead_s = min(1.0, distance_m / _CLOSING_SPEED)
        state.goal = scene.figures[seat].position + scene.figures[seat].velocity * lead_s
    state.target = NOBODY
    for _ in range(_MAX_LOOKS):
        if seat == NOBODY:
            return
        if line_is_clear(arena, eye, scene.figures[seat].position + UP):
            state.target = seat
            if state.preference > _SNIPING_SHARE:
                return
        seat, distance_m = _nearest_enemy(scene, distance_m)


@kernel
def _turn(controls: Input, yaw: int, pitch: int) -> bool:
    """Returns whether the aim got there."""
    sideways, upward = signed_angle(yaw - controls.yaw), pitch - controls.pitch
    controls.yaw = (controls.yaw + int(clamp(sideways, -_MAX_TURN, _MAX_TURN))) & (TURN - 1)
    controls.pitch += int(clamp(upward, -_MAX_TURN, _MAX_TURN))
    return max(abs(sideways), abs(upward)) <= _MAX_TURN


@kernel
def _is_ready(scene: Scene, weapon: int) -> bool:
    arms = scene.own.arms
    is_drawn = arms.weapon == weapon and scene.own_tick >= arms.drawn_tick
    return is_drawn and scene.own_tick >= arms.loaded_tick[weapon]


@kernel
def _impulse_jump(
    state: FighterState, scene: Scene, arena: Arena, course: Vec3, controls: Input
) -> None:
    """Jump, and shoot the ground behind."""
    is_aimed = _turn(controls, yaw_of(course) + HALF_TURN, _JUMP_PITCH + state.tick % 2)
    is_low = scene.own.body.grounded or clearance(arena, scene.own.body.position) < 2.0
    if is_aimed and is_low and _is_ready(scene, Weapon.IMPULSE):
        controls.buttons = Button.FIRE | Button.JUMP | Button.JET
        state.jump_until = state.tick + 1


@kernel
def _shoot(state: FighterState, scene: Scene, arena: Arena, eye: Vec3, controls: Input) -> None:
    target = scene.figures[state.target]
    aim, in_reach = aim_at(scene, arena, target, eye, _random(state, 0), _random(state, 1))
    weapon = scene.tuning.weapons[scene.own.arms.weapon]
    wants_trigger = weapon.spin_up > 0.0 or _is_ready(scene, controls.weapon)
    wants_shot = in_reach and state.choice.shots_left > 0
    if _turn(controls, yaw_of(aim), pitch_of(aim)) and wants_shot and wants_trigger:
        controls.buttons |= Button.FIRE


@kernel
def _key_for(share: float) -> int:
    return 1 if share > _KEY_THRESHOLD else -1 if share < -_KEY_THRESHOLD else 0


@kernel
def _press_keys(direction: Vec3, controls: Input) -> None:
    controls.forward = _key_for(dot(direction, heading(controls.yaw)))
    controls.right = _key_for(dot(direction, heading(controls.yaw - QUARTER_TURN)))


@kernel
def _move(state: FighterState, scene: Scene, arena: Arena, course: Vec3, controls: Input) -> None:
    """Run to turn or to get going, Glide when fast or going down, and jet over what rises."""
    body, drift = scene.own.body, horizontal(scene.own.body.velocity)
    speed = length(drift)
    wish = normalise(course * (speed + _RUNNING_SPEED) - drift)
    _press_keys(wish, controls)
    ahead = body.position + drift * _LOOKAHEAD_S + course * _LOOKAHEAD_M
    rise_m = height_at(arena, ahead.x, ahead.y) - height_at(arena, body.position.x, body.position.y)
    is_on_course = dot(course, drift) >= _ON_COURSE_COSINE * speed
    glides = is_on_course and (speed > _RUNNING_SPEED or rise_m < -_STEEP_M)
    controls.buttons = Button.JUMP if glides else 0
    spare = body.energy - scene.tuning.weapons[controls.weapon].energy
    wants_lift = is_on_course and (rise_m > _STEEP_M or speed < _CRUISE_SPEED)
    if wants_lift and spare > (0.0 if body.jetting else _JET_BURST_ENERGY):
        controls.buttons |= Button.JET | Button.JUMP


@kernel
def _consider_impulse_jump(state: FighterState, scene: Scene) -> None:
    own = scene.own
    can_jump = own.health > _JUMP_HEALTH and is_loaded(scene, Weapon.IMPULSE)
    is_far = length(state.goal - own.body.position) > _JUMP_BEYOND_M
    if can_jump and is_far and own.body.grounded and state.tick >= state.next_jump:
        state.jump_until = state.tick + _JUMP_TICKS
        state.next_jump = state.tick + _JUMP_COOLDOWN_TICKS


@kernel
def _consider_dodge(state: FighterState, scene: Scene) -> None:
    if state.tick >= state.dodge_until:
        state.dodge = dodge_direction(scene, state.seed)
        if length(state.dodge) > 0.0:
            state.dodge_until = state.tick + _DODGE_TICKS


@kernel
def _consider_run(state: FighterState, scene: Scene, eye: Vec3) -> None:
    """Slow projectiles seldom meet a skier, so part of each fight is on foot, across the fire."""
    if state.tick < state.run_until:
        return
    state.run, way = ZERO, horizontal(scene.figures[max(0, state.target)].position - eye)
    if state.target != NOBODY and length(way) < _ON_FOOT_WITHIN_M:
        state.run_until = state.tick + _ON_FOOT_TICKS
        charges = is_loaded(scene, Weapon.SHOCK) and _random(state, 7) < _CHARGE_SHARE
        if not charges:
            inward = clamp(length(way) / _CIRCLING_M - 1.0, -1.0, 1.0)
            side = 1.0 if _random(state, 6) < 0.5 else -1.0
            state.run = normalise(way * inward + Vec3(-way.y, way.x, 0.0) * side)


@kernel
def _play(state: FighterState, scene: Scene, arena: Arena, controls: Input) -> None:
    eye, tick = eye_of(scene.own.body, scene.tuning), state.tick + state.seed
    if tick % _PREFERENCE_TICKS == 0:
        state.preference, state.swerve = _random(state, 2), _random(state, 3) - 0.5
    if tick % _LOOK_TICKS == 0 or (
        state.target != NOBODY and not scene.figures[state.target].shown
    ):
        _choose_target(state, scene, arena, eye)
        _consider_impulse_jump(state, scene)
    way = normalise(horizontal(state.goal - eye))
    course = normalise(way + Vec3(-way.y, way.x, 0.0) * state.swerve)
    controls.buttons &= ~Button.FIRE
    if tick % _KEY_TICKS == 0:
        _consider_dodge(state, scene)
        _consider_run(state, scene, eye)
        if state.tick < state.dodge_until:
            _press_keys(state.dodge, controls)
            controls.buttons = Button.JET | Button.JUMP
        elif length(state.run) > 0.0 and controls.weapon != Weapon.SHOCK:
            _press_keys(state.run, controls)
            controls.buttons = 0
        else:
            _move(state, scene, arena, course, controls)
    has_target = state.target != NOBODY
    distance_m = length(scene.figures[state.target].position - eye) if has_target else _FAR_M
    controls.weapon = choose_weapon(state.choice, scene, distance_m)
    if state.tick < state.jump_until:
        controls.weapon = Weapon.IMPULSE
        _impulse_jump(state, scene, arena, course, controls)
    elif has_target:
        _shoot(state, scene, arena, eye, controls)
    else:
        jitter = int((_random(state, 4) - 0.5) * 2 * _AIM_JITTER)
        _turn(controls, yaw_of(course) + jitter, jitter // 2)


@entry
def fight(state: FighterState, scene: Scene, arena: Arena, controls: Input) -> bool:
    """Set the controls for one tick. Returns whether a new life has begun."""
    state.tick += 1
    if scene.seat == NOBODY:
        return False
    if not scene.own.alive:
        controls.forward = controls.right = controls.buttons = 0
        controls.yaw = (controls.yaw + int(_AIM_JITTER)) & (TURN - 1)
        return False
    is_new_life = scene.own.life != state.life
    if is_new_life:
        state.run_until = 0
        state.life, state.target, state.next_jump = scene.own.life, NOBODY, 0
        state.preference, state.goal = _random(state, 2), scene.own.body.position
    _play(state, scene, arena, controls)
    return is_new_life
