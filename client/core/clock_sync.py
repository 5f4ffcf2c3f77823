"""Clock sync: when to send each input, and at which tick to draw remote players."""

import math
from bisect import bisect_left, insort
from collections import deque

from jetfall.client.core.replica import INPUT_RING
from jetfall.shared.limits import INPUT_QUEUE_TICKS, MAX_INTERPOLATION_DELAY_TICKS, TICK_S

_SLEW = 0.05  # of real time
_JUMP_TICKS = 3
_BACKLOG_S = 0.1
_LASTING_SAMPLES = 6
_WINDOW_SAMPLES = 64
_IGNORED_WORST = 2  # so that one stall does not lengthen the queue
# On top of the slowest delivery. The server repairs a late input, so only heavy loss is worth
# waiting for: each whole tick lets one more lost packet be made good.
_MARGIN_TICKS = (0.3, 1.3, 2.3)
_LOSS_STEPS = (0.06, 0.18)  # above each, the next of those applies
_MAX_LEAD_TICKS = INPUT_QUEUE_TICKS - 0.75


class _Window:
    """The latest samples, in order of arrival and of size."""

    def __init__(self, size: int) -> None:
        self.samples: deque[float] = deque()
        self._ranked: list[float] = []
        self._size = size

    def add(self, sample: float) -> None:
        self.keep_newest(self._size - 1)
        self.samples.append(sample)
        insort(self._ranked, sample)

    def keep_newest(self, count: int) -> None:
        while len(self.samples) > count:
            del self._ranked[bisect_left(self._ranked, self.samples.popleft())]

    def quantile(self, share: float) -> float:
        return self._ranked[int(share * len(self._ranked))]


class InputClock:
    """Tick `n` is sent at `zero_at + n * TICK_S`, so that it reaches the server just in time.

    Each report gives the `zero_at` with which that packet would have had no time to spare.
    That does not depend on how the clock has been steered since, so steering cannot oscillate.
    """

    def __init__(self, zero_at: float, now: float) -> None:
        self.zero_at = zero_at
        self.is_locked = False
        self.jumps = 0
        self.jitter_s = 0.0
        self.queue_ticks = 0.0  # how long an input now waits at the server, on average
        self._target = zero_at
        self._steered_at = self._jumped_at = now
        self._far_ahead_since = math.inf
        self._window = _Window(_WINDOW_SAMPLES)
        self._samples = self._window.samples

    def tick_at(self, now: float) -> float:
        return (now - self.zero_at) / TICK_S

    def time_of(self, tick: int) -> float:
        return self.zero_at + tick * TICK_S

    def zero_of_sending(self, tick: int) -> float:
        """Goes by when the tick could first be sent, so that a slow frame counts as jitter."""
        return max(self.zero_at, self._jumped_at - tick * TICK_S)

    def is_lost(self, snapshot_tick: int, now: float) -> bool:
        """Reports steer the clock, but one that is out of range sends no input and gets none.

        That is so if a delayed snapshot set it, or if it ran on while the server stood still.
        A backlog of old snapshots looks like the second, but only for a moment.
        """
        lead = self.tick_at(now) - snapshot_tick
        if lead < INPUT_RING - 1:
            self._far_ahead_since = math.inf
            return lead < 0
        self._far_ahead_since = min(self._far_ahead_since, now)
        return now - self._far_ahead_since > _BACKLOG_S

    def steer(self, now: float) -> None:
        reach = (now - self._steered_at) * _SLEW
        self._steered_at = now
        self.zero_at += max(-reach, min(reach, self._target - self.zero_at))

    def report(self, last_moment: float, loss: float, now: float) -> None:
        self._window.add(last_moment)
        if len(self._samples) < _LASTING_SAMPLES:
            return
        must_jump = not self.is_locked or self._has_shifted()
        if must_jump:
            self._window.keep_newest(_LASTING_SAMPLES)
        self._set_target(loss)
        if must_jump:
            self.zero_at, self.is_locked, self._jumped_at = self._target, True, now
            self.jumps += 1

    def _set_target(self, loss: float) -> None:
        usual = self._window.quantile(0.5)
        slowest = self._window.quantile(_IGNORED_WORST / _WINDOW_SAMPLES)
        spare = _MARGIN_TICKS[bisect_left(_LOSS_STEPS, loss)]
        self._target = max(slowest - spare * TICK_S, usual - _MAX_LEAD_TICKS * TICK_S)
        self.jitter_s, self.queue_ticks = usual - slowest, (usual - self.zero_at) / TICK_S

    def _has_shifted(self) -> bool:
        """Whether every recent input came too late, or far earlier than it needed to."""
        too_early = self.zero_at + (max(1.0, self._lead_ticks()) + _JUMP_TICKS) * TICK_S
        if self.zero_at <= self._samples[-1] <= too_early:
            return False
        recent = list(self._samples)[-_LASTING_SAMPLES:]
        return max(recent) < self.zero_at or min(recent) > too_early

    def _lead_ticks(self) -> float:
        return self.queue_ticks + (self.zero_at - self._target) / TICK_S


_ARRIVAL_SAMPLES = 128
_IN_TIME_SHARE = 0.95  # of snapshots; players are extrapolated while one of the rest is awaited
_LEAST_DELAY_TICKS = 1.1  # to draw between two snapshots, the later must have come
_SHIFT_TICKS = MAX_INTERPOLATION_DELAY_TICKS - _LEAST_DELAY_TICKS
_LASTING_S = 0.25
_DRAW_SLEW = 0.02  # too little to see in the others' speed


class InterpolationClock:
    """Runs as far behind the arrival of snapshots as their jitter needs."""

    def __init__(self, tick: int, now: float, adapts: bool) -> None:
        self._adapts = adapts
        self._arrivals = _Window(_ARRIVAL_SAMPLES)  # when each would have come, had it been tick 0
        self._restart(now - tick * TICK_S, now)

    def tick_at(self, now: float) -> float:
        return (now - self._zero_at(now)) / TICK_S

    def record_arrival(self, tick: int, now: float) -> None:
        arrival = now - tick * TICK_S
        if abs(arrival - self._arrivals.quantile(0.5)) < _SHIFT_TICKS * TICK_S:
            self._arrivals.add(arrival)
            self._from, self._from_at, self._shifted_at = self._zero_at(now), now, math.inf
            self._target = self._wanted_zero()
            return
        # The backlog of a stall comes all at once. A path that has changed stays so.
        self._shifted_at = min(self._shifted_at, now)
        if now - self._shifted_at > _LASTING_S:
            self._restart(arrival, now)

    def _restart(self, arrival: float, now: float) -> None:
        self._arrivals.keep_newest(0)
        self._arrivals.add(arrival)
        self._from = self._target = self._wanted_zero()
        self._from_at, self._shifted_at = now, math.inf

    def _zero_at(self, now: float) -> float:
        # It settles faster while it has few arrivals to go by.
        slew = _DRAW_SLEW * _ARRIVAL_SAMPLES / max(len(self._arrivals.samples), 16)
        reach = (now - self._from_at) * slew
        return self._from + max(-reach, min(reach, self._target - self._from))

    def _wanted_zero(self) -> float:
        if self._adapts:
            return self._arrivals.quantile(_IN_TIME_SHARE) + _LEAST_DELAY_TICKS * TICK_S
        return self._arrivals.quantile(0.5) + MAX_INTERPOLATION_DELAY_TICKS * TICK_S
