"""Asks a server for its status, without joining it."""

import os
import time
from contextlib import closing
from typing import Any

from jetfall.client.transport import Transport
from jetfall.shared.errors import RunFailedError
from jetfall.shared.net.invite import Invite
from jetfall.shared.net.status import parse_status_reply, status_request
from jetfall.shared.util.sockets import resolve_routes
from jetfall.shared.util.text import clean_text

_RETRY_S = 0.25
_MAX_TEXT_CHARS = 100
_FIELDS = {
    "name": str,
    "map": str,
    "mode": str,
    "humans": int,
    "bots": int,
    "max_players": int,
    "tick": int,
    "password": bool,
    "version": str,
}


def query_status(invite: Invite, timeout_s: float = 2.0) -> dict[str, Any]:
    """Raises `RunFailedError` if nothing answers. A field that is missing or wrong is None."""
    routes, request = resolve_routes(invite), status_request(os.urandom)
    give_up_at = time.monotonic() + timeout_s
    with closing(Transport(routes.addresses, routes)) as transport:
        while (asked_at := time.monotonic()) < give_up_at:
            transport.send((request, address) for address in routes.addresses)
            while (left_s := asked_at + _RETRY_S - time.monotonic()) > 0:
                transport.wait(left_s)
                for data, _ in transport.receive():
                    if (status := parse_status_reply(request, data)) is not None:
                        return {key: _checked(status, key) for key in _FIELDS}
        raise RunFailedError(transport.explain_silence())


def _checked(status: dict[str, Any], key: str) -> object:
    if type(value := status.get(key)) is not _FIELDS[key]:
        return None
    return clean_text(value, _MAX_TEXT_CHARS) if isinstance(value, str) else value
