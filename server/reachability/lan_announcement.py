"""Announces a server's matches on the local network, by mDNS."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Coroutine, Sequence
from contextlib import asynccontextmanager
from typing import Any

from zeroconf import ServiceInfo, Zeroconf

from jetfall.server.admin.log import log_event, log_warning
from jetfall.shared.net import lan
from jetfall.shared.util.text import clean_text


class LanAnnouncer:
    def __init__(self, zeroconf: Zeroconf, hosts: Sequence[str]) -> None:
        self._zeroconf, self._hosts = zeroconf, hosts

    @asynccontextmanager
    async def announced(self, name: str, port: int, needs_password: bool) -> AsyncIterator[None]:
        label = f"jetfall-{os.urandom(6).hex()}"  # unique, so there is no conflict to probe for
        info = ServiceInfo(
            lan.SERVICE_TYPE,
            f"{label}.{lan.SERVICE_TYPE}",
            port,
            properties={
                lan.NAME_KEY: clean_text(name, lan.MAX_NAME_CHARACTERS),
                lan.PASSWORD_KEY: str(int(needs_password)),
            },
            server=f"{label}.local.",
            parsed_addresses=list(self._hosts),
        )
        await self._send(self._zeroconf.async_register_service(info, cooperating_responders=True))
        log_event("notice", f"Announced on the local network, at {', '.join(self._hosts)}")
        try:
            yield
        finally:
            await self._send(self._zeroconf.async_unregister_service(info))

    async def _send(self, change: Coroutine[Any, Any, Awaitable[object]]) -> None:
        async def broadcast() -> None:
            await (await change)

        assert self._zeroconf.loop
        sent = asyncio.run_coroutine_threadsafe(broadcast(), self._zeroconf.loop)
        await asyncio.wrap_future(sent)


@asynccontextmanager
async def announcing(hosts: Sequence[str]) -> AsyncIterator[LanAnnouncer | None]:
    """On the interfaces that have these IPv4 addresses. A failure is a warning."""
    try:
        # Made off the game's loop, it runs on a thread of its own, and so delays no tick.
        zeroconf = await asyncio.to_thread(Zeroconf, list(hosts))
    except OSError as error:
        log_warning(f"The server cannot be announced on the local network: {error.strerror}")
        yield None
        return
    try:
        yield LanAnnouncer(zeroconf, hosts)
    finally:
        await asyncio.to_thread(zeroconf.close)
