"""Serves the network from another thread while the system holds the window's.

Windows and macOS run event loops of their own while a title bar, a border or a window button is
held, and a swap may wait for as long as the window is hidden. No timer fires in all of those.
"""

import threading
import time
from collections.abc import Callable

_BLOCKED_AFTER_S = 0.25
_SERVE_EVERY_S = 0.01


class KeepAlive:
    """`serve` is called only inside a `with` block that lasts, and never once that has ended."""

    def __init__(self, serve: Callable[[], None]) -> None:
        self._serve = serve
        self._entered_at: float | None = None
        self._lock, self._closed = threading.Lock(), threading.Event()
        threading.Thread(target=self._watch, name="keep-alive", daemon=True).start()

    def __enter__(self) -> None:
        self._entered_at = time.perf_counter()

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._entered_at = None

    def close(self) -> None:
        self._closed.set()

    def _watch(self) -> None:
        is_blocked = False
        while not self._closed.wait(_SERVE_EVERY_S if is_blocked else _BLOCKED_AFTER_S):
            with self._lock:
                since = self._entered_at
                is_blocked = since is not None and time.perf_counter() - since > _BLOCKED_AFTER_S
                if is_blocked:
                    self._serve()
