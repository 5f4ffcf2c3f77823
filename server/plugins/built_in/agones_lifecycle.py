"""Calls the REST API of Agones' SDK server, which runs beside the game in its pod.

It is a task on the game's event loop. So no tick waits for a reply, the health calls go on in a
pause, and they stop if the loop hangs.
"""

import asyncio
import time
from contextlib import suppress
from contextvars import Context
from functools import cache

from aiohttp import ClientError, ClientSession, ClientTimeout

from jetfall.server.admin.log import log_event, log_warning
from jetfall.server.plugins import PlayerHandle

CALL_EVERY_S = 2.0  # Agones expects a health call every 5 s by default
EMPTY_FOR_S = 120.0  # an allocated server waits so long for people to come, or to come back
_TIMEOUT_S = 1.5
_QUIET_FAILURES = 5  # the SDK server may start after the game
_FAILURES = (ClientError, TimeoutError, ValueError, LookupError, TypeError)


def lifecycle_of_process(port: int) -> "AgonesLifecycle":
    return _lifecycle_on(asyncio.get_running_loop(), port)


@cache
def _lifecycle_on(loop: asyncio.AbstractEventLoop, port: int) -> "AgonesLifecycle":
    return AgonesLifecycle(port)


class AgonesLifecycle:
    def __init__(self, port: int) -> None:
        self.people: set[PlayerHandle] = set()
        self._port = port
        self._sent: set[str] = set()
        self._needed_at = time.monotonic()
        self._task = asyncio.create_task(self._run(), context=Context())  # of no one match

    async def _run(self) -> None:
        """The loop cancels it when the server ends, and waits for the last call."""
        url, timeout = f"http://localhost:{self._port}", ClientTimeout(_TIMEOUT_S)
        async with ClientSession(url, timeout=timeout, raise_for_status=True) as http:
            try:
                await self._report_for_ever(http)
            finally:
                with suppress(*_FAILURES):
                    await self._send_once(http, "shutdown")

    async def _report_for_ever(self, http: ClientSession) -> None:
        failures = 0
        while True:
            self.people = {person for person in self.people if person.is_here}
            try:
                await self._report(http)
                failures = 0
            except _FAILURES as error:
                if (failures := failures + 1) == _QUIET_FAILURES:
                    cause = str(error) or "no answer in time"
                    log_warning(f"Calls to Agones on port {self._port} keep failing: {cause}")
            await asyncio.sleep(CALL_EVERY_S)

    async def _report(self, http: ClientSession) -> None:
        await _post(http, "health")
        async with http.get("/gameserver", allow_redirects=False) as reply:
            state = (await reply.json(content_type=None))["status"]["state"]
        if state == "Allocated":
            self._sent.add("ready")  # which would now offer it to another group
        elif "ready" not in self._sent:
            await self._send_once(http, "ready")
        elif self.people and state in ("Ready", "Reserved"):
            await _post(http, "allocate")  # they came with no allocation, and must not lose it
        if self.people or state != "Allocated":
            self._needed_at = time.monotonic()
        elif time.monotonic() - self._needed_at > EMPTY_FOR_S:
            await self._send_once(http, "shutdown")  # Agones answers with SIGTERM

    async def _send_once(self, http: ClientSession, call: str) -> None:
        if call not in self._sent:
            await _post(http, call)
            self._sent.add(call)
            log_event("plugin", f"agones: sent {call}", plugin="agones")


async def _post(http: ClientSession, call: str) -> None:
    async with http.post(f"/{call}", json={}, allow_redirects=False) as reply:
        await reply.read()
