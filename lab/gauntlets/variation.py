"""A gauntlet's values that vary by seed: `{ between = [a, b] }` and `{ one_of = [...] }`."""

from collections.abc import Callable
from random import Random
from typing import Any

from jetfall.shared.errors import BadInputError

MAX_CHOICES = 32
_MAX_DEPTH = 8  # no key of a scene is deeper

Draw = Callable[[str], float]  # from a key's path to a number from 0 to 1


def seeded_draw(seed: int) -> Draw:
    """Each key has its own stream, so adding one leaves the others as they were."""
    return lambda path: Random(f"{seed} {path}").random()


def resolve(value: Any, draw: Draw, path: tuple[str, ...] = ()) -> Any:
    """A copy of the file's tables in which each variation has one of its values."""
    if len(path) > _MAX_DEPTH:
        return value
    if isinstance(value, list):
        return [resolve(item, draw, (*path, str(n))) for n, item in enumerate(value, 1)]
    if not isinstance(value, dict):
        return value
    where = ".".join(path)
    if path and value.keys() == {"between"}:
        return _between(value["between"], draw(where), where)
    if path and value.keys() == {"one_of"}:
        return _one_of(value["one_of"], draw(where), where)
    return {key: resolve(item, draw, (*path, key)) for key, item in value.items()}


def _between(ends: Any, share: float, where: str) -> float:
    is_pair = isinstance(ends, list) and len(ends) == 2
    if not is_pair or not all(type(end) in (int, float) and abs(end) < 1e9 for end in ends):
        raise BadInputError(f"in {where:.80}, between takes two numbers, such as [80, 140]")
    return float(ends[0] * (1.0 - share) + ends[1] * share)


def _one_of(choices: Any, share: float, where: str) -> Any:
    is_list = isinstance(choices, list) and 1 <= len(choices) <= MAX_CHOICES
    if not is_list or any(isinstance(choice, list | dict) for choice in choices):
        raise BadInputError(f"in {where:.80}, one_of takes 1 to {MAX_CHOICES} names or numbers")
    return choices[min(int(share * len(choices)), len(choices) - 1)]
