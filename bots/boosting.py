"""The impulse jump: a shot at the ground just behind, which trades health for speed."""

from jetfall.bots.codes import Intention
from jetfall.bots.gunnery import turn_view
from jetfall.bots.mind import Bot
from jetfall.bots.ways import flat_distance, on_floor, way_is_open
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.angles import pitch_of, yaw_of
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import Button, Weapon
from jetfall.shared.sim.collision import trace
from jetfall.shared.sim.movement import eye_of
from jetfall.shared.sim.state import Input, Pawn, World
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.vectors import dot, length, level, unit

_SLOW_SPEED = 40.0  # toward the waypoint; any faster, and the health is worth more
_WANTED_SPEED = 65.0
_WORTHWHILE_M = 200.0  # still to go
_RUNWAY_M = 25.0
_NEAREST_M = 2.8  # from the feet to the blast; any nearer throws a body up, not on
_FARTHEST_M = 5.5
_HIGHEST_M = 2.0
_LOWEST_M = -0.6
_HEALTH_KEPT = 0.15
_RAISE_TICKS = 12
_CLEAR_SHARE = 0.9


@kernel
def _affordable_m(pawn: Pawn, tuning: Tuning) -> float:
    """The nearest that the blast may be."""
    gun, frame = tuning.weapons[Weapon.IMPULSE], tuning.frames[pawn.body.frame]
    share = (pawn.health - _HEALTH_KEPT) / (gun.damage * frame.damage_taken[Weapon.IMPULSE])
    nearness = (share - tuning.match.splash_edge) / (1.0 - tuning.match.splash_edge)
    return max(_NEAREST_M, gun.radius * (1.0 - nearness) + 0.5 * frame.width)


@kernel
def _toward(bot: Bot, pawn: Pawn) -> Vec3:
    course = bot.pilot.course
    return unit(level(course.waypoints[course.leg].position - pawn.body.position))


@kernel
def wants_boost(bot: Bot, world: World, arena: Arena, pawn: Pawn) -> bool:
    """Only a carrier has speed worth so much health."""
    if bot.intention != Intention.CARRY or pawn.arms.ammo[Weapon.IMPULSE] == 0:
        return False
    here, toward = pawn.body.position, _toward(bot, pawn)
    if dot(pawn.body.velocity, toward) > _SLOW_SPEED:
        return False
    if pawn.arms.loaded_tick[Weapon.IMPULSE] > world.tick + _RAISE_TICKS:
        return False
    if flat_distance(here, bot.errand.goal) < _WORTHWHILE_M and world.tick >= bot.getaway_until:
        return False
    affords = _affordable_m(pawn, world.tuning) < _FARTHEST_M
    return affords and way_is_open(arena, here, here + toward * _RUNWAY_M)


@kernel
def boost(bot: Bot, world: World, arena: Arena, pawn: Pawn, order: Input) -> int:
    """Look back, and fire when the ground is near enough. Returns the buttons to hold."""
    body, gun = pawn.body, world.tuning.weapons[Weapon.IMPULSE]
    stride, push = body.velocity * TICK_S, _toward(bot, pawn) * _WANTED_SPEED - level(body.velocity)
    feet, eye = body.position + stride, eye_of(body, world.tuning) + stride
    point = on_floor(arena, eye - unit(push) * _affordable_m(pawn, world.tuning))
    aim = point - eye - body.velocity * (gun.inherit * length(point - eye) / gun.speed)
    order.weapon = bot.gunner.weapon = Weapon.IMPULSE
    bot.pilot.aiming, bot.pilot.view_yaw = True, yaw_of(aim)
    ready = turn_view(bot, order, yaw_of(aim), pitch_of(aim)) and pawn.arms.weapon == Weapon.IMPULSE
    if ready and _LOWEST_M < feet.z - point.z < _HIGHEST_M:
        return Button.FIRE if trace(arena, eye, point).fraction > _CLEAR_SHARE else 0
    return 0
