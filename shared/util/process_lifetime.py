"""How a process ends: with its terminal, as at Ctrl-C, and with the process that started it."""

import ctypes
import io
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

# Set for a `jetfall` command whose standard input is a pipe that only its parent holds.
ENDS_WITH_PARENT = "JETFALL_ENDS_WITH_PARENT"
_CTRL_CLOSE_EVENT = 2
_CLOSE_GRACE_S = 5.0  # what Windows grants
_kept_for_windows: list[object] = []


def interrupt_on_hangup() -> None:
    """A closed terminal or Ctrl-Break does whatever Ctrl-C would, except under `nohup`."""
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, _on_hangup)
        handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_ulong)(_on_console_event)
        _kept_for_windows.append(handler)
        ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)
    elif signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
        signal.signal(signal.SIGHUP, _on_hangup)


@cache  # a second watcher would find the standard input already taken
def end_with_parent() -> None:
    """Raises SIGTERM in this process once its parent has gone, however that died.

    The parent is that of `multiprocessing`, or else whoever holds the pipe on standard input.
    """
    import multiprocessing

    parent = multiprocessing.parent_process()
    wait = parent.join if parent else _take_standard_input()

    def watch() -> None:
        wait()
        signal.raise_signal(signal.SIGTERM)

    threading.Thread(target=watch, name="parent", daemon=True).start()


def _take_standard_input() -> Callable[[], None]:
    # On Windows, loading a library can hang while a thread reads the standard input itself.
    pipe = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def wait_for_end() -> None:
        with suppress(OSError):
            while os.read(pipe, 4096):
                pass

    return wait_for_end


def _on_hangup(number: int, frame: FrameType | None) -> None:
    # The shell and the kernel each send one, and the second must not cut the cleanup short.
    signal.signal(number, lambda *_: None)
    sys.stdout, sys.stderr = _ignoring_errors(sys.stdout), _ignoring_errors(sys.stderr)
    on_interrupt = signal.getsignal(signal.SIGINT)
    (on_interrupt if callable(on_interrupt) else signal.default_int_handler)(signal.SIGINT, frame)


def _on_console_event(event: int) -> bool:
    """Windows ends the process as soon as this returns from a close, so it waits for the exit."""
    if sys.platform == "win32" and event == _CTRL_CLOSE_EVENT:
        signal.raise_signal(signal.SIGBREAK)
        time.sleep(_CLOSE_GRACE_S)
    return False


class _LossyFile(io.FileIO):
    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except OSError:
            return memoryview(data).nbytes


def _ignoring_errors(stream: TextIO) -> TextIO:
    with suppress(OSError, RuntimeError):  # the signal may have come in the middle of a write
        stream.flush()
    file = _LossyFile(stream.fileno(), "w", closefd=False)
    return io.TextIOWrapper(file, stream.encoding, "backslashreplace", write_through=True)
