"""One tick of thinking for every bot: sense, coordinate, route, plan, aim, press."""

from jetfall.bots.chart import NO_FIELD, Chart
from jetfall.bots.codes import Gait, Intention, Nerve, Role
from jetfall.bots.coordinator import coordinate
from jetfall.bots.gaits import HELM_TICKS, press_keys
from jetfall.bots.gunnery import shoot, turn_view
from jetfall.bots.hazards import notice_hazards
from jetfall.bots.mind import Bot, Minds
from jetfall.bots.navigation import plot_course
from jetfall.bots.nerve import FIGHT_M, judge_nerve
from jetfall.bots.pilot import plan, take_helm
from jetfall.bots.roles import deal_role
from jetfall.bots.senses import nearest_enemy, sense
from jetfall.bots.tactics import choose_errand, send
from jetfall.bots.ways import on_ground, way_is_open
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear
from jetfall.shared.limits import MAX_PLAYERS, TEAMS
from jetfall.shared.sim.angles import TURN, heading, yaw_of
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.chance import draw
from jetfall.shared.sim.codes import NOBODY
from jetfall.shared.sim.state import Body, Input, Inputs, Player, World
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.vectors import length

_COORDINATE_TICKS = 8
_ROUTE_TICKS = 12
_FULL_BUDGET_BOTS = 16  # beyond this many, each gets fewer tries
_STUCK_M = 6.0
_STUCK_S = 2.5
_DETOUR_S = 1.5
_DETOUR_M = 25.0
_DETOUR_TRIES = 6
_LUCK_PER_BOT = 64


@kernel
def _begin_life(bot: Bot, world: World, player: Player, order: Input) -> None:
    clear(bot.pilot)
    clear(bot.gunner)
    clear(bot.progress)
    clear(order)
    bot.life, bot.side, bot.route_tick = player.pawn.life, 1, 0
    bot.intention = Intention.RALLY if bot.role == Role.ATTACKER else Intention.GUARD
    bot.staged = False
    bot.gunner.target, bot.progress.anchor_tick = NOBODY, world.tick
    bot.gunner.weapon = order.weapon = player.pawn.arms.weapon
    order.yaw = bot.pilot.helm.bearing = player.yaw


@kernel
def _break_free(bot: Bot, world: World, arena: Arena, body: Body, luck: int) -> None:
    """A bot that has got nowhere lately makes a short detour, wherever there is room."""
    progress, tick = bot.progress, world.tick
    if length(body.position - progress.anchor) > _STUCK_M:
        progress.anchor, progress.anchor_tick = body.position, tick
    elif tick - progress.anchor_tick > ticks_in(_STUCK_S):
        progress.anchor_tick, progress.detour_until = tick, tick + ticks_in(_DETOUR_S)
        for attempt in range(_DETOUR_TRIES):
            way = heading(int(draw(luck, tick, attempt) * TURN)) * _DETOUR_M
            progress.detour = body.position + way
            if way_is_open(arena, body.position, progress.detour):
                break
        progress.detour = on_ground(arena, progress.detour)
    if tick < progress.detour_until:
        send(bot.errand, NO_FIELD, progress.detour, 0.0)


@kernel
def _budget(bot: Bot, body: Body, bot_count: int) -> tuple[int, int]:
    """Tries for one plan, and ticks until the next. Most go where a flag is at stake."""
    tries, ticks = 6, 6
    if bot.errand.touch_m > 0.0 and length(bot.errand.goal - body.position) < 90.0:
        return 8, 3 if bot_count <= 2 * _FULL_BUDGET_BOTS else 6
    if bot.intention == Intention.CARRY:
        return 8, 6
    if bot.intention == Intention.GUARD and not bot.pilot.fighting:
        tries, ticks = 3, 12
    if bot_count > _FULL_BUDGET_BOTS:
        tries, ticks = min(tries, 5), ticks + HELM_TICKS * min(3, bot_count // 24)
    return tries, ticks


@kernel
def _route(minds: Minds, chart: Chart, world: World, arena: Arena, seat: int, luck: int) -> None:
    bot, player = minds.bots[seat], world.players[seat]
    team, body = minds.teams[player.team], player.pawn.body
    judge_nerve(bot, team, world, body)
    choose_errand(bot, team, chart, world, arena, seat)
    _break_free(bot, world, arena, body, luck)
    plot_course(bot.pilot.course, chart, arena, bot.errand, body.position)
    bot.pilot.fighting = nearest_enemy(team, world, body.position, FIGHT_M) != NOBODY
    bot.pilot.hunted = bot.intention == Intention.CARRY or bot.intention == Intention.HOLD or (bot.persona.x[21] > 0 and bot.role == Role.ATTACKER)
    bot.pilot.hunted = bot.pilot.hunted and nearest_enemy(team, world, body.position, 120.0) != NOBODY
    duelling = bot.intention == Intention.GUARD or bot.intention == Intention.BREAK
    bot.pilot.may_jet = not (duelling and bot.gunner.nerve == Nerve.PANIC)
    bot.pilot.thrift = (
        bot.persona.x[6]
        if bot.intention == Intention.RALLY
        else bot.persona.x[12]
        if bot.intention == Intention.CARRY
        else bot.persona.x[10]
        if bot.intention == Intention.GRAB or bot.intention == Intention.ESCORT else 1.0
    )
    bot.route_tick = world.tick + _ROUTE_TICKS


@kernel
def fly(
    bot: Bot, world: World, arena: Arena, seat: int, order: Input, count: int, luck: int
) -> None:
    """Follow the bot's course for one tick, as one of `count` bots."""
    pilot, body = bot.pilot, world.players[seat].pawn.body
    if (world.tick + seat) % HELM_TICKS == 0:
        if world.tick >= pilot.plan_tick:
            tries, ticks = _budget(bot, body, count)
            plan(bot, world, arena, body, order, tries, luck)
            # Each seat has its own beat, so that plans never bunch up in one tick.
            pilot.plan_tick = world.tick + ticks - (world.tick + seat) % ticks
        take_helm(bot, world, arena, body)
    if not pilot.aiming:
        coasting = pilot.helm.gait == Gait.GLIDE or pilot.helm.gait == Gait.LIFT
        ahead = pilot.course.waypoints[pilot.course.leg].position - body.position
        turn_view(bot, order, yaw_of(ahead) if coasting else pilot.helm.bearing, 0)
    press_keys(order, pilot.helm, body)


@kernel
def _play(minds: Minds, chart: Chart, world: World, arena: Arena, seat: int, order: Input) -> None:
    bot, player = minds.bots[seat], world.players[seat]
    luck = (minds.seed * MAX_PLAYERS + seat) * _LUCK_PER_BOT
    plans_now = (world.tick + seat) % HELM_TICKS == 0 and world.tick >= bot.pilot.plan_tick
    if bot.pilot.course.count == 0 or (plans_now and world.tick >= bot.route_tick):
        _route(minds, chart, world, arena, seat, luck)
    if (world.tick + seat) % HELM_TICKS == 0:
        if notice_hazards(bot, minds.teams[player.team], world, player.pawn.body):
            bot.pilot.plan_tick = world.tick
    buttons = shoot(bot, minds.teams[player.team], world, arena, player.pawn, order, luck)
    fly(bot, world, arena, seat, order, minds.bot_count, luck)
    order.buttons |= buttons


@kernel
def _attend(minds: Minds, world: World, arena: Arena, seat: int, order: Input) -> None:
    """See a bot through its deaths and spawns."""
    bot, player = minds.bots[seat], world.players[seat]
    if not player.pawn.alive and bot.intention != Intention.RESPAWN:
        bot.intention, bot.dealt, bot.gunner.target = Intention.RESPAWN, False, NOBODY
        order.forward = order.right = order.buttons = 0
    if not bot.dealt:
        deal_role(minds, world, arena, seat)
    if player.pawn.alive and (bot.life != player.pawn.life or bot.intention == Intention.RESPAWN):
        _begin_life(bot, world, player, order)


@kernel
def think_all(minds: Minds, chart: Chart, world: World, arena: Arena, inputs: Inputs) -> int:
    """Write every bot's input. Returns how many want another loadout than they have on order."""
    requests = 0
    for seat in range(world.seat_limit):
        bot, player = minds.bots[seat], world.players[seat]
        if bot.active and player.seated:
            _attend(minds, world, arena, seat, inputs.seats[seat])
            wanted, ordered = bot.loadout, player.loadout
            requests += wanted.frame != ordered.frame or wanted.weapons != ordered.weapons
    sense(minds, world, arena)
    if world.tick % (_COORDINATE_TICKS // TEAMS) == 0:
        coordinate(minds, chart, world, arena, world.tick * TEAMS // _COORDINATE_TICKS % TEAMS)
    for seat in range(world.seat_limit):
        if minds.bots[seat].active and world.players[seat].pawn.alive:
            _play(minds, chart, world, arena, seat, inputs.seats[seat])
    return requests
