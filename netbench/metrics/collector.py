"""The metrics collector: follows any number of clients, on any network, and keeps their totals."""

from collections import Counter
from typing import NamedTuple

from jetfall.client.core.match_client import MatchClient
from jetfall.client.core.replica import SnapshotResult
from jetfall.client.core.scene import Scene
from jetfall.netbench.clients.peer import Peer
from jetfall.netbench.explain.incidents import Explainer, Finding
from jetfall.netbench.harness.scheduler import Scheduler
from jetfall.netbench.metrics.ground_truth import GroundTruth
from jetfall.netbench.metrics.histogram import Histogram, add_sample
from jetfall.netbench.metrics.outage_recovery import RecoveryTimer
from jetfall.netbench.metrics.picture import PictureSampler, sample_picture
from jetfall.netbench.metrics.sampler import sample_frame
from jetfall.netbench.metrics.shot_log import REFUSED_RING
from jetfall.netbench.metrics.totals import ClientSampler, Totals
from jetfall.shared.diagnosis.disturbances import RUBBERBAND_M
from jetfall.shared.net.disconnect import DisconnectKind

_UPDATE_EVERY_S = 1.0
_RECONCILED, _PUSHED = int(SnapshotResult.RECONCILED), int(SnapshotResult.PUSHED)


class Traffic(NamedTuple):
    up_bytes: int
    down_bytes: int


class _Probe:
    """The collector's hooks in one client."""

    def __init__(
        self, peer: Peer, collector: "MetricsCollector", scheduler: Scheduler, fps: int
    ) -> None:
        totals, truth, self._explainer = collector.totals, collector.truth, collector.explainer
        self.peer = peer
        self.sampler = ClientSampler()
        self.recoveries = RecoveryTimer(peer, self.sampler)
        self.counted: Traffic | None = None  # from the first frame on, so not the join
        self._totals, self._truth, self._scheduler = totals, truth, scheduler
        self._corrections = totals.correction_m
        self._picture: tuple[MatchClient, PictureSampler] | None = None
        self._refusals_seen = 0
        peer.watchers.append(self._on_frame)
        if fps:
            peer.draw_frames(fps, self._on_picture)
        else:
            peer.watchers.append(self._on_picture)
        peer.core.on_snapshot = self._on_snapshot

    def take_refused_hits(self) -> None:
        if self._picture:
            recorder, log = self._picture[0].view_recorder, self._picture[1].log
            for number in range(self._refusals_seen, log.refused_count):
                hit, now = log.refused[number % REFUSED_RING].clone(), self.peer.local_time
                self._explainer.add(Finding(self.peer, recorder, now, hit.shot_tick, refused=hit))
            self._refusals_seen = log.refused_count

    def _on_frame(self, peer: Peer, scene: Scene) -> None:
        if self.counted is None:
            self.counted = Traffic(peer.up.bytes, peer.down.bytes)
        if match_client := peer.core.match_client:
            replica, arena, now = match_client.replica, match_client.arena, self._scheduler.now
            sample_frame(self._totals, self.sampler, self._truth, replica, arena, now)

    def _on_picture(self, peer: Peer, scene: Scene) -> None:
        match_client = peer.core.match_client
        if match_client and match_client.sends_keys:
            if not self._picture or self._picture[0] is not match_client:
                self.take_refused_hits()
                self._picture, self._refusals_seen = (match_client, PictureSampler()), 0
            sampler, now = self._picture[1], self._scheduler.now
            sample_picture(self._totals, sampler, self._truth, scene, match_client.arena, now)

    def _on_snapshot(self, result: int) -> None:
        if result == _RECONCILED and (match_client := self.peer.core.match_client):
            correction_m = match_client.replica.correction_m
            add_sample(self._corrections, correction_m)
            if correction_m > RUBBERBAND_M:
                self._totals.rubberbands += 1
                moment = self.peer.local_time, match_client.replica.newest_tick
                recorder = match_client.view_recorder
                self._explainer.add(Finding(self.peer, recorder, *moment, correction_m))
        elif result == _PUSHED:
            self._totals.knockbacks += 1


class MetricsCollector:
    def __init__(self, scheduler: Scheduler, truth: GroundTruth | None = None) -> None:
        """Without the ground truth, the metrics that need it stay unmeasured."""
        self.totals = Totals()
        self.truth = truth or GroundTruth()
        self.explainer = Explainer()
        self.up_bytes = self.down_bytes = self.datagram_max = 0
        self.disconnects = self.failed_joins = 0
        self.disconnect_reasons: Counter[str] = Counter()  # failed joins too
        self.recovery_s = Histogram()
        self._scheduler = scheduler
        self._probes: list[_Probe] = []
        scheduler.every(_UPDATE_EVERY_S, self.update)

    @property
    def peers(self) -> list[Peer]:
        return [probe.peer for probe in self._probes]

    @property
    def is_empty(self) -> bool:
        return not self._probes

    def follow(self, peer: Peer, fps: int = 0) -> None:
        """The picture is sampled at this frame rate, or else before each tick."""
        self._probes.append(_Probe(peer, self, self._scheduler, fps))

    def update(self) -> None:
        """Bring the totals up to date, and let go of clients that have stopped."""
        for probe in list(self._probes):
            self._count_traffic(probe)
            probe.take_refused_hits()
            for seconds in probe.recoveries.collect(self._scheduler.now):
                add_sample(self.recovery_s, seconds)
            if probe.peer.core.disconnect or not probe.peer.is_running:
                self._probes.remove(probe)
                self._count_disconnect(probe.peer)
        self.explainer.update()

    def _count_traffic(self, probe: _Probe) -> None:
        up, down = probe.peer.up, probe.peer.down
        self.datagram_max = max(self.datagram_max, up.largest_bytes, down.largest_bytes)
        if probe.counted:
            self.up_bytes += up.bytes - probe.counted.up_bytes
            self.down_bytes += down.bytes - probe.counted.down_bytes
            probe.counted = Traffic(up.bytes, down.bytes)

    def _count_disconnect(self, peer: Peer) -> None:
        disconnect = peer.core.disconnect
        if disconnect and disconnect.kind != DisconnectKind.LEFT:
            self.disconnect_reasons[disconnect.reason] += 1
            if peer.core.start:
                self.disconnects += 1
            else:
                self.failed_joins += 1
