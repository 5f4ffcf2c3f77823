"""The pilot: tries manoeuvres in the real movement code, flies the best briefly, and tries again.

Its budget is counted in steps of movement, never in time, so a seed always replays.
"""

from jetfall.bots.codes import GAITS, Gait
from jetfall.bots.gaits import HELM_TICKS, press_keys, steer
from jetfall.bots.mind import Bot, Course, Manoeuvre
from jetfall.bots.prospects import CRASH_PRICE, prospects
from jetfall.bots.ways import flat_distance, way_is_open
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, copy_into, scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.angles import TURN
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.chance import draw
from jetfall.shared.sim.movement import move_body
from jetfall.shared.sim.state import Body, Input, World
from jetfall.shared.sim.vectors import length, nearest_on_segment

HORIZON_TICKS = 39
_CUT_M = 70.0  # a corner is cut from this near, once the way to the next is open
_CUT_EVERY_TICKS = 2 * HELM_TICKS
_REACHED_M = 2.0
_TOUCH_WORTH = 300.0
_TOUCH_SOON_WORTH = 1.0  # for each tick left
_CENTRED_WORTH = 8.0  # for each metre inside a waypoint's reach
_WIDEST_VEER = TURN // 5
_LONGEST_GAIT_TICKS = 30
_NUDGE_TICKS = 6


@kernel
def _leg_after_cutting(course: Course, arena: Arena, position: Vec3, leg: int) -> int:
    corner = course.waypoints[leg]
    if leg + 1 == course.count or corner.touch_m > 0.0:
        return leg
    if flat_distance(position, corner.position) > _CUT_M:
        return leg
    reached = length(position - corner.position) < _REACHED_M
    onward = course.waypoints[leg + 1].position
    return leg + 1 if reached or way_is_open(arena, position, onward) else leg


@kernel
def _try_out(
    bot: Bot, manoeuvre: Manoeuvre, world: World, arena: Arena, start: Body, keys: Input
) -> float:
    """The worth of flying a manoeuvre to the horizon."""
    pilot, course, tuning = bot.pilot, bot.pilot.course, world.tuning
    body, order, helm = scratch_copy(start), scratch_copy(keys), scratch_copy(pilot.helm)
    leg, worth, travelled_m = course.leg, 0.0, 0.0
    for step in range(HORIZON_TICKS):
        if step % HELM_TICKS == 0:
            if step % _CUT_EVERY_TICKS == HELM_TICKS:
                leg = _leg_after_cutting(course, arena, body.position, leg)
            steer(helm, pilot, manoeuvre, body, tuning, leg, world.tick + step)
            order.yaw = pilot.view_yaw if pilot.aiming else helm.bearing
            travelled_m += length(body.velocity) * (HELM_TICKS * TICK_S)
        press_keys(order, helm, body)
        before, waypoint = body.position, course.waypoints[leg]
        pilot.steps += 1
        if move_body(body, order, tuning, arena) > 0.0:
            return -CRASH_PRICE - length(body.velocity) - waypoint.beyond_m
        if waypoint.touch_m > 0.0 and length(body.position - waypoint.position) < 2 * _CUT_M:
            nearest = nearest_on_segment(before, body.position, waypoint.position)
            if length(nearest - waypoint.position) < waypoint.touch_m:
                passing = nearest_on_segment(before, before + body.velocity, waypoint.position)
                worth += _TOUCH_WORTH + _TOUCH_SOON_WORTH * (HORIZON_TICKS - step)
                worth += _CENTRED_WORTH * (waypoint.touch_m - length(passing - waypoint.position))
                if leg + 1 == course.count:
                    speed = min(length(body.velocity), course.pace)
                    return (
                        worth
                        + bot.persona.speed_weight * speed
                        + bot.persona.energy_weight * body.energy
                    )
                leg += 1
    if pilot.fighting:
        worth += bot.persona.motion_weight * travelled_m / (HORIZON_TICKS * TICK_S)
    return worth + prospects(bot, body, tuning, arena, course.waypoints[leg])


@kernel
def _invent(manoeuvre: Manoeuvre, luck: int, tick: int) -> None:
    manoeuvre.first_gait = int(draw(luck, tick, 0) * GAITS)
    manoeuvre.second_gait = int(draw(luck, tick, 1) * GAITS)
    manoeuvre.switch_tick = tick + 1 + int(draw(luck, tick, 2) * _LONGEST_GAIT_TICKS)
    second_ticks = int((2.0 * draw(luck, tick, 3) - 1.0) * _LONGEST_GAIT_TICKS)
    manoeuvre.end_tick = manoeuvre.switch_tick + second_ticks
    swing = 2.0 * draw(luck, tick, 4) - 1.0
    manoeuvre.veer = int(swing * swing * swing * _WIDEST_VEER)


@kernel
def _nudge(manoeuvre: Manoeuvre, luck: int, tick: int) -> None:
    """Vary a manoeuvre's timing, or add to one that is nearly flown."""
    if manoeuvre.switch_tick <= tick:
        manoeuvre.first_gait = manoeuvre.second_gait if tick < manoeuvre.end_tick else Gait.CRUISE
        manoeuvre.switch_tick, manoeuvre.veer = max(manoeuvre.end_tick, tick + _NUDGE_TICKS), 0
        manoeuvre.second_gait = int(draw(luck, tick, 0) * GAITS)
        manoeuvre.end_tick = manoeuvre.switch_tick + int(draw(luck, tick, 1) * _LONGEST_GAIT_TICKS)
    manoeuvre.switch_tick += int((2.0 * draw(luck, tick, 2) - 1.0) * _NUDGE_TICKS)
    manoeuvre.end_tick += int((2.0 * draw(luck, tick, 3) - 1.0) * _NUDGE_TICKS)
    manoeuvre.veer += int((draw(luck, tick, 4) - 0.5) * (_WIDEST_VEER // 4))


@kernel
def plan(
    bot: Bot, world: World, arena: Arena, body: Body, keys: Input, tries: int, luck: int
) -> None:
    """The tries are the last plan, a plain cruise, new ones, and last a variation of the best."""
    chosen = bot.pilot.manoeuvre
    candidate, best = scratch_copy(chosen), -1e30
    for number in range(tries):
        if number == 1 and max(chosen.switch_tick, chosen.end_tick) > world.tick and tries > 4:
            clear(candidate)
        elif number == tries - 1 and tries > 3:
            copy_into(candidate, chosen)
            _nudge(candidate, luck + number, world.tick)
        elif number > 0:
            _invent(candidate, luck + number, world.tick)
        worth = _try_out(bot, candidate, world, arena, body, keys)
        if worth > best:
            best = worth
            copy_into(chosen, candidate)


@kernel
def take_helm(bot: Bot, world: World, arena: Arena, body: Body) -> None:
    pilot = bot.pilot
    leg = pilot.course.leg = _leg_after_cutting(
        pilot.course, arena, body.position, pilot.course.leg
    )
    steer(pilot.helm, pilot, pilot.manoeuvre, body, world.tuning, leg, world.tick)
