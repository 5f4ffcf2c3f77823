"""Decodes an adjuster's outputs into changes to the scripted bot's parameters and choices.

It presses no keys, so it has the turn rate, aim error and reaction time of any other bot.
"""

from jetfall.bots.perception.state import KnownEnemy
from jetfall.bots.policy.mlp import forward
from jetfall.bots.policy.observations import NEAR_M, POLICY_WEAPONS, outward
from jetfall.bots.policy.spaces import (
    OBSERVATION_LIMIT,
    OUTPUTS,
    Activations,
    Output,
    Policy,
    PolicyState,
)
from jetfall.bots.profiles import Persona
from jetfall.bots.wingman.state import WingmanState
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.vectors import clamp
from jetfall.shared.sim.state import Pawn, World
from jetfall.shared.sim.weapons.firing import carries, has_ammo_or_energy

_LOFT_SPEED = 10.0  # what an output of 1 is worth
_LIFT_M = 4.0
_HIGHEST_ENGAGE_SHARE = 0.9


@kernel
def run_adjuster(policy: Policy, policy_state: PolicyState) -> None:
    outputs = policy_state.outputs
    forward(policy, policy_state.observations, outputs)
    for index in range(OUTPUTS):
        outputs.values[index] = clamp(outputs.values[index], -OBSERVATION_LIMIT, OBSERVATION_LIMIT)


@kernel
def _factor(output: float) -> float:
    """1 at zero, 2 at one, and a half at minus one."""
    return 1.0 + output if output > 0.0 else 1.0 / (1.0 - output)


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
            and has_ammo_or_energy(pawn, world.tuning, weapon)
        ):
            best, otherwise = utility, weapon
    return otherwise


@kernel
def override_weapon(
    policy_state: PolicyState,
    world: World,
    pawn: Pawn,
    target: KnownEnemy,
    weapon: int,
    useful: bool,
) -> tuple[int, bool]:
    """Given the script's choices, returns the weapon and whether to fire. Adjusts the lead too."""
    outputs = policy_state.outputs.values
    if not (policy_state.active and weapon in POLICY_WEAPONS):  # others are left to the script
        return weapon, useful
    weapon = _preferred_weapon(policy_state.outputs, world, pawn, weapon)
    lead, velocity = 1.0 + outputs[Output.LEAD], target.velocity
    rise = velocity.z if target.grounded else velocity.z + outputs[Output.LOFT] * _LOFT_SPEED
    target.velocity = Vec3(velocity.x * lead, velocity.y * lead, rise)
    return weapon, outputs[Output.FIRE] > 0.0


@kernel
def station_offset_from(outputs: Activations, wingman: WingmanState) -> Vec3:
    ahead = wingman.sight.heading * (outputs.values[Output.STATION_AHEAD] * NEAR_M)
    return ahead + outward(wingman) * (outputs.values[Output.STATION_OUT] * NEAR_M)


@kernel
def station_adjustment(outputs: Activations) -> tuple[float, float]:
    """A scale for the trajectory's progress weight, and metres to raise it by."""
    return _factor(outputs.values[Output.HASTE]), max(
        0.0, outputs.values[Output.ALTITUDE]
    ) * _LIFT_M
