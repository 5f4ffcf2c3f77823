"""The admin page and its API over HTTP, on the game's own event loop."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.resources import files
from typing import Any

from aiohttp import web

from jetfall.server.admin.auth import make_auth_middleware
from jetfall.server.admin.commands import ACTIONS
from jetfall.server.admin.directory import MatchDirectory
from jetfall.server.admin.endpoint import AdminEndpoint
from jetfall.server.admin.overview import Overview, relief_png
from jetfall.server.udp import clock
from jetfall.shared.errors import BadInputError

MAX_BODY_BYTES = 32 * 1024  # every tuning value at once takes 8 KB
_IDLE_CONNECTION_S = 30.0
_SHUTDOWN_S = 0.5
_METRICS = "jetfall.server.admin.metrics"
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
# aiohttp would quote a malformed request in full, token and all.
_SILENT = logging.Logger("jetfall.http", logging.CRITICAL)


def load_libraries() -> None:
    """Those that only some requests need. An import in play would delay a crowd of matches."""
    for name in ("PIL.PngImagePlugin", "jetfall.shared.maps.preview.relief", _METRICS):
        import_module(name)


@asynccontextmanager
async def serving(directory: MatchDirectory, endpoint: AdminEndpoint) -> AsyncIterator[None]:
    app = web.Application(
        middlewares=[make_auth_middleware(endpoint)], client_max_size=MAX_BODY_BYTES
    )
    app.add_routes(_Api(directory).routes())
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
    """A request names its match with `?port=`, which it may leave out if there is only one."""

    def __init__(self, directory: MatchDirectory) -> None:
        self._directory = directory
        page = files("jetfall.server.admin") / "page"
        self._files = {each.name: each.read_bytes() for each in page.iterdir() if each.is_file()}

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/", self._file),
            web.get(r"/page/{name:\w+\.(?:css|js|svg)}", self._file),
            web.get("/healthz", self._health),
            web.get("/metrics", self._metrics),
            web.get("/api/matches", self._matches),
            web.post("/api/add", self._add),
            web.post("/api/remove", self._remove),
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
        """A match that has failed does not count, or the rest would be restarted with it."""
        asked = [self._match(request)] if "port" in request.query else self._directory.overviews()
        now = clock()
        is_healthy = bool(asked) and all(each.is_healthy(now) for each in asked)
        tick = asked[0].admin.core.game.match.world.tick if asked else None
        body = {"healthy": is_healthy, "tick": tick}
        return web.json_response(body, status=200 if is_healthy else 503)

    async def _metrics(self, request: web.Request) -> web.Response:
        # Only a server that is scraped loads the library, and not between two ticks.
        await asyncio.to_thread(import_module, _METRICS)
        from jetfall.server.admin.metrics import CONTENT_TYPE, scrape

        body = await scrape(self._directory)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE})

    async def _matches(self, request: web.Request) -> web.Response:
        return web.json_response(self._directory.table())

    async def _add(self, request: web.Request) -> web.Response:
        return web.json_response(await self._directory.add(await _arguments(request)))

    async def _remove(self, request: web.Request) -> web.Response:
        port, arguments = request.query.get("port"), await _arguments(request)
        return web.json_response(await self._directory.remove(port, arguments))

    async def _state(self, request: web.Request) -> web.Response:
        try:
            after_entry = int(request.query.get("after", 0))
        except ValueError:
            raise BadInputError("after must be the number of a log entry") from None
        state, count = self._match(request).state(after_entry), len(self._directory.overviews())
        return web.json_response(state | {"running_matches": count})

    async def _choices(self, request: web.Request) -> web.Response:
        return web.json_response(self._match(request).choices())

    async def _layout(self, request: web.Request) -> web.Response:
        return web.json_response(self._match(request).map_layout())

    async def _relief(self, request: web.Request) -> web.Response:
        game_map = self._match(request).admin.core.game.stage.game_map
        image = await asyncio.to_thread(relief_png, game_map)
        return web.Response(body=image, content_type="image/png")

    async def _config(self, request: web.Request) -> web.Response:
        return web.json_response({"toml": self._match(request).admin.current_config()})

    async def _plugins(self, request: web.Request) -> web.Response:
        return web.json_response({"plugins": self._match(request).admin.plugins.rows()})

    async def _ban(self, request: web.Request) -> web.Response:
        player, others = request.query.get("player", ""), self._match(request).admin.banned_with
        body = {"with_key": others(player, False), "with_address": others(player, True)}
        return web.json_response(body)

    async def _act(self, request: web.Request) -> web.Response:
        action, port = request.match_info["action"], request.query.get("port")
        return web.json_response(await self._directory.act(action, port, await _arguments(request)))

    def _match(self, request: web.Request) -> Overview:
        return self._directory.find(request.query.get("port"))


async def _arguments(request: web.Request) -> dict[str, Any]:
    try:
        arguments = json.loads(await request.read() or b"{}")
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        raise BadInputError("the body must be a JSON object")
    return arguments
