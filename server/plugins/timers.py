"""Plugins' timers. They count ticks, so they stand still in a pause."""

import math
from collections.abc import Callable, Iterator

MAX_TIMERS = 1024  # of one plugin


class Timer:
    def __init__(
        self, owner: "TimerSet", callback: Callable[[], object], due_tick: int, period_ticks: int
    ) -> None:
        self._owner, self._callback = owner, callback
        self._due_tick, self._period_ticks = due_tick, period_ticks

    def cancel(self) -> None:
        self._owner.waiting.pop(self, None)


class TimerSet:
    def __init__(self) -> None:
        self.waiting: dict[Timer, None] = {}  # in the order of their making

    @property
    def next_tick(self) -> float:
        return min((timer._due_tick for timer in self.waiting), default=math.inf)

    def add(self, callback: Callable[[], object], due_tick: int, period_ticks: int) -> Timer:
        """With a period of 0, it runs once."""
        if len(self.waiting) >= MAX_TIMERS:
            raise ValueError(f"a plugin may have at most {MAX_TIMERS} timers")
        timer = Timer(self, callback, due_tick, period_ticks)
        self.waiting[timer] = None
        return timer

    def take_due(self, tick: int) -> Iterator[Callable[[], object]]:
        for timer in [each for each in self.waiting if each._due_tick <= tick]:
            if timer in self.waiting:  # an earlier one may have cancelled it
                timer._due_tick = tick + timer._period_ticks
                if not timer._period_ticks:
                    timer.cancel()
                yield timer._callback
