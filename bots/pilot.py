"""The pilot: tries manoeuvres in the real movement code, flies the best briefly, and tries again.

Its budget is counted in steps of movement, never in time, so a seed always replays.
"""

from jetfall.bots.codes import GAITS, Gait
from jetfall.bots.foreboding import dread
from jetfall.bots.gaits import HELM_TICKS, press_keys, steer
from jetfall.bots.hazards import heat_at
from jetfall.bots.mind import TRACK_POINTS, TRACKS, Bot, Course, Manoeuvre, Track, Waypoint
from jetfall.bots.prospects import CRASH_PRICE, prospects
from jetfall.bots.ways import flat_distance, way_is_open
from jetfall.bots.wing_flight import station_prospects, straying
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, copy_into, scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.angles import TURN
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.chance import draw
from jetfall.shared.sim.movement import move_body
from jetfall.shared.sim.state import Body, Input, World
from jetfall.shared.sim.vectors import length, level, nearest_on_segment

HORIZON_TICKS = 39
_CUT_M = 70.0  # a corner is cut from this near, once the way to the next is open
_CUT_EVERY_TICKS = 2 * HELM_TICKS
_CUT_CLOSE_M = 12.0  # the same for the top of a wall
_REACHED_M = 2.5
_REACHED_S = 0.05
_AFTER_TOUCH_TICKS = 27  # a try goes on this long, to see that there is a way out
_TOUCH_WORTH = 300.0
_CENTRED_WORTH = 25.0  # for the first metre inside a waypoint's reach
_WIDEST_VEER = TURN // 5
_LONGEST_GAIT_TICKS = 30
_NUDGE_TICKS = 6
_INVENTED_SHARE = 0.6  # of the tries; the rest refine the best
_MARK_TICKS = 3 * HELM_TICKS


@kernel
def _leg_after_cutting(course: Course, arena: Arena, body: Body, leg: int, look: bool) -> int:
    corner = course.waypoints[leg]
    if leg + 1 == course.count or corner.touch_m > 0.0:
        return leg
    if length(body.position + body.velocity * _REACHED_S - corner.position) < _REACHED_M:
        return leg + 1
    distance = flat_distance(body.position, corner.position)
    if distance > (_CUT_M if look and not corner.aloft else _CUT_CLOSE_M):
        return leg
    return leg + 1 if way_is_open(arena, body.position, course.waypoints[leg + 1].position) else leg


@kernel
def _touch_worth(waypoint: Waypoint, before: Vec3, body: Body) -> float:
    """Zero unless this step came within the waypoint's reach; the nearer its centre the better."""
    centre = waypoint.position
    if length(nearest_on_segment(before, body.position, centre) - centre) >= waypoint.touch_m:
        return 0.0
    miss_m = length(nearest_on_segment(before, before + body.velocity, centre) - centre)
    return _TOUCH_WORTH + _CENTRED_WORTH * max(0.0, min(1.0, waypoint.touch_m - miss_m))


@kernel
def _mark(track: Track, body: Body, step: int) -> None:
    if step % _MARK_TICKS == 0 and step < _MARK_TICKS * TRACK_POINTS:
        track.points[step // _MARK_TICKS], track.count = body.position, step // _MARK_TICKS + 1


@kernel
def _try_out(
    bot: Bot,
    manoeuvre: Manoeuvre,
    world: World,
    arena: Arena,
    start: Body,
    keys: Input,
    track: Track,
) -> float:
    """The worth of flying a manoeuvre to the horizon."""
    pilot, course, tuning = bot.pilot, bot.pilot.course, world.tuning
    body, order, helm = scratch_copy(start), scratch_copy(keys), scratch_copy(pilot.helm)
    leg, worth, travelled_m, step, horizon = course.leg, 0.0, 0.0, 0, HORIZON_TICKS
    horizon += pilot.formation.extra_ticks if pilot.formation.active else 0
    while step < horizon:
        if step % HELM_TICKS == 0:
            look = step % _CUT_EVERY_TICKS == HELM_TICKS
            leg = _leg_after_cutting(course, arena, body, leg, look)
            steer(helm, pilot, manoeuvre, body, tuning, leg, world.tick + step)
            order.yaw = pilot.view_yaw if pilot.aiming else helm.bearing
            travelled_m += length(level(body.velocity))
            heat = heat_at(bot, body, tuning, arena, world.tick + step, HELM_TICKS)
            worth -= bot.persona.caution * (heat + dread(bot, body, world, arena, step))
            worth -= straying(pilot.formation, body, arena, world.tick + step)
            _mark(track, body, step)
        press_keys(order, helm, body)
        before, step = body.position, step + 1
        pilot.steps += 1
        if move_body(body, order, tuning, arena) > 0.0:
            return -CRASH_PRICE - length(body.velocity)  # if all crash, the slowest is best
        if course.waypoints[leg].touch_m > 0.0:
            touch = _touch_worth(course.waypoints[leg], before, body)
            worth += touch
            if touch and leg + 1 == course.count:
                return worth - step
            if touch:
                leg, horizon = leg + 1, max(horizon, step + _AFTER_TOUCH_TICKS)
    if pilot.formation.active:
        worth += station_prospects(pilot.formation, body, tuning, world.tick + step)
        onward = prospects(bot, body, tuning, arena, course.waypoints[leg])
        return worth + pilot.formation.haste * onward
    if pilot.fighting:
        worth += bot.persona.motion_weight * travelled_m * HELM_TICKS / step
    worth -= bot.persona.cruise_speed * step * TICK_S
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
    """The tries are the last plan, a plain cruise, new ones, and last variations of the best."""
    chosen = bot.pilot.manoeuvre
    candidate, best = scratch_copy(chosen), -1e30
    bot.pilot.track_count = min(tries, TRACKS)
    for number in range(tries):
        if number == 1 and max(chosen.switch_tick, chosen.end_tick) > world.tick and tries > 3:
            clear(candidate)
        elif number > tries * _INVENTED_SHARE and tries > 3:
            copy_into(candidate, chosen)
            _nudge(candidate, luck + number, world.tick)
        elif number > 0:
            _invent(candidate, luck + number, world.tick)
        track = number % TRACKS
        if number >= TRACKS and track == bot.pilot.chosen_track:  # the best so far must stay
            track = (track + 1) % TRACKS
        worth = _try_out(bot, candidate, world, arena, body, keys, bot.pilot.tracks[track])
        if worth > best:
            best, bot.pilot.chosen_track = worth, track
            copy_into(chosen, candidate)


@kernel
def take_helm(bot: Bot, world: World, arena: Arena, body: Body) -> None:
    pilot = bot.pilot
    leg = pilot.course.leg = _leg_after_cutting(pilot.course, arena, body, pilot.course.leg, True)
    steer(pilot.helm, pilot, pilot.manoeuvre, body, world.tuning, leg, world.tick)
