"""The HTTP client of the admin API. It imports little, so that `jetfall admin` answers at once."""

import http.client
import json
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

from jetfall.server.admin.discovery import find_run_file
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.net.address import format_address
from jetfall.shared.util.text import clean_text

TIMEOUT_S = 10.0
SLOW_TIMEOUT_S = 120.0  # to load a map, or to go through every match
MAX_REPLY_BYTES = 4 << 20
_MAX_ERROR_CHARS = 300


@dataclass(frozen=True)
class AdminClient:
    host: str
    port: int
    token: str = field(repr=False)
    match: str | None = None  # its game port, or "all"

    @property
    def page_url(self) -> str:
        return f"http://{format_address((self.host, self.port))}/?token={self.token}"

    def get(self, what: str, **query: str) -> dict[str, Any]:
        return self._call("GET", what, query, None, TIMEOUT_S)

    def act(self, action: str, /, **arguments: object) -> dict[str, Any]:
        is_slow = action in ("map", "add") or self.match == "all"
        timeout_s = SLOW_TIMEOUT_S if is_slow else TIMEOUT_S
        return self._call("POST", action, {}, json.dumps(arguments), timeout_s)

    def _call(
        self, method: str, name: str, query: dict[str, str], body: str | None, timeout_s: float
    ) -> dict[str, Any]:
        place = format_address((self.host, self.port))
        query = query | ({"port": self.match} if self.match else {})
        path = f"/api/{name}?{urlencode(query, errors='replace')}"
        try:
            with closing(http.client.HTTPConnection(self.host, self.port, timeout_s)) as connection:
                connection.request(method, path, body, {"Authorization": f"Bearer {self.token}"})
                response = connection.getresponse()
                reply = dict(json.loads(response.read(MAX_REPLY_BYTES)))
        except OSError as error:
            cause = error.strerror or error
            raise RunFailedError(f"no answer from the admin page at {place}: {cause}") from None
        except (http.client.HTTPException, ValueError, TypeError):
            raise RunFailedError(f"what answers at {place} is no Jetfall admin page") from None
        if response.status == http.HTTPStatus.OK:
            return reply
        is_ours = response.status < http.HTTPStatus.INTERNAL_SERVER_ERROR
        problem = clean_text(str(reply.get("error", response.reason)), _MAX_ERROR_CHARS)
        raise BadInputError(problem) if is_ours else RunFailedError(problem)


def find_admin_client(game_port: int | None, url: str | None, token: str | None) -> AdminClient:
    """The server at `url`, or else the one that runs on this machine."""
    if url is None:
        url = find_run_file(game_port).page_url
    try:
        parts = urlsplit(url if "//" in url else f"http://{url}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port or parts.scheme != "http":
        raise BadInputError("--url must be like http://127.0.0.1:PORT, as the server printed it")
    query = parse_qs(parts.query)
    token = query.get("token", [token or ""])[0]
    if not token or not (token.isascii() and token.isprintable()):
        raise BadInputError("give the token that the server printed, with --token or in --url")
    return AdminClient(host, port, token, str(game_port or query.get("port", [""])[0]) or None)
