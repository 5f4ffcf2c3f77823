"""Wakes the event loop for the ticks of any number of matches, a few times a tick in all.

A wake-up costs as much as a small match's tick. So matches share one, in groups whose ticks are
spread evenly, and none waits for more than its group.
"""

import asyncio
import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from jetfall.shared.limits import TICK_S

clock = time.perf_counter  # `monotonic` steps by 15.6 ms on Windows
# Windows counts a thread's CPU time too coarsely.
work_clock = clock if sys.platform == "win32" else time.thread_time
GROUPS = 8
_TIMER_RESOLUTION_S = 0.0007  # uvloop rounds to milliseconds, and waking early would cost two wakes

TickIfDue = Callable[[], float]  # returns when the next tick is due, and must not raise


class _LoopTimer:
    def __init__(self, callback: Callable[[], None]) -> None:
        self._callback, self._loop = callback, asyncio.get_running_loop()

    def set(self, due_at: float) -> None:
        delay_s = max(0.0, due_at - clock() + _TIMER_RESOLUTION_S)
        self._handle = self._loop.call_later(delay_s, self._callback)

    def close(self) -> None:
        self._handle.cancel()


if sys.platform == "linux":
    from jetfall.server.timer_fd import TimerFd as _Timer
else:
    _Timer = _LoopTimer


class _TickGroup:
    """Even when a tick is overdue, the loop first gets a pass, in which it reads its sockets."""

    def __init__(self, offset_s: float) -> None:
        self.offset_s = offset_s
        self.members: tuple[TickIfDue, ...] = ()

    def add(self, member: TickIfDue, due_at: float) -> None:
        if not self.members:
            self._timer = _Timer(self._tick)
            self._timer.set(due_at)
        self.members += (member,)

    def remove(self, member: TickIfDue) -> None:
        self.members = tuple(each for each in self.members if each is not member)
        if not self.members:
            self._timer.close()

    def _tick(self) -> None:
        due_at = math.inf
        for tick_if_due in self.members:
            if (next_at := tick_if_due()) < due_at:
                due_at = next_at
        self._timer.set(due_at)


class Ticker:
    def __init__(self) -> None:
        self._groups = [_TickGroup(number * TICK_S / GROUPS) for number in range(GROUPS)]
        self._began_at: float | None = None

    @contextmanager
    def ticking(self, member: TickIfDue) -> Iterator[float]:
        """Gives the time when its first tick is due. Later ones must follow at whole ticks."""
        now, group = clock(), min(self._groups, key=lambda each: len(each.members))
        self._began_at = self._began_at or now
        due_at = now + (self._began_at + group.offset_s - now) % TICK_S
        group.add(member, due_at)
        try:
            yield due_at
        finally:
            group.remove(member)
