"""The per-tick update of every bot."""

from jetfall.bots.aim.impulse_jump import impulse_jump, wants_impulse_jump
from jetfall.bots.aim.weapons import shoot, turn_view
from jetfall.bots.decision.combat.attack_slots import update_attack_slots
from jetfall.bots.decision.combat.engagement import FIGHT_M, update_engagement
from jetfall.bots.decision.combat.positioning import steer_escape
from jetfall.bots.decision.ctf.coordinator import coordinate
from jetfall.bots.decision.ctf.goals import choose_goal
from jetfall.bots.decision.ctf.roles import assign_role
from jetfall.bots.enums import Controller, Engagement, Intention, Primitive, Role
from jetfall.bots.motion.planner import plan, update_steering
from jetfall.bots.motion.primitives import DECISION_TICKS, press_keys
from jetfall.bots.nav.flow_fields import NO_FIELD, FlowFields
from jetfall.bots.nav.path import find_path, is_climbing, set_goal
from jetfall.bots.nav.reachability import is_reachable, on_ground
from jetfall.bots.perception.danger import notice_incoming_shots
from jetfall.bots.perception.targets import nearest_enemy, perceive
from jetfall.bots.policy.actions import adjust_persona, run_policy
from jetfall.bots.state import Bot, BotState, TeamState
from jetfall.bots.wingman.update import choose_wingman_goal, watch_leader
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
# Rollouts for one plan, and ticks from one plan to the next.
_LANDING_BUDGET = (24, 3)
_PRECISE_BUDGET = (12, 3)
_REJOINING_BUDGET = (16, 3)  # it must ski better than its leader
_DODGING_BUDGET = (12, 6)
_RAISED_BUDGET = (8, 6)
_USUAL_BUDGET = (5, 9)
_IDLE_BUDGET = (3, 18)
_CLOSING_IN_M = 90.0
_LANDING_M = 140.0
_LANDING_ENERGY_SCALE = 0.4  # energy is of no more use once it is there
_CROWD_BOTS = 28  # each so many cost every bot a rollout, and slow its planning
_MOST_CROWDING = 2
_THREAT_M = 90.0
_THREAT_LEAD_S = 0.7
_STUCK_M = 6.0
_STUCK_S = 2.5
_STUCK_NEAR_GOAL_S = 4.5  # it may be gathering the energy for a climb
_DETOUR_S = 1.5
_DETOUR_M = 25.0
_DETOUR_ATTEMPTS = 6
_SEEDS_PER_BOT = 64


@kernel
def _begin_life(bot: Bot, world: World, player: Player, cmd: Input) -> None:
    clear(bot.motion)
    clear(bot.aim_state)
    clear(bot.combat)
    clear(bot.stuck)
    clear(cmd)
    bot.life, bot.side, bot.route_tick = player.pawn.life, 1, 0
    bot.intention = Intention.RALLY if bot.role == Role.ATTACKER else Intention.GUARD
    bot.staged = False
    bot.aim_state.target, bot.stuck.anchor_tick = NOBODY, world.tick
    bot.aim_state.weapon = cmd.weapon = player.pawn.arms.weapon
    cmd.yaw = bot.motion.steering.bearing = player.yaw


@kernel
def _unstick(bot: Bot, world: World, arena: Arena, body: Body, rng_seed: int) -> None:
    """A bot that has got nowhere lately makes a short detour, wherever there is room."""
    stuck, tick = bot.stuck, world.tick
    holding = bot.intention == Intention.HOLD and bot.goal.field == NO_FIELD
    patience_s = _STUCK_S if bot.goal.touch_m == 0.0 else _STUCK_NEAR_GOAL_S
    if length(body.position - stuck.anchor) > _STUCK_M or bot.motion.trajectory.active or holding:
        stuck.anchor, stuck.anchor_tick = body.position, tick
    elif tick - stuck.anchor_tick > ticks_in(patience_s):
        stuck.anchor_tick, stuck.detour_until = tick, tick + ticks_in(_DETOUR_S)
        for attempt in range(_DETOUR_ATTEMPTS):
            way = heading(int(draw(rng_seed, tick, attempt) * TURN)) * _DETOUR_M
            stuck.detour = body.position + way
            if is_reachable(arena, body.position, stuck.detour):
                break
        stuck.detour = on_ground(arena, stuck.detour)
    if tick < stuck.detour_until:
        set_goal(bot.goal, NO_FIELD, stuck.detour, 0.0)


@kernel
def _is_landing(bot: Bot, body: Body) -> bool:
    """A carrier in sight of home, who must hit the stand at the first pass."""
    goal = bot.goal
    return goal.direct and length(goal.position - body.position) < _LANDING_M


@kernel
def _budget(bot: Bot, body: Body, bot_count: int) -> tuple[int, int]:
    """Rollouts for one plan, and ticks until the next. Most go where a flag is at stake."""
    goal, crowding = bot.goal, min(_MOST_CROWDING, bot_count // _CROWD_BOTS)
    if bot.motion.trajectory.active:
        return bot.motion.trajectory.rollouts // (1 + crowding), DECISION_TICKS
    if bot.intention == Intention.WING:
        return _REJOINING_BUDGET
    closing_in = goal.touch_m > 0.0 and length(goal.position - body.position) < _CLOSING_IN_M
    if _is_landing(bot, body) or (closing_in and bot.ordered):
        return _LANDING_BUDGET
    if bot.intention == Intention.CARRY or (closing_in and bot.intention == Intention.GRAB):
        return _PRECISE_BUDGET
    if bot.intention == Intention.GRAB or bot.ordered:
        return _RAISED_BUDGET
    if bot.combat.active and bot.motion.threatened:
        rollouts, ticks = _DODGING_BUDGET
    elif (closing_in and bot.role != Role.DEFENDER) or bot.motion.incoming.count:
        rollouts, ticks = _RAISED_BUDGET
    elif bot.intention == Intention.GUARD and not bot.motion.fighting:
        rollouts, ticks = _IDLE_BUDGET
    else:
        rollouts, ticks = _USUAL_BUDGET
    return max(rollouts - crowding, _IDLE_BUDGET[0]), ticks + DECISION_TICKS * crowding


@kernel
def _update_threat(bot: Bot, team: TeamState, world: World, body: Body) -> None:
    motion = bot.motion
    threat = nearest_enemy(team, world, body.position + body.velocity * _THREAT_LEAD_S, _THREAT_M)
    # Hopping to an enemy's reload costs the speed that is a traveller's better defence.
    wary = bot.combat.active or (bot.intention == Intention.WING and not motion.trajectory.active)
    motion.threatened = threat != NOBODY and bot.skill.dodges and wary
    if threat != NOBODY:
        copy_into(motion.threat, team.enemies[threat])


@kernel
def _route(
    state: BotState, fields: FlowFields, world: World, arena: Arena, seat: int, rng_seed: int
) -> None:
    bot, player = state.bots[seat], world.players[seat]
    team, body, motion = state.teams[player.team], player.pawn.body, bot.motion
    update_engagement(bot, team, world, body)
    bot.combat.active = False
    if bot.intention == Intention.WING:
        choose_wingman_goal(bot, team, world, arena, player)
    else:
        choose_goal(bot, team, fields, world, arena, seat)
    _unstick(bot, world, arena, body, rng_seed)
    if not is_climbing(motion.path, body):
        find_path(motion.path, fields, arena, bot.goal, body.position)
    motion.fighting = nearest_enemy(team, world, body.position, FIGHT_M) != NOBODY
    _update_threat(bot, team, world, body)
    duelling = bot.intention == Intention.GUARD or bot.intention == Intention.BREAK
    motion.may_jet = not (duelling and bot.aim_state.engagement == Engagement.PANIC)
    travels = bot.intention == Intention.RALLY or bot.intention == Intention.CARRY
    motion.energy_scale = bot.persona.travel_energy_scale if travels else 1.0
    if _is_landing(bot, body):
        motion.energy_scale = _LANDING_ENERGY_SCALE
    bot.route_tick = world.tick + _ROUTE_TICKS


@kernel
def _move(
    bot: Bot, world: World, arena: Arena, seat: int, cmd: Input, count: int, rng_seed: int
) -> None:
    """Follow the bot's course for one tick, as one of `count` bots."""
    motion, body = bot.motion, world.players[seat].pawn.body
    if (world.tick + seat) % DECISION_TICKS == 0:
        if world.tick >= motion.plan_tick:
            rollouts, ticks = _budget(bot, body, count)
            plan(bot, world, arena, body, cmd, rollouts, rng_seed)
            # Each seat has its own phase, so that plans never bunch up in one tick.
            motion.plan_tick = world.tick + ticks - (world.tick + seat) % ticks
        update_steering(bot, world, arena, body)
    steer_escape(bot.combat, motion.steering, world, arena, body)
    if not motion.aiming:
        coasting = (
            motion.steering.primitive == Primitive.GLIDE
            or motion.steering.primitive == Primitive.LIFT
        )
        ahead = motion.path.waypoints[motion.path.leg].position - body.position
        turn_view(bot, cmd, yaw_of(ahead) if coasting else motion.steering.bearing, 0)
    press_keys(cmd, motion.steering, body)


@kernel
def _update_bot(
    state: BotState, fields: FlowFields, world: World, arena: Arena, seat: int, cmd: Input
) -> None:
    bot, player, rng_seed = state.bots[seat], world.players[seat], state.bots[seat].rng_seed
    is_decision_tick = (world.tick + seat) % DECISION_TICKS == 0
    plans_now = is_decision_tick and world.tick >= bot.motion.plan_tick
    if bot.motion.path.count == 0 or (plans_now and world.tick >= bot.route_tick):
        _route(state, fields, world, arena, seat, rng_seed)
    if is_decision_tick and notice_incoming_shots(
        bot, state.teams[player.team], world, player.pawn.body
    ):
        bot.motion.plan_tick = world.tick
    if wants_impulse_jump(bot, world, player):
        buttons = impulse_jump(bot, state.teams[player.team], world, arena, player.pawn, cmd)
    else:
        buttons = shoot(bot, state.teams[player.team], world, arena, player.pawn, cmd, rng_seed)
    _move(bot, world, arena, seat, cmd, state.bot_count, rng_seed)
    cmd.buttons |= buttons


@kernel
def play(
    state: BotState, fields: FlowFields, world: World, arena: Arena, seat: int, cmd: Input
) -> None:
    """Write one living bot's input, after `update_shared`, adjusted by its policy if it has one."""
    bot = state.bots[seat]
    if (world.tick + seat) % DECISION_TICKS == 0:
        run_policy(state, world, arena, seat)
    persona = scratch_copy(bot.persona)
    if bot.policy_state.active:
        adjust_persona(bot.persona, bot.policy_state.outputs)
    _update_bot(state, fields, world, arena, seat, cmd)
    copy_into(bot.persona, persona)


@kernel
def _update_lifecycle(state: BotState, world: World, arena: Arena, seat: int, cmd: Input) -> None:
    """See a bot through its deaths and spawns."""
    bot, player = state.bots[seat], world.players[seat]
    if not player.pawn.alive and bot.intention != Intention.RESPAWN:
        bot.intention, bot.has_role, bot.aim_state.target = Intention.RESPAWN, False, NOBODY
        cmd.forward = cmd.right = cmd.buttons = 0
    bot.rng_seed = (state.seed * MAX_PLAYERS + seat) * _SEEDS_PER_BOT
    if bot.wingman.autopilot:  # the loadout stays the person's choice
        copy_into(bot.loadout, player.loadout)
    if not bot.has_role:
        assign_role(state, world, arena, seat)
    if player.pawn.alive and (bot.life != player.pawn.life or bot.intention == Intention.RESPAWN):
        _begin_life(bot, world, player, cmd)


@kernel
def update_shared(
    state: BotState, fields: FlowFields, world: World, arena: Arena, inputs: Inputs
) -> int:
    """The stages that bots share. Returns how many want another loadout than they have on order."""
    requests = 0
    for seat in range(world.seat_limit):
        bot, player = state.bots[seat], world.players[seat]
        if bot.active and player.seated:
            _update_lifecycle(state, world, arena, seat, inputs.seats[seat])
            wanted, ordered = bot.loadout, player.loadout
            requests += wanted.frame != ordered.frame or wanted.weapons != ordered.weapons
    perceive(state, world, arena)
    update_attack_slots(state, world)
    if world.tick % (_COORDINATE_TICKS // TEAMS) == 0:
        coordinate(state, fields, world, arena, world.tick * TEAMS // _COORDINATE_TICKS % TEAMS)
    for seat in range(world.seat_limit):
        bot, player = state.bots[seat], world.players[seat]
        if bot.wingman.following and player.pawn.alive:
            watch_leader(bot, state.teams[player.team], world, arena, seat, inputs)
    return requests


@kernel
def drive(
    state: BotState, fields: FlowFields, world: World, arena: Arena, seat: int, cmd: Input
) -> None:
    """The one place where a bot's brain is chosen. Each writes the same ordinary input."""
    if state.bots[seat].controller == Controller.SCRIPTED:
        play(state, fields, world, arena, seat, cmd)
    else:
        cmd.forward = cmd.right = cmd.buttons = 0


@kernel
def think_all(
    state: BotState, fields: FlowFields, world: World, arena: Arena, inputs: Inputs
) -> int:
    """Write every bot's input. Returns as `update_shared` does."""
    requests = update_shared(state, fields, world, arena, inputs)
    for seat in range(world.seat_limit):
        if state.bots[seat].active and world.players[seat].pawn.alive:
            drive(state, fields, world, arena, seat, inputs.seats[seat])
    return requests
