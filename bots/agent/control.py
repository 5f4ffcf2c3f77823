"""One agent's tick. The script still chooses its goal and finds its path, and may aim for it."""

from jetfall.bots.agent.actions import (
    names_weapon,
    press_movement_keys,
    set_choice,
    use_own_view,
)
from jetfall.bots.agent.observation import observe_agent
from jetfall.bots.agent.spaces import AIMED_HEADS, HEAD_SIZES, MOVEMENT_HEADS, Facing
from jetfall.bots.aim.firing import fire_at, spot_button
from jetfall.bots.aim.view import turn_view
from jetfall.bots.decision.modes.registry import mode_buttons
from jetfall.bots.enums import Intention
from jetfall.bots.nav.flow_fields import FlowFields
from jetfall.bots.nav.pathfinding import advance_path, find_path, is_climbing
from jetfall.bots.perception.danger import notice_incoming_shots
from jetfall.bots.perception.targets import assess_threats, track_target
from jetfall.bots.pipeline import ROUTE_TICKS, decide, use_weapons
from jetfall.bots.policy.mlp import best_choice, forward
from jetfall.bots.policy.spaces import NO_POLICY, Policy, PolicyKind
from jetfall.bots.state import BotState
from jetfall.bots.timing import DECISION_TICKS
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, scratch_copy
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Input, World
from jetfall.shared.sim.weapons.firing import carries

# A path to the same goal is kept until the bot has moved this far, or for this long.
_REROUTE_M = 15.0
_REROUTE_TICKS = 90
_SAME_GOAL_M = 1.0


@kernel
def _route(state: BotState, fields: FlowFields, world: World, arena: Arena, seat: int) -> None:
    agent, path = state.agents[seat], state.paths[seat]
    goal, body = state.decisions.seats[seat].goal, world.players[seat].pawn.body
    is_good = (
        path.count > 0
        and world.tick < agent.routed_tick + _REROUTE_TICKS
        and length(goal.position - agent.routed_to) < _SAME_GOAL_M
        and length(body.position - agent.routed_from) < _REROUTE_M
    )
    if not is_good and not is_climbing(path, body):
        find_path(path, fields, arena, goal, body.position)
        agent.routed_from, agent.routed_to = body.position, goal.position
        agent.routed_tick = world.tick


@kernel
def _guide(state: BotState, fields: FlowFields, world: World, arena: Arena, seat: int) -> None:
    """Bring the goal, the path and the noticed shots up to date."""
    schedule, perception = state.schedules[seat], state.perceptions.seats[seat]
    path, player = state.paths[seat], world.players[seat]
    team, body = state.perceptions.teams[player.team], player.pawn.body
    if (world.tick + seat) % DECISION_TICKS and path.count:
        return
    if world.tick >= schedule.route_tick or path.count == 0:
        assess_threats(perception, team, world, body)
        decide(state, fields, world, arena, seat)
        _route(state, fields, world, arena, seat)
        schedule.route_tick = world.tick + ROUTE_TICKS
    notice_incoming_shots(perception, state.profiles.seats[seat], team, world, body)
    advance_path(path, arena, body)


@kernel
def _track(state: BotState, world: World, seat: int) -> bool:
    """Returns whether there is a target."""
    perception, team = state.perceptions.seats[seat], world.players[seat].team
    if perception.target != NOBODY:
        reaction_s = state.profiles.seats[seat].skill.reaction_s
        track_target(perception, state.perceptions.teams[team], world, reaction_s)
    return perception.target != NOBODY


@kernel
def _aim_as_told(state: BotState, world: World, arena: Arena, seat: int, cmd: Input) -> int:
    """The agent chooses the weapon and whether to fire, and the script aims. Returns buttons."""
    action, aim, pawn = state.agents[seat].action, state.aims[seat], world.players[seat].pawn
    profile, perception = state.profiles.seats[seat], state.perceptions.seats[seat]
    aim.aiming = False
    if names_weapon(action) and carries(pawn.arms, action.weapon - 1):
        cmd.weapon = aim.weapon = action.weapon - 1
    if not _track(state, world, seat):
        return 0
    target, buttons = scratch_copy(perception.perceived), spot_button(perception, world)
    if action.fire and not state.decisions.seats[seat].slot.waits:
        buttons |= fire_at(aim, profile, perception, target, world, arena, pawn, cmd)
    return buttons


@kernel
def _act(state: BotState, world: World, arena: Arena, seat: int, cmd: Input) -> None:
    agent, profile = state.agents[seat], state.profiles.seats[seat]
    if agent.facing == Facing.VIEW:
        _track(state, world, seat)
        use_own_view(agent, profile, state.perceptions.seats[seat], world.tick, cmd)
        return
    if agent.action.fire and not names_weapon(agent.action):
        buttons = use_weapons(state, world, arena, seat, cmd)
    else:
        buttons = _aim_as_told(state, world, arena, seat, cmd)
    if not state.aims[seat].aiming:
        turn_view(profile.skill, cmd, agent.ahead_yaw, 0)
    press_movement_keys(agent.action, agent.ahead_yaw, cmd)
    agent.view_yaw, agent.view_pitch = cmd.yaw, cmd.pitch
    team = state.perceptions.teams[world.players[seat].team]
    cmd.buttons |= buttons | mode_buttons(state.decisions.seats[seat], team, world, seat)


@kernel
def key_policy_of(state: BotState, seat: int) -> int:
    """The number of the policy that presses this bot's keys now, or NO_POLICY."""
    policy_state, decision = state.policy_states[seat], state.decisions.seats[seat]
    if state.wingmen[seat].following:
        return NO_POLICY
    solo = policy_state.solo_policy
    is_close = decision.combat.active and state.perceptions.seats[seat].fighting
    fights = is_close or decision.intention == Intention.DUEL
    if fights and solo != NO_POLICY and state.policies[solo - 1].kind == PolicyKind.DUELLIST:
        return solo
    return policy_state.pilot_policy


@kernel
def run_key_policy(state: BotState, policy: Policy, world: World, arena: Arena, seat: int) -> None:
    """One decision: each head takes its likeliest choice."""
    agent, outputs = state.agents[seat], state.policy_states[seat].outputs
    is_pilot = policy.kind == PolicyKind.PILOT
    agent.facing = Facing.ROUTE if is_pilot else Facing.ENEMY
    observe_agent(state, world, arena, seat, state.senses)
    for index in range(policy.widths[0]):
        outputs.values[index] = state.senses.values[policy.inputs[index]]
    forward(policy, outputs, outputs)
    clear(agent.action)
    agent.action.fire, first = True, 0  # a pilot leaves the shooting to the script
    for head in range(MOVEMENT_HEADS if is_pilot else AIMED_HEADS):
        set_choice(agent.action, head, best_choice(outputs, first, HEAD_SIZES[head]))
        first += HEAD_SIZES[head]


@kernel
def play_agent(
    state: BotState,
    fields: FlowFields,
    world: World,
    arena: Arena,
    seat: int,
    cmd: Input,
    policy_number: int,
) -> None:
    """Write one living agent's input. With NO_POLICY, its action is set from outside."""
    state.policy_states[seat].active, state.motions[seat].trace_count = False, 0
    _guide(state, fields, world, arena, seat)
    if policy_number != NO_POLICY and (world.tick + seat) % DECISION_TICKS == 0:
        run_key_policy(state, state.policies[policy_number - 1], world, arena, seat)
    _act(state, world, arena, seat, cmd)
