"""A measured run: on a server of netbench's own, or as a swarm on somebody's."""

import time
from collections.abc import Callable, Sequence
from typing import Protocol

from jetfall.netbench.clients.fighter import Fighter
from jetfall.netbench.clients.peer import Peer
from jetfall.netbench.harness.backend import Backend, open_backend
from jetfall.netbench.harness.run_config import RunConfig
from jetfall.netbench.harness.scheduler import Scheduler
from jetfall.netbench.harness.udp_network import UdpNetwork, with_known_key
from jetfall.netbench.metrics.collector import MetricsCollector
from jetfall.netbench.metrics.summary import (
    Metrics,
    TimeSeries,
    client_metrics,
    explanations,
    tails,
)
from jetfall.netbench.virtual import VirtualNetwork
from jetfall.shared.net.invite import Invite

Progress = Callable[[float], None]
"""Takes the game seconds done."""

_JOIN_EVERY_S = 0.02  # people do not all press a key in the same tick


class Follower(Protocol):
    """Something more to attach to each client, such as a packet log."""

    def follow(self, peer: Peer, scheduler: Scheduler) -> None: ...


def no_progress(done_s: float) -> None:
    pass


class Swarm:
    """The measured, fighting clients of one run."""

    def __init__(
        self,
        config: RunConfig,
        network: VirtualNetwork | UdpNetwork,
        collector: MetricsCollector,
        followers: Sequence[Follower] = (),
    ) -> None:
        self.collector, self.joins = collector, 0
        self._config, self._network, self._followers = config, network, followers

    def add(
        self, name: str | None = None, token: bytes | None = None, has_maps: bool = True
    ) -> Peer:
        config = self._config
        self.joins += 1
        name, player = name or f"Client {self.joins}", Fighter(config.seed * 1009 + self.joins)
        peer = self._network.join(
            name, config.link, player, token=token, features=config.features, has_maps=has_maps
        )
        self.collector.follow(peer, config.fps)
        for follower in self._followers:
            follower.follow(peer, self._network.scheduler)
        return peer

    def fill(self) -> None:
        for place in range(self._config.clients - self.joins):
            self._network.scheduler.after(place * _JOIN_EVERY_S, self.add)


def run_one(
    config: RunConfig, progress: Progress = no_progress, followers: Sequence[Follower] = ()
) -> Metrics:
    with open_backend(config) as backend:
        swarm = Swarm(
            config,
            backend.network,
            MetricsCollector(backend.network.scheduler, backend.truth),
            followers,
        )
        swarm.fill()
        return measure(config, backend, swarm.collector, progress)


def measure(
    config: RunConfig, backend: Backend, collector: MetricsCollector, progress: Progress
) -> Metrics:
    network = backend.network
    series = _track(config, network.scheduler, collector, progress)
    wall, cpu = time.perf_counter(), time.process_time()
    backend.run()
    wall_s, cpu_s = time.perf_counter() - wall, time.process_time() - cpu
    return {
        **client_metrics(collector),
        **backend.server_metrics(),
        "realtime_factor": config.duration_s / wall_s if config.virtual else None,
        "realtime_factor_cpu": config.duration_s / cpu_s if config.virtual and cpu_s else None,
        "clients_late_share": network.late_share if isinstance(network, UdpNetwork) else None,
        "clients_cpu_share": None if config.virtual else cpu_s / wall_s,
        "seed": config.seed,
        "trial": config.describe(),
        "series": series.columns,
        "tails": tails(collector),
        **explanations(collector),
    }


def run_swarm(
    invite: Invite,
    config: RunConfig,
    progress: Progress = no_progress,
    followers: Sequence[Follower] = (),
) -> Metrics:
    """One client goes first, to find out whether there is a server and to fetch its map."""
    with UdpNetwork(with_known_key(invite), config.seed) as network:
        collector = MetricsCollector(network.scheduler)
        swarm = Swarm(config, network, collector, followers)
        network.enter(swarm.add())
        swarm.fill()
        series = _track(config, network.scheduler, collector, progress)
        network.run(config.duration_s, lambda: swarm.joins == config.clients and collector.is_empty)
        described = {
            key: config.describe()[key] for key in ("clients", "duration_s", "seed", "link", "fps")
        }
        return {
            **client_metrics(collector),
            "clients_late_share": network.late_share,
            "seed": config.seed,
            "trial": {**described, "network": "udp"},
            "series": series.columns,
            "tails": tails(collector),
            **explanations(collector),
        }


def _track(
    config: RunConfig, scheduler: Scheduler, collector: MetricsCollector, progress: Progress
) -> TimeSeries:
    began_at = scheduler.now
    scheduler.every(1.0, lambda: progress(min(config.duration_s, scheduler.now - began_at)))
    return TimeSeries(collector, scheduler, config.duration_s)


def metric_names() -> list[str]:
    """Of the numbers that a run reports."""
    clients = client_metrics(MetricsCollector(Scheduler()))
    server = ("ticks", "late_ticks", "tick_ms_mean", "tick_ms_p99", "kills", "captures")
    speed = ("realtime_factor", "realtime_factor_cpu", "clients_cpu_share", "clients_late_share")
    return [
        *(key for key, value in clients.items() if not isinstance(value, dict)),
        *server,
        *speed,
    ]


def run_many(configs: Sequence[RunConfig], progress: Progress = no_progress) -> list[Metrics]:
    """Progress counts through all of them."""
    results: list[Metrics] = []
    before_s = 0.0
    for config in configs:
        results.append(run_one(config, lambda done_s: progress(before_s + done_s)))  # noqa: B023
        before_s += config.duration_s
    return results
