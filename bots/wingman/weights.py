"""A wingman's five weights: checked from a mapping, or derived from a persona."""

from collections.abc import Mapping

from jetfall.bots.profiles import Persona
from jetfall.bots.wingman.state import WingmanWeights
from jetfall.shared.errors import BadInputError
from jetfall.shared.squad import WEIGHTS


def weights_from(changes: Mapping[str, float]) -> WingmanWeights:
    """The defaults with these changes, each of which must be in its range."""
    values = {weight.name: weight.default for weight in WEIGHTS} | dict(changes)
    for name, _, _, low, high, unit in WEIGHTS:
        if not low <= values[name] <= high:
            raise BadInputError(f"{name} must be {low:g} to {high:g} {unit}, not {values[name]:g}")
    return WingmanWeights(**values)


def weights_of(persona: Persona) -> WingmanWeights:
    """A persona whose traits are all a half has the defaults."""
    weights = weights_from({})
    weights.station_m *= 0.75 + 0.5 * persona.wariness
    weights.leash_m *= 0.5 + persona.mobility
    weights.greed_m *= 2.0 * persona.aggression
    weights.threat_m *= 0.5 + persona.wariness
    weights.ahead_s *= 0.5 + persona.mobility
    return weights
