"""Follows any number of clients, on any network, and keeps the totals behind the figures."""

from collections import Counter
from typing import NamedTuple

from jetfall.client.core.replica import Verdict
from jetfall.client.core.scene import Scene
from jetfall.netbench.histogram import Histogram, add_sample
from jetfall.netbench.peer import Peer
from jetfall.netbench.recovery import Recoveries
from jetfall.netbench.timeline import Timeline
from jetfall.netbench.totals import Totals, Watch
from jetfall.netbench.truth import Truth
from jetfall.netbench.watching import watch_frame
from jetfall.shared.net.ending import EndingKind

RUBBERBAND_M = 0.10
_REVIEW_EVERY_S = 1.0
_COMPARED, _PUSHED = int(Verdict.COMPARED), int(Verdict.PUSHED)


class Traffic(NamedTuple):
    up_bytes: int
    down_bytes: int


class _Probe:
    """The measures' hooks in one client."""

    def __init__(self, peer: Peer, totals: Totals, truth: Truth, timeline: Timeline) -> None:
        self.peer = peer
        self.watch = Watch()
        self.recoveries = Recoveries(peer, self.watch)
        self.counted: Traffic | None = None  # from the first frame on, so not the join
        self._totals, self._truth, self._timeline = totals, truth, timeline
        self._corrections = totals.correction_m
        peer.watchers.append(self._on_frame)
        peer.core.on_snapshot = self._on_snapshot

    def _on_frame(self, peer: Peer, scene: Scene) -> None:
        if self.counted is None:
            self.counted = Traffic(peer.up.bytes, peer.down.bytes)
        if playing := peer.core.playing:
            replica, arena, now = playing.replica, playing.arena, self._timeline.now
            watch_frame(self._totals, self.watch, self._truth, replica, arena, now)

    def _on_snapshot(self, verdict: int) -> None:
        if verdict == _COMPARED and (playing := self.peer.core.playing):
            correction_m = playing.replica.correction_m
            add_sample(self._corrections, correction_m)
            if correction_m > RUBBERBAND_M:
                self._totals.rubberbands += 1
        elif verdict == _PUSHED:
            self._totals.knockbacks += 1


class Meter:
    def __init__(self, timeline: Timeline, truth: Truth | None = None) -> None:
        """Without the truth, the figures that need it stay unmeasured."""
        self.totals = Totals()
        self.truth = truth or Truth()
        self.up_bytes = self.down_bytes = self.datagram_max = 0
        self.disconnects = self.failed_joins = 0
        self.endings: Counter[str] = Counter()  # of both, by their reason
        self.recovery_s = Histogram()
        self._timeline = timeline
        self._probes: list[_Probe] = []
        timeline.every(_REVIEW_EVERY_S, self.review)

    @property
    def peers(self) -> list[Peer]:
        return [probe.peer for probe in self._probes]

    @property
    def is_deserted(self) -> bool:
        return not self._probes

    def follow(self, peer: Peer) -> None:
        self._probes.append(_Probe(peer, self.totals, self.truth, self._timeline))

    def review(self) -> None:
        """Bring the totals up to date, and let go of clients that have stopped."""
        for probe in list(self._probes):
            self._count_traffic(probe)
            for seconds in probe.recoveries.judge(self._timeline.now):
                add_sample(self.recovery_s, seconds)
            if probe.peer.core.ending or not probe.peer.is_running:
                self._probes.remove(probe)
                self._count_ending(probe.peer)

    def _count_traffic(self, probe: _Probe) -> None:
        up, down = probe.peer.up, probe.peer.down
        self.datagram_max = max(self.datagram_max, up.largest_bytes, down.largest_bytes)
        if probe.counted:
            self.up_bytes += up.bytes - probe.counted.up_bytes
            self.down_bytes += down.bytes - probe.counted.down_bytes
            probe.counted = Traffic(up.bytes, down.bytes)

    def _count_ending(self, peer: Peer) -> None:
        ending = peer.core.ending
        if ending and ending.kind != EndingKind.LEFT:
            self.endings[ending.reason] += 1
            if peer.core.start:
                self.disconnects += 1
            else:
                self.failed_joins += 1
