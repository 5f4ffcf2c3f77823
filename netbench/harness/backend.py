"""A run's server and network, virtual or on UDP, behind one interface."""

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any

from jetfall.client.transport import Transport
from jetfall.netbench.emulation.junk_traffic import send_junk
from jetfall.netbench.harness.relay_process import RelayProcess, relaying
from jetfall.netbench.harness.run_config import RunConfig
from jetfall.netbench.harness.server_process import Inspection, ServerProcess, inspect_nothing
from jetfall.netbench.harness.udp_network import UdpNetwork
from jetfall.netbench.harness.virtual_networks import MeasuredNetwork, RelayedNetwork
from jetfall.netbench.metrics.ground_truth import GroundTruth, GroundTruthRecorder
from jetfall.netbench.virtual import VirtualNetwork
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.handshake.noise import KEY_BYTES
from jetfall.shared.net.invite import Invite

_SERVER_SLACK_S = 30.0


@dataclass(frozen=True)
class Backend:
    network: VirtualNetwork | UdpNetwork
    truth: GroundTruth
    run: Callable[[], None]  # to the run's last tick
    server_metrics: Callable[[], dict[str, Any]]  # after that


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


def start_junk(config: RunConfig, network: UdpNetwork, server: Invite, held: ExitStack) -> None:
    if config.junk_per_s:
        address = server.hosts[0], server.port
        stranger = held.enter_context(closing(Transport([address])))
        junk = config.junk_per_s, config.seed, lambda data: stranger.send([(data, address)])
        send_junk(network.scheduler, *junk)


def with_relay(backend: Backend, relay: RelayProcess | None) -> Backend:
    """The relay is watched too, and its summary joins the server's metrics."""
    if relay is None:
        return backend
    backend.network.scheduler.every(1.0, relay.check)
    return replace(
        backend, server_metrics=lambda: backend.server_metrics() | {"relay": relay.stop()}
    )


def _udp_backend(config: RunConfig, inspection: Inspection, held: ExitStack) -> Backend:
    key = os.urandom(KEY_BYTES)
    relay = held.enter_context(relaying(key)) if config.via_relay else None
    relay_address = relay.address if relay else None
    server = held.enter_context(ServerProcess(config, inspection, key, relay_address))
    network = held.enter_context(UdpNetwork(server.invite, config.seed, config.via_relay))
    network.maps.update(server.maps)
    network.scheduler.every(1.0, server.check)
    start_junk(config, network, server.invite, held)
    truth = server.truth

    def run() -> None:
        server.start_ticking()
        # The last tick is on record before the server says goodbye, so no client hears that.
        network.run(
            2 * config.duration_s + _SERVER_SLACK_S, lambda: truth.ticks_run >= config.ticks
        )

    return with_relay(Backend(network, truth, run, server.metrics), relay)


def _virtual_backend(config: RunConfig, inspection: Inspection) -> Backend:
    kind = RelayedNetwork if config.via_relay else MeasuredNetwork
    network, truth = kind(config.settings(), config.seed), GroundTruth()
    config.rotate_variants(network.server)
    GroundTruthRecorder(network.server, truth)
    findings = inspection(network.server)
    if config.junk_per_s:
        send_junk(network.scheduler, config.junk_per_s, config.seed, network.inject)

    def run() -> None:
        network.run((config.ticks - 0.5) * TICK_S)

    return Backend(network, truth, run, lambda: network.summary() | findings())
