"""Sends the server the view log of each bookmark, slowly enough not to delay an input."""

from collections import deque
from typing import NamedTuple

from jetfall.client.core.view_recorder import ViewRecorder
from jetfall.shared.diagnosis.view_log import MAX_VIEW_BYTES, VIEW_RATE, pack_view
from jetfall.shared.net.connection import Connection
from jetfall.shared.net.token_bucket import TokenBucket
from jetfall.shared.wire.messages import VIEW_PART_BYTES, ViewPart

_PART_EVERY_S = 0.06
_PICTURE_STEPS = (1, 3, 9, 0)  # in a crowd, fewer pictures fit


class _Wanted(NamedTuple):
    tick: int
    moment: float
    recorder: ViewRecorder


class ViewSender:
    """Of one connection."""

    def __init__(self) -> None:
        self._wanted: deque[_Wanted] = deque()
        self._parts: deque[ViewPart] = deque()
        self._allowance = TokenBucket(VIEW_RATE)
        self._last_tick = -1
        self._due_at = 0.0

    def on_bookmark(self, tick: int, recorder: ViewRecorder, now: float) -> None:
        """A note names the tick of its bookmark again."""
        is_room = len(self._parts) * VIEW_PART_BYTES < VIEW_RATE.burst * MAX_VIEW_BYTES
        if tick != self._last_tick and is_room and self._allowance.take(now):
            self._wanted.append(_Wanted(tick, now, recorder))
        self._last_tick = tick

    def next_part(self, connection: Connection, now: float) -> ViewPart | None:
        """Only one is in flight at a time, so no queue can build up in the link."""
        if self._wanted and self._wanted[0].recorder.has_settled(self._wanted[0].moment, now):
            self._cut(self._wanted.popleft())
        if not self._parts or connection.backlog_bytes or now < self._due_at:
            return None
        self._due_at = now + _PART_EVERY_S
        return self._parts.popleft()

    def _cut(self, wanted: _Wanted) -> None:
        sizes = (pack_view(wanted.recorder.cut(wanted.moment, step)) for step in _PICTURE_STEPS)
        packed = next((each for each in sizes if len(each) <= MAX_VIEW_BYTES), b"")
        for start in range(0, len(packed), VIEW_PART_BYTES):
            end = start + VIEW_PART_BYTES
            self._parts.append(ViewPart(wanted.tick, end >= len(packed), packed[start:end]))
