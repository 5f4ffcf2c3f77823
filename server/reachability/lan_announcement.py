"""Announces a server on the local network, by mDNS."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from zeroconf import ServiceInfo, Zeroconf

from jetfall.server.admin.log import log_event
from jetfall.shared.net import lan
from jetfall.shared.util.text import clean_text


@asynccontextmanager
async def announced(
    name: str, hosts: Sequence[str], port: int, needs_password: bool
) -> AsyncIterator[None]:
    """On the interfaces that have these IPv4 addresses. A failure is a warning."""
    label = f"jetfall-{os.urandom(6).hex()}"  # unique, so there is no need to probe for a conflict
    info = ServiceInfo(
        lan.SERVICE_TYPE,
        f"{label}.{lan.SERVICE_TYPE}",
        port,
        properties={
            lan.NAME_KEY: clean_text(name, lan.MAX_NAME_CHARACTERS),
            lan.PASSWORD_KEY: str(int(needs_password)),
        },
        server=f"{label}.local.",
        parsed_addresses=list(hosts),
    )
    try:
        # Made off the game's loop, it runs on a thread of its own, and so delays no tick.
        zeroconf = await asyncio.to_thread(Zeroconf, list(hosts))
    except OSError as error:
        text = f"The server cannot be announced on the local network: {error.strerror}"
        log_event("warning", text, logging.WARNING)
        yield
        return
    try:
        await asyncio.to_thread(zeroconf.register_service, info, cooperating_responders=True)
        log_event("notice", f"Announced on the local network, at {', '.join(hosts)}")
        yield
    finally:
        await asyncio.to_thread(zeroconf.close)  # which withdraws the announcement
