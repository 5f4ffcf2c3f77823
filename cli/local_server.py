"""Runs `jetfall serve` on loopback as a child, which stops when this process does."""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from jetfall.cli.output import COMPILING
from jetfall.client.local_server import LocalMatch
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.net.invite import Invite, parse_address

if TYPE_CHECKING:
    from jetfall.netbench.links import Link

_LOOPBACK = "127.0.0.1"
_STOP_WITHIN_S = 3.0
_BAD_INPUT_STATUS = 2


class ChildServer:
    def __init__(
        self, match: LocalMatch, link: "Link | None" = None, options: Sequence[str] = ()
    ) -> None:
        """With a link, the invite leads through a proxy that behaves like it.

        `options` are further ones for `serve`.
        """
        self._link, self._cleanup = link, ExitStack()
        command = [sys.executable, "-P", "-X", "utf8", "-m", "jetfall.cli", "serve", "--supervised"]
        # Given in full, since the environment may hold a host's settings for a public server.
        command += [f"--{option}={_LOOPBACK}" for option in ("host", "advertise", "admin-host")]
        command += ["--port=0", "--admin-port=0", "--allow-spectators", "--allow-overlay"]
        command += [f"--bots={match.players}", f"--map={match.map_name}"]
        command += [f"--difficulty={match.difficulty}", *options]
        environment = os.environ | {"JETFALL_CONFIG": "", "JETFALL_VARIANT": ""}
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment
        )
        self._last_said = ""
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    @property
    def status(self) -> str:
        if not self._last_said.startswith(COMPILING):
            return "Starting the server"
        share = self._last_said.partition(": ")[2] or "0%"
        return f"Compiling the bots for this machine: {share}. Later starts skip this."

    def wait_for_invite(self) -> Invite:
        assert self._process.stdout
        if not (line := self._process.stdout.readline()):
            raise self._failure()
        invite = parse_address(line.decode())
        if self._link is None:
            return invite
        from jetfall.netbench.emulation.proxy import Proxy

        proxy = self._cleanup.enter_context(Proxy((_LOOPBACK, invite.port), self._link))
        return replace(invite, port=proxy.address[1])

    def stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_STOP_WITHIN_S)
        self._process.kill()
        self._cleanup.close()

    def _listen(self) -> None:
        assert self._process.stderr
        for line in self._process.stderr:
            self._last_said = line.decode(errors="replace").strip()

    def _failure(self) -> Exception:
        kind = BadInputError if self._process.wait() == _BAD_INPUT_STATUS else RunFailedError
        self._listener.join()
        return kind(self._last_said.removeprefix("jetfall: ") or "the server stopped")
