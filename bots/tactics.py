"""Where a bot goes to carry out its intention."""

from jetfall.bots.chart import (
    LANES,
    NO_FIELD,
    NO_NODE,
    RALLIES,
    Chart,
    next_node,
    rally_field,
    stand_field,
    station_field,
)
from jetfall.bots.codes import Intention, Nerve, Role
from jetfall.bots.mind import Bot, Errand, Team
from jetfall.bots.navigation import entry_node
from jetfall.bots.senses import enemies_near, is_known, nearest_enemy, whereabouts
from jetfall.bots.ways import above_ground, flat_distance, on_ground
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import NOBODY, FlagState
from jetfall.shared.sim.state import Body, Player, World
from jetfall.shared.sim.terrain import normal_at
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.vectors import ZERO, clamp, dot, length, level, unit

FLAT_OUT = 1000.0  # a pace that nobody reaches
_REACH_SHARE = 0.85  # of a flag's or station's reach, to leave room for error
_CARROT_M = 60.0
_RALLY_RADIUS_M = 40.0
_GUARD_RADIUS_M = 45.0
_GUARD_REACH_M = 110.0  # an enemy this near the stand is met
_BREAK_RADIUS_M = 60.0
_SCREEN_M = 20.0
_THREAT_M = 120.0
_ESCORT_LEAD_S = 2.0
_CHASE_SPEED = 30.0
_LONGEST_LEAD_S = 8.0
_CHASE_ASIDE_M = 12.0
_GETAWAY_M = 100.0
_GETAWAY_SPEED = 17.0
_LANE_S = 6.0
_LANE_DANGER_M = 80.0
_LANE_DANGER_PRICE = 40.0  # for each enemy near each sample of the way
_LANE_SAMPLE_HOPS = 2
_LANE_HOPS = 24
_LANE_LOYALTY_M = 40.0


@kernel
def send(errand: Errand, field: int, goal: Vec3, touch_m: float) -> None:
    errand.field, errand.goal, errand.touch_m, errand.pace = field, goal, touch_m, FLAT_OUT
    errand.onward = ZERO


@kernel
def _left_of(direction: Vec3) -> Vec3:
    return Vec3(-direction.y, direction.x, 0.0)


@kernel
def _circle(bot: Bot, arena: Arena, body: Body, centre: Vec3, radius_m: float) -> None:
    """Keep moving across the line to a point, the way that costs no speed, and hold the range."""
    inward = unit(level(centre - body.position))
    across = dot(body.velocity, _left_of(inward))
    if abs(across) > 3.0:
        bot.side = 1 if across > 0.0 else -1
    closing = clamp((flat_distance(body.position, centre) - radius_m) / radius_m + 0.4, -1.0, 3.0)
    direction = unit(_left_of(inward) * bot.side + inward * closing)
    send(bot.errand, NO_FIELD, on_ground(arena, body.position + direction * _CARROT_M), 0.0)


@kernel
def _patrol(bot: Bot, arena: Arena, body: Body, field: int, centre: Vec3, radius_m: float) -> None:
    if flat_distance(body.position, centre) > radius_m + _CARROT_M:
        send(bot.errand, field, centre, 0.0)
    else:
        _circle(bot, arena, body, centre, radius_m)


@kernel
def _fight(bot: Bot, arena: Arena, body: Body, enemy: Vec3) -> None:
    if bot.gunner.nerve == Nerve.ENGAGE:
        _circle(bot, arena, body, enemy, bot.persona.fight_range_m)
        return
    downhill = level(normal_at(arena, body.position.x, body.position.y))
    away = unit(level(body.position - enemy)) + downhill * 2.0 + unit(level(body.velocity))
    send(bot.errand, NO_FIELD, on_ground(arena, body.position + unit(away) * _CARROT_M), 0.0)


@kernel
def _contest(
    bot: Bot, team: Team, world: World, arena: Arena, body: Body, owner: int, radius_m: float
) -> None:
    """Fight whoever is near a team's stand, or else circle it."""
    stand = arena.bases[owner].stand
    enemy = nearest_enemy(team, world, stand, _GUARD_REACH_M)
    if enemy != NOBODY and flat_distance(body.position, stand) < _GUARD_REACH_M:
        _fight(bot, arena, body, whereabouts(team.contacts[enemy], world.tick))
    else:
        _patrol(bot, arena, body, stand_field(owner, 0), stand, radius_m)


@kernel
def _safest_lane(
    bot: Bot, team: Team, chart: Chart, world: World, arena: Arena, player: Player
) -> int:
    """The way home that is shortest, once the known enemies along it are counted."""
    safest, least = 0, 1e30
    for lane in range(LANES):
        field = stand_field(player.team, lane)
        node = entry_node(chart, arena, field, player.pawn.body.position)
        if node == NO_NODE:
            continue
        price = chart.costs[field * chart.node_count + node] - _LANE_LOYALTY_M * (lane == bot.lane)
        for hop in range(1, _LANE_HOPS):
            node = next_node(chart, field, node)
            if node == NO_NODE:
                break
            if hop % _LANE_SAMPLE_HOPS == 0:
                enemies = enemies_near(team, world, chart.nodes[node], _LANE_DANGER_M)
                price += _LANE_DANGER_PRICE * enemies
        if price < least:
            safest, least = lane, price
    return safest


@kernel
def _escort(bot: Bot, team: Team, world: World, arena: Arena) -> None:
    """Fly ahead of the ward, on the side of the nearest threat."""
    ward = world.players[bot.ward].pawn.body
    aside = _left_of(unit(level(ward.velocity))) * (bot.side * _SCREEN_M * 0.5)
    threat = nearest_enemy(team, world, ward.position, _THREAT_M)
    if threat != NOBODY:
        aside += unit(level(team.contacts[threat].position - ward.position)) * _SCREEN_M
    station = ward.position + level(ward.velocity) * _ESCORT_LEAD_S + aside
    send(bot.errand, NO_FIELD, on_ground(arena, station), 0.0)


@kernel
def _chase(bot: Bot, team: Team, world: World, arena: Arena, player: Player) -> None:
    """Make for a point ahead of the enemy's carrier, beside its line."""
    flag, body = world.standing.flags[player.team], player.pawn.body
    their_home = arena.bases[1 - player.team].stand
    distance = flat_distance(body.position, flag.position)
    homeward_m = flat_distance(flag.position, their_home)
    if homeward_m < _GUARD_REACH_M:
        if distance < _GUARD_REACH_M:
            _circle(bot, arena, body, flag.position, bot.persona.fight_range_m)
        else:
            send(bot.errand, stand_field(1 - player.team, 0), their_home, 0.0)
        return
    velocity = unit(level(their_home - flag.position)) * _CHASE_SPEED
    if is_known(team.contacts[flag.carrier], world.tick):
        velocity = (velocity + level(team.contacts[flag.carrier].velocity)) * 0.5
    closing = _CHASE_SPEED + max(0.0, dot(velocity, unit(body.position - flag.position)))
    lead_s = min(min(distance / closing + 1.0, _LONGEST_LEAD_S), homeward_m / _CHASE_SPEED)
    left = _left_of(unit(velocity))
    aside = left * (
        _CHASE_ASIDE_M if dot(left, body.position - flag.position) > 0.0 else -_CHASE_ASIDE_M
    )
    send(bot.errand, NO_FIELD, on_ground(arena, flag.position + velocity * lead_s + aside), 0.0)


@kernel
def _refit(bot: Bot, world: World, arena: Arena, player: Player) -> None:
    base, here = arena.bases[player.team], player.pawn.body.position
    nearest = base.stations[0]
    for index in range(base.station_count):
        if length(base.stations[index] - here) < length(nearest - here):
            nearest = base.stations[index]
    near = length(nearest - here) < _CARROT_M
    touch_m = world.tuning.match.station_reach * 0.5
    send(bot.errand, NO_FIELD if near else station_field(player.team), nearest, touch_m)
    bot.errand.pace = max(length(nearest - here), 5.0)


@kernel
def _getaway(bot: Bot, course: Vec3, homeward: Vec3) -> Vec3:
    return unit(unit(level(course)) + unit(level(homeward)) * bot.persona.x[5]) * _GETAWAY_M


@kernel
def _carry(bot: Bot, team: Team, chart: Chart, world: World, arena: Arena, player: Player) -> None:
    body, home = player.pawn.body, arena.bases[player.team].stand
    if world.tick < bot.getaway_until and length(level(body.velocity)) > _GETAWAY_SPEED:
        away = _getaway(bot, body.velocity, home - body.position)
        send(bot.errand, NO_FIELD, on_ground(arena, body.position + away), 0.0)
        return
    if world.tick >= bot.lane_tick:
        bot.lane = _safest_lane(bot, team, chart, world, arena, player)
        bot.lane_tick = world.tick + ticks_in(_LANE_S)
    touch_m = world.tuning.match.flag_touch * _REACH_SHARE
    send(bot.errand, stand_field(player.team, bot.lane), home, touch_m)
    if flat_distance(home, body.position) < 150.0:
        bot.errand.pace = bot.persona.x[3]


@kernel
def _go_for_flag(bot: Bot, world: World, arena: Arena, player: Player) -> None:
    owner = player.team if bot.intention == Intention.RETURN else 1 - player.team
    flag, touch_m = world.standing.flags[owner], world.tuning.match.flag_touch * _REACH_SHARE
    field = stand_field(owner, 0) if flag.state == FlagState.HOME else NO_FIELD
    goal = above_ground(arena, flag.position + flag.velocity * 0.5)
    send(bot.errand, field, goal, touch_m)
    if flat_distance(goal, player.pawn.body.position) < bot.persona.x[1]:
        bot.errand.pace = bot.persona.x[0]
    if owner != player.team:
        home = arena.bases[player.team].stand
        away = _getaway(bot, goal - player.pawn.body.position, home - goal)
        bot.errand.onward = on_ground(arena, goal + away) - goal
        near_home = flat_distance(goal, home) < _GUARD_REACH_M
        bot.getaway_until = 0 if near_home else world.tick + ticks_in(bot.persona.x[7])


@kernel
def choose_errand(
    bot: Bot, team: Team, chart: Chart, world: World, arena: Arena, seat: int
) -> None:
    player, intention = world.players[seat], bot.intention
    side, body = player.team, player.pawn.body
    if bot.ordered:
        copy_into(bot.errand, bot.order)
    elif intention == Intention.RALLY:
        rally = chart.rallies[side * RALLIES + team.rally]
        if bot.staged:
            _circle(bot, arena, body, rally, _RALLY_RADIUS_M)
        else:
            send(bot.errand, rally_field(side, team.rally), rally, 0.0)
            if flat_distance(rally, body.position) < 250.0:
                bot.errand.pace = bot.persona.x[2]
    elif intention == Intention.BREAK:
        _contest(bot, team, world, arena, body, 1 - side, _BREAK_RADIUS_M)
    elif intention == Intention.ESCORT and world.standing.flags[1 - side].state != FlagState.HOME:
        _escort(bot, team, world, arena)
    elif intention == Intention.HOLD:
        _patrol(bot, arena, body, stand_field(side, 0), arena.bases[side].stand, _GUARD_RADIUS_M)
    elif intention == Intention.CHASE and world.standing.flags[side].carrier != NOBODY:
        _chase(bot, team, world, arena, player)
    elif intention == Intention.GUARD or intention == Intention.CHASE:
        radius_m = _GUARD_RADIUS_M * (2.0 if bot.role == Role.CHASER else 1.0)
        _contest(bot, team, world, arena, body, side, radius_m)
    elif intention == Intention.CARRY:
        _carry(bot, team, chart, world, arena, player)
    elif intention == Intention.REFIT:
        _refit(bot, world, arena, player)
    else:  # the escorts of a runner go in behind it, and take the flag if it fails
        _go_for_flag(bot, world, arena, player)
