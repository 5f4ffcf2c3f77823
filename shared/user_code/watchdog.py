"""Interrupts a call that does not return, so that an endless loop does not stop the server."""

import ctypes
import threading

_POLLS_ALLOWED = 4  # counting polls, not time, spares a call during which the machine slept


class CallTimeout(BaseException):
    """Not an `Exception`, which the user's own loop might catch."""

    def __str__(self) -> str:
        return "it did not return in time"


class Watchdog:
    """It watches the thread that arms it. Python code can be interrupted, C code not."""

    def __init__(self, limit_s: float) -> None:
        self._poll_s = limit_s / _POLLS_ALLOWED
        self._thread_id = ctypes.c_ulong()
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._polls: int | None = None  # during the call in progress
        self._has_fired = False
        threading.Thread(target=self._watch, name="watchdog", daemon=True).start()

    def arm(self) -> None:
        self._thread_id.value, self._polls = threading.get_ident(), 0

    def disarm(self) -> None:
        with self._lock:
            self._polls = None
            if self._has_fired:  # an exception that has yet to be raised is taken back
                self._has_fired = False
                ctypes.pythonapi.PyThreadState_SetAsyncExc(self._thread_id, None)

    def close(self) -> None:
        self.disarm()
        self._closed.set()

    def _watch(self) -> None:
        while not self._closed.wait(self._poll_s):
            with self._lock:
                if self._polls is not None:
                    self._polls += 1
                    if self._polls > _POLLS_ALLOWED:
                        self._polls, self._has_fired = 0, True
                        kind = ctypes.py_object(CallTimeout)
                        ctypes.pythonapi.PyThreadState_SetAsyncExc(self._thread_id, kind)
