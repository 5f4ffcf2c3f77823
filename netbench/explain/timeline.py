"""A view log round one moment as lines of text, with a character for each tick."""

import numpy as np
from numpy.typing import NDArray

from jetfall.shared.diagnosis.classifier import Classifier
from jetfall.shared.diagnosis.disturbances import (
    RUBBERBAND_M,
    TICK_MS,
    Cause,
    lost_snapshots,
    refused_shots,
    time_of_input,
)

LEGEND = """\
Each character is a tick, 32 ms, by the client's clock. ^ is the incident.
frames     . ran   # in a slow frame
snapshots  | one arrived   2-9 several   x lost
inputs     | the snapshot says that the server got input   - that it got none
events     R rubber-band   K knockback   s shot   X hitscan hit refused"""
_BEFORE, _AFTER = 56, 16  # ticks


def draw_timeline(classifier: Classifier, moment: float) -> list[str]:
    log, width = classifier.log, _BEFORE + 1 + _AFTER
    snapshots, times = log.snapshots, log.snapshots["time"]
    rows = {name: np.full(width, " ") for name in ("frames", "snapshots", "inputs", "events", "")}

    def places(at: object) -> NDArray[np.int64]:
        found = np.rint((np.asarray(at) - moment) / TICK_MS).astype(np.int64) + _BEFORE
        return np.asarray(found[(found >= 0) & (found < width)])

    def mark(row: str, at: object, character: str) -> None:
        rows[row][places(at)] = character

    if len(frames := log.frames["time"]):
        mark("frames", np.arange(frames[0], frames[-1], TICK_MS), ".")
    for each in classifier.disturbances:
        if each.cause is Cause.SLOW_FRAME:
            mark("frames", np.arange(each.start + TICK_MS, each.end, TICK_MS), "#")
    lost = np.diff(lost_snapshots(log))
    for row in np.flatnonzero(lost):
        mark("snapshots", times[row + 1] - TICK_MS * np.arange(1, min(lost[row], width) + 1), "x")
    for place, count in zip(*np.unique(places(times), return_counts=True), strict=True):
        rows["snapshots"][place] = "|" if count == 1 else str(min(count, 9))
    mark("inputs", times, "-")
    mark("inputs", times[snapshots["has_timing"] != 0], "|")
    shots = np.array([time_of_input(log, tick) for tick in log.shots["tick"]])
    mark("events", shots, "s")
    mark("events", shots[refused_shots(log)], "X")
    mark("events", times[snapshots["correction"] > RUBBERBAND_M * 1000], "R")
    mark("events", times[snapshots["pushed"] != 0], "K")
    mark("", [moment], "^")
    return [f"{name:<10}{''.join(row)}" for name, row in rows.items()]
