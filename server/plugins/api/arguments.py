"""Checks what plugins pass in, before any of it reaches the simulation or a client."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, TypeVar

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.util.text import clean_text

MAX_SECONDS = 36_000.0
_MAX_COORDINATE_M = 1e5

Choice = TypeVar("Choice")


def real(what: str, value: Any, low: float, high: float) -> float:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise ValueError(f"{what} must be a number from {low:g} to {high:g}, not {value!r:.40}")
    return float(value)


def whole(what: str, value: Any, low: int, high: int) -> int:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ValueError(f"{what} must be a whole number from {low} to {high}, not {value!r:.40}")
    return int(value)


def index_of(what: str, value: Choice, choices: Sequence[Choice]) -> int:
    if value not in choices:
        raise ValueError(f"{what} must be one of {', '.join(map(str, choices))}, not {value!r:.40}")
    return choices.index(value)


def point(value: Sequence[float]) -> Vec3:
    if len(value) != len(Vec3._fields):
        raise ValueError(f"a position is x, y and z, not {value!r:.60}")
    return Vec3(*(real("a coordinate", m, -_MAX_COORDINATE_M, _MAX_COORDINATE_M) for m in value))


def text(value: object, limit: int) -> str:
    return clean_text(str(value), limit)
