"""Wakes the event loop for the ticks of any number of matches, a few times a tick in all.

A wake-up costs as much as a small match's tick. So matches share one, in groups whose ticks are
spread evenly, and none waits for more than its group.
"""

import asyncio
import math
import sys
import time
from contextvars import Context
from typing import Protocol

from jetfall.shared.limits import TICK_S

clock = time.perf_counter  # `monotonic` steps by 15.6 ms on Windows
# Windows counts a thread's CPU time too coarsely.
work_clock = clock if sys.platform == "win32" else time.thread_time
GROUPS = 8
_TIMER_RESOLUTION_S = 0.0007  # uvloop rounds to milliseconds, and waking early would cost two wakes


class Ticked(Protocol):
    def tick_if_due(self) -> float:
        """Returns when the next tick is due. It must not raise."""

    def record_work(self, work_s: float) -> None:
        """The CPU time that the call above took."""


class _TickGroup:
    def __init__(self, offset_s: float) -> None:
        self.offset_s = offset_s
        self.members: tuple[Ticked, ...] = ()
        self.timer: asyncio.Handle | None = None
        self._context = Context()

    def start(self, due_at: float) -> None:
        self._loop = asyncio.get_running_loop()
        self._wake_at(due_at)

    def _wake_at(self, due_at: float) -> None:
        """Even when it is overdue, the loop first gets a pass, in which it reads its sockets."""
        delay_s = max(0.0, due_at - clock() + _TIMER_RESOLUTION_S)
        self.timer = self._loop.call_later(delay_s, self._tick, context=self._context)

    def _tick(self) -> None:
        due_at, began = math.inf, work_clock()
        for member in self.members:
            due_at = min(due_at, member.tick_if_due())
            ended = work_clock()
            member.record_work(ended - began)
            began = ended
        self._wake_at(due_at)


class Ticker:
    def __init__(self) -> None:
        self._groups = [_TickGroup(number * TICK_S / GROUPS) for number in range(GROUPS)]
        self._began_at: float | None = None

    def add(self, member: Ticked) -> float:
        """Returns when its first tick is due. Later ones must follow at whole ticks."""
        now, group = clock(), min(self._groups, key=lambda each: len(each.members))
        self._began_at = self._began_at or now
        due_at = now + (self._began_at + group.offset_s - now) % TICK_S
        if not group.members:
            group.start(due_at)
        group.members += (member,)
        return due_at

    def remove(self, member: Ticked) -> None:
        for group in self._groups:
            group.members = tuple(each for each in group.members if each is not member)
            if group.timer and not group.members:
                group.timer.cancel()
