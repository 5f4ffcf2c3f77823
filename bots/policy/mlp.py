"""The MLP policy's forward pass. Sums run in a fixed order, so all machines get the same bits."""

import numpy as np

from jetfall.bots.policy.spaces import (
    HIDDEN,
    OBSERVATION_LIMIT,
    OBSERVATIONS,
    Activations,
    Layer,
    Policy,
)
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into, scratch_copy
from jetfall.shared.sim.math.vectors import clamp


@kernel
def _apply(layer: Layer, activations: Activations, inputs: int, low: float, high: float) -> None:
    sums = scratch_copy(activations)  # on the stack it overlaps nothing, so the loop is vectorised
    for unit in range(HIDDEN):
        sums.values[unit] = layer.biases[unit]
    for row in range(inputs):
        activation = activations.values[row]
        for unit in range(HIDDEN):
            sums.values[unit] += activation * layer.weights[row * HIDDEN + unit]
    for unit in range(HIDDEN):
        activations.values[unit] = clamp(sums.values[unit], low, high)


@kernel
def forward(policy: Policy, observations: Activations, outputs: Activations) -> None:
    copy_into(outputs, observations)
    _apply(policy.layers[0], outputs, OBSERVATIONS, 0.0, np.inf)
    _apply(policy.layers[1], outputs, HIDDEN, 0.0, np.inf)
    _apply(policy.layers[2], outputs, HIDDEN, -OBSERVATION_LIMIT, OBSERVATION_LIMIT)
