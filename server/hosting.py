"""A server process from start to finish: its socket, its invite, its signals."""

import asyncio
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from jetfall.server.core.core import ServerCore
from jetfall.server.core.settings import Settings
from jetfall.server.invites import make_invite
from jetfall.server.udp import UdpServer, clock
from jetfall.shared.keys import load_server_key
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.invite import Invite


@dataclass(frozen=True)
class Hosting:
    advertise: str | None = None
    duration_s: float | None = None
    stops_with_stdin: bool = False  # for a parent program, which may die without a signal


async def host(
    settings: Settings, hosting: Hosting, bound: socket.socket, on_ready: Callable[[Invite], None]
) -> dict[str, Any]:
    """Serve until the duration ends or a signal comes. Returns the run's figures."""
    core = ServerCore(settings, load_server_key(), os.urandom, clock())
    server = UdpServer(core, bound)
    key = core.listener.public_key
    invite = make_invite(bound.getsockname(), hosting.advertise, key, settings.password)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: server.stop("the host stopped the server"))
    if hosting.stops_with_stdin:
        threading.Thread(target=_stop_at_end_of_stdin, args=(server,), daemon=True).start()
    asyncio.get_running_loop().call_soon(on_ready, invite)
    await server.run(None if hosting.duration_s is None else round(hosting.duration_s / TICK_S))
    return {**server.figures.summary(), "dropped": dict(core.listener.dropped)}


def _stop_at_end_of_stdin(server: UdpServer) -> None:
    while os.read(sys.stdin.fileno(), 4096):
        pass
    server.stop("the host left")
