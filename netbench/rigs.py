"""A trial's server and network, virtual or real, behind one face."""

import gc
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Any

from jetfall.client.transport import Transport
from jetfall.netbench.junk import pour_junk
from jetfall.netbench.real import RealNetwork
from jetfall.netbench.server_process import Inspection, ServerProcess, inspect_nothing
from jetfall.netbench.trial import Trial
from jetfall.netbench.truth import Truth, Witness
from jetfall.netbench.virtual import VirtualNetwork
from jetfall.server.core.figures import ServerFigures
from jetfall.server.core.settings import Settings
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.address import Address, Datagram
from jetfall.shared.net.invite import Invite

_SERVER_SLACK_S = 30.0


@dataclass(frozen=True)
class Rig:
    network: VirtualNetwork | RealNetwork
    truth: Truth
    run: Callable[[], None]  # to the trial's last tick
    server_figures: Callable[[], dict[str, Any]]  # after that


class _TimedNetwork(VirtualNetwork):
    """Times the server's share of the work, which here includes no socket."""

    def __init__(self, settings: Settings, seed: int) -> None:
        super().__init__(settings, seed)
        self.figures = ServerFigures(self.server.game)
        self._receiving_s = 0.0

    def serve_tick(self) -> list[Datagram]:
        began = time.perf_counter()
        datagrams = self.server.tick(self.timeline.now)
        self.figures.note_tick(time.perf_counter() - began + self._receiving_s, 0.0)
        self._receiving_s = 0.0
        return datagrams

    def serve_datagram(self, data: bytes, source: Address) -> Iterable[Datagram]:
        began = time.perf_counter()
        replies = self.server.receive(data, source, self.timeline.now)
        self._receiving_s += time.perf_counter() - began
        return replies


@contextmanager
def open_rig(trial: Trial, inspection: Inspection = inspect_nothing) -> Iterator[Rig]:
    with _frozen_heap(), ExitStack() as held:
        yield (
            _virtual_rig(trial, inspection) if trial.virtual else _real_rig(trial, inspection, held)
        )


@contextmanager
def _frozen_heap() -> Iterator[None]:
    """Spare the collector the compiler's objects, which take it a tenth of a second to walk."""
    gc.collect()
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


def _real_rig(trial: Trial, inspection: Inspection, held: ExitStack) -> Rig:
    server = held.enter_context(ServerProcess(trial, inspection))
    address, truth = server.address, server.truth
    invite = Invite((address[0],), address[1], password=server.password)
    network = held.enter_context(RealNetwork(invite, trial.seed))
    network.maps.update(server.maps)
    timeline = network.timeline
    timeline.every(1.0, server.check)
    if trial.junk_per_s:
        stranger = held.enter_context(closing(Transport([address])))
        pour_junk(timeline, trial.junk_per_s, trial.seed, lambda d: stranger.send([(d, address)]))

    def run() -> None:
        server.start_ticking()
        # The last tick is on record before the server says goodbye, so no client hears that.
        network.run(2 * trial.duration_s + _SERVER_SLACK_S, lambda: truth.ticks_run >= trial.ticks)

    return Rig(network, truth, run, server.figures)


def _virtual_rig(trial: Trial, inspection: Inspection) -> Rig:
    network, truth = _TimedNetwork(trial.settings(), trial.seed), Truth()
    trial.rotate_variants(network.server)
    Witness(network.server, truth)
    findings = inspection(network.server)
    if trial.junk_per_s:
        pour_junk(network.timeline, trial.junk_per_s, trial.seed, network.inject)

    def server_figures() -> dict[str, Any]:
        dropped = dict(network.server.listener.dropped)
        # A virtual tick cannot be late.
        return {**network.figures.summary(), "late_ticks": None, "dropped": dropped, **findings()}

    return Rig(network, truth, lambda: network.run((trial.ticks - 0.5) * TICK_S), server_figures)
