"""One bot's tick: connects the stages, handing each its own record and those that it may read.

Aim runs before move, because movement keys are relative to the view.
"""

from jetfall.bots.aim.firing import fire_at, holds_fire, spot_button
from jetfall.bots.aim.impulse_jump import (
    carrier_blast_distance,
    carrier_is_slow,
    impulse_jump,
)
from jetfall.bots.aim.view import turn_view
from jetfall.bots.aim.weapons import choose_weapon
from jetfall.bots.decision.combat.engagement import update_engagement
from jetfall.bots.decision.combat.positioning import escape_direction
from jetfall.bots.decision.modes.registry import choose_goal, mode_buttons
from jetfall.bots.decision.stuck import unstick
from jetfall.bots.decision.style import choose_style
from jetfall.bots.enums import Intention
from jetfall.bots.motion.budget import planning_budget
from jetfall.bots.motion.cost import RolloutCost
from jetfall.bots.motion.planner import plan
from jetfall.bots.motion.primitives import press_keys, steer, steer_away, travel_yaw
from jetfall.bots.nav.flow_fields import FlowFields
from jetfall.bots.nav.pathfinding import advance_path, find_path, is_climbing
from jetfall.bots.perception.danger import notice_incoming_shots
from jetfall.bots.perception.targets import assess_threats, track_target
from jetfall.bots.policy.actions import (
    adjust_persona,
    override_weapon,
    run_adjuster,
    station_adjustment,
    station_offset_from,
)
from jetfall.bots.policy.formation import run_formation_pilot
from jetfall.bots.policy.observations import observe
from jetfall.bots.policy.spaces import NO_POLICY, PolicyKind
from jetfall.bots.state import BotState
from jetfall.bots.timing import DECISION_TICKS
from jetfall.bots.wingman.actions import aim_jump
from jetfall.bots.wingman.catch_up import catch_up_blast_distance
from jetfall.bots.wingman.formation import adjust_station
from jetfall.bots.wingman.redeploy import blast_self
from jetfall.bots.wingman.state import Redeploy
from jetfall.bots.wingman.update import adjust_wingman_style, choose_wingman_goal
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into, scratch_copy
from jetfall.shared.sim.enums import NOBODY, Button
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Input, World
from jetfall.shared.sim.weapons.definitions import Weapon

ROUTE_TICKS = 9


@kernel
def decide(state: BotState, fields: FlowFields, world: World, arena: Arena, seat: int) -> None:
    profile, perception = state.profiles.seats[seat], state.perceptions.seats[seat]
    decision, wingman = state.decisions.seats[seat], state.wingmen[seat]
    player, follows = world.players[seat], decision.intention == Intention.WING
    team, body = state.perceptions.teams[player.team], player.pawn.body
    update_engagement(decision, perception, profile, team, world, body)
    decision.combat.active = False
    if follows:
        choose_wingman_goal(wingman, decision, team, world, arena, player)
    else:
        choose_goal(decision, perception, profile, team, fields, world, arena, seat)
    unstick(decision, profile, world, arena, body)
    choose_style(decision, profile, perception, body)
    if follows:
        adjust_wingman_style(wingman, decision, profile, perception)


@kernel
def _jump_distance(state: BotState, world: World, seat: int) -> float:
    """Of an impulse jump's blast, or 0 for none. Speed is seldom worth the health."""
    perception, decision = state.perceptions.seats[seat], state.decisions.seats[seat]
    wingman, path = state.wingmen[seat], state.paths[seat]
    player, pawn, intention = world.players[seat], world.players[seat].pawn, decision.intention
    if intention == Intention.CARRY and carrier_is_slow(decision, path, world, player):
        return carrier_blast_distance(perception, pawn, world)
    if intention == Intention.WING:
        return catch_up_blast_distance(wingman, perception, world, pawn)
    return 0.0


@kernel
def shoot(state: BotState, world: World, arena: Arena, seat: int, cmd: Input) -> int:
    """Aim at the bot's target, if it has one. Returns the buttons to hold."""
    profile, perception = state.profiles.seats[seat], state.perceptions.seats[seat]
    decision, aim = state.decisions.seats[seat], state.aims[seat]
    policy_state = state.policy_states[seat]
    aim.aiming = False
    if decision.style.runs_flag:
        cmd.weapon = aim.weapon = Weapon.IMPULSE
        return 0
    if perception.target == NOBODY:
        return 0
    pawn, team = world.players[seat].pawn, state.perceptions.teams[world.players[seat].team]
    track_target(perception, team, world, profile.skill.reaction_s)
    target, buttons = scratch_copy(perception.perceived), spot_button(perception, world)
    useful = choose_weapon(aim, profile.skill, world, arena, pawn, target)
    weapon, useful = override_weapon(policy_state, world, pawn, target, aim.weapon, useful)
    cmd.weapon = aim.weapon = weapon
    if useful and not holds_fire(decision, pawn):
        buttons |= fire_at(aim, profile, perception, target, world, arena, pawn, cmd)
    return buttons


@kernel
def use_weapons(state: BotState, world: World, arena: Arena, seat: int, cmd: Input) -> int:
    """The aim stage: an impulse jump, or else a shot at the target. Returns the buttons to hold."""
    blast_m = _jump_distance(state, world, seat)
    if not blast_m:
        return shoot(state, world, arena, seat, cmd)
    aim, path, profile = state.aims[seat], state.paths[seat], state.profiles.seats[seat]
    team, pawn = state.perceptions.teams[world.players[seat].team], world.players[seat].pawn
    pilot = state.wingmen[seat].pilot
    if pilot.active:
        ready = aim_jump(aim, pilot, profile.skill, world.tuning, arena, pawn.body, cmd, blast_m)
        return Button.FIRE if ready and pawn.arms.weapon == cmd.weapon else 0
    return impulse_jump(aim, path, profile, team, world, arena, pawn, cmd, blast_m)


@kernel
def _move(state: BotState, world: World, arena: Arena, seat: int, cmd: Input) -> None:
    profile, schedule = state.profiles.seats[seat], state.schedules[seat]
    perception, decision = state.perceptions.seats[seat], state.decisions.seats[seat]
    path, aim = state.paths[seat], state.aims[seat]
    motion, body, tick = state.motions[seat], world.players[seat].pawn.body, world.tick
    if (tick + seat) % DECISION_TICKS == 0:
        cost = RolloutCost(
            profile.persona,
            decision.style,
            decision.trajectory,
            perception,
            aim.aiming,
            aim.view_yaw,
        )
        if tick >= schedule.plan_tick:
            rollouts, ticks = planning_budget(decision, perception, profile, body, state.bot_count)
            plan(motion, path, cost, world, arena, body, cmd, rollouts, profile.rng_seed)
            # Each seat has its own phase, so that plans never bunch up in one tick.
            schedule.plan_tick = tick + ticks - (tick + seat) % ticks
        advance_path(path, arena, body)
        steer(motion.steering, motion.controls, path, cost, body, world.tuning, path.leg, tick)
    escapes, away = escape_direction(decision.combat, world, arena, body)
    if escapes:
        steer_away(motion.steering, body, away)
    if not aim.aiming:
        turn_view(profile.skill, cmd, travel_yaw(motion.steering, path, body), 0)
    press_keys(cmd, motion.steering, body)


@kernel
def move_in_formation(state: BotState, world: World, arena: Arena, seat: int, cmd: Input) -> None:
    """The move stage of a wingman whose policy presses the keys."""
    profile, wingman = state.profiles.seats[seat], state.wingmen[seat]
    policy_state, steering = state.policy_states[seat], state.motions[seat].steering
    pawn, outputs = world.players[seat].pawn, policy_state.outputs
    if (world.tick + seat) % DECISION_TICKS == 0:
        policy, rng_seed = state.policies[policy_state.wingman_policy - 1], profile.rng_seed
        run_formation_pilot(policy, outputs, wingman, steering, world, arena, pawn, rng_seed)
    if not state.aims[seat].aiming:
        turn_view(profile.skill, cmd, wingman.pilot.view_yaw, 0)
    press_keys(cmd, steering, pawn.body)


@kernel
def run_policy(state: BotState, world: World, arena: Arena, seat: int) -> None:
    """One decision of the bot's adjuster, if it has one, after its station has been plotted."""
    profile, perception = state.profiles.seats[seat], state.perceptions.seats[seat]
    decision, wingman = state.decisions.seats[seat], state.wingmen[seat]
    aim, policy_state = state.aims[seat], state.policy_states[seat]
    player = world.players[seat]
    team = state.perceptions.teams[player.team]
    number = policy_state.wingman_policy if wingman.following else policy_state.solo_policy
    adjusts = number != NO_POLICY and state.policies[number - 1].kind == PolicyKind.ADJUSTER
    policy_state.active = wingman.steered = adjusts
    if adjusts:
        observe(policy_state, wingman, perception, profile, team, world, arena, player.pawn)
        run_adjuster(state.policies[number - 1], policy_state)
        wingman.steered_offset = station_offset_from(policy_state.outputs, wingman)
        progress_scale, lift_m = station_adjustment(policy_state.outputs)
        adjust_station(decision.trajectory, progress_scale, lift_m)
        aim.weapon_tick = 0  # adjusters were trained with the script choosing afresh each time


@kernel
def _run_stages(
    state: BotState, fields: FlowFields, world: World, arena: Arena, seat: int, cmd: Input
) -> None:
    profile, schedule = state.profiles.seats[seat], state.schedules[seat]
    perception, decision = state.perceptions.seats[seat], state.decisions.seats[seat]
    path, player, tick = state.paths[seat], world.players[seat], world.tick
    team, pawn = state.perceptions.teams[player.team], player.pawn
    is_decision_tick = (tick + seat) % DECISION_TICKS == 0
    is_due = is_decision_tick and tick >= max(schedule.plan_tick, schedule.route_tick)
    if is_due or path.count == 0:
        assess_threats(perception, team, world, pawn.body)
        decide(state, fields, world, arena, seat)
        if not is_climbing(path, pawn.body):
            find_path(path, fields, arena, decision.goal, pawn.body.position)
        schedule.route_tick = tick + ROUTE_TICKS
    if is_decision_tick and notice_incoming_shots(perception, profile, team, world, pawn.body):
        schedule.plan_tick = tick
    if state.wingmen[seat].redeploy == Redeploy.BLAST:
        blast_self(state.aims[seat], profile.skill, world.tuning, arena, pawn, cmd)
        return
    buttons = use_weapons(state, world, arena, seat, cmd)
    if state.wingmen[seat].pilot.active:
        move_in_formation(state, world, arena, seat, cmd)
    else:
        _move(state, world, arena, seat, cmd)
    cmd.buttons |= Button.RESPAWN if state.wingmen[seat].redeploy == Redeploy.KEY else 0
    cmd.buttons |= buttons | mode_buttons(decision, team, world, seat)


@kernel
def play(
    state: BotState, fields: FlowFields, world: World, arena: Arena, seat: int, cmd: Input
) -> None:
    """Write one living bot's input, adjusted by its policy if it has one."""
    if (world.tick + seat) % DECISION_TICKS == 0:
        run_policy(state, world, arena, seat)
    persona, policy_state = state.profiles.seats[seat].persona, state.policy_states[seat]
    usual = scratch_copy(persona)
    if policy_state.active:
        adjust_persona(persona, policy_state.outputs)
    _run_stages(state, fields, world, arena, seat, cmd)
    copy_into(persona, usual)
