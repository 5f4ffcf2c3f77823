"""Lets several commands share a group of options, declared once as a dataclass."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

Command = Callable[..., None]


def option_group(
    parameter: str, group: type, convert: Callable[[Any], Any] = lambda options: options
) -> Callable[[Command], Command]:
    """A decorator that replaces a command's `parameter` with the fields of `group`."""
    added = inspect.signature(group).parameters

    def decorate(command: Command) -> Command:
        own = inspect.signature(command).parameters
        kept = [each for name, each in own.items() if name != parameter]
        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*kept, *added.values())]

        @wraps(command)
        def run(**given: Any) -> None:
            options = group(**{name: given.pop(name) for name in added})
            command(**given, **{parameter: convert(options)})

        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate
