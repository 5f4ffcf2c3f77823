"""Gives a bookmark, a rubber-band or a refused hit its likely cause, from a view log alone."""

from typing import NamedTuple

import numpy as np

from jetfall.shared.diagnosis.disturbances import (
    RUBBERBAND_M,
    Cause,
    Disturbance,
    find_disturbances,
    lead_ms,
)
from jetfall.shared.diagnosis.view_log import ViewLog

OUTAGE_MS = 250  # input repair and extrapolation hide any shorter gap
_REACTION_MS = (2000, 5000)  # before a bookmark: a disturbance counts in full, and not at all
_AFTERMATH_MS = 1000  # in which the clocks settle again
# A disturbance is as serious as an outage of this long, plus its own size.
_WEIGHT_MS = {Cause.SLOW_FRAME: 150, Cause.REFUSED_HIT: 200, Cause.KNOCKBACK: 150}
_MAX_WEIGHT_MS = 1000


class Diagnosis(NamedTuple):
    cause: Cause
    evidence: str


class Classifier:
    def __init__(self, log: ViewLog) -> None:
        self.log = log
        self.disturbances = find_disturbances(log)
        self._lead_ms = lead_ms(log)

    def bookmark(self) -> Diagnosis:
        """The most serious of the disturbances shortly before time 0."""
        snapshots = self.log.snapshots
        noticed = [each for each in self.disturbances if _is_noticeable(each)]
        times = snapshots["time"][
            (snapshots["correction"] > RUBBERBAND_M * 1000) & (snapshots["pushed"] == 0)
        ]
        # A gap too short to notice still counts if a rubber-band came of it.
        if len(times := times[times <= 0]) and (culprit := self._before(times[-1])):
            noticed.append(culprit._replace(size_ms=max(culprit.size_ms, OUTAGE_MS)))
        scored = [
            (_weight(each) * np.interp(-each.end, _REACTION_MS, (1, 0)), each)
            for each in noticed
            if each.start <= 0 and -each.end < _REACTION_MS[1]
        ]
        if not scored:
            return Diagnosis(Cause.NONE, "frames, packets, corrections and hits were in order")
        worst = max(scored, key=lambda pair: (pair[0], pair[1].end))[1]
        return Diagnosis(worst.cause, f"{-worst.start / 1000:.1f} s before, {worst.evidence}")

    def rubberband(self, time: float) -> Diagnosis:
        return _diagnosis(self._before(time))

    def refused_hit(self, fired_at: float, hit_at: float) -> Diagnosis:
        """What kept the shot from the server, or the target's true place from the screen."""
        near = self._during(fired_at - OUTAGE_MS, hit_at + self._lead_ms)
        return _diagnosis(_most_serious(near))

    def _before(self, time: float) -> Disturbance | None:
        return _most_serious(self._during(time - self._lead_ms - _AFTERMATH_MS, time))

    def _during(self, start: float, end: float) -> list[Disturbance]:
        return [
            each
            for each in self.disturbances
            if each.start <= end and each.end >= start and each.cause is not Cause.REFUSED_HIT
        ]


def _is_noticeable(disturbance: Disturbance) -> bool:
    return disturbance.cause in _WEIGHT_MS or disturbance.size_ms >= OUTAGE_MS


def _weight(disturbance: Disturbance) -> float:
    return min(_MAX_WEIGHT_MS, _WEIGHT_MS.get(disturbance.cause, 0) + disturbance.size_ms)


def _most_serious(found: list[Disturbance]) -> Disturbance | None:
    return max(
        found, key=lambda each: (_is_noticeable(each), _weight(each), each.end), default=None
    )


def _diagnosis(found: Disturbance | None) -> Diagnosis:
    if found is None:
        return Diagnosis(Cause.NONE, "frames and packets were in order")
    return Diagnosis(found.cause, found.evidence)
