"""The impulse jump (a rocket jump): a shot at the ground behind, trading health for speed.

Each candidate direction is rolled out in the real physics, and scored by its progress and by
how near it passes known enemies.
"""

from typing import NamedTuple

from jetfall.bots.aim.state import AimState
from jetfall.bots.aim.view import turn_view
from jetfall.bots.decision.state import Decision
from jetfall.bots.nav.pathfinding import NavPath
from jetfall.bots.nav.reachability import flat_distance, on_floor, rotated
from jetfall.bots.perception.state import Perception, TeamMemory
from jetfall.bots.perception.targets import estimated_position, is_known
from jetfall.bots.profiles import Profile, Skill
from jetfall.bots.timing import DECISION_TICKS
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Button, FlagState
from jetfall.shared.sim.math.angles import TURN, pitch_of, yaw_of
from jetfall.shared.sim.math.vectors import dot, horizontal, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import trace
from jetfall.shared.sim.physics.movement import eye_of, move_body
from jetfall.shared.sim.state import Body, Input, Pawn, Player, World
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.sim.weapons.firing import carries
from jetfall.shared.sim.weapons.splash import open_splash


class JumpLimits(NamedTuple):
    nearest_m: float  # from the feet to the blast
    kept_health: float


# Any nearer throws a body up, not on; and that health outlasts two bullets.
_CARRIER_LIMITS = JumpLimits(2.9, 0.22)
_DESPERATE_LIMITS = JumpLimits(2.9, 0.03)
_DOOMED_SPEED = 30.0  # among enemies, a wounded carrier that is slower seldom gets away
_SLOW_SPEED = 50.0  # toward the waypoint; any faster, and the health is worth more
_WANTED_SPEED = 90.0
_WORTHWHILE_M = 90.0  # still to go
_WORTHWHILE_TO_WAIT_M = 200.0  # the same, if it will have to wait there and survive

_FARTHEST_M = 5.5
_HIGHEST_M = 2.0
_LOWEST_M = -0.6
_RUN_UP_SPEED = 11.0
_RAISE_TICKS = 12
_CLEAR_SHARE = 0.9

_TURN_ANGLES = tuple(TURN * degrees // 360 for degrees in (0, 15, -15, 32, -32, 55, -55))
_FLIGHT_TICKS = 60
_SPEED_REWARD_S = 4.0
_DEADLY_M = 25.0  # from here an enemy hits half as often as at point-blank range
_EXPOSURE_COST = 150.0  # in metres, for each second at point-blank range
_LEAST_GAIN_M = 50.0
_CRASH = -1e5


@kernel
def blast_distance(pawn: Pawn, tuning: Tuning, tick: int, limits: JumpLimits) -> float:
    """The nearest blast that the body can afford, or 0 if it cannot jump now."""
    arms = pawn.arms
    if (
        not carries(arms, Weapon.IMPULSE)
        or arms.ammo[Weapon.IMPULSE] == 0
        or arms.loaded_tick[Weapon.IMPULSE] > tick + _RAISE_TICKS
    ):
        return 0.0
    gun, frame = tuning.weapons[Weapon.IMPULSE], tuning.frames[pawn.body.frame]
    share = (pawn.health - limits.kept_health) / (gun.damage * frame.damage_taken[Weapon.IMPULSE])
    nearness = (share - tuning.match.splash_edge) / (1.0 - tuning.match.splash_edge)
    blast_m = max(limits.nearest_m, gun.radius * (1.0 - nearness) + 0.5 * frame.width)
    return blast_m if blast_m < _FARTHEST_M else 0.0


@kernel
def carrier_blast_distance(perception: Perception, pawn: Pawn, world: World) -> float:
    blast_m = blast_distance(pawn, world.tuning, world.tick, _CARRIER_LIMITS)
    if blast_m == 0.0 and perception.fighting and length(pawn.body.velocity) < _DOOMED_SPEED:
        return blast_distance(pawn, world.tuning, world.tick, _DESPERATE_LIMITS)
    return blast_m


@kernel
def _toward(path: NavPath, body: Body) -> Vec3:
    return normalise(horizontal(path.waypoints[path.count - 1].position - body.position))


@kernel
def carrier_is_slow(decision: Decision, path: NavPath, world: World, player: Player) -> bool:
    body, must_wait = player.pawn.body, world.match_state.flags[player.team].state != FlagState.HOME
    least_m = _WORTHWHILE_TO_WAIT_M if must_wait else _WORTHWHILE_M
    is_far = flat_distance(body.position, decision.goal.position) >= least_m
    is_slow = dot(body.velocity, _toward(path, body)) <= _SLOW_SPEED
    return is_slow and (is_far or world.tick < decision.carrier.getaway_until)


@kernel
def _exposure(team: TeamMemory, world: World, place: Vec3, seconds: float) -> float:
    """Hits fall off with the square of the range. An enemy keeps its velocity for a second."""
    exposure = 0.0
    for seat in range(world.seat_limit):
        known = team.enemies[seat]
        if is_known(known, world.tick):
            there = estimated_position(known, world.tick) + horizontal(known.velocity) * min(
                seconds, 1.0
            )
            exposure += 1.0 / (1.0 + (length(there - place) / _DEADLY_M) ** 2)
    return exposure


@kernel
def _reward_of_glide(
    team: TeamMemory, world: World, arena: Arena, start: Body, keys: Input, toward: Vec3
) -> float:
    body, cmd, exposure = scratch_copy(start), scratch_copy(keys), 0.0
    cmd.forward, cmd.right, cmd.buttons, body.jump_held = 0, 0, Button.JUMP, True
    for step in range(_FLIGHT_TICKS):
        if move_body(body, cmd, world.tuning, arena) > 0.0:
            return _CRASH
        if step % DECISION_TICKS == 0:
            exposure += _exposure(team, world, body.position, step * TICK_S) * (
                DECISION_TICKS * TICK_S
            )
    speed = 0.5 * (dot(body.velocity, toward) + length(body.velocity))
    progress_m = dot(body.position - start.position, toward) + _SPEED_REWARD_S * speed
    return progress_m - _EXPOSURE_COST * exposure


@kernel
def _kick_from(point: Vec3, body: Body, tuning: Tuning) -> Vec3:
    push = open_splash(tuning, Weapon.IMPULSE, point, body).push
    return push * (tuning.weapons[Weapon.IMPULSE].self_kick / tuning.frames[body.frame].mass)


@kernel
def _blast_point(blast_m: float, pawn: Pawn, tuning: Tuning, arena: Arena, way: Vec3) -> Vec3:
    """A shot leaves after this tick's move."""
    eye = eye_of(pawn.body, tuning) + pawn.body.velocity * TICK_S
    push = way * _WANTED_SPEED - horizontal(pawn.body.velocity)
    return on_floor(arena, eye - normalise(push) * blast_m)


@kernel
def _plan_jump(
    aim: AimState,
    path: NavPath,
    team: TeamMemory,
    world: World,
    arena: Arena,
    pawn: Pawn,
    keys: Input,
    blast_m: float,
) -> None:
    """In the air it plans as if the ground were near, so that its view is ready on landing."""
    body, toward, best = scratch_copy(pawn.body), _toward(path, pawn.body), 2.0 * _CRASH
    body.position += body.velocity * TICK_S
    coasting = _reward_of_glide(team, world, arena, body, keys, toward)
    # The planner would steer round a wall that a mere Glide runs into.
    steered = (
        dot(body.velocity, toward) * (_SPEED_REWARD_S + _FLIGHT_TICKS * TICK_S) - _EXPOSURE_COST
    )
    for turn_angle in _TURN_ANGLES:
        way = rotated(toward, turn_angle)
        floor = _blast_point(blast_m, pawn, world.tuning, arena, way)
        point = Vec3(floor.x, floor.y, max(floor.z, body.position.z - _HIGHEST_M))
        body.velocity = pawn.body.velocity + _kick_from(point, body, world.tuning)
        reward = _reward_of_glide(team, world, arena, body, keys, toward)
        if reward > best:
            best, aim.jump.way = reward, way
    aim.jump.is_worthwhile = best > max(coasting + _LEAST_GAIN_M, steered)
    aim.jump.plan_tick = world.tick + DECISION_TICKS


@kernel
def aim_at_blast(
    aim: AimState, skill: Skill, tuning: Tuning, arena: Arena, body: Body, cmd: Input, point: Vec3
) -> bool:
    """Draw the launcher, and look at a point. Returns whether a shot now would make a jump."""
    gun, stride = tuning.weapons[Weapon.IMPULSE], body.velocity * TICK_S
    feet, eye = body.position + stride, eye_of(body, tuning) + stride
    direction = point - eye - body.velocity * (gun.inherit * length(point - eye) / gun.speed)
    cmd.weapon = aim.weapon = Weapon.IMPULSE
    aim.aiming, aim.view_yaw = True, yaw_of(direction)
    ready = turn_view(skill, cmd, aim.view_yaw, pitch_of(direction))
    ready = ready and _LOWEST_M < feet.z - point.z < _HIGHEST_M
    return ready and trace(arena, eye, point).fraction > _CLEAR_SHARE


@kernel
def impulse_jump(
    aim: AimState,
    path: NavPath,
    profile: Profile,
    team: TeamMemory,
    world: World,
    arena: Arena,
    pawn: Pawn,
    cmd: Input,
    blast_m: float,
) -> int:
    """Look back, and fire when the ground is near enough. Returns the buttons to hold."""
    if world.tick >= aim.jump.plan_tick:
        _plan_jump(aim, path, team, world, arena, pawn, cmd, blast_m)
    point = _blast_point(blast_m, pawn, world.tuning, arena, aim.jump.way)
    ready = aim_at_blast(aim, profile.skill, world.tuning, arena, pawn.body, cmd, point)
    # A short run first is worth half as much again as the jump.
    ready = ready and dot(pawn.body.velocity, aim.jump.way) > _RUN_UP_SPEED
    is_drawn = pawn.arms.weapon == Weapon.IMPULSE
    return Button.FIRE if ready and is_drawn and aim.jump.is_worthwhile else 0
