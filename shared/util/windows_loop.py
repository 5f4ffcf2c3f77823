"""An event loop whose timers are good to a millisecond on Windows."""

import asyncio
import ctypes
import sys
import time

_PERIOD_MS = 1
_CURRENT_PROCESS = ctypes.c_void_p(-1)
_PROCESS_POWER_THROTTLING = 4
_IGNORE_TIMER_RESOLUTION = 4


class FineTimerLoop(asyncio.SelectorEventLoop):
    """On Windows both `select` and asyncio's clock usually go in steps of 15.6 ms.

    It is a selector loop, since the default one there stops reading a socket after one reset.
    """

    def __init__(self) -> None:
        super().__init__()
        self._clock_resolution = time.get_clock_info("perf_counter").resolution
        _request_fine_timer()

    def time(self) -> float:
        return time.perf_counter()


def _request_fine_timer() -> None:
    """It holds until the process ends."""
    if sys.platform == "win32":
        ctypes.windll.winmm.timeBeginPeriod(_PERIOD_MS)
        # Windows 11 would ignore that while the program's window is minimised or covered.
        # The fields are a version, the kinds of throttling to set, and those of them to turn on.
        state = (ctypes.c_ulong * 3)(1, _IGNORE_TIMER_RESOLUTION, 0)
        ctypes.windll.kernel32.SetProcessInformation(
            _CURRENT_PROCESS, _PROCESS_POWER_THROTTLING, state, ctypes.sizeof(state)
        )
