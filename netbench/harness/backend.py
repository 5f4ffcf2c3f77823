"""A run's server and network, virtual or on UDP, behind one interface."""

import gc
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Any

from jetfall.client.transport import Transport
from jetfall.netbench.emulation.junk_traffic import send_junk
from jetfall.netbench.harness.run_config import RunConfig
from jetfall.netbench.harness.server_process import Inspection, ServerProcess, inspect_nothing
from jetfall.netbench.harness.udp_network import UdpNetwork
from jetfall.netbench.metrics.ground_truth import GroundTruth, GroundTruthRecorder
from jetfall.netbench.virtual import VirtualNetwork
from jetfall.server.core.settings import Settings
from jetfall.server.core.stats import ServerStats
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.address import Address, Datagram
from jetfall.shared.net.invite import Invite

_SERVER_SLACK_S = 30.0


@dataclass(frozen=True)
class Backend:
    network: VirtualNetwork | UdpNetwork
    truth: GroundTruth
    run: Callable[[], None]  # to the run's last tick
    server_metrics: Callable[[], dict[str, Any]]  # after that


class _TimedNetwork(VirtualNetwork):
    """Times the server's share of the work, which here includes no socket."""

    def __init__(self, settings: Settings, seed: int) -> None:
        super().__init__(settings, seed)
        self.stats = ServerStats(self.server.game)
        self._receiving_s = 0.0

    def serve_tick(self) -> list[Datagram]:
        began = time.perf_counter()
        datagrams = self.server.tick(self.scheduler.now)
        self.stats.record_tick(time.perf_counter() - began + self._receiving_s, 0.0)
        self._receiving_s = 0.0
        return datagrams

    def serve_datagram(self, data: bytes, source: Address) -> Iterable[Datagram]:
        began = time.perf_counter()
        replies = self.server.receive(data, source, self.scheduler.now)
        self._receiving_s += time.perf_counter() - began
        return replies


@contextmanager
def open_backend(config: RunConfig, inspection: Inspection = inspect_nothing) -> Iterator[Backend]:
    with frozen_heap(), ExitStack() as held:
        yield (
            _virtual_backend(config, inspection)
            if config.virtual
            else _udp_backend(config, inspection, held)
        )


@contextmanager
def frozen_heap() -> Iterator[None]:
    """Spare the collector the compiler's objects, which take it a tenth of a second to walk."""
    gc.collect()
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


def _udp_backend(config: RunConfig, inspection: Inspection, held: ExitStack) -> Backend:
    server = held.enter_context(ServerProcess(config, inspection))
    address, truth = server.address, server.truth
    invite = Invite((address[0],), address[1], password=server.password)
    network = held.enter_context(UdpNetwork(invite, config.seed))
    network.maps.update(server.maps)
    scheduler = network.scheduler
    scheduler.every(1.0, server.check)
    if config.junk_per_s:
        stranger = held.enter_context(closing(Transport([address])))
        send_junk(
            scheduler, config.junk_per_s, config.seed, lambda d: stranger.send([(d, address)])
        )

    def run() -> None:
        server.start_ticking()
        # The last tick is on record before the server says goodbye, so no client hears that.
        network.run(
            2 * config.duration_s + _SERVER_SLACK_S, lambda: truth.ticks_run >= config.ticks
        )

    return Backend(network, truth, run, server.metrics)


def _virtual_backend(config: RunConfig, inspection: Inspection) -> Backend:
    network, truth = _TimedNetwork(config.settings(), config.seed), GroundTruth()
    config.rotate_variants(network.server)
    GroundTruthRecorder(network.server, truth)
    findings = inspection(network.server)
    if config.junk_per_s:
        send_junk(network.scheduler, config.junk_per_s, config.seed, network.inject)

    def server_metrics() -> dict[str, Any]:
        dropped = dict(network.server.listener.dropped)
        # A virtual tick cannot be late.
        return {**network.stats.summary(), "late_ticks": None, "dropped": dropped, **findings()}

    return Backend(
        network, truth, lambda: network.run((config.ticks - 0.5) * TICK_S), server_metrics
    )
