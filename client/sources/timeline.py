"""When a recording's kills and captures happen."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from jetfall.shared.errors import BadInputError
from jetfall.shared.recording.quota import MAX_FACTS
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.rows import KINDS

_KILL, _CAPTURE = KINDS.index("kill"), KINDS.index("flag_captured")
_COLUMNS = ("kind", "tick", "actor", "target")

Ticks = NDArray[np.int64]


class Timeline:
    def __init__(self, recording: Recording) -> None:
        parts, count = [np.zeros((len(_COLUMNS), 0), np.int64)], 0
        for index in range(len(recording.state_blocks)):
            with suppress(BadInputError):  # the replay names the fault if it gets there
                events = recording.events(index)
                is_wanted = (events["kind"] == _KILL) | (events["kind"] == _CAPTURE)
                parts.append(np.stack([events[name][is_wanted] for name in _COLUMNS]))
                if (count := count + parts[-1].shape[1]) >= MAX_FACTS:
                    break
        kinds, ticks, self._actors, self._targets = np.hstack(parts)
        self._ticks: Ticks = ticks
        self._is_kill = kinds == _KILL

    def captures_by(self, team: int) -> Ticks:
        return self._ticks.compress(~self._is_kill & (self._targets != team))

    def kills_by(self, seat: int) -> Ticks:
        return self._ticks.compress(
            self._is_kill & (self._actors == seat) & (self._targets != seat)
        )

    def deaths_of(self, seat: int) -> Ticks:
        return self._ticks.compress(self._is_kill & (self._targets == seat))

    def next_mark(self, seat: int, tick: float, step: int) -> int | None:
        """The first capture, or kill or death of this seat, after the tick or, for -1, before."""
        ticks = self._ticks[~self._is_kill | (self._actors == seat) | (self._targets == seat)]
        beyond = ticks[(ticks - tick) * step > 0]
        return int(beyond[np.abs(beyond - tick).argmin()]) if len(beyond) else None
