"""A measured run: on a server of netbench's own, or as a swarm on somebody's."""

import time
from collections.abc import Callable, Sequence
from typing import Protocol

from jetfall.netbench.fighter import Fighter
from jetfall.netbench.figures import Figures, Series, client_figures, tails
from jetfall.netbench.meter import Meter
from jetfall.netbench.peer import Peer
from jetfall.netbench.real import RealNetwork, with_known_key
from jetfall.netbench.rigs import Rig, open_rig
from jetfall.netbench.timeline import Timeline
from jetfall.netbench.trial import Trial
from jetfall.netbench.virtual import VirtualNetwork
from jetfall.shared.net.invite import Invite

Progress = Callable[[float], None]
"""Takes the game seconds done."""

_JOIN_EVERY_S = 0.02  # people do not all press a key in the same tick


class Follower(Protocol):
    """Something more to attach to each client, such as a packet log."""

    def follow(self, peer: Peer, timeline: Timeline) -> None: ...


def no_progress(done_s: float) -> None:
    pass


class Crowd:
    """The measured, fighting clients of one run."""

    def __init__(
        self,
        trial: Trial,
        network: VirtualNetwork | RealNetwork,
        meter: Meter,
        followers: Sequence[Follower] = (),
    ) -> None:
        self.meter, self.joins = meter, 0
        self._trial, self._network, self._followers = trial, network, followers

    def add(
        self, name: str | None = None, token: bytes | None = None, has_maps: bool = True
    ) -> Peer:
        trial = self._trial
        self.joins += 1
        name, player = name or f"Client {self.joins}", Fighter(trial.seed * 1009 + self.joins)
        peer = self._network.join(
            name, trial.link, player, token=token, mechanisms=trial.mechanisms, has_maps=has_maps
        )
        self.meter.follow(peer)
        for follower in self._followers:
            follower.follow(peer, self._network.timeline)
        return peer

    def fill(self) -> None:
        for place in range(self._trial.clients - self.joins):
            self._network.timeline.after(place * _JOIN_EVERY_S, self.add)


def run_trial(
    trial: Trial, progress: Progress = no_progress, followers: Sequence[Follower] = ()
) -> Figures:
    with open_rig(trial) as rig:
        crowd = Crowd(trial, rig.network, Meter(rig.network.timeline, rig.truth), followers)
        crowd.fill()
        return measure(trial, rig, crowd.meter, progress)


def measure(trial: Trial, rig: Rig, meter: Meter, progress: Progress) -> Figures:
    network = rig.network
    series = _track(trial, network.timeline, meter, progress)
    wall, cpu = time.perf_counter(), time.process_time()
    rig.run()
    wall_s, cpu_s = time.perf_counter() - wall, time.process_time() - cpu
    return {
        **client_figures(meter),
        **rig.server_figures(),
        "realtime_factor": trial.duration_s / wall_s if trial.virtual else None,
        "realtime_factor_cpu": trial.duration_s / cpu_s if trial.virtual and cpu_s else None,
        "clients_late_share": network.late_share if isinstance(network, RealNetwork) else None,
        "clients_cpu_share": None if trial.virtual else cpu_s / wall_s,
        "seed": trial.seed,
        "trial": trial.describe(),
        "series": series.columns,
        "tails": tails(meter),
    }


def run_swarm(
    invite: Invite,
    trial: Trial,
    progress: Progress = no_progress,
    followers: Sequence[Follower] = (),
) -> Figures:
    """One client goes first, to find out whether there is a server and to fetch its map."""
    with RealNetwork(with_known_key(invite), trial.seed) as network:
        meter = Meter(network.timeline)
        crowd = Crowd(trial, network, meter, followers)
        network.enter(crowd.add())
        crowd.fill()
        series = _track(trial, network.timeline, meter, progress)
        network.run(trial.duration_s, lambda: crowd.joins == trial.clients and meter.is_deserted)
        described = {
            key: trial.describe()[key] for key in ("clients", "duration_s", "seed", "link")
        }
        return {
            **client_figures(meter),
            "clients_late_share": network.late_share,
            "seed": trial.seed,
            "trial": {**described, "network": "udp"},
            "series": series.columns,
            "tails": tails(meter),
        }


def _track(trial: Trial, timeline: Timeline, meter: Meter, progress: Progress) -> Series:
    began_at = timeline.now
    timeline.every(1.0, lambda: progress(min(trial.duration_s, timeline.now - began_at)))
    return Series(meter, timeline, trial.duration_s)


def figure_names() -> list[str]:
    """Of the numbers that a run reports."""
    clients = client_figures(Meter(Timeline()))
    server = ("ticks", "late_ticks", "tick_ms_mean", "tick_ms_p99", "kills", "captures")
    speed = ("realtime_factor", "realtime_factor_cpu", "clients_cpu_share", "clients_late_share")
    return [
        *(key for key, value in clients.items() if not isinstance(value, dict)),
        *server,
        *speed,
    ]


def run_many(trials: Sequence[Trial], progress: Progress = no_progress) -> list[Figures]:
    """Progress counts through all of them."""
    results: list[Figures] = []
    before_s = 0.0
    for trial in trials:
        results.append(run_trial(trial, lambda done_s: progress(before_s + done_s)))  # noqa: B023
        before_s += trial.duration_s
    return results
