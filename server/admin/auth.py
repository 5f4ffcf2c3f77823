"""Authentication, origin checks and security headers for the admin API."""

import hmac
import html
import ipaddress
import logging
from importlib.resources import files
from string import Template
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from jetfall.server.admin.commands import MAX_ERROR_CHARS
from jetfall.server.admin.directory import NoSuchMatchError
from jetfall.server.admin.endpoint import AdminEndpoint
from jetfall.shared.errors import BadInputError
from jetfall.shared.util.text import clean_text

_PROBES = ("/healthz", "/metrics")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_log = logging.getLogger(__name__)


def make_auth_middleware(endpoint: AdminEndpoint) -> Middleware:
    @web.middleware
    async def middleware(request: web.Request, handler: Handler) -> web.StreamResponse:
        refusal = _refusal(request, endpoint)
        response = await _answer(request, handler) if refusal is None else refusal
        response.headers.update(_HEADERS)
        return response

    return middleware


def _refusal(request: web.Request, endpoint: AdminEndpoint) -> web.Response | None:
    host, is_probe = request.headers.get("Host", ""), request.path in _PROBES
    # Beyond loopback, a scraper knows the server by a name that only its orchestrator has.
    if not _is_own_name(host) and (endpoint.is_local or not is_probe):
        return _error(request, 403, "use an IP address or localhost, not a name")
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        return _error(request, 403, "requests from other sites are refused")
    if is_probe or request.path.startswith("/page/"):
        return None
    given = request.headers.get("Authorization", "").removeprefix("Bearer ")
    if request.path == "/":
        given = request.query.get("token", given)
    if hmac.compare_digest(given.encode(errors="replace"), endpoint.token.encode()):
        return None
    return _error(
        request, 401, "the token is missing or wrong; `jetfall admin url` prints the address"
    )


def _is_own_name(host: str) -> bool:
    """Another site can point its name at this machine, but it cannot be an address."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or bool(ipaddress.ip_address(name))
    except ValueError:
        return False


async def _answer(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except BadInputError as error:
        return _error(request, 404 if isinstance(error, NoSuchMatchError) else 400, str(error))
    except web.HTTPException as error:
        return _error(request, error.status, error.reason.lower())
    except Exception:
        _log.exception("An admin request failed")
        return _error(request, 500, "the server failed to do that; its log says why")


def _error(request: web.Request, status: int, text: str) -> web.Response:
    """JSON for a program, and a page for a person."""
    text = clean_text(text, MAX_ERROR_CHARS)
    if request.path != "/" and "text/html" not in request.headers.get("Accept", ""):
        return web.json_response({"error": text}, status=status)
    template = (files("jetfall.server.admin") / "page" / "refusal.html").read_text("utf-8")
    page = Template(template).substitute(cause=html.escape(text.partition(";")[0]))
    return web.Response(text=page, status=status, content_type="text/html")
