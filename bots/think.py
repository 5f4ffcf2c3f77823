"""The tick of all bots: spawns, perception and team tactics, and then each bot's own pipeline."""

from jetfall.bots.agent.control import key_policy_of, play_agent
from jetfall.bots.decision.combat.attack_slots import update_attack_slots
from jetfall.bots.decision.modes.registry import assign_role, choose_intention, plan_team
from jetfall.bots.decision.state import reset_decision, set_intention
from jetfall.bots.enums import Controller, Intention, Role
from jetfall.bots.nav.flow_fields import FlowFields
from jetfall.bots.perception.state import reset_perception
from jetfall.bots.perception.targets import keep_target, scan, update_team_memory
from jetfall.bots.pipeline import play
from jetfall.bots.policy.spaces import NO_POLICY, PolicyKind
from jetfall.bots.state import BotState
from jetfall.bots.wingman.state import Redeploy
from jetfall.bots.wingman.tasks import assign_wingman_role, choose_task, wingman_intention
from jetfall.bots.wingman.update import offer_pilot, watch_leader
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, copy_into
from jetfall.shared.limits import MAX_PLAYERS, TEAMS
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Input, Inputs, World

_COORDINATE_TICKS = 8
_SEEDS_PER_BOT = 64


@kernel
def _begin_life(state: BotState, world: World, seat: int, cmd: Input) -> None:
    schedule, aim = state.schedules[seat], state.aims[seat]
    motion, player = state.motions[seat], world.players[seat]
    reset_perception(state.perceptions.seats[seat])
    reset_decision(state.decisions.seats[seat], world.tick)
    clear(schedule)
    clear(state.paths[seat])
    clear(aim)
    clear(motion)
    clear(cmd)
    schedule.life = player.pawn.life
    aim.weapon = cmd.weapon = player.pawn.arms.weapon
    cmd.yaw = motion.steering.bearing = player.yaw
    state.wingmen[seat].redeploy = Redeploy.NONE
    agent = state.agents[seat]
    clear(agent.action)
    agent.ahead_yaw, agent.view_yaw, agent.view_pitch = player.yaw, player.yaw, 0


@kernel
def _update_lifecycle(state: BotState, world: World, arena: Arena, seat: int, cmd: Input) -> None:
    """See a bot through its deaths and spawns."""
    profile, decision = state.profiles.seats[seat], state.decisions.seats[seat]
    wingman, player = state.wingmen[seat], world.players[seat]
    if not player.pawn.alive and decision.intention != Intention.RESPAWN:
        decision.intention, decision.has_role = Intention.RESPAWN, False
        state.perceptions.seats[seat].target = NOBODY
        cmd.forward = cmd.right = cmd.buttons = 0
    profile.rng_seed = (state.seed * MAX_PLAYERS + seat) * _SEEDS_PER_BOT
    if profile.autopilot:  # it attacks, and the loadout stays the person's choice
        decision.has_role, decision.role = True, Role.ATTACKER
        copy_into(decision.loadout, player.loadout)
    elif not decision.has_role and wingman.following:
        assign_wingman_role(wingman, decision, profile, world, player.pawn.life)
    elif not decision.has_role:
        assign_role(state.decisions, state.profiles, world, arena, seat)
    is_new_life = state.schedules[seat].life != player.pawn.life
    if player.pawn.alive and (is_new_life or decision.intention == Intention.RESPAWN):
        _begin_life(state, world, seat, cmd)


@kernel
def _perceive(state: BotState, world: World, arena: Arena) -> None:
    """People look too, for the sake of their team's memory."""
    update_team_memory(state.perceptions, world, arena)
    for seat in range(world.seat_limit):
        perception, wingman = state.perceptions.seats[seat], state.wingmen[seat]
        player = world.players[seat]
        if player.pawn.alive:
            team = state.perceptions.teams[player.team]
            intention = state.decisions.seats[seat].intention
            all_round = intention == Intention.CARRY or intention == Intention.FLEE
            if state.profiles.seats[seat].active:
                keep_target(perception, team, world, arena, seat)
            priority = wingman.target_enemy if wingman.following else NOBODY
            scan(perception, team, world, arena, seat, all_round, priority)


@kernel
def _coordinate(state: BotState, fields: FlowFields, world: World, arena: Arena, side: int) -> None:
    decisions, profiles, team = state.decisions, state.profiles, state.perceptions.teams[side]
    plan_team(decisions, profiles, fields, world, arena, side)
    for seat in range(world.seat_limit):
        schedule, decision = state.schedules[seat], state.decisions.seats[seat]
        wingman, player = state.wingmen[seat], world.players[seat]
        if state.profiles.seats[seat].active and player.pawn.alive and player.team == side:
            intention = choose_intention(decisions, profiles, team, world, arena, seat)
            if wingman.following:
                if choose_task(wingman, decision, team, world, arena, seat):
                    schedule.route_tick = 0
                intention = wingman_intention(wingman, team, world, seat, intention)
            if set_intention(decision, intention):
                schedule.route_tick = schedule.plan_tick = 0


@kernel
def _update_formation(
    state: BotState, world: World, arena: Arena, seat: int, inputs: Inputs
) -> None:
    profile, schedule = state.profiles.seats[seat], state.schedules[seat]
    perception, decision = state.perceptions.seats[seat], state.decisions.seats[seat]
    wingman, team = state.wingmen[seat], state.perceptions.teams[world.players[seat].team]
    number = state.policy_states[seat].wingman_policy
    has_pilot = number != NO_POLICY and state.policies[number - 1].kind == PolicyKind.FORMATION
    offer_pilot(wingman.pilot, has_pilot, world)
    if watch_leader(wingman, decision, perception, profile, team, world, arena, seat, inputs):
        schedule.route_tick = schedule.plan_tick = 0


@kernel
def _update_shared(
    state: BotState, fields: FlowFields, world: World, arena: Arena, inputs: Inputs
) -> int:
    """The stages that bots share. Returns as `think_all` does."""
    requests = 0
    for seat in range(world.seat_limit):
        if state.profiles.seats[seat].active and world.players[seat].seated:
            _update_lifecycle(state, world, arena, seat, inputs.seats[seat])
            wanted, ordered = state.decisions.seats[seat].loadout, world.players[seat].loadout
            requests += wanted.frame != ordered.frame or wanted.weapons != ordered.weapons
    _perceive(state, world, arena)
    update_attack_slots(state.decisions, state.profiles, state.perceptions, world)
    if world.tick % (_COORDINATE_TICKS // TEAMS) == 0:
        _coordinate(state, fields, world, arena, world.tick * TEAMS // _COORDINATE_TICKS % TEAMS)
    for seat in range(world.seat_limit):
        if state.wingmen[seat].following and world.players[seat].pawn.alive:
            _update_formation(state, world, arena, seat, inputs)
    return requests


@kernel
def drive(
    state: BotState, fields: FlowFields, world: World, arena: Arena, seat: int, cmd: Input
) -> None:
    """The one place where a bot's controller is chosen. Each writes the same ordinary input."""
    controller = state.profiles.seats[seat].controller
    policy_number = key_policy_of(state, seat) if controller == Controller.SCRIPTED else NO_POLICY
    if controller == Controller.AGENT or policy_number != NO_POLICY:
        play_agent(state, fields, world, arena, seat, cmd, policy_number)
    elif controller == Controller.SCRIPTED:
        play(state, fields, world, arena, seat, cmd)
    elif controller == Controller.IDLE:
        cmd.forward = cmd.right = cmd.buttons = 0


@kernel
def think_all(
    state: BotState, fields: FlowFields, world: World, arena: Arena, inputs: Inputs
) -> int:
    """Write every bot's input. Returns how many want another loadout than they have on order."""
    requests = _update_shared(state, fields, world, arena, inputs)
    for seat in range(world.seat_limit):
        if state.profiles.seats[seat].active and world.players[seat].pawn.alive:
            drive(state, fields, world, arena, seat, inputs.seats[seat])
    return requests
