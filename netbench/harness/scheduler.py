"""An event scheduler, on a virtual clock or the real one."""

import math
from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count
from typing import Any


class Scheduler:
    def __init__(self, now: float = 0.0) -> None:
        self.now = now
        self._due: list[tuple[float, int, Callable[..., object], tuple[Any, ...]]] = []
        self._order = count()

    @property
    def next_at(self) -> float:
        return self._due[0][0] if self._due else math.inf

    def at(self, time: float, action: Callable[..., object], *arguments: Any) -> None:
        """Actions for one time run in the order in which they were set."""
        heappush(self._due, (time, next(self._order), action, arguments))

    def after(self, seconds: float, action: Callable[..., object], *arguments: Any) -> None:
        self.at(self.now + seconds, action, *arguments)

    def every(self, seconds: float, action: Callable[[], object]) -> None:
        def repeat(due_at: float) -> None:
            self.at(due_at + seconds, repeat, due_at + seconds)
            action()

        self.at(self.now + seconds, repeat, self.now + seconds)

    def jump_to(self, end: float) -> None:
        """Run all that is due by `end`, each at exactly its time."""
        due = self._due
        while due and due[0][0] <= end:
            time, _, action, arguments = heappop(due)
            if time > self.now:
                self.now = time
            action(*arguments)
        self.now = end

    def catch_up(self, clock: Callable[[], float], for_s: float) -> None:
        """Run what is due by a real clock, but return after `for_s` even if more is."""
        due, self.now = self._due, clock()
        stop_at = self.now + for_s
        while due and due[0][0] <= self.now < stop_at:
            _, _, action, arguments = heappop(due)
            action(*arguments)
            self.now = clock()


def round_up_to_timer(time: float, resolution_s: float) -> float:
    """When a timer that steps by `resolution_s` goes off."""
    return math.ceil(time / resolution_s) * resolution_s if resolution_s else time
