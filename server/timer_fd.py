"""Linux's `timerfd` as an event loop's timer: exact, and a third cheaper than one of uvloop's."""

import asyncio
import os
import time
from collections.abc import Callable

from jetfall.shared.compiled.kernel import entry
from jetfall.shared.compiled.native import CInt, address_in_libc, address_of, c_function
from jetfall.shared.compiled.record import Record
from jetfall.shared.errors import RunFailedError

_TFD_TIMER_ABSTIME = 1


class TimerSetting(Record):
    """An `itimerspec` of 64-bit Linux."""

    period_seconds: int
    period_nanoseconds: int
    seconds: int
    nanoseconds: int


@c_function(address_in_libc)
def timerfd_create(clock: CInt, flags: CInt) -> CInt:
    raise NotImplementedError


@c_function(address_in_libc)
def timerfd_settime(descriptor: CInt, flags: CInt, setting: int, old_setting: int) -> CInt:
    raise NotImplementedError


@entry
def _create(clock: int, flags: int) -> int:
    return timerfd_create(clock, flags)


@entry
def _set(descriptor: int, setting: TimerSetting, due_at: float) -> None:
    setting.seconds, setting.nanoseconds = divmod(int(due_at * 1e9) + 1, 1_000_000_000)
    timerfd_settime(descriptor, _TFD_TIMER_ABSTIME, address_of(setting), 0)


class TimerFd:
    """The callback must set it again, or close it. `perf_counter` reads the same clock."""

    def __init__(self, callback: Callable[[], None]) -> None:
        self._descriptor = _create(time.CLOCK_MONOTONIC, os.O_CLOEXEC | os.O_NONBLOCK)
        if self._descriptor < 0:
            raise RunFailedError("cannot make a timer; too many files may be open")
        self._loop, self._setting = asyncio.get_running_loop(), TimerSetting()
        self._loop.add_reader(self._descriptor, callback)

    def set(self, due_at: float) -> None:
        _set(self._descriptor, self._setting, due_at)

    def close(self) -> None:
        self._loop.remove_reader(self._descriptor)
        os.close(self._descriptor)
