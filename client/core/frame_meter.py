"""Measures frame times, for the server to record beside the link's metrics."""

from collections import deque

from jetfall.shared.wire.messages import MAX_FRAME_MS, FrameTimes

_REPORT_EVERY_S = 2.0
_REPORTS_OF_THE_WORST = 3  # so that it outlasts the time between two samples of a recording


class FrameMeter:
    def __init__(self, now: float) -> None:
        self.frame_at = self._reported_at = now
        self._frames = 0
        self._worst_s = deque([0.0], maxlen=_REPORTS_OF_THE_WORST)

    def add_frame(self, now: float) -> FrameTimes | None:
        """Returns a report, if one is due."""
        self._worst_s[-1] = max(self._worst_s[-1], now - self.frame_at)
        self.frame_at = now
        self._frames += 1
        if now - self._reported_at < _REPORT_EVERY_S:
            return None
        seconds = (now - self._reported_at) / self._frames, max(self._worst_s)
        self._reported_at, self._frames = now, 0
        self._worst_s.append(0.0)
        return FrameTimes(*(min(each * 1000, MAX_FRAME_MS) for each in seconds))
