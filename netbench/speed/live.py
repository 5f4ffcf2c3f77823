"""A live server: how soon it answers, and what a tick costs it beside a peer's."""

import json
import shlex
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from jetfall.client.status_query import query_status
from jetfall.netbench.clients.fighter import Fighter
from jetfall.netbench.harness.udp_network import UdpNetwork
from jetfall.netbench.speed.processes import Row, cost_of, failure, started, usage_of
from jetfall.server.core.settings import DEFAULT_MAX_PLAYERS
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.net.invite import Invite, parse_address

_SETTLE_S = 15.0  # past the warm-up, and until the teams have met
_JOIN_EVERY_S = 0.02
_MAX_PEER_BOTS = 24
_PEER_TIMEOUT_S = 600


class LiveServer(NamedTuple):
    process: "subprocess.Popen[str]"
    invite: Invite  # of its first match
    answered_after_s: float


class ServerLoad(NamedTuple):
    bots: int  # fill each match to this many players
    clients: int = 0  # in the first match
    matches: int = 1


@contextmanager
def _live_server(
    load: ServerLoad, folder: Path, variables: Mapping[str, str]
) -> Iterator[LiveServer]:
    arguments = ["serve", "--host", "127.0.0.1", "--port", "0", "--bots", str(load.bots)]
    arguments += ["--supervised", "--json"]
    if load.clients > DEFAULT_MAX_PLAYERS:
        arguments += ["--max-players", str(max(load.bots, load.clients))]
    if load.matches > 1:
        arguments += ["--matches", str(load.matches)]
    began = time.perf_counter()
    with started(arguments, folder, variables) as process:
        if not (line := process.stdout.readline() if process.stdout else ""):
            raise failure(arguments, folder)
        invite = parse_address(line)
        query_status(invite)
        yield LiveServer(process, invite, time.perf_counter() - began)


def start_times(folder: Path) -> Iterator[Row]:
    with _live_server(ServerLoad(16), folder, {}):
        pass  # so that the next start is a warm one
    with _live_server(ServerLoad(16), folder, {}) as live:
        yield {"case": "warm serve, until status answers", "seconds": live.answered_after_s}
        for arguments in (["status", f"127.0.0.1:{live.invite.port}"], ["--help"]):
            runs_s = sorted(cost_of(arguments, folder).wall_s for _ in range(5))
            yield {"case": f"{arguments[0]}, median of 5", "seconds": runs_s[2]}


def compile_time(folder: Path) -> Iterator[Row]:
    with _live_server(ServerLoad(16), folder, {"JETFALL_CACHE": str(folder / "empty")}) as live:
        yield {"case": "first serve, until status answers", "seconds": live.answered_after_s}


def server_cost(
    folder: Path, loads: Sequence[ServerLoad], seconds: float, peer: str | None
) -> Iterator[Row]:
    """CPU time is for one tick of one match, and memory for the whole server."""
    peer_ms: dict[int, float] = {}
    for load in loads:
        peer_bots = min(load.bots, _MAX_PEER_BOTS)
        if peer and peer_bots not in peer_ms:
            peer_ms[peer_bots] = _peer_cost_ms(peer, peer_bots)
        with _live_server(load, folder, {}) as live, UdpNetwork(live.invite) as network:
            _join_fighters(network, load.clients)
            network.run(_SETTLE_S)
            first_tick, before = query_status(live.invite)["tick"], usage_of(live.process.pid)
            network.run(seconds)
            after, status = usage_of(live.process.pid), query_status(live.invite)
            if status["humans"] != load.clients:
                raise RunFailedError(f"only {status['humans']} of {load.clients} clients played")
            late_share = _stop_and_read_late_share(live.process)
        cpu_ms = 1000 * (after.cpu_s - before.cpu_s) / (status["tick"] - first_tick) / load.matches
        yield {
            **load._asdict(),
            "cpu_ms_per_tick": cpu_ms,
            "memory_mb": after.memory_mb,
            "late_ticks_percent": None if late_share is None else 100 * late_share,
            # Clients that lack CPU time send fewer and longer packets than real ones.
            "clients_late_percent": 100 * network.late_share if load.clients else None,
            "peer_bots": peer_bots if peer else None,
            "peer_cpu_ms_per_tick": peer_ms.get(peer_bots),
            "ratio_to_peer": cpu_ms / peer_ms[peer_bots] if peer else None,
        }


def _join_fighters(network: UdpNetwork, clients: int) -> None:
    """They are netbench's, and run in this process. The first fetches the map for all."""
    for number in range(clients):
        client = network.join(f"Client {number + 1}", player=Fighter(number))
        if number == 0:
            network.enter(client)
        network.run(_JOIN_EVERY_S)


def _stop_and_read_late_share(process: "subprocess.Popen[str]") -> float | None:
    """Of all its ticks. On Windows a server that is terminated prints no summary."""
    process.terminate()
    last_line = (process.stdout.read() if process.stdout else "").strip().rpartition("\n")[2]
    if not last_line.startswith("{"):
        return None
    summary = json.loads(last_line)
    return float(summary["late_ticks"] / summary["ticks"])


def _peer_cost_ms(command: str, bots: int) -> float:
    try:
        words = shlex.split(command.replace("{bots}", str(bots)))
        done = subprocess.run(words, stdout=subprocess.PIPE, check=True, timeout=_PEER_TIMEOUT_S)
    except (OSError, ValueError, IndexError, subprocess.SubprocessError) as error:
        raise RunFailedError(f"the peer's command failed: {error}") from error
    try:
        return float(json.loads(done.stdout)["cpu_ms_per_tick"])
    except (ValueError, LookupError, TypeError) as error:
        raise BadInputError("the peer must print a JSON object with cpu_ms_per_tick") from error
