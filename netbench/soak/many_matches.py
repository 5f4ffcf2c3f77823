"""A soak's server as a real `jetfall serve --matches N`, to which matches are added and removed."""

import json
import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil

from jetfall.client.transport import Transport
from jetfall.netbench.clients.peer import Peer
from jetfall.netbench.emulation.junk_traffic import send_junk
from jetfall.netbench.harness.backend import Backend, frozen_heap
from jetfall.netbench.harness.run_config import RunConfig
from jetfall.netbench.harness.udp_network import UdpNetwork
from jetfall.netbench.metrics.ground_truth import GroundTruth
from jetfall.netbench.soak import plugin
from jetfall.netbench.soak.invariants import MEMORY_POINTS, memory_mb
from jetfall.netbench.speed.processes import failure, started
from jetfall.server.admin.client import AdminClient, find_admin_client
from jetfall.server.admin.discovery import find_run_file
from jetfall.server.hosting.ports import MAX_MATCHES
from jetfall.shared.builds.installed import BUILD_VARIABLE, KIT_VARIABLE
from jetfall.shared.config import Config, ServerSettings, config_text
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.net.invite import Invite, parse_address
from jetfall.shared.sim.modes.definitions import mode_definition
from jetfall.shared.util.sockets import resolve_routes

_LOOPBACK = "127.0.0.1"


class _SpreadNetwork(UdpNetwork):
    """Clients take the matches in turn. One who comes back, by name, finds the same match."""

    def __init__(self, invites: Sequence[Invite], seed: int) -> None:
        super().__init__(invites[0], seed)
        self._invites, self._turns = invites, dict[str, int]()

    def join(self, name: str = "Player", *arguments: Any, **options: Any) -> Peer:
        turn = self._turns.setdefault(name, len(self._turns))
        self._invite = self._invites[turn % len(self._invites)]
        self._routes = resolve_routes(self._invite)
        return super().join(name, *arguments, **options)


class _SoakedServer:
    def __init__(self, process: "subprocess.Popen[str]", admin: AdminClient) -> None:
        assert process.stdout
        self._process, self._output, self._admin = process, process.stdout, admin
        self._memory_mb: list[float] = []
        self._findings: list[dict[str, Any]] = []
        self._problems: list[str] = []
        self._added = 0

    def watch(self) -> None:
        if (status := self._process.poll()) is not None:
            raise RunFailedError(f"the server process died, with status {status}")
        self._memory_mb.append(memory_mb(psutil.Process(self._process.pid)))

    @contextmanager
    def adding_and_removing(self, every_s: float) -> Iterator[None]:
        """On a thread, since the clients must not wait for the server's replies."""
        is_over = threading.Event()

        def work() -> None:
            try:
                while not is_over.wait(every_s):
                    added = replace(self._admin, match=str(self._admin.act("add")["port"]))
                    self._added += 1
                    self._output.readline()  # its invite, or the pipe would fill
                    is_over.wait(every_s)
                    self._ask_for_findings(added)
                    added.act("remove")
            except (BadInputError, RunFailedError) as error:
                self._problems.append(f"a match could not be added or removed: {error}")

        (thread := threading.Thread(target=work, daemon=True)).start()
        try:
            yield
        finally:
            is_over.set()
            thread.join()

    def stop(self) -> dict[str, Any]:
        """Returns the metrics of all its matches together."""
        for row in self._admin.get("matches")["matches"]:
            self._ask_for_findings(replace(self._admin, match=str(row["port"])))
        self._admin.act("stop")
        summary: dict[str, Any] = json.loads(self._output.read().splitlines()[-1])
        failed = [each for each in summary.pop("matches") if each["error"]]
        self._problems += [f"the match on port {e['port']} failed: {e['error']}" for e in failed]
        return summary | {
            "violations": self._problems,
            "messages_up": sum(each["messages_up"] for each in self._findings),
            "map_changes": sum(each["map_changes"] for each in self._findings),
            "matches_added": self._added,
            "memory_mb": self._memory_mb,
        }

    def _ask_for_findings(self, match: AdminClient) -> None:
        self._findings.append(found := json.loads(match.act("run", name="findings")["message"]))
        self._problems += [f"on port {match.match}, {what}" for what in found["violations"]]


@contextmanager
def serving_many(config: RunConfig, matches: int, add_every_s: float) -> Iterator[Backend]:
    if not 1 <= matches < MAX_MATCHES:
        raise BadInputError(f"a soak has 1 to {MAX_MATCHES - 1} matches, and adds one more")
    with frozen_heap(), ExitStack() as held:
        folder = Path(held.enter_context(tempfile.TemporaryDirectory(prefix="jetfall-soak-")))
        arguments = _serve_arguments(config, matches, folder)
        process = held.enter_context(started(arguments, folder, _without_serve_variables()))
        assert process.stdout
        if not all(lines := [process.stdout.readline() for _ in range(matches)]):
            raise failure(arguments[:1], folder)
        invites = [parse_address(line) for line in lines]
        admin = find_admin_client(None, find_run_file(None, folder).page_url, None)
        server = _SoakedServer(process, admin)
        network = held.enter_context(_SpreadNetwork(invites, config.seed))
        network.maps.update({stage.hash: stage.packed for stage in config.settings().stages})
        network.scheduler.every(max(1.0, config.duration_s / MEMORY_POINTS), server.watch)
        if config.junk_per_s:
            first = (_LOOPBACK, invites[0].port)
            stranger = held.enter_context(closing(Transport([first])))
            junk = config.junk_per_s, config.seed, lambda data: stranger.send([(data, first)])
            send_junk(network.scheduler, *junk)

        def run() -> None:
            with server.adding_and_removing(add_every_s):
                network.run(config.duration_s)

        yield Backend(network, GroundTruth(), run, server.stop)


def _serve_arguments(config: RunConfig, matches: int, folder: Path) -> list[str]:
    (path := folder / "soak.toml").write_text(config_text(_as_config(config)), encoding="utf-8")
    arguments = ["serve", "--supervised", "--json", "--no-record", "--config", str(path)]
    arguments += ["--host", _LOOPBACK, "--port", "0", "--matches", str(matches)]
    return [*arguments, "--seed", str(config.seed), "--plugin", plugin.__file__]


def _as_config(config: RunConfig) -> Config:
    settings = config.settings()
    server = ServerSettings(
        maps=list(config.maps),
        mode=[mode_definition(mode).name for mode in settings.modes],
        bots=settings.bots,
        max_players=settings.seats,
        difficulty=settings.difficulty,
        brains=list(settings.brains),
        rotate_variants=bool(config.rotation),
    )
    if not config.rotation:
        return Config(tuning=dict(config.tuning), server=server)
    variants = {name: dict(values) for name, values in config.rotation.items()}
    modes = dict(settings.variant_modes)
    return Config(variants=variants, variant_modes=modes, start=config.variant, server=server)


def _without_serve_variables() -> dict[str, str]:
    """A host's own variables may describe a public server."""
    kept = ("JETFALL_HOME", "JETFALL_CACHE", KIT_VARIABLE, BUILD_VARIABLE)
    return {name: "" for name in os.environ if name.startswith("JETFALL_") and name not in kept}
