"""The parameter vector that the search moves, scaled so that a step of 1 is worth trying."""

import numpy as np
from numpy.typing import NDArray

from jetfall.bots.state import BotState, bot_at
from jetfall.bots.wingman.weights import weights_from
from jetfall.shared.squad import WEIGHTS

Params = NDArray[np.float64]

_WEIGHT_STEP = 0.08  # of a weight's range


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
