"""The parameter vector that the search moves, scaled so that a step of 1 is worth trying.

A few minutes of noisy fights cannot tune thousands of weights. So some hidden units pass an
observation straight through, and the search moves only the output biases and those weights.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jetfall.bots.orders import assign_policies
from jetfall.bots.policy.registry import PolicyPair
from jetfall.bots.policy.spaces import HIDDEN, OBSERVATION_LIMIT, Observation, Output, Policy
from jetfall.bots.policy.weights_file import layers_of
from jetfall.bots.state import BotState, bot_at
from jetfall.bots.wingman.weights import weights_from
from jetfall.shared.squad import WEIGHTS

Params = NDArray[np.float64]

# The observations that are carried through, each with its usual value and spread.
PASS_THROUGH = {
    Observation.HEIGHT: (0.2, 0.3),
    Observation.ENERGY: (0.5, 0.3),
    Observation.HEALTH: (0.7, 0.3),
    Observation.IMPULSE_HELD: (0.4, 0.5),
    Observation.CANNON_HELD: (0.3, 0.5),
    Observation.IMPULSE_RELOAD: (0.4, 0.45),
    Observation.GRENADE_RELOAD: (0.2, 0.35),
    Observation.TARGET: (0.5, 0.5),
    Observation.TARGET_NEARNESS: (0.35, 0.25),
    Observation.TARGET_HEIGHT: (0.4, 0.4),
    Observation.TARGET_CLIMB: (0.0, 0.5),
    Observation.TARGET_RISE: (0.0, 0.8),
    Observation.TARGET_RELOAD: (0.3, 0.45),
    Observation.LEADER_SPEED: (1.0, 0.6),
    Observation.THREAT_AHEAD: (0.0, 0.6),
    Observation.THREAT_OUT: (0.0, 0.6),
}
_BIAS = None
_AIM = (_BIAS, Observation.TARGET_NEARNESS, Observation.TARGET_HEIGHT, Observation.TARGET_CLIMB)
_CHOICE = (
    *_AIM[:3],
    Observation.IMPULSE_RELOAD,
    Observation.GRENADE_RELOAD,
    Observation.TARGET_RISE,
)
_STANCE = (_BIAS, Observation.TARGET, Observation.ENERGY)
# By output: the size of a step, and the observations that it may learn to use.
_SHOOTING = {
    Output.IMPULSE: (0.22, (*_CHOICE, Observation.IMPULSE_HELD)),
    Output.CANNON: (0.22, (*_CHOICE, Observation.CANNON_HELD)),
    Output.GRENADE: (0.22, _CHOICE),
    Output.FIRE: (0.35, (*_AIM, Observation.CANNON_HELD)),
    Output.LEAD: (0.07, (*_AIM, Observation.CANNON_HELD, Observation.IMPULSE_HELD)),
    Output.LOFT: (0.15, (*_AIM, Observation.CANNON_HELD, Observation.IMPULSE_HELD)),
}
_MOVING = {
    Output.STATION_AHEAD: (
        0.12,
        (_BIAS, Observation.LEADER_SPEED, Observation.THREAT_AHEAD, Observation.TARGET),
    ),
    Output.STATION_OUT: (
        0.1,
        (_BIAS, Observation.LEADER_SPEED, Observation.THREAT_OUT, Observation.TARGET),
    ),
    Output.RANGE: (
        0.3,
        (_BIAS, Observation.HEALTH, Observation.TARGET_RELOAD, Observation.IMPULSE_RELOAD),
    ),
    Output.CAUTION: (0.5, (_BIAS, Observation.TARGET_RELOAD, Observation.HEALTH)),
    Output.THRIFT: (0.4, (*_STANCE, Observation.TARGET_RELOAD)),
    Output.ALTITUDE: (0.4, (*_STANCE, Observation.TARGET_RELOAD, Observation.HEIGHT)),
    Output.HASTE: (0.5, _STANCE),
    Output.NERVE: (0.8, (_BIAS,)),
}
_PARAMS = [
    (output, observation, step)
    for output, (step, observations) in (_SHOOTING | _MOVING).items()
    for observation in observations
]
POLICY_PARAMS = len(_PARAMS)
SHOOTING_PARAMS = np.array([output in _SHOOTING for output, _, _ in _PARAMS])
_WEIGHT_STEP = 0.08  # of a weight's range


class PolicySearchSpace(NamedTuple):
    clone: Policy

    def policy(self, params: Params) -> Policy:
        policy = self.clone.clone()
        weights, biases = layers_of(policy)[-1]
        units = {
            observation: unit
            for unit, observation in enumerate(PASS_THROUGH, HIDDEN - len(PASS_THROUGH))
        }
        for param, (output, observation, step) in zip(params, _PARAMS, strict=True):
            if observation is None:
                biases[output] += param * step
            else:
                usual, spread = PASS_THROUGH[observation]
                weights[units[observation], output] += param * step / spread
                biases[output] -= param * step / spread * (OBSERVATION_LIMIT + usual)
        return policy

    def apply(self, params: Params, state: BotState, seats: tuple[int, ...]) -> None:
        policy = self.policy(params)
        for seat in seats:
            assign_policies(state, seat, PolicyPair(policy, policy))


class WeightsSearchSpace:
    """The scripted wingman's five weights. Parameters of zero are the defaults."""

    def weights(self, params: Params) -> dict[str, float]:
        moved = (
            (each, each.default + param * _WEIGHT_STEP * (each.high - each.low))
            for each, param in zip(WEIGHTS, params, strict=True)
        )
        return {each.name: float(np.clip(value, each.low, each.high)) for each, value in moved}

    def apply(self, params: Params, state: BotState, seats: tuple[int, ...]) -> None:
        for seat in seats:
            bot_at(state, seat).wingman.weights = weights_from(self.weights(params))


SearchSpace = PolicySearchSpace | WeightsSearchSpace
