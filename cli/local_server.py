"""Runs `jetfall serve` on loopback as a child, which stops when this process does."""

import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from jetfall.client.local import LocalMatch
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.net.invite import Invite, parse_address

if TYPE_CHECKING:
    from jetfall.netbench.links import Link

_LOOPBACK = "127.0.0.1"
_STOP_WITHIN_S = 3.0
_BAD_INPUT_STATUS = 2


class ChildServer:
    def __init__(self, match: LocalMatch, link: "Link | None" = None) -> None:
        """With a link, the invite leads through a proxy that behaves like it."""
        self._link, self._cleanup = link, ExitStack()
        self._log = self._cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        command = [sys.executable, "-m", "jetfall.cli", "serve", "--supervised"]
        command += [f"--host={_LOOPBACK}", f"--advertise={_LOOPBACK}", "--port=0"]
        command += [f"--bots={match.players}", f"--map={match.map_name}"]
        command += [f"--difficulty={match.difficulty}", "--allow-spectators", "--allow-overlay"]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=self._log)

    def wait_for_invite(self) -> Invite:
        assert self._process.stdout
        if not (line := self._process.stdout.readline()):
            raise self._failure()
        invite = parse_address(line.decode())
        if self._link is None:
            return invite
        from jetfall.netbench.proxy import Proxy

        proxy = self._cleanup.enter_context(Proxy((_LOOPBACK, invite.port), self._link))
        return replace(invite, port=proxy.address[1])

    def stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_STOP_WITHIN_S)
        self._process.kill()
        self._cleanup.close()

    def _failure(self) -> Exception:
        status = self._process.wait()
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").splitlines() or ["the server stopped"]
        kind = BadInputError if status == _BAD_INPUT_STATUS else RunFailedError
        return kind(lines[-1].removeprefix("jetfall: "))
