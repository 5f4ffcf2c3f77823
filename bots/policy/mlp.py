"""A policy's forward pass. Sums run in a fixed order, so all machines get the same bits."""

from collections.abc import Callable
from typing import cast

import numpy as np

from jetfall.bots.policy.spaces import BLOCK, LAYERS, Activations, Policy
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import scratch_copy

# Numba wraps a negative index, which would keep a loop from being vectorised.
_index = cast(Callable[[int], int], np.uint64)


@kernel
def _apply(policy: Policy, layer: int, first: int, source: Activations, target: Activations) -> int:
    """`first` is where the layer's biases are. Returns where those of the next are."""
    stride = (policy.widths[layer + 1] + BLOCK - 1) // BLOCK * BLOCK
    floor = -np.inf if layer == LAYERS - 1 else 0.0
    # On the stack these overlap nothing, so the inner loop is vectorised.
    rows, activations, count = scratch_copy(source), scratch_copy(source), 0
    for row in range(policy.widths[layer]):  # half of the activations are zero, and add nothing
        rows.values[count], activations.values[count] = row, source.values[row]
        count += source.values[row] != 0.0
    for block in range(0, stride, BLOCK):
        sums = scratch_copy(activations)
        for unit in range(BLOCK):
            sums.values[unit] = policy.weights[_index(first + block) + _index(unit)]
        for index in range(count):
            start = first + (1 + int(rows.values[index])) * stride + block
            activation = activations.values[index]
            for unit in range(BLOCK):
                sums.values[unit] += activation * policy.weights[_index(start) + _index(unit)]
        for unit in range(BLOCK):
            target.values[_index(block) + _index(unit)] = max(sums.values[unit], floor)
    return first + (1 + policy.widths[layer]) * stride


@kernel
def forward(policy: Policy, observations: Activations, outputs: Activations) -> None:
    """The two may be one record."""
    first = 0
    for layer in range(LAYERS):
        first = _apply(policy, layer, first, outputs if layer else observations, outputs)


@kernel
def best_choice(outputs: Activations, first: int, choices: int) -> int:
    best = 0
    for choice in range(1, choices):
        if outputs.values[first + choice] > outputs.values[first + best]:
            best = choice
    return best
