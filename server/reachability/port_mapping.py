"""Asks the router, by UPnP, to forward a UDP port to this machine."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from ipaddress import IPv4Address
from typing import Any
from urllib.parse import urlsplit

from async_upnp_client.aiohttp import AiohttpRequester
from async_upnp_client.client import UpnpService
from async_upnp_client.client_factory import UpnpFactory
from async_upnp_client.exceptions import UpnpActionError, UpnpError
from async_upnp_client.profiles.igd import IgdDevice
from async_upnp_client.search import SsdpSearchListener
from async_upnp_client.utils import CaseInsensitiveDict, get_local_ip

from jetfall.server.admin.log import log_event
from jetfall.shared.net.address import format_address, is_internal
from jetfall.shared.net.invite import MAX_PORT, Endpoint

LEASE_S = 600  # so long a mapping outlives a server that is killed
RENEW_EVERY_S = 30.0  # so long a router that has restarted is without it
_OPEN_WITHIN_S = 5.0
_CLOSE_WITHIN_S = 2.0
_SEARCHES = 3  # one a second
_PORTS_TRIED = 16
_PORT_TAKEN, _ONLY_PERMANENT_LEASES = 718, 725
_CONNECTION_SERVICES = (":WANIPConnection:", ":WANPPPConnection:")
_USE_RELAY = "use --relay"
_BY_HAND = f"forward the port by hand and give --advertise, or {_USE_RELAY}"


class MappingError(Exception):
    """The text says why there is no mapping, and what to do."""


_FAILURES = (MappingError, UpnpError, OSError, KeyError, ValueError)  # a router may answer anything


class PortMapping:
    def __init__(self, host: str, port: int) -> None:
        """For a server that listens on this address."""
        self.outside: Endpoint | None = None
        self.on_move: Callable[[], None] = lambda: None  # when `outside` changes, after the start
        self._host = "0.0.0.0" if host == "::" else host
        self._port = self._outside_port = port
        self._lease_s = LEASE_S
        self._mapped_by: UpnpService | None = None
        self._problem: str | None = None

    @asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        """A failure is a warning, since the other routes may do. It goes on trying."""
        await self._refresh()
        renewing = asyncio.create_task(self._renew())
        try:
            yield
        finally:
            renewing.cancel()
            await self._remove()

    async def _renew(self) -> None:
        while True:
            await asyncio.sleep(RENEW_EVERY_S)
            before = self.outside
            await self._refresh()
            if self.outside != before:
                self.on_move()

    async def _refresh(self) -> None:
        try:
            async with asyncio.timeout(_OPEN_WITHIN_S):
                outside = await self._open()
        except _FAILURES as error:
            if (problem := _describe(error)) != self._problem:
                text = f"The port is not open: {problem}"
                log_event("warning", text, logging.WARNING, route="router")
            self._problem = problem
            return
        if outside != self.outside or self._problem:
            text = f"The router forwards {format_address(outside)} to this server"
            log_event("notice", text, route="router")
        self.outside, self._problem = outside, None

    async def _open(self) -> Endpoint:
        if self._mapped_by:
            with suppress(*_FAILURES):  # a router that has restarted may be at another URL
                return await self._map(self._mapped_by)
        return await self._map(await _find_router(self._host))

    async def _map(self, router: UpnpService) -> Endpoint:
        host = await _outside_host(router)
        client = get_local_ip(router.control_url) if self._host == "0.0.0.0" else self._host
        target = {"NewInternalClient": client, "NewInternalPort": self._port}
        for port in range(self._outside_port, MAX_PORT + 1)[:_PORTS_TRIED]:
            if await _is_free(router, port, target) and await self._add(router, port, target):
                self._mapped_by, self._outside_port = router, port
                return host, port
        raise MappingError("the router has given those ports to others; choose another --port")

    async def _add(self, router: UpnpService, port: int, target: dict[str, Any]) -> bool:
        try:
            await router.async_call_action(
                "AddPortMapping",
                **_mapping_key(port),
                **target,
                NewEnabled=True,
                NewPortMappingDescription="Jetfall",
                NewLeaseDuration=self._lease_s,
            )
        except UpnpActionError as error:
            if error.error_code == _ONLY_PERMANENT_LEASES and self._lease_s:
                self._lease_s = 0
                return await self._add(router, port, target)
            if error.error_code == _PORT_TAKEN:
                return False
            raise
        return True

    async def _remove(self) -> None:
        if self._mapped_by is None:
            return
        try:
            async with asyncio.timeout(_CLOSE_WITHIN_S):
                key = _mapping_key(self._outside_port)
                await self._mapped_by.async_call_action("DeletePortMapping", **key)
        except _FAILURES:
            text = f"The router may still forward UDP port {self._outside_port} to this machine"
            log_event("warning", text, logging.WARNING)


def _mapping_key(port: int) -> dict[str, Any]:
    return {"NewRemoteHost": "", "NewExternalPort": port, "NewProtocol": "UDP"}


async def _is_free(router: UpnpService, port: int, target: dict[str, Any]) -> bool:
    """A router would let this machine overwrite the mapping of another of its programs."""
    try:
        entry = await router.async_call_action("GetSpecificPortMappingEntry", **_mapping_key(port))
    except UpnpError:
        return True
    return all(entry[name] == value for name, value in target.items())


async def _outside_host(router: UpnpService) -> str:
    host = (await router.async_call_action("GetExternalIPAddress"))["NewExternalIPAddress"]
    if not host or IPv4Address(host).is_unspecified or is_internal(host):
        raise MappingError(
            "the router has no public address, so it is offline, behind another router, "
            f"or your provider shares one address among customers; {_USE_RELAY}"
        )
    return str(host)


async def _find_router(source: str) -> UpnpService:
    factory = UpnpFactory(AiohttpRequester(), non_strict=True)
    device = await factory.async_create_device(await _search(source))
    for service in device.all_services:
        if any(name in service.service_type for name in _CONNECTION_SERVICES):
            status = await service.async_call_action("GetStatusInfo")
            if status["NewConnectionStatus"] == "Connected":  # many also list one that is unused
                return service
    raise MappingError(f"the router reports no connection with a public address; {_USE_RELAY}")


async def _search(source: str) -> str:
    """The URL of the first router that answers."""
    found: asyncio.Queue[str] = asyncio.Queue()

    def take(headers: CaseInsensitiveDict) -> None:
        # Whoever answers may describe only itself, and not send us to some other machine.
        with suppress(ValueError):
            if urlsplit(url := headers.get("location", "")).hostname == headers["_host"]:
                found.put_nowait(url)

    listener = SsdpSearchListener(
        callback=take, source=(source, 0), timeout=1, search_target=IgdDevice.DEVICE_TYPES[0]
    )
    await listener.async_start()
    try:
        for _ in range(_SEARCHES):
            listener.async_search()
            with suppress(TimeoutError):
                return await asyncio.wait_for(found.get(), 1)
    finally:
        listener.async_stop()
    raise MappingError(f"no router answered; turn on UPnP in its settings, {_BY_HAND}")


def _describe(error: Exception) -> str:
    if isinstance(error, MappingError):
        return str(error)
    if isinstance(error, UpnpActionError):
        return f"the router refused ({error.error_code} {error.error_desc}); {_BY_HAND}"
    if isinstance(error, TimeoutError):
        return f"the router did not answer in time; {_BY_HAND}"
    cause = error.strerror if isinstance(error, OSError) else None
    return f"the router could not be asked ({cause or type(error).__name__}); {_BY_HAND}"
