"""Interrupts a call that does not return, so that an endless loop does not stop the server."""

import ctypes
import threading
from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")
_POLLS_ALLOWED = 4  # counting polls, not time, spares a call during which the machine slept


class CallTimeout(BaseException):
    """Not an `Exception`, which the user's own loop might catch."""

    def __str__(self) -> str:
        return "it did not return in time"


class Watchdog:
    """It watches the thread that calls it. Python code can be interrupted, C code not."""

    def __init__(self, limit_s: float) -> None:
        self._poll_s = limit_s / _POLLS_ALLOWED
        self._thread_id = 0
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._polls: int | None = None  # during the call in progress
        self._has_fired = False
        threading.Thread(target=self._watch, name="watchdog", daemon=True).start()

    def call(self, function: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
        """Raises `CallTimeout` if the function takes too long."""
        try:
            try:
                self._thread_id, self._polls = threading.get_ident(), 0
                return function(*arguments)
            finally:
                self._disarm()
        except CallTimeout:
            self._disarm()  # the first may itself have been interrupted
            raise

    def watch_until_closed(self) -> None:
        self._thread_id, self._polls = threading.get_ident(), 0

    def close(self) -> None:
        self._disarm()
        self._closed.set()

    def _disarm(self) -> None:
        with self._lock:
            self._polls = None
            if self._has_fired:  # an exception that has yet to be raised is taken back
                self._has_fired = False
                self._set_pending_exception(None)

    def _watch(self) -> None:
        while not self._closed.wait(self._poll_s):
            with self._lock:
                if self._polls is not None:
                    self._polls += 1
                    if self._polls > _POLLS_ALLOWED:
                        self._polls, self._has_fired = 0, True
                        self._set_pending_exception(ctypes.py_object(CallTimeout))

    def _set_pending_exception(self, kind: object) -> None:
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._thread_id), kind)
