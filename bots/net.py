"""Running a net. Each sum is made in one fixed order, so every machine gets the same bits."""

import numpy as np

from jetfall.bots.net_mind import HIDDEN, SENSE_LIMIT, SENSES, Layer, Net, Signals
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into, scratch_copy
from jetfall.shared.sim.vectors import clamp


@kernel
def _apply(layer: Layer, signals: Signals, inputs: int, low: float, high: float) -> None:
    sums = scratch_copy(signals)  # on the stack it overlaps nothing, so the loop is vectorised
    for unit in range(HIDDEN):
        sums.values[unit] = layer.biases[unit]
    for row in range(inputs):
        signal = signals.values[row]
        for unit in range(HIDDEN):
            sums.values[unit] += signal * layer.weights[row * HIDDEN + unit]
    for unit in range(HIDDEN):
        signals.values[unit] = clamp(sums.values[unit], low, high)


@kernel
def run_net(net: Net, senses: Signals, heads: Signals) -> None:
    copy_into(heads, senses)
    _apply(net.layers[0], heads, SENSES, 0.0, np.inf)
    _apply(net.layers[1], heads, HIDDEN, 0.0, np.inf)
    _apply(net.layers[2], heads, HIDDEN, -SENSE_LIMIT, SENSE_LIMIT)
