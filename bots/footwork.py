"""Where a bot goes in a fight: the candidates of its move, their heat, and the escape from walls.

This picks the place. The pilot then finds the coolest way of flying there.
"""

from jetfall.bots.chart import NO_FIELD
from jetfall.bots.codes import Gait, Move
from jetfall.bots.hazards import fire_heat, wall_heat
from jetfall.bots.mind import CANDIDATES, Bot, Candidate, Contact, Footwork, Helm
from jetfall.bots.moves import choose_move, held_range_m, way_of_move
from jetfall.bots.navigation import send
from jetfall.bots.senses import whereabouts
from jetfall.bots.walls import room_at
from jetfall.bots.ways import left_of, on_floor, veered, way_is_open
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.angles import TURN, yaw_of
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.chance import draw
from jetfall.shared.sim.state import Body, World
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.vectors import UP, clamp, cross, dot, length, level, unit

ESCAPE_FROM_M = 5.0  # of room
ESCAPED_M = 9.0
ESCAPE_S = 1.5  # in a passage there may never be that much
_SURE_SPEED = 3.0  # away from a wall; a landing on a slope could undo less
_NEAREST_ONLY_M = 0.05
_SAFE_HEAT = 0.12
_BLOCKED_HEAT = 1.0
_SHORTEST_REACH_M = 30.0
_LOOK_AHEAD_S = 1.6
_STRETCHES = 3
_STRETCH_TICKS = 13
_STEP_UP_M = 2.0
_CURVE_FROM_M = 30.0  # of room
_CURVE = 1.2  # how far the line's ends are bent from a wall that it touches, in reaches
_INWARD = 0.3  # a chord of the circle round the enemy points this far toward it
_MOST_TILT = 1.0
_WING_TILTS = (0.0, -0.4, 0.4)
_FAN = tuple(TURN * degrees // 360 for degrees in (0, 35, -35, 75, -75, 120))
_REVERSIBLE_SHARE = 1.2  # of running speed; any faster, and speed is the better defence
_DRAWS = 32  # where this file's draws start


@kernel
def _strafe_way(bot: Bot, body: Body, foe: Contact, index: int) -> Vec3:
    """Across the threat, tilted to hold the range. Even candidates lie to the left."""
    offset = level(foe.position - body.position)
    toward, astray = unit(offset), length(offset) / held_range_m(bot) - 1.0
    tilt = clamp(astray + _INWARD, -_MOST_TILT, _MOST_TILT) + _WING_TILTS[index // 2]
    return unit(left_of(toward) * (1 - 2 * (index % 2)) + toward * tilt)


@kernel
def _weigh(candidate: Candidate, bot: Bot, world: World, arena: Arena, start: Body) -> None:
    body, way = scratch_copy(start), unit(candidate.position - start.position)
    body.velocity = way * max(dot(start.velocity, way), world.tuning.frames[body.frame].side_speed)
    is_open = way_is_open(arena, start.position, candidate.position)
    candidate.heat = 0.0 if is_open else _BLOCKED_HEAT
    for stretch in range(_STRETCHES):
        tick = world.tick + stretch * _STRETCH_TICKS
        candidate.heat += fire_heat(bot, body, world.tuning, tick, _STRETCH_TICKS)
        body.position += body.velocity * (_STRETCH_TICKS * TICK_S)
        candidate.heat += wall_heat(arena, body, _STRETCH_TICKS)


@kernel
def _lay_candidates(bot: Bot, world: World, arena: Arena, body: Body, foe: Contact) -> None:
    """They lie farther off the faster the bot goes, and curve away from walls."""
    footwork = bot.footwork
    reach_m = max(_SHORTEST_REACH_M, length(level(body.velocity)) * _LOOK_AHEAD_S)
    room_m, away = room_at(arena, body.position, _CURVE_FROM_M)
    bend = away * (_CURVE * (1.0 - room_m / _CURVE_FROM_M) ** 2)
    wanted = way_of_move(bot, body, foe, arena)
    side = 1 if cross(wanted, body.velocity).z > 0.0 else -1
    for index in range(CANDIDATES):
        if footwork.move == Move.STRAFE:
            way = _strafe_way(bot, body, foe, index)
        else:
            way = veered(wanted, _FAN[index] * side)
        point = body.position + unit(way + bend) * reach_m + UP * _STEP_UP_M
        footwork.candidates[index].position = on_floor(arena, point)
        _weigh(footwork.candidates[index], bot, world, arena, body)


@kernel
def _coolest(footwork: Footwork) -> int:
    """The first that is safe, or else the least hot."""
    best = 0
    for index in range(CANDIDATES):
        if footwork.candidates[index].heat < _SAFE_HEAT:
            return index
        if footwork.candidates[index].heat < footwork.candidates[best].heat:
            best = index
    return best


@kernel
def _draw_safe(bot: Bot, world: World, body: Body, luck: int) -> int:
    """Any safe candidate, unless it means throwing away more than running speed."""
    footwork, count = bot.footwork, 0
    chosen = _coolest(footwork)
    most = world.tuning.frames[body.frame].run_speed * _REVERSIBLE_SHARE if bot.skill.dodges else 0
    for index in range(CANDIDATES):
        candidate = footwork.candidates[index]
        against = -dot(body.velocity, unit(level(candidate.position - body.position)))
        if candidate.heat < _SAFE_HEAT and against <= most:
            count += 1
            if draw(luck, world.tick, _DRAWS + index) * count < 1.0:
                chosen = index
    return chosen


@kernel
def fight(bot: Bot, world: World, arena: Arena, body: Body, enemy: Contact, luck: int) -> None:
    footwork, foe = bot.footwork, scratch_copy(enemy)
    foe.position, footwork.active = whereabouts(enemy, world.tick), True
    is_new = choose_move(bot, body, foe, luck, world.tick)
    _lay_candidates(bot, world, arena, body, foe)
    if footwork.move != Move.STRAFE:
        footwork.chosen = _coolest(footwork)
    elif is_new or footwork.candidates[footwork.chosen].heat >= _SAFE_HEAT:
        footwork.chosen = _draw_safe(bot, world, body, luck)
    chosen = footwork.candidates[footwork.chosen]
    if chosen.heat >= _SAFE_HEAT and room_at(arena, body.position, ESCAPED_M)[0] < ESCAPE_FROM_M:
        footwork.escape_until = world.tick + ticks_in(ESCAPE_S)
    send(bot.errand, NO_FIELD, chosen.position, 0.0)


@kernel
def steer_escape(footwork: Footwork, helm: Helm, world: World, arena: Arena, body: Body) -> None:
    """When all is hot beside a wall, every tick's keys lead away from it, whatever the heat."""
    if world.tick >= footwork.escape_until:
        return
    # Rounding a corner, the face that counts is the one that it is about to have beside it.
    soon = body.position + body.velocity * TICK_S
    room_m, away = room_at(arena, soon, ESCAPED_M)
    if room_m >= ESCAPED_M:
        footwork.escape_until = 0
        return
    if not body.grounded and body.air_ticks < world.tuning.movement.forward_jet_delay:
        # Its jets push only across its course yet, so a corner's diagonal may lead into one wall.
        away = room_at(arena, soon, room_m + _NEAREST_ONLY_M)[1]
    drifts_in = not body.grounded and dot(body.velocity, away) < _SURE_SPEED
    helm.gait, helm.bearing = Gait.BURN if drifts_in else Gait.RUN, yaw_of(away)
