"""The admin page and its API over HTTP, on the game's own event loop."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from jetfall.server.admin.auth import make_auth_middleware
from jetfall.server.admin.commands import ACTIONS
from jetfall.server.admin.endpoint import AdminEndpoint
from jetfall.server.admin.metrics import make_registry
from jetfall.server.admin.overview import Overview, relief_png
from jetfall.server.udp import clock
from jetfall.shared.errors import BadInputError

MAX_BODY_BYTES = 32 * 1024  # every tuning value at once takes 8 KB
_IDLE_CONNECTION_S = 30.0
_SHUTDOWN_S = 0.5
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
# aiohttp would quote a malformed request in full, token and all.
_SILENT = logging.Logger("jetfall.http", logging.CRITICAL)


@asynccontextmanager
async def serving(overview: Overview, endpoint: AdminEndpoint) -> AsyncIterator[None]:
    app = web.Application(
        middlewares=[make_auth_middleware(endpoint)], client_max_size=MAX_BODY_BYTES
    )
    app.add_routes(_Api(overview).routes())
    runner = web.AppRunner(
        app,
        access_log=None,
        logger=_SILENT,
        auto_decompress=False,
        keepalive_timeout=_IDLE_CONNECTION_S,
        shutdown_timeout=_SHUTDOWN_S,
    )
    await runner.setup()
    try:
        await web.SockSite(runner, endpoint.listening).start()
        yield
    finally:
        await runner.cleanup()


class _Api:
    def __init__(self, overview: Overview) -> None:
        self._overview = overview
        self._admin = overview.admin
        self._registry = make_registry(overview)
        page = files("jetfall.server.admin") / "page"
        self._files = {each.name: each.read_bytes() for each in page.iterdir() if each.is_file()}

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/", self._file),
            web.get(r"/page/{name:\w+\.(?:css|js|svg)}", self._file),
            web.get("/healthz", self._health),
            web.get("/metrics", self._metrics),
            web.get("/api/state", self._state),
            web.get("/api/choices", self._choices),
            web.get("/api/layout", self._layout),
            web.get("/api/relief.png", self._relief),
            web.get("/api/config", self._config),
            web.get("/api/ban", self._ban),
            web.get("/api/plugins", self._plugins),
            web.post(f"/api/{{action:(?:{'|'.join(ACTIONS)})}}", self._act),
        ]

    async def _file(self, request: web.Request) -> web.Response:
        if (name := request.match_info.get("name", "index.html")) not in self._files:
            raise web.HTTPNotFound
        kind = _TYPES[name.rpartition(".")[2]]
        return web.Response(body=self._files[name], content_type=kind, charset="utf-8")

    async def _health(self, request: web.Request) -> web.Response:
        is_healthy = self._overview.is_healthy(clock())
        body = {"healthy": is_healthy, "tick": self._admin.core.game.match.world.tick}
        return web.json_response(body, status=200 if is_healthy else 503)

    async def _metrics(self, request: web.Request) -> web.Response:
        headers = {"Content-Type": CONTENT_TYPE_PLAIN_0_0_4}
        return web.Response(body=generate_latest(self._registry), headers=headers)

    async def _state(self, request: web.Request) -> web.Response:
        try:
            after_entry = int(request.query.get("after", 0))
        except ValueError:
            raise BadInputError("after must be the number of a log entry") from None
        return web.json_response(self._overview.state(after_entry))

    async def _choices(self, request: web.Request) -> web.Response:
        return web.json_response(self._overview.choices())

    async def _layout(self, request: web.Request) -> web.Response:
        return web.json_response(self._overview.map_layout())

    async def _relief(self, request: web.Request) -> web.Response:
        image = await asyncio.to_thread(relief_png, self._admin.core.game.stage.game_map)
        return web.Response(body=image, content_type="image/png")

    async def _config(self, request: web.Request) -> web.Response:
        return web.json_response({"toml": self._admin.current_config()})

    async def _plugins(self, request: web.Request) -> web.Response:
        return web.json_response({"plugins": self._admin.plugins.rows()})

    async def _ban(self, request: web.Request) -> web.Response:
        player, others = request.query.get("player", ""), self._admin.banned_with
        body = {"with_key": others(player, False), "with_address": others(player, True)}
        return web.json_response(body)

    async def _act(self, request: web.Request) -> web.Response:
        try:
            arguments = json.loads(await request.read() or b"{}")
        except (ValueError, RecursionError):
            arguments = None
        if not isinstance(arguments, dict):
            raise BadInputError("the body must be a JSON object")
        return web.json_response(await self._admin.act(request.match_info["action"], arguments))
