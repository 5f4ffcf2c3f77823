"""Runs the policy, and applies its outputs to the scripted bot's parameters and choices.

It presses no keys, so it has the turn rate, aim error and reaction time of any other bot.
"""

from jetfall.bots.policy.mlp import forward
from jetfall.bots.policy.observations import NEAR_M, POLICY_WEAPONS, observe, outward
from jetfall.bots.policy.spaces import NO_POLICY, Activations, Observation, Output
from jetfall.bots.profiles import Persona
from jetfall.bots.state import Bot, BotState, KnownEnemy
from jetfall.bots.wingman.state import Trajectory
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.state import Pawn, World
from jetfall.shared.sim.vectors import UP
from jetfall.shared.sim.weapons import can_pay_for, carries

_LOFT_SPEED = 10.0  # what an output of 1 is worth
_LIFT_M = 4.0
_HIGHEST_ENGAGE_SHARE = 0.9


@kernel
def _factor(output: float) -> float:
    """1 at zero, 2 at one, and a half at minus one."""
    return 1.0 + output if output > 0.0 else 1.0 / (1.0 - output)


@kernel
def _adjust_trajectory(trajectory: Trajectory, outputs: Activations) -> None:
    trajectory.progress_weight *= _factor(outputs.values[Output.HASTE])
    for point in trajectory.points:
        point.position += UP * (max(0.0, outputs.values[Output.ALTITUDE]) * _LIFT_M)


@kernel
def run_policy(state: BotState, world: World, arena: Arena, seat: int) -> None:
    """One decision, on the bot's decision tick, after its station has been plotted."""
    bot, player = state.bots[seat], world.players[seat]
    policy_state, wingman = bot.policy_state, bot.wingman
    number = policy_state.wingman_policy if wingman.following else policy_state.solo_policy
    policy_state.active = wingman.steered = number != NO_POLICY
    if policy_state.active or policy_state.is_recorded:
        observe(bot, state.teams[player.team], world, arena, player.pawn)
        policy_state.labels.values[Output.STATION_AHEAD] = policy_state.observations.values[
            Observation.ORDERED_AHEAD
        ]
        policy_state.labels.values[Output.STATION_OUT] = policy_state.observations.values[
            Observation.ORDERED_OUT
        ]
    if policy_state.active:
        outputs = policy_state.outputs
        forward(state.policies[number - 1], policy_state.observations, outputs)
        ahead = wingman.heading * (outputs.values[Output.STATION_AHEAD] * NEAR_M)
        wingman.steered_offset = ahead + outward(wingman) * (
            outputs.values[Output.STATION_OUT] * NEAR_M
        )
        if bot.motion.trajectory.active:
            _adjust_trajectory(bot.motion.trajectory, outputs)
        bot.aim_state.weapon_tick = 0  # so that the label is never stale


@kernel
def adjust_persona(persona: Persona, outputs: Activations) -> None:
    """For the length of one tick's thinking."""
    persona.fight_range_m *= _factor(outputs.values[Output.RANGE])
    persona.caution *= _factor(outputs.values[Output.CAUTION])
    persona.energy_weight *= _factor(outputs.values[Output.THRIFT])
    persona.reserve_weight *= _factor(outputs.values[Output.THRIFT])
    persona.height_weight *= _factor(outputs.values[Output.ALTITUDE])
    persona.motion_weight *= _factor(outputs.values[Output.HASTE])
    retreat_scale = _factor(-outputs.values[Output.NERVE])
    persona.panic_share *= retreat_scale
    persona.engage_share = min(persona.engage_share * retreat_scale, _HIGHEST_ENGAGE_SHARE)


@kernel
def _preferred_weapon(outputs: Activations, world: World, pawn: Pawn, otherwise: int) -> int:
    best = -1e30
    for index in range(len(POLICY_WEAPONS)):
        weapon, utility = POLICY_WEAPONS[index], outputs.values[Output.IMPULSE + index]
        if (
            utility > best
            and carries(pawn.arms, weapon)
            and can_pay_for(pawn, world.tuning, weapon)
        ):
            best, otherwise = utility, weapon
    return otherwise


@kernel
def override_weapon(bot: Bot, world: World, pawn: Pawn, target: KnownEnemy, useful: bool) -> bool:
    """Given the script's choices, sets the weapon and the lead. Returns whether to fire."""
    policy_state, aim_state, outputs = (
        bot.policy_state,
        bot.aim_state,
        bot.policy_state.outputs.values,
    )
    if not (policy_state.active or policy_state.is_recorded):
        return useful
    policy_state.labels.values[Output.FIRE] = 1.0 if useful else -1.0
    known = False
    for index in range(len(POLICY_WEAPONS)):
        chosen = aim_state.weapon == POLICY_WEAPONS[index]
        policy_state.labels.values[Output.IMPULSE + index], known = (
            1.0 if chosen else 0.0,
            known or chosen,
        )
    if not (policy_state.active and known):  # other weapons are left to the script
        return useful
    aim_state.weapon = _preferred_weapon(policy_state.outputs, world, pawn, aim_state.weapon)
    lead, velocity = 1.0 + outputs[Output.LEAD], target.velocity
    rise = velocity.z if target.grounded else velocity.z + outputs[Output.LOFT] * _LOFT_SPEED
    target.velocity = Vec3(velocity.x * lead, velocity.y * lead, rise)
    return outputs[Output.FIRE] > 0.0
