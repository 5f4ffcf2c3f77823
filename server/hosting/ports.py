"""The UDP ports of a server's matches. Light enough to load first."""

import socket
import sys
from collections.abc import Container
from contextlib import ExitStack, suppress

from jetfall.shared.errors import BadInputError
from jetfall.shared.net.invite import MAX_PORT, Invite, parse_address
from jetfall.shared.net.relay.limits import MAX_SERVERS_PER_KEY
from jetfall.shared.util.sockets import bind

MAX_MATCHES = 256
_OPEN_FILES = 10_240  # the most that macOS grants; a match needs a few


class MatchPorts:
    """A first port of 0 gives each match any free port."""

    def __init__(
        self, host: str | None, first: int, advertise: str | None, has_relay: bool
    ) -> None:
        self._host, self._first, self._has_relay = host, first, has_relay
        try:
            self._named = parse_address(advertise) if advertise else None
        except BadInputError as error:
            raise BadInputError(f"--advertise: {error}") from None
        self._is_renumbered = bool(
            advertise and self._named and advertise.strip().endswith(f":{self._named.port}")
        )

    def bind_first(self, count: int, stack: ExitStack) -> list[socket.socket]:
        self.check_count(count)
        ports = [self._first and self._first + index for index in range(count)]
        if ports[-1] > MAX_PORT:
            raise BadInputError(f"{count} matches from port {self._first} go past {MAX_PORT}")
        self._advertised_port(ports[-1])
        _allow_open_files()
        return [stack.enter_context(bind(self._host, port)) for port in ports]

    def bind_another(self, port: int | None, in_use: Container[int]) -> socket.socket:
        """With no port, the lowest free one. A match that is closing still has its port in use."""
        if port is None and self._first:
            for candidate in range(self._first, MAX_PORT + 1)[: 2 * MAX_MATCHES]:
                with suppress(BadInputError):
                    return self.bind_another(candidate, in_use)
            raise BadInputError(f"found no free port from {self._first} up; name one")
        if port in in_use:
            raise BadInputError(f"there is already a match on port {port}")
        self._advertised_port(port or 0)
        bound = bind(self._host, port or 0)
        if port is None and bound.getsockname()[1] in in_use:
            with bound:  # held meanwhile, so that the system picks another
                return self.bind_another(None, in_use)
        return bound

    def check_count(self, count: int) -> None:
        if count > MAX_MATCHES:
            raise BadInputError(f"a server runs at most {MAX_MATCHES} matches")
        if self._has_relay and count > MAX_SERVERS_PER_KEY:
            raise BadInputError(f"a relay takes at most {MAX_SERVERS_PER_KEY} matches of one host")
        if self._is_renumbered and count > 1 and not self._first:
            raise BadInputError("with --port 0, a port in --advertise can serve only one match")

    def advertised(self, port: int) -> Invite | None:
        """Where players reach the match on this port, if the host has said."""
        return self._named and Invite(self._named.hosts, self._advertised_port(port))

    def _advertised_port(self, port: int) -> int:
        """A port in `--advertise` is the first match's, and the others keep their distance."""
        if not (self._named and self._is_renumbered):
            return port
        outside = self._named.port + (self._first and port - self._first)
        if not 1 <= outside <= MAX_PORT:
            raise BadInputError(f"--advertise would give the match on {port} the port {outside}")
        return outside


def _allow_open_files() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:
            wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
