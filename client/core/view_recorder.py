"""Keeps the last seconds of what this client drew and received, to cut view logs from.

A frame only appends to rings. The work of making tables is left until one is wanted.
"""

from bisect import bisect_left
from collections import deque
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jetfall.client.core.replica import Replica, SnapshotResult
from jetfall.client.core.scene import Scene
from jetfall.shared.diagnosis.view_log import (
    MAX_TIME_MS,
    STEPS_PER_M,
    STEPS_PER_TICK,
    TABLES,
    VIEW_S,
    Columns,
    ViewLog,
    make_table,
)
from jetfall.shared.limits import EVENT_RING
from jetfall.shared.net.connection import Connection
from jetfall.shared.sim.enums import NOBODY, EventKind

_LEAST_FRAME_S = 0.004  # faster frames share a row
_PICTURE_EVERY_S = 0.06
_SILENCE_S = 0.25
_SETTLE_S = 1.0  # for the server's word on the last shots, and on the loss of inputs
_MAX_WAIT_S = 8.0
_PUSHED = int(SnapshotResult.PUSHED)
_KEPT_FIELDS = ["shown", "position"]
_KEPT_PLAYER = np.dtype([("shown", np.bool_), ("position", np.float32, 3)])  # a tenth of the whole

Rows = deque[tuple[float, ...]]


class ViewRecorder:
    """Of one match."""

    def __init__(self, replica: Replica, now: float) -> None:
        self._replica, self._world, self._header = replica, replica.world, replica.header
        self._events = replica.scene.events
        self._figures = replica.scene.as_numpy()["figures"][_KEPT_FIELDS]
        self._frames, self._snapshots, self._shots, self._hits, self._pictures = (
            Rows(maxlen=TABLES[name][0])
            for name in ("frames", "snapshots", "shots", "hits", "pictures")
        )
        self._players: deque[bytes] = deque(maxlen=self._pictures.maxlen)
        self._events_seen = 0
        self._frame_due_at = self._picture_due_at = self._answered_at = self._steady_since = now

    def add_frame(self, now: float, is_paused: bool) -> None:
        if now >= self._frame_due_at:
            self._frame_due_at = now + _LEAST_FRAME_S
            self._frames.append((now, self._world.tick - 1, is_paused))
            if self._events.count - self._events_seen > EVENT_RING // 2:
                self._take_events()

    def add_snapshot(self, result: int, link: Connection, loss_up: float, now: float) -> None:
        header, counts = self._header, (link.game_expected, link.game_received)
        timing = (True, header.timed_tick) if header.has_timing else (False, header.tick)
        effect = result == _PUSHED, self._replica.correction_m * 1000
        self._snapshots.append((now, header.tick, *counts, *timing, loss_up * 1000, *effect))
        if timing[0]:
            if now - self._answered_at > _SILENCE_S:
                self._steady_since = now
            self._answered_at = now

    def add_picture(self, scene: Scene, now: float) -> None:
        if now >= self._picture_due_at:
            self._picture_due_at = now + _PICTURE_EVERY_S
            ticks = scene.tick * STEPS_PER_TICK, scene.own_tick * STEPS_PER_TICK
            self._pictures.append((now, *ticks))
            self._players.append(self._figures[: scene.seat_limit].astype(_KEPT_PLAYER).tobytes())

    def has_settled(self, moment: float, now: float) -> bool:
        """Loss and a stall look alike until they end, so a log of `moment` waits for that."""
        is_steady = self._answered_at - max(moment, self._steady_since) >= _SETTLE_S
        return is_steady or now - moment > _MAX_WAIT_S

    def cut(self, moment: float, picture_step: int = 0) -> ViewLog:
        """From `VIEW_S` before `moment` until now, with every so many pictures, or none."""
        self._take_events()
        frames = _since(self._frames, moment)
        first_tick = frames[:, 1].min(initial=self._world.tick)
        shots, hits = (
            [row for row in rows if row[0] > first_tick] for rows in (self._shots, self._hits)
        )
        return ViewLog(
            make_table("frames", frames),
            make_table("snapshots", _since(self._snapshots, moment)),
            make_table("shots", shots),
            make_table("hits", hits),
            *self._cut_pictures(moment, picture_step),
        )

    def _cut_pictures(self, moment: float, step: int) -> tuple[Columns, Columns]:
        pictures = _since(self._pictures, moment) if step else np.empty((0, 3))
        if not len(pictures):
            return make_table("pictures", []), make_table("players", [])
        kept = list(self._players)[-len(pictures) :: step]
        width = max(map(len, kept))
        players = np.frombuffer(b"".join(p.ljust(width, b"\0") for p in kept), _KEPT_PLAYER)
        by_seat = players.reshape(len(kept), -1).T
        places = by_seat["shown"].nonzero()
        rows = np.column_stack([*places, by_seat["position"][places] * STEPS_PER_M])
        return make_table("pictures", pictures[::step]), make_table("players", rows)

    def _take_events(self) -> None:
        """The player's own shots, and the server's word that one hit."""
        count = self._events.count
        numbers = np.arange(max(self._events_seen, count - EVENT_RING), count) % EVENT_RING
        self._events_seen, ring = count, self._events.as_numpy()["ring"]
        for number in numbers[ring["actor"][numbers] == self._replica.seat].tolist():
            event = self._events.ring[number]
            if event.kind == EventKind.HIT:
                self._hits.append((event.tick, event.detail, event.target))
            elif event.kind == EventKind.SHOT:
                self._shots.append((event.shot_tick, event.detail, NOBODY, *[0] * 6))
            elif event.kind == EventKind.BEAM:
                ends = (axis * STEPS_PER_M for axis in (*event.position, *event.vector))
                self._shots.append((event.shot_tick, event.detail, event.target, *ends))


def _since(rows: Rows, moment: float) -> NDArray[Any]:
    """With times in ms from `moment`. One earlier row is kept, where a long gap may begin."""
    first = max(0, bisect_left(rows, (moment - VIEW_S,)) - 1)
    cells = np.array(list(islice(rows, first, None)) or np.empty((0, 2)), np.float64)
    cells[:, 0] = np.clip((cells[:, 0] - moment) * 1000, -MAX_TIME_MS, MAX_TIME_MS)
    return cells
