"""Ties a network's weights so that it plays a mirrored situation in the mirrored way.

The game is the same with left and right swapped, so every step then teaches both. Each hidden
unit has a twin half a layer away. The result is an ordinary network, which costs no more to run.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn

_SIGNED_ENDINGS = ("_left", "_across")
_TWINS = {"left_rise": "right_rise", "right_left": "right_right"}


class Reflection(NamedTuple):
    """What mirroring does to a vector: item n becomes `signs[n] * vector[order[n]]`."""

    order: Tensor
    signs: Tensor


def _twin(name: str) -> str:
    for one, other in _TWINS.items():
        if name.startswith((one, other)):
            return name.replace(one, other) if name.startswith(one) else name.replace(other, one)
    return name


def reflection_of(names: Sequence[str]) -> Reflection:
    order = [names.index(_twin(name)) for name in names]
    flips = [name == _twin(name) and name.endswith(_SIGNED_ENDINGS) for name in names]
    return Reflection(torch.tensor(order), 1.0 - 2.0 * torch.tensor(flips))


def _symmetric(inputs: Reflection, outputs: Reflection, values: Tensor) -> Tensor:
    mirrored = values[outputs.order]
    if values.dim() == 2:
        mirrored = mirrored[:, inputs.order] * inputs.signs
    return 0.5 * (values + mirrored)


def tie_mirrored_weights(
    layers: nn.ModuleList, senses: Sequence[str], heads: Sequence[str]
) -> None:
    """The weights start symmetric, and so does every gradient."""
    reflections = [reflection_of(senses)]
    for layer in layers[:-1]:
        units = layer.out_features
        reflections.append(Reflection(torch.arange(units).roll(units // 2), torch.ones(units)))
    reflections.append(reflection_of([*heads, "value"]))
    for layer, inputs, outputs in zip(layers, reflections, reflections[1:], strict=False):
        symmetric = partial(_symmetric, inputs, outputs)
        for weights in layer.parameters():
            weights.data = symmetric(weights.data)
            weights.register_hook(symmetric)
