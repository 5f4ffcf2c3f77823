"""The event loop that drivers run on."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

Result = TypeVar("Result")

new_loop: Callable[[], asyncio.AbstractEventLoop]
try:
    from uvloop import new_event_loop as new_loop
except ImportError:  # there is none for Windows
    from jetfall.shared.util.windows_loop import FineTimerLoop

    new_loop = FineTimerLoop


def run_loop(main: Coroutine[Any, Any, Result]) -> Result:
    with asyncio.Runner(loop_factory=new_loop) as runner:
        return runner.run(main)
