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
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from typing import Any, TextIO

from jetfall.shared.net.limits import Rate
from jetfall.shared.net.token_bucket import TokenBucket
from jetfall.shared.util.text import clean_text

EVENT_RATE = Rate(burst=150, per_s=5)  # for each kind; a full server can join at once
MAX_WAITING_LINES = 2000
MAX_TEXT_CHARS = 500
KEPT_ENTRIES = 200
KEPT_WARNINGS = 5
_SHORTEST_HIDDEN_CHARS = 4  # hiding anything shorter would spell it out
_FLUSH_S = 1.0

Entry = dict[str, Any]
_logger = logging.getLogger("jetfall.events")
_logger.setLevel(logging.INFO)


def log_event(event: str, text: str, level: int = logging.INFO, /, **fields: object) -> None:
    _logger.log(level, text, extra={"event": event, "fields": fields})


def json_line(event: str, text: str, level: str = "info", /, **fields: object) -> str:
    """For the lines that do not pass through `logging`."""
    entry = {"time": _timestamp(time.time()), "level": level, "event": event, "text": text}
    return json.dumps(entry | fields)


class LogHandler(logging.Handler):
    """Add it to the root logger. What it leaves out is counted in the next line of that kind."""

    def __init__(self, stream: TextIO, as_json: bool, secrets: Iterable[str]) -> None:
        super().__init__()
        self.entries: deque[Entry] = deque(maxlen=KEPT_ENTRIES)
        self.warnings: deque[Entry] = deque(maxlen=KEPT_WARNINGS)
        self._stream = stream
        self._as_json = as_json
        self._secrets = [each for each in secrets if len(each) >= _SHORTEST_HIDDEN_CHARS]
        self._limiters: dict[str, TokenBucket] = defaultdict(lambda: TokenBucket(EVENT_RATE))
        self._skipped: Counter[str] = Counter()
        self._numbers = count(1)
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._writer = threading.Thread(target=self._write_lines, daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        event = getattr(record, "event", record.levelname.lower())
        if not self._limiters[event].take(time.monotonic()):
            self._skipped[event] += 1
            return
        entry = self._entry(record, event)
        if self._lines.qsize() >= MAX_WAITING_LINES:
            self._skipped[event] += 1
        else:
            if skipped := self._skipped.pop(event, 0):
                entry["skipped"] = skipped
            self._lines.put(json.dumps(entry) if self._as_json else _readable(entry))
        shown = {key: entry[key] for key in ("time", "level", "event", "text")}
        self.entries.append(shown | {"number": next(self._numbers)})
        if record.levelno >= logging.WARNING:
            self.warnings.append(self.entries[-1])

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
            is_text = isinstance(value, str)
            entry[key] = clean_text(self._hidden(value), MAX_TEXT_CHARS) if is_text else value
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


def _readable(entry: Entry) -> str:
    local_time = datetime.fromisoformat(entry["time"]).astimezone()
    line = f"{local_time:%H:%M:%S} {entry['event']:<8} {entry['text']}"
    if "skipped" in entry:
        line += f" ({entry['skipped']} lines like this were left out)"
    return f"{line}\n{entry['trace']}" if "trace" in entry else line
