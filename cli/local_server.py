"""Runs `jetfall serve` as a child, which stops when this process does, and follows its log."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Any

from jetfall.cli.output import COMPILING, say
from jetfall.client.local_server import LocalMatch
from jetfall.client.settings import HostSettings
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.net.invite import Invite, make_password, parse_address
from jetfall.shared.util.process_lifetime import ENDS_WITH_PARENT

if TYPE_CHECKING:
    from jetfall.netbench.links import Link

_LOOPBACK = "127.0.0.1"
_EVERY_INTERFACE = ("", "0.0.0.0", "::")
_ROUTE_VARIABLES = ("JETFALL_LAN", "JETFALL_OPEN_PORT", "JETFALL_RELAY")
_PRIVATE_OPTIONS = ("--port=0", "--admin-port=0", "--allow-spectators", "--allow-overlay")
_STOP_WITHIN_S = 10.0  # a router may be slow to remove its mapping
_KEPT_WARNINGS = 3
_BAD_INPUT_STATUS = 2


class ChildServer:
    def __init__(
        self, match: LocalMatch, link: "Link | None" = None, options: Sequence[str] = ()
    ) -> None:
        """With a link, the way to it leads through a proxy that behaves like that link.

        `options` are further ones for `serve`.
        """
        self.match, self.invite, self.admin_url = match, "", ""
        self._warnings: dict[str, str] = {}
        self._link, self._cleanup = link, ExitStack()
        command = [sys.executable, "-P", "-X", "utf8", "-m", "jetfall.cli", "serve", "--log-json"]
        command += [f"--bots={match.players}", f"--map={match.map_name}"]
        command += ["--matches=1", f"--difficulty={match.difficulty}", *options]
        command += [f"--mode={match.mode}"] if match.mode else []
        command += _public_options(match.hosting) if match.hosting else _PRIVATE_OPTIONS
        environment = os.environ | dict.fromkeys(_ROUTE_VARIABLES, "") | {ENDS_WITH_PARENT: "1"}
        if not match.hosting:
            environment |= _private_environment()
        host = environment.get("JETFALL_HOST", "")
        self._host = _LOOPBACK if host in _EVERY_INTERFACE else host
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=subprocess.DEVNULL, stderr=pipe, env=environment
        )
        self._port, self._last_said = 0, ""
        self._has_started_or_ended = threading.Event()
        threading.Thread(target=self._follow_log, daemon=True).start()

    @property
    def warnings(self) -> list[str]:
        return list(self._warnings.values())

    @property
    def status(self) -> str:
        if not self._last_said.startswith(COMPILING):
            return "Starting the server"
        share = self._last_said.partition(": ")[2] or "0%"
        return f"Compiling the bots for this machine: {share}. Later starts skip this."

    def wait_for_invite(self) -> Invite:
        self._has_started_or_ended.wait()
        if not self._port:
            kind = BadInputError if self._process.wait() == _BAD_INPUT_STATUS else RunFailedError
            raise kind(self._last_said.removeprefix("jetfall: ") or "the server stopped")
        port, invite = self._port, parse_address(self.invite)
        if self._link:
            from jetfall.netbench.emulation.proxy import Proxy

            port = self._cleanup.enter_context(Proxy((self._host, port), self._link)).address[1]
        return Invite((self._host,), port, invite.key_pin, invite.password)

    def stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_STOP_WITHIN_S)
        self._process.kill()
        self._cleanup.close()

    def _follow_log(self) -> None:
        assert self._process.stderr
        for line in self._process.stderr:
            entry = _parse_log_line(line.decode(errors="replace").strip())
            self._last_said, self.invite = entry["text"], entry.get("invite", self.invite)
            if entry.get("event") == "serving":
                self._port = entry["port"]
                self._has_started_or_ended.set()
            elif entry.get("event") == "page":
                self.admin_url = entry["url"]
            elif entry.get("event") == "warning" or "route" in entry:
                self._update_warnings(entry)
            # An error before the start is raised instead.
            levels = ("warning", "error") if self._port else ("warning",)
            if entry.get("level") in levels or entry.get("event") == "plugin":
                say(f"Server: {entry['text']}\n{entry.get('trace', '')}".strip())
        self._has_started_or_ended.set()

    def _update_warnings(self, entry: dict[str, Any]) -> None:
        """What is said of a route replaces what was said of it before."""
        subject = entry.get("route", entry["text"])
        kept = [each for each in self._warnings.items() if each[0] != subject]
        if entry["event"] == "warning":
            kept.append((subject, entry["text"]))
        self._warnings = dict(kept[-_KEPT_WARNINGS:])


def _public_options(hosting: HostSettings) -> list[str]:
    """The key and the password are those of `serve`, so the invite is the same each time."""
    texts = {"name": hosting.name, "port": str(hosting.port), "relay": hosting.relay}
    flags = {"--lan": hosting.lan, "--open-port": hosting.open_port}
    options = [f"--{name}={text}" for name, text in texts.items() if text]
    return options + [flag for flag, is_on in flags.items() if is_on]


def _private_environment() -> dict[str, str]:
    """A host's own variables may describe a public server, and no friend's invite may open this."""
    addresses = dict.fromkeys(("HOST", "ADVERTISE", "ADMIN_HOST"), _LOOPBACK)
    values = addresses | {"CONFIG": "", "MODE": "", "PASSWORD": make_password(os.urandom)}
    return {f"JETFALL_{name}": value for name, value in values.items()}


def _parse_log_line(line: str) -> dict[str, Any]:
    """A usage error or a crash comes as plain text."""
    with suppress(ValueError):
        if isinstance(entry := json.loads(line), dict) and "text" in entry:
            return entry
    return {"text": line}
