"""Finds in a view log all that can make play feel wrong. Times are the log's, in ms."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from jetfall.shared.diagnosis.view_log import ViewLog
from jetfall.shared.limits import MAX_REPAIR_TICKS, TICK_S

TICK_MS = round(TICK_S * 1000)
SLOW_FRAME_MS = 70
RUBBERBAND_M = 0.10
_LEAST_GAP_MS = 3 * TICK_MS
_HEAVY_LOSS_WINDOW = 48  # snapshots
_HEAVY_LOSS_PACKETS = 12
_LOSS_METER_PACKETS = 384  # over which the server measures the uplink's loss
_LOSS_METER_LAG = 20  # snapshots, in which it reads the meter at least once
_PAUSE_MARGIN_MS = 500


class Cause(StrEnum):
    SLOW_FRAME = "slow_frame"
    LOSS = "loss"
    STALL = "stall"
    KNOCKBACK = "knockback"
    REFUSED_HIT = "refused_hit"
    NONE = "none"

    @property
    def label(self) -> str:
        return "None found" if self is Cause.NONE else self.replace("_", " ").capitalize()


class Disturbance(NamedTuple):
    cause: Cause
    start: float
    end: float
    size_ms: float  # of play that it held up or lost
    evidence: str


def find_disturbances(log: ViewLog) -> list[Disturbance]:
    slow_frames = list(_slow_frames(log))
    if not len(log.snapshots["time"]) or not len(log.frames["time"]):
        return slow_frames
    lost_down, lost_up = lost_snapshots(log), _lost_inputs(log)
    gaps = (*_snapshot_gaps(log, lost_down), *_input_gaps(log, lost_up))
    pauses = log.frames["time"][log.frames["paused"] != 0]
    return [
        *slow_frames,
        *(gap for gap in gaps if not _is_explained(gap, slow_frames, pauses)),
        *_heavy_loss(log, lost_down, "snapshots"),
        *_heavy_loss(log, lost_up, "input packets"),
        *_knockbacks(log),
        *_refused_hits(log),
    ]


def lead_ms(log: ViewLog) -> float:
    """From sending a tick's input to receiving its snapshot, usually."""
    frames, snapshots = log.frames, log.snapshots
    if not len(frames["time"]) or not len(snapshots["time"]):
        return 0.0
    sent, received = (np.median(t["time"] - t["tick"] * TICK_MS) for t in (frames, snapshots))
    return max(0.0, float(received - sent))


def time_of_input(log: ViewLog, tick: int) -> float:
    """When the client ran this tick."""
    times = log.frames["time"]
    has_run = log.frames["tick"] >= tick
    return float(times[has_run.argmax() if has_run.any() else -1]) if len(times) else 0.0


def lost_snapshots(log: ViewLog) -> NDArray[np.int64]:
    """How many so far, at each arrival. One that came later was only overtaken."""
    missing = log.snapshots["sent"] - log.snapshots["received"]
    return np.minimum.accumulate(missing[::-1])[::-1]


def refused_shots(log: ViewLog) -> list[int]:
    """The rows of `shots` that hit on the screen, and that the server did not confirm."""
    shots, hits, newest = log.shots, log.hits, log.snapshots["tick"].max(initial=0)
    refused = []
    for row in np.flatnonzero((shots["target"] >= 0) & (shots["tick"] < newest)):
        delay = hits["tick"] - shots["tick"][row]
        is_alike = (hits["target"] == shots["target"][row]) & (
            hits["weapon"] == shots["weapon"][row]
        )
        if not np.any(is_alike & (delay >= 0) & (delay <= MAX_REPAIR_TICKS)):
            refused.append(int(row))
    return refused


def _lost_inputs(log: ViewLog) -> NDArray[np.int64]:
    """The same for the uplink, roughly: the server reports a share of its recent packets."""
    packets = np.clip(log.snapshots["sent"], 0, _LOSS_METER_PACKETS)
    missing = np.pad(log.snapshots["loss_up"] * packets // 1000, (0, _LOSS_METER_LAG), "edge")
    lasting: NDArray[np.int64] = sliding_window_view(missing, _LOSS_METER_LAG + 1).min(axis=1)
    return lasting


def _slow_frames(log: ViewLog) -> Iterator[Disturbance]:
    times = log.frames["time"]
    for row in np.flatnonzero(np.diff(times) >= SLOW_FRAME_MS):
        start, end = times[row : row + 2].tolist()
        evidence = f"a frame took {end - start} ms"
        yield Disturbance(Cause.SLOW_FRAME, start, end, end - start, evidence)


def _snapshot_gaps(log: ViewLog, lost: NDArray[np.int64]) -> Iterator[Disturbance]:
    times = np.append(log.snapshots["time"], log.frames["time"][-1])  # a gap may still be open
    for row in np.flatnonzero(np.diff(times) >= _LEAST_GAP_MS).tolist():
        start, end = times[row : row + 2].tolist()
        count = int(lost[min(row + 2, len(lost) - 1)] - lost[row])
        cause = Cause.LOSS if 2 * (count + 1) * TICK_MS > end - start else Cause.STALL
        fate = f"{count} were lost" if cause is Cause.LOSS else "they were held up, not lost"
        evidence = f"no snapshot came for {end - start} ms: {fate}"
        yield Disturbance(cause, start, end, end - start, evidence)


def _input_gaps(log: ViewLog, lost: NDArray[np.int64]) -> Iterator[Disturbance]:
    """Each snapshot names the input packet that was latest for its tick, if any came."""
    snapshots, lead = log.snapshots, lead_ms(log)
    order = np.argsort(snapshots["tick"], kind="stable")
    times, ticks, timed = (snapshots[n][order].tolist() for n in ("time", "tick", "timed_tick"))
    reports = np.flatnonzero(snapshots["has_timing"][order]).tolist()
    for before, after in pairwise([*reports, len(order) - 1]):
        silent = ticks[after - 1] - ticks[before + 1] + 1 if after - before > 1 else 0
        size_ms = (silent + 1) * TICK_MS
        if size_ms <= _LEAST_GAP_MS or 2 * (after - before) < silent:
            continue
        if ticks[after] == ticks[after - 1] + 1 and snapshots["has_timing"][order[after]]:
            count = timed[after] - timed[before] - 1
        else:  # the snapshot that would tell was lost
            count = lost[min(after + _LOSS_METER_LAG, len(lost) - 1)] - lost[before]
        cause = Cause.LOSS if 2 * count > silent else Cause.STALL
        fate = "the packets were lost" if cause is Cause.LOSS else "they were held up, not lost"
        evidence = f"the server got no inputs for {size_ms} ms: {fate}"
        end = times[after] - lead
        yield Disturbance(cause, end - size_ms, end, size_ms, evidence)


def _is_explained(
    gap: Disturbance, slow_frames: list[Disturbance], pauses: NDArray[np.int64]
) -> bool:
    """A client sends and reads nothing during a frame, nor does a server in a pause."""
    if np.any((pauses > gap.start - _PAUSE_MARGIN_MS) & (pauses < gap.end + _PAUSE_MARGIN_MS)):
        return True
    return any(
        frame.start < gap.end
        and gap.start < frame.end
        and gap.size_ms < 1.25 * frame.size_ms + 2 * _LEAST_GAP_MS
        for frame in slow_frames
    )


def _heavy_loss(log: ViewLog, lost: NDArray[np.int64], what: str) -> Iterator[Disturbance]:
    times, window = log.snapshots["time"], _HEAVY_LOSS_WINDOW
    rises = np.maximum(0, np.diff(lost, prepend=lost[0]))
    recent = np.convolve(rises, np.ones(window, np.int64))[: len(rises)]
    edges = np.flatnonzero(np.diff(recent >= _HEAVY_LOSS_PACKETS, prepend=False, append=False))
    for first, stop in edges.reshape(-1, 2).tolist():
        start = max(0, first - window + 1)
        total = np.cumsum(rises[start:stop])
        # The ends of the window hold the link's ordinary losses.
        low, high = start + np.searchsorted(total, total[-1] * np.array([0.1, 0.9]))
        count = int(total[-1])
        span = int(times[max(0, low - 1)]), int(times[high])
        yield Disturbance(Cause.LOSS, *span, count * TICK_MS, f"about {count} {what} were lost")


def _knockbacks(log: ViewLog) -> Iterator[Disturbance]:
    snapshots = log.snapshots
    for row in np.flatnonzero(snapshots["pushed"]):
        time, moved_m = int(snapshots["time"][row]), snapshots["correction"][row] / 1000
        if moved_m > RUBBERBAND_M:
            evidence = f"a push that the client could not predict moved the player {moved_m:.1f} m"
            yield Disturbance(Cause.KNOCKBACK, time, time, 0, evidence)


def _refused_hits(log: ViewLog) -> Iterator[Disturbance]:
    for row in refused_shots(log):
        time = time_of_input(log, log.shots["tick"][row])
        evidence = "a shot hit on the screen, and the server did not confirm it"
        yield Disturbance(Cause.REFUSED_HIT, time, time, 0, evidence)
