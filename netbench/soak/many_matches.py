"""A soak's server as a real `jetfall serve --matches N`, to which matches are added and removed."""

import json
import os
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil

from jetfall.netbench.clients.linked_client import Destination
from jetfall.netbench.harness.backend import Backend, frozen_heap, start_junk, with_relay
from jetfall.netbench.harness.relay_process import relaying
from jetfall.netbench.harness.run_config import RunConfig
from jetfall.netbench.harness.udp_network import UdpNetwork
from jetfall.netbench.metrics.ground_truth import GroundTruth
from jetfall.netbench.soak import plugin
from jetfall.netbench.soak.invariants import MEMORY_POINTS, memory_mb
from jetfall.netbench.soak.options import SoakOptions
from jetfall.netbench.soak.plugin_use import ALL_BUILT_IN
from jetfall.netbench.speed.processes import failure, started
from jetfall.server.admin.client import AdminClient, find_admin_client
from jetfall.server.admin.discovery import find_run_file
from jetfall.server.hosting.ports import MAX_MATCHES
from jetfall.shared.builds.installed import BUILD_VARIABLE, KIT_VARIABLE
from jetfall.shared.config import Config, ServerSettings, config_text
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.net.address import format_address
from jetfall.shared.net.invite import Invite, parse_address
from jetfall.shared.net.relay.limits import MAX_SERVERS_PER_KEY
from jetfall.shared.sim.modes.definitions import mode_definition
from jetfall.shared.util.keys import load_server_key
from jetfall.shared.util.sockets import resolve_routes

_LOOPBACK = "127.0.0.1"
_POLL_S = 0.1
_MAX_RELAYED_MATCHES = MAX_SERVERS_PER_KEY // 2  # a relay keeps those removed for some seconds
_SUMMED = ("messages_up", "map_changes", "votes")


class _SpreadNetwork(UdpNetwork):
    """Clients take the matches in turn. One who comes back, by name, finds the same match.

    The matches differ only in their ports.
    """

    def __init__(self, invites: Sequence[Invite], seed: int, via_relay: bool) -> None:
        super().__init__(invites[0], seed, via_relay)
        self._invites, self._turns = invites, dict[str, int]()

    def destination(self, name: str) -> Destination:
        turn = self._turns.setdefault(name, len(self._turns))
        invite = self._invites[turn % len(self._invites)]
        return replace(super().destination(name), routes=resolve_routes(invite))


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
            **{key: sum(each[key] for each in self._findings) for key in _SUMMED},
            "matches_added": self._added,
            "memory_mb": self._memory_mb,
        }

    def _ask_for_findings(self, match: AdminClient) -> None:
        self._findings.append(found := json.loads(match.act("run", name="findings")["message"]))
        self._problems += [f"on port {match.match}, {what}" for what in found["violations"]]


@contextmanager
def serving_many(config: RunConfig, options: SoakOptions, home: Path) -> Iterator[Backend]:
    matches, most = options.matches, _MAX_RELAYED_MATCHES if config.via_relay else MAX_MATCHES - 1
    if not matches or matches > most:
        raise BadInputError(f"this soak takes 1 to {most} matches, and adds more")
    with frozen_heap(), ExitStack() as held:
        arguments, relay = _serve_arguments(config, options, home), None
        if config.via_relay:
            relay = held.enter_context(relaying(load_server_key(home=home).private))
            arguments += ["--relay", format_address(relay.address)]
        process = held.enter_context(started(arguments, home, _without_serve_variables()))
        admin, invites = _wait_for_matches(process, home, matches)
        server = _SoakedServer(process, admin)
        network = held.enter_context(_SpreadNetwork(invites, config.seed, config.via_relay))
        network.maps.update({stage.hash: stage.packed for stage in config.settings().stages})
        network.scheduler.every(max(1.0, config.duration_s / MEMORY_POINTS), server.watch)
        start_junk(config, network, invites[0], held)

        def run() -> None:
            with server.adding_and_removing(options.leave_every_s):
                network.run(config.duration_s)

        yield with_relay(Backend(network, GroundTruth(), run, server.stop), relay)


def _wait_for_matches(
    process: "subprocess.Popen[str]", home: Path, matches: int
) -> tuple[AdminClient, list[Invite]]:
    while process.poll() is None:
        with suppress(BadInputError, RunFailedError):  # it does not answer yet
            admin = find_admin_client(None, find_run_file(None, home).page_url, None)
            if len(rows := admin.get("matches")["matches"]) == matches:
                return admin, [parse_address(row["invite"]) for row in rows]
        time.sleep(_POLL_S)
    raise failure(["serve"], home)


def _serve_arguments(config: RunConfig, options: SoakOptions, home: Path) -> list[str]:
    text = config_text(_as_config(config, options.built_in_plugins))
    (path := home / "soak.toml").write_text(text, encoding="utf-8")
    arguments = ["serve", "--json", "--no-record", "--config", str(path), "--host", _LOOPBACK]
    arguments += ["--port", "0", "--matches", str(options.matches), "--seed", str(config.seed)]
    for spec in (plugin.__file__, *options.plugins):  # the server runs in another folder
        arguments += ["--plugin", str(Path(spec).resolve()) if Path(spec).is_file() else spec]
    return arguments


def _as_config(config: RunConfig, with_built_in: bool) -> Config:
    settings = config.settings()
    server = ServerSettings(
        maps=list(config.maps),
        mode=[mode_definition(mode).name for mode in settings.modes],
        bots=settings.bots,
        max_players=settings.seats,
        difficulty=settings.difficulty,
        brains=list(settings.brains),
        rotate_variants=bool(config.rotation),
        **(ALL_BUILT_IN.model_dump(exclude_defaults=True) if with_built_in else {}),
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
