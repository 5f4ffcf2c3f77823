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
from jetfall.netbench.speed.processes import Row, cost_of, failure, started, usage_of
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.net.invite import Invite, parse_address

_SETTLE_S = 15.0  # past the warm-up, and until the teams have met
_MAX_PEER_BOTS = 24
_PEER_TIMEOUT_S = 600


class LiveServer(NamedTuple):
    pid: int
    invite: Invite
    answered_after_s: float


@contextmanager
def _live_server(bots: int, folder: Path, variables: Mapping[str, str]) -> Iterator[LiveServer]:
    arguments = ["serve", "--host", "127.0.0.1", "--port", "0", "--bots", str(bots), "--supervised"]
    began = time.perf_counter()
    with started(arguments, folder, variables) as process:
        if not (line := process.stdout.readline() if process.stdout else ""):
            raise failure(arguments, folder)
        invite = parse_address(line)
        query_status(invite)
        yield LiveServer(process.pid, invite, time.perf_counter() - began)


def start_times(folder: Path) -> Iterator[Row]:
    with _live_server(16, folder, {}):
        pass  # so that the next start is a warm one
    with _live_server(16, folder, {}) as live:
        yield {"case": "warm serve, until status answers", "seconds": live.answered_after_s}
        for arguments in (["status", f"127.0.0.1:{live.invite.port}"], ["--help"]):
            runs_s = sorted(cost_of(arguments, folder).wall_s for _ in range(5))
            yield {"case": f"{arguments[0]}, median of 5", "seconds": runs_s[2]}


def compile_time(folder: Path) -> Iterator[Row]:
    with _live_server(16, folder, {"JETFALL_CACHE": str(folder / "empty")}) as live:
        yield {"case": "first serve, until status answers", "seconds": live.answered_after_s}


def server_cost(
    folder: Path, bot_counts: Sequence[int], seconds: float, peer: str | None
) -> Iterator[Row]:
    peer_ms: dict[int, float] = {}
    for bots in bot_counts:
        peer_bots = min(bots, _MAX_PEER_BOTS)
        if peer and peer_bots not in peer_ms:
            peer_ms[peer_bots] = _peer_cost_ms(peer, peer_bots)
        with _live_server(bots, folder, {}) as live:
            time.sleep(_SETTLE_S)
            first_tick, before = query_status(live.invite)["tick"], usage_of(live.pid)
            time.sleep(seconds)
            after, last_tick = usage_of(live.pid), query_status(live.invite)["tick"]
        cpu_ms = 1000 * (after.cpu_s - before.cpu_s) / (last_tick - first_tick)
        yield {
            "bots": bots,
            "cpu_ms_per_tick": cpu_ms,
            "memory_mb": after.memory_mb,
            "peer_bots": peer_bots if peer else None,
            "peer_cpu_ms_per_tick": peer_ms.get(peer_bots),
            "ratio_to_peer": cpu_ms / peer_ms[peer_bots] if peer else None,
        }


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
