"""Checks a decoded document against its declared shape."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from jetfall.shared.errors import BadInputError


def parse(shape: Any, document: object, what: str) -> Any:
    try:
        return _adapter(shape).validate_python(document)
    except ValidationError:
        raise BadInputError(f"{what} is damaged") from None


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)
