"""Runs the formation pilot: the policy that presses a wingman's movement keys."""

import math

from jetfall.bots.motion.state import Steering
from jetfall.bots.policy.mlp import best_choice, forward
from jetfall.bots.policy.spaces import Activations, Policy
from jetfall.bots.wingman.actions import JUMPS, MOVES, take_action
from jetfall.bots.wingman.catch_up import can_jump
from jetfall.bots.wingman.formation import moved_over_ground
from jetfall.bots.wingman.observations import observe_formation
from jetfall.bots.wingman.state import Jump, WingmanState
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import scratch_copy
from jetfall.shared.sim.math.rng import hash_random
from jetfall.shared.sim.math.vectors import clamp_length
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Pawn, World

_RNG_OFFSET = 40  # keeps this file's random numbers apart from others'
_SHOWN_STATION_SHARE, _WIDEST_SHOWN_STATION_M = 0.7, 14.0


@kernel
def _draw_jump(outputs: Activations, chance: float) -> int:
    """By the softmax of its outputs, with those that jump first."""
    top, total = outputs.values[MOVES + best_choice(outputs, MOVES, JUMPS)], 0.0
    for jump in range(JUMPS):
        total += math.exp(outputs.values[MOVES + jump] - top)
    for jump in range(Jump.LIGHT, JUMPS):
        chance -= math.exp(outputs.values[MOVES + jump] - top) / total
        if chance < 0.0:
            return jump
    return Jump.NONE


@kernel
def run_formation_pilot(
    policy: Policy,
    outputs: Activations,
    wingman: WingmanState,
    steering: Steering,
    world: World,
    arena: Arena,
    pawn: Pawn,
    rng_seed: int,
) -> None:
    """It takes the likeliest move. A jump is drawn by its odds, which are seldom even."""
    pilot, tick = wingman.pilot, world.tick
    may_jump = can_jump(pawn, world.tuning, tick)
    # The policy keeps inside its station, so it is shown a leader who is part of the way there.
    leader = scratch_copy(wingman.sight)
    station = clamp_length(pilot.station * _SHOWN_STATION_SHARE, _WIDEST_SHOWN_STATION_M)
    leader.body.position = moved_over_ground(arena, leader.body.position, pilot.station - station)
    observe_formation(pilot, leader, station, pawn, may_jump, world.tuning, arena, tick)
    for index in range(policy.widths[0]):
        outputs.values[index] = pilot.observations.values[policy.inputs[index]]
    forward(policy, outputs, outputs)
    jump = _draw_jump(outputs, hash_random(rng_seed, tick, _RNG_OFFSET)) if may_jump else Jump.NONE
    move = best_choice(outputs, 0, MOVES)
    take_action(pilot, steering, leader, pawn.body, world.tuning, tick, move, jump)
