"""One tick of thinking for every bot: sense, coordinate, route, plan, aim, press."""

from jetfall.bots.boosting import boost, wants_boost
from jetfall.bots.chart import NO_FIELD, Chart
from jetfall.bots.codes import Brain, Gait, Intention, Nerve, Role
from jetfall.bots.coordinator import coordinate
from jetfall.bots.footwork import steer_escape
from jetfall.bots.gaits import HELM_TICKS, press_keys
from jetfall.bots.gunnery import shoot, turn_view
from jetfall.bots.hazards import notice_hazards
from jetfall.bots.mind import Bot, Minds, Team
from jetfall.bots.navigation import is_climbing, plot_course, send
from jetfall.bots.nerve import FIGHT_M, judge_nerve
from jetfall.bots.net_steering import consult, trim_persona
from jetfall.bots.pilot import plan, take_helm
from jetfall.bots.pressure import share_pressure
from jetfall.bots.roles import deal_role
from jetfall.bots.senses import nearest_enemy, sense
from jetfall.bots.tactics import choose_errand
from jetfall.bots.ways import on_ground, way_is_open
from jetfall.bots.wingman import choose_wing_errand, watch_leader
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, copy_into, scratch_copy
from jetfall.shared.limits import MAX_PLAYERS, TEAMS
from jetfall.shared.sim.angles import TURN, heading, yaw_of
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.chance import draw
from jetfall.shared.sim.codes import NOBODY
from jetfall.shared.sim.state import Body, Input, Inputs, Player, World
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.vectors import length

_COORDINATE_TICKS = 8
_ROUTE_TICKS = 9
# Tries for one plan, and ticks from one plan to the next.
_EXACTING_BUDGET = (24, 3)
_PRECISE_BUDGET = (12, 3)
_REJOINING_BUDGET = (16, 3)  # it must ski better than its leader
_DODGING_BUDGET = (12, 6)
_KEEN_BUDGET = (8, 6)
_USUAL_BUDGET = (5, 9)
_IDLE_BUDGET = (3, 18)
_CLOSING_IN_M = 90.0
_LANDING_M = 140.0
_LANDING_THRIFT = 0.4  # energy is of no more use once it is there
_CROWD_BOTS = 28  # each so many cost every bot a try, and slow its planning
_MOST_CROWDING = 2
_THREAT_M = 90.0
_THREAT_LEAD_S = 0.7
_STUCK_M = 6.0
_STUCK_S = 2.5
_STUCK_NEAR_GOAL_S = 4.5  # it may be gathering the energy for a climb
_DETOUR_S = 1.5
_DETOUR_M = 25.0
_DETOUR_TRIES = 6
_LUCK_PER_BOT = 64


@kernel
def _begin_life(bot: Bot, world: World, player: Player, order: Input) -> None:
    clear(bot.pilot)
    clear(bot.gunner)
    clear(bot.footwork)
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
    holding = bot.intention == Intention.HOLD and bot.errand.field == NO_FIELD
    patience_s = _STUCK_S if bot.errand.touch_m == 0.0 else _STUCK_NEAR_GOAL_S
    if length(body.position - progress.anchor) > _STUCK_M or bot.pilot.formation.active or holding:
        progress.anchor, progress.anchor_tick = body.position, tick
    elif tick - progress.anchor_tick > ticks_in(patience_s):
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
def _is_landing(bot: Bot, body: Body) -> bool:
    """A carrier in sight of home, who must hit the stand at the first pass."""
    errand = bot.errand
    return errand.direct and length(errand.goal - body.position) < _LANDING_M


@kernel
def _budget(bot: Bot, body: Body, bot_count: int) -> tuple[int, int]:
    """Tries for one plan, and ticks until the next. Most go where a flag is at stake."""
    errand, crowding = bot.errand, min(_MOST_CROWDING, bot_count // _CROWD_BOTS)
    if bot.pilot.formation.active:
        return bot.pilot.formation.tries // (1 + crowding), HELM_TICKS
    if bot.intention == Intention.WING:
        return _REJOINING_BUDGET
    closing_in = errand.touch_m > 0.0 and length(errand.goal - body.position) < _CLOSING_IN_M
    if _is_landing(bot, body) or (closing_in and bot.ordered):
        return _EXACTING_BUDGET
    if bot.intention == Intention.CARRY or (closing_in and bot.intention == Intention.GRAB):
        return _PRECISE_BUDGET
    if bot.intention == Intention.GRAB or bot.ordered:
        return _KEEN_BUDGET
    if bot.footwork.active and bot.pilot.threatened:
        tries, ticks = _DODGING_BUDGET
    elif (closing_in and bot.role != Role.DEFENDER) or bot.pilot.hazards.count:
        tries, ticks = _KEEN_BUDGET
    elif bot.intention == Intention.GUARD and not bot.pilot.fighting:
        tries, ticks = _IDLE_BUDGET
    else:
        tries, ticks = _USUAL_BUDGET
    return max(tries - crowding, _IDLE_BUDGET[0]), ticks + HELM_TICKS * crowding


@kernel
def _heed_threat(bot: Bot, team: Team, world: World, body: Body) -> None:
    pilot = bot.pilot
    threat = nearest_enemy(team, world, body.position + body.velocity * _THREAT_LEAD_S, _THREAT_M)
    # Hopping to an enemy's reload costs the speed that is a traveller's better defence.
    wary = bot.footwork.active or (bot.intention == Intention.WING and not pilot.formation.active)
    pilot.threatened = threat != NOBODY and bot.skill.dodges and wary
    if threat != NOBODY:
        copy_into(pilot.threat, team.contacts[threat])


@kernel
def _route(minds: Minds, chart: Chart, world: World, arena: Arena, seat: int, luck: int) -> None:
    bot, player = minds.bots[seat], world.players[seat]
    team, body, pilot = minds.teams[player.team], player.pawn.body, bot.pilot
    judge_nerve(bot, team, world, body)
    bot.footwork.active = False
    if bot.intention == Intention.WING:
        choose_wing_errand(bot, team, world, arena, player)
    else:
        choose_errand(bot, team, chart, world, arena, seat)
    _break_free(bot, world, arena, body, luck)
    if not is_climbing(pilot.course, body):
        plot_course(pilot.course, chart, arena, bot.errand, body.position)
    pilot.fighting = nearest_enemy(team, world, body.position, FIGHT_M) != NOBODY
    _heed_threat(bot, team, world, body)
    duelling = bot.intention == Intention.GUARD or bot.intention == Intention.BREAK
    pilot.may_jet = not (duelling and bot.gunner.nerve == Nerve.PANIC)
    travels = bot.intention == Intention.RALLY or bot.intention == Intention.CARRY
    pilot.thrift = bot.persona.travel_thrift if travels else 1.0
    if _is_landing(bot, body):
        pilot.thrift = _LANDING_THRIFT
    bot.route_tick = world.tick + _ROUTE_TICKS


@kernel
def _fly(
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
    steer_escape(bot.footwork, pilot.helm, world, arena, body)
    if not pilot.aiming:
        coasting = pilot.helm.gait == Gait.GLIDE or pilot.helm.gait == Gait.LIFT
        ahead = pilot.course.waypoints[pilot.course.leg].position - body.position
        turn_view(bot, order, yaw_of(ahead) if coasting else pilot.helm.bearing, 0)
    press_keys(order, pilot.helm, body)


@kernel
def _act(minds: Minds, chart: Chart, world: World, arena: Arena, seat: int, order: Input) -> None:
    bot, player, luck = minds.bots[seat], world.players[seat], minds.bots[seat].luck
    on_beat = (world.tick + seat) % HELM_TICKS == 0
    plans_now = on_beat and world.tick >= bot.pilot.plan_tick
    if bot.pilot.course.count == 0 or (plans_now and world.tick >= bot.route_tick):
        _route(minds, chart, world, arena, seat, luck)
    if on_beat and notice_hazards(bot, minds.teams[player.team], world, player.pawn.body):
        bot.pilot.plan_tick = world.tick
    if wants_boost(bot, world, player):
        buttons = boost(bot, minds.teams[player.team], world, arena, player.pawn, order)
    else:
        buttons = shoot(bot, minds.teams[player.team], world, arena, player.pawn, order, luck)
    _fly(bot, world, arena, seat, order, minds.bot_count, luck)
    order.buttons |= buttons


@kernel
def play(minds: Minds, chart: Chart, world: World, arena: Arena, seat: int, order: Input) -> None:
    """Write one living bot's input, after `take_stock`, as its net steers it if it has one."""
    bot = minds.bots[seat]
    if (world.tick + seat) % HELM_TICKS == 0:
        consult(minds, world, arena, seat)
    persona = scratch_copy(bot.persona)
    if bot.advice.active:
        trim_persona(bot.persona, bot.advice.heads)
    _act(minds, chart, world, arena, seat, order)
    copy_into(bot.persona, persona)


@kernel
def _attend(minds: Minds, world: World, arena: Arena, seat: int, order: Input) -> None:
    """See a bot through its deaths and spawns."""
    bot, player = minds.bots[seat], world.players[seat]
    if not player.pawn.alive and bot.intention != Intention.RESPAWN:
        bot.intention, bot.dealt, bot.gunner.target = Intention.RESPAWN, False, NOBODY
        order.forward = order.right = order.buttons = 0
    bot.luck = (minds.seed * MAX_PLAYERS + seat) * _LUCK_PER_BOT
    if bot.wing.autopilot:  # the loadout stays the person's choice
        copy_into(bot.loadout, player.loadout)
    if not bot.dealt:
        deal_role(minds, world, arena, seat)
    if player.pawn.alive and (bot.life != player.pawn.life or bot.intention == Intention.RESPAWN):
        _begin_life(bot, world, player, order)


@kernel
def take_stock(minds: Minds, chart: Chart, world: World, arena: Arena, inputs: Inputs) -> int:
    """The stages that bots share. Returns how many want another loadout than they have on order."""
    requests = 0
    for seat in range(world.seat_limit):
        bot, player = minds.bots[seat], world.players[seat]
        if bot.active and player.seated:
            _attend(minds, world, arena, seat, inputs.seats[seat])
            wanted, ordered = bot.loadout, player.loadout
            requests += wanted.frame != ordered.frame or wanted.weapons != ordered.weapons
    sense(minds, world, arena)
    share_pressure(minds, world)
    if world.tick % (_COORDINATE_TICKS // TEAMS) == 0:
        coordinate(minds, chart, world, arena, world.tick * TEAMS // _COORDINATE_TICKS % TEAMS)
    for seat in range(world.seat_limit):
        bot, player = minds.bots[seat], world.players[seat]
        if bot.wing.following and player.pawn.alive:
            watch_leader(bot, minds.teams[player.team], world, arena, seat, inputs)
    return requests


@kernel
def drive(minds: Minds, chart: Chart, world: World, arena: Arena, seat: int, order: Input) -> None:
    """The one place where a bot's brain is chosen. Each writes the same ordinary input."""
    if minds.bots[seat].brain == Brain.SCRIPTED:
        play(minds, chart, world, arena, seat, order)
    else:
        order.forward = order.right = order.buttons = 0


@kernel
def think_all(minds: Minds, chart: Chart, world: World, arena: Arena, inputs: Inputs) -> int:
    """Write every bot's input. Returns as `take_stock` does."""
    requests = take_stock(minds, chart, world, arena, inputs)
    for seat in range(world.seat_limit):
        if minds.bots[seat].active and world.players[seat].pawn.alive:
            drive(minds, chart, world, arena, seat, inputs.seats[seat])
    return requests
