"""The server's log: lines for a terminal or as JSON, and the latest of them for the admin page.

A thread does the writing, so a slow or unread stream never holds up a tick. It is not
`logging.handlers.QueueListener`, whose `stop` would wait for ever on such a stream.
"""

import json
import logging
import queue
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any, TextIO

from jetfall.shared.net.limits import Rate
from jetfall.shared.net.token_bucket import TokenBucket
from jetfall.shared.util.text import clean_text

EVENT_RATE = Rate(burst=150, per_s=5)  # for each kind and match; a full server can join at once
MAX_WAITING_LINES = 2000
MAX_TEXT_CHARS = 500
KEPT_ENTRIES = 200
KEPT_WARNINGS = 5
_SHORTEST_HIDDEN_CHARS = 4  # hiding anything shorter would spell it out
_FLUSH_S = 1.0

Entry = dict[str, Any]
_logger = logging.getLogger("jetfall.events")
_logger.setLevel(logging.INFO)
_match_port: ContextVar[int | None] = ContextVar("match_port", default=None)


def log_event(event: str, text: str, level: int = logging.INFO, /, **fields: object) -> None:
    _logger.log(level, text, extra={"event": event, "fields": fields})


def log_warning(text: str) -> None:
    log_event("warning", text, logging.WARNING)


def json_line(event: str, text: str, level: str = "info", /, **fields: object) -> str:
    """For the lines that do not pass through `logging`."""
    entry = {"time": _timestamp(time.time()), "level": level, "event": event, "text": text}
    return json.dumps(entry | fields)


class LogHistory:
    """The latest lines of one match, with those of the whole server among them."""

    def __init__(self, earlier: "LogHistory | None" = None) -> None:
        self.entries: deque[Entry] = deque(earlier.entries if earlier else (), KEPT_ENTRIES)
        self.warnings: deque[Entry] = deque(earlier.warnings if earlier else (), KEPT_WARNINGS)
        self.limiters: dict[str, TokenBucket] = defaultdict(lambda: TokenBucket(EVENT_RATE))
        self.skipped: Counter[str] = Counter()

    def add(self, entry: Entry, is_warning: bool) -> None:
        shown = {key: entry[key] for key in ("time", "level", "event", "text")}
        shown["number"] = self.entries[-1]["number"] + 1 if self.entries else 1
        self.entries.append(shown)
        if is_warning:
            self.warnings.append(shown)


class LogHandler(logging.Handler):
    """Add it to the root logger. What it leaves out is counted in the next line of that kind."""

    def __init__(self, stream: TextIO, as_json: bool, secrets: Iterable[str]) -> None:
        super().__init__()
        self.shows_ports = False  # in plain text; JSON always has them
        self._stream = stream
        self._as_json = as_json
        self._secrets: list[str] = []
        self._histories: dict[int | None, LogHistory] = {None: LogHistory()}
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._writer = threading.Thread(target=self._write_lines, daemon=True)
        self._writer.start()
        self.hide(*secrets)

    def hide(self, *secrets: str) -> None:
        """The longest first, since one may hold another."""
        long_enough = (each for each in secrets if len(each) >= _SHORTEST_HIDDEN_CHARS)
        self._secrets = sorted({*self._secrets, *long_enough}, key=len, reverse=True)

    def clean(self, text: str) -> str:
        return clean_text(self._hidden(text), MAX_TEXT_CHARS)

    @contextmanager
    def about(self, port: int) -> Iterator[None]:
        """What is logged inside, and in the tasks that start there, is about that match."""
        before = _match_port.set(port)
        try:
            yield
        finally:
            _match_port.reset(before)

    @contextmanager
    def keeping(self, port: int) -> Iterator[None]:
        """Around the life of a match, which has a history of its own for that long."""
        assert self.lock
        with self.lock:
            self._histories[port] = LogHistory(self._histories[None])
        try:
            with self.about(port):
                yield
        finally:
            with self.lock:
                del self._histories[port]

    def history_of(self, port: int | None) -> LogHistory:
        return self._histories[port]

    def emit(self, record: logging.LogRecord) -> None:
        event, port = getattr(record, "event", record.levelname.lower()), _match_port.get()
        own = self._histories.get(port) or self._histories[None]
        if not own.limiters[event].take(time.monotonic()):
            own.skipped[event] += 1
            return
        entry = self._entry(record, event) | ({} if port is None else {"port": port})
        if self._lines.qsize() >= MAX_WAITING_LINES:
            own.skipped[event] += 1
        else:
            if skipped := own.skipped.pop(event, 0):
                entry["skipped"] = skipped
            shown_port = port if self.shows_ports else None
            self._lines.put(json.dumps(entry) if self._as_json else _readable(entry, shown_port))
        for history in self._histories.values() if port is None else (own,):
            history.add(entry, record.levelno >= logging.WARNING)

    def show_secret(self, event: str, text: str, **fields: object) -> None:
        """For the start-up lines, which alone may carry the password and the token."""
        self._lines.put(json_line(event, text, **fields) if self._as_json else text)

    def close(self) -> None:
        self._lines.put(None)
        self._writer.join(_FLUSH_S)
        super().close()

    def _entry(self, record: logging.LogRecord, event: str) -> Entry:
        fields = {"text": record.getMessage(), **getattr(record, "fields", {})}
        entry = {"time": _timestamp(record.created), "level": record.levelname.lower()}
        entry["event"] = event
        for key, value in fields.items():
            entry[key] = self.clean(value) if isinstance(value, str) else value
        if record.exc_info:
            lines = self._hidden(logging.Formatter().formatException(record.exc_info)).splitlines()
            entry["trace"] = "\n".join(clean_text(line, MAX_TEXT_CHARS) for line in lines)
        return entry

    def _hidden(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text

    def _write_lines(self) -> None:
        while (line := self._lines.get()) is not None:
            with suppress(OSError):
                self._stream.write(line + "\n")
                self._stream.flush()


def _timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def _readable(entry: Entry, port: int | None) -> str:
    local_time = datetime.fromisoformat(entry["time"]).astimezone()
    match = "" if port is None else f"[{port}] "
    line = f"{local_time:%H:%M:%S} {match}{entry['event']:<8} {entry['text']}"
    if "skipped" in entry:
        line += f" ({entry['skipped']} lines like this were left out)"
    return f"{line}\n{entry['trace']}" if "trace" in entry else line
