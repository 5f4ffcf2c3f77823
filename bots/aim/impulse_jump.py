"""The impulse jump (a rocket jump): a shot at the ground behind, trading health for speed.

Each candidate direction is rolled out in the real physics, and scored by its progress and by
how near it passes known enemies.
"""

from jetfall.bots.aim.weapons import turn_view
from jetfall.bots.enums import Intention
from jetfall.bots.motion.primitives import DECISION_TICKS
from jetfall.bots.nav.reachability import flat_distance, on_floor, rotated
from jetfall.bots.perception.targets import estimated_position, is_known
from jetfall.bots.state import Bot, TeamState
from jetfall.bots.wingman.state import Task
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.angles import TURN, pitch_of, yaw_of
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import NOBODY, Button, FlagState, Weapon
from jetfall.shared.sim.collision import trace
from jetfall.shared.sim.movement import centre_of, eye_of, move_body
from jetfall.shared.sim.shots import distance_to_body
from jetfall.shared.sim.state import Body, Input, Pawn, Player, World
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.vectors import dot, length, level, unit

_SLOW_SPEED = 50.0  # toward the waypoint; any faster, and the health is worth more
_WANTED_SPEED = 90.0
_WORTHWHILE_M = 90.0  # still to go
_WORTHWHILE_TO_WAIT_M = 200.0  # the same, if it will have to wait there and survive
_LEAVING_SPEED, _CATCHING_SPEED = 16.0, 8.0
_BEHIND_M, _BEHIND_IN_FIGHT_M = 13.0, 32.0
# It keeps its round for a target this near ahead, unless its leader is this far off.
_ATTACKING_M, _GIVING_UP_M = 130.0, 70.0
_LOST_M, _LOSING_S = 24.0, 1.5  # the gap that it foresees, and how far ahead

# The least distance from the feet to the blast, and the least health to keep.
_CARRIERS_LIMITS = (2.9, 0.22)  # any nearer throws a body up, not on; enough to outlast two bullets
_WINGMANS_LIMITS = (4.8, 0.08)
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
def _affordable_m(bot: Bot, pawn: Pawn, tuning: Tuning) -> float:
    """The nearest that the blast may be."""
    gun, frame = tuning.weapons[Weapon.IMPULSE], tuning.frames[pawn.body.frame]
    least_m, kept = _CARRIERS_LIMITS if bot.intention == Intention.CARRY else _WINGMANS_LIMITS
    share = (pawn.health - kept) / (gun.damage * frame.damage_taken[Weapon.IMPULSE])
    nearness = (share - tuning.match.splash_edge) / (1.0 - tuning.match.splash_edge)
    return max(least_m, gun.radius * (1.0 - nearness) + 0.5 * frame.width)


@kernel
def _toward(bot: Bot, body: Body) -> Vec3:
    path = bot.motion.path
    return unit(level(path.waypoints[path.count - 1].position - body.position))


@kernel
def _carrier_is_slow(bot: Bot, world: World, player: Player) -> bool:
    body, must_wait = player.pawn.body, world.standing.flags[player.team].state != FlagState.HOME
    least_m = _WORTHWHILE_TO_WAIT_M if must_wait else _WORTHWHILE_M
    is_far = flat_distance(body.position, bot.goal.position) >= least_m
    is_slow = dot(body.velocity, _toward(bot, body)) <= _SLOW_SPEED
    return is_slow and (is_far or world.tick < bot.getaway_until)


@kernel
def _wingman_lags(bot: Bot, world: World, body: Body) -> bool:
    """It has its leader's physics, so no skill wins back the ground that it has lost."""
    leader, motion = world.players[bot.wingman.leader].pawn, bot.motion
    if not leader.alive or bot.wingman.task == Task.OBEY or motion.incoming.count:
        return False
    offset = level(leader.body.position - body.position)
    opening = dot(leader.body.velocity - body.velocity, unit(offset))
    if dot(leader.body.velocity, unit(offset)) < _LEAVING_SPEED or opening < -_CATCHING_SPEED:
        return False
    to_target = bot.aim_state.perceived.position - body.position
    is_attacking = bot.aim_state.target != NOBODY and dot(to_target, body.velocity) > 0.0
    if is_attacking and length(to_target) < _ATTACKING_M and length(offset) < _GIVING_UP_M:
        return False
    is_behind = length(offset) > (_BEHIND_IN_FIGHT_M if motion.fighting else _BEHIND_M)
    return is_behind and length(offset) + opening * _LOSING_S > _LOST_M


@kernel
def wants_impulse_jump(bot: Bot, world: World, player: Player) -> bool:
    """Only to a carrier, and to a wingman who is being left behind, is speed worth health."""
    pawn = player.pawn
    if bot.intention == Intention.CARRY:
        wanted = _carrier_is_slow(bot, world, player)
    else:
        wanted = bot.intention == Intention.WING and _wingman_lags(bot, world, pawn.body)
    if not wanted or pawn.arms.ammo[Weapon.IMPULSE] == 0:
        return False
    is_loaded = pawn.arms.loaded_tick[Weapon.IMPULSE] <= world.tick + _RAISE_TICKS
    return is_loaded and _affordable_m(bot, pawn, world.tuning) < _FARTHEST_M


@kernel
def _exposure(team: TeamState, world: World, place: Vec3, seconds: float) -> float:
    """Hits fall off with the square of the range. An enemy holds its course for a second."""
    exposure = 0.0
    for seat in range(world.seat_limit):
        known = team.enemies[seat]
        if is_known(known, world.tick):
            there = estimated_position(known, world.tick) + level(known.velocity) * min(
                seconds, 1.0
            )
            exposure += 1.0 / (1.0 + (length(there - place) / _DEADLY_M) ** 2)
    return exposure


@kernel
def _reward_of_glide(
    team: TeamState, world: World, arena: Arena, start: Body, keys: Input, toward: Vec3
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
    gun = tuning.weapons[Weapon.IMPULSE]
    nearness = max(0.0, 1.0 - distance_to_body(point, body, tuning) / gun.radius)
    speed = gun.self_kick * nearness / tuning.frames[body.frame].mass
    return unit(centre_of(body, tuning) - point) * speed


@kernel
def _blast_point(bot: Bot, pawn: Pawn, tuning: Tuning, arena: Arena, way: Vec3) -> Vec3:
    """A shot leaves after this tick's move."""
    eye = eye_of(pawn.body, tuning) + pawn.body.velocity * TICK_S
    push = way * _WANTED_SPEED - level(pawn.body.velocity)
    return on_floor(arena, eye - unit(push) * _affordable_m(bot, pawn, tuning))


@kernel
def _plan_jump(
    bot: Bot, team: TeamState, world: World, arena: Arena, pawn: Pawn, keys: Input
) -> None:
    """In the air it plans as if the ground were near, so that its view is ready on landing."""
    body, toward, best = scratch_copy(pawn.body), _toward(bot, pawn.body), 2.0 * _CRASH
    body.position += body.velocity * TICK_S
    coasting = _reward_of_glide(team, world, arena, body, keys, toward)
    # The planner would steer round a wall that a mere Glide runs into.
    steered = (
        dot(body.velocity, toward) * (_SPEED_REWARD_S + _FLIGHT_TICKS * TICK_S) - _EXPOSURE_COST
    )
    for turn_angle in _TURN_ANGLES:
        way = rotated(toward, turn_angle)
        floor = _blast_point(bot, pawn, world.tuning, arena, way)
        point = Vec3(floor.x, floor.y, max(floor.z, body.position.z - _HIGHEST_M))
        body.velocity = pawn.body.velocity + _kick_from(point, body, world.tuning)
        reward = _reward_of_glide(team, world, arena, body, keys, toward)
        if reward > best:
            best, bot.jump.way = reward, way
    bot.jump.is_worthwhile = best > max(coasting + _LEAST_GAIN_M, steered)
    bot.jump.plan_tick = world.tick + DECISION_TICKS


@kernel
def impulse_jump(
    bot: Bot, team: TeamState, world: World, arena: Arena, pawn: Pawn, cmd: Input
) -> int:
    """Look back, and fire when the ground is near enough. Returns the buttons to hold."""
    body, gun = pawn.body, world.tuning.weapons[Weapon.IMPULSE]
    if world.tick >= bot.jump.plan_tick:
        _plan_jump(bot, team, world, arena, pawn, cmd)
    stride, point = (
        body.velocity * TICK_S,
        _blast_point(bot, pawn, world.tuning, arena, bot.jump.way),
    )
    feet, eye = body.position + stride, eye_of(body, world.tuning) + stride
    aim = point - eye - body.velocity * (gun.inherit * length(point - eye) / gun.speed)
    cmd.weapon = bot.aim_state.weapon = Weapon.IMPULSE
    bot.motion.aiming, bot.motion.view_yaw = True, yaw_of(aim)
    ready = turn_view(bot, cmd, yaw_of(aim), pitch_of(aim)) and pawn.arms.weapon == Weapon.IMPULSE
    # A short run first is worth half as much again as the jump.
    ready = ready and dot(body.velocity, bot.jump.way) > _RUN_UP_SPEED
    if ready and bot.jump.is_worthwhile and _LOWEST_M < feet.z - point.z < _HIGHEST_M:
        return Button.FIRE if trace(arena, eye, point).fraction > _CLEAR_SHARE else 0
    return 0
