"""The admin page's socket and token. Light enough to load first."""

import ipaddress
import re
import secrets
import socket
from dataclasses import dataclass, field

from jetfall.shared.errors import BadInputError
from jetfall.shared.net.address import format_address
from jetfall.shared.net.invite import Invite
from jetfall.shared.util.socket_errors import bind_failure
from jetfall.shared.util.sockets import family_of, resolve

_TOKEN_BYTES = 16
_GIVEN_TOKEN = re.compile(r"[A-Za-z0-9_.~-]{16,200}")


@dataclass(frozen=True)
class AdminEndpoint:
    listening: socket.socket
    token: str = field(repr=False)

    @property
    def is_local(self) -> bool:
        return ipaddress.ip_address(self.listening.getsockname()[0]).is_loopback

    @property
    def url(self) -> str:
        host, port = self.listening.getsockname()[:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        return f"http://{format_address((host, port))}"

    def close(self) -> None:
        self.listening.close()


def open_endpoint(host: str, port: int, token: str | None = None) -> AdminEndpoint:
    if token is not None and not _GIVEN_TOKEN.fullmatch(token):
        raise BadInputError("the admin token must be 16 to 200 letters, digits or any of _.~-")
    address = min(resolve(Invite((host,), port)), key=family_of)
    try:
        listening = socket.create_server(address, family=family_of(address))
    except OSError as error:
        raise BadInputError(
            f"cannot open the admin page on TCP {format_address(address)}: {bind_failure(error)}; "
            "choose another --admin-port or --admin-host"
        ) from None
    return AdminEndpoint(listening, token or secrets.token_hex(_TOKEN_BYTES))
